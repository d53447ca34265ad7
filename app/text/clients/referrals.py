"""Referrals, and how far each has come."""

from app.text.clients.records import how_it_ended
from core.records.referrals import REVIEW_AFTER, Discipline, Step, Urgency
from db.records.referrals import Referral

DISCIPLINES: dict[Discipline, str] = {
    "undecided": "To be decided",
    "physiotherapy": "Physiotherapy",
    "occupational_therapy": "Occupational therapy",
    "speech_language": "Speech and language",
    "other": "Another discipline",
}
URGENCY_LABELS: dict[Urgency, str] = {"routine": "Routine", "soon": "Soon", "urgent": "Urgent"}
STEPS: dict[Step, str] = {
    "made": "Made",
    "sent": "Sent",
    "started": "Started",
    "ended": "Ended",
    "declined": "Declined",
}
TYPING_DATES = "In a date, T types today."
REVIEW_BY_DEFAULT = f"If left empty, in {REVIEW_AFTER.days} days"
_STATES: dict[Step, str] = {
    "made": "Not yet sent",
    "sent": "Waiting",
    "started": "In therapy",
    "ended": "Ended",
    "declined": "Declined",
}


def referral_state(referral: Referral) -> str:
    if referral.ending:
        return "Struck out"
    return "Closed by discharge" if referral.lapsed else _STATES[referral.course.step]


def referral_dates(referral: Referral) -> str:
    if referral.ending:
        return how_it_ended(referral.ending)
    return " · ".join(f"{STEPS[step]} {day}" for step, day in referral.course.steps.items())
