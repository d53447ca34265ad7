"""Referrals, and how far each has come."""

from collections.abc import Sequence

from app.text.clients.records import how_it_ended
from app.text.phrases import dotted
from core.records.referrals import REVIEW_AFTER, Discipline, Step, Urgency
from db.records.assessments import Record
from db.records.referrals import Referral

DISCIPLINES: dict[Discipline, str] = {
    "undecided": "Discipline not chosen",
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


def referrals_after(record: Record, referrals: Sequence[Referral]) -> list[str]:
    """What came of a decision to refer: the referral that it made, or else those that it confirmed."""
    if record.decision != "refer" or record.ending or not (day := record.date):
        return []
    standing = [each for each in referrals if not each.ending]
    made = [each for each in standing if each.assessment == record.id]
    confirmed = [each for each in standing if each.open and each.course.made <= day]
    return [f"Referral: {_in_brief(each)}." for each in made or confirmed]


def _in_brief(referral: Referral) -> str:
    course = referral.course
    return dotted(DISCIPLINES[course.discipline], URGENCY_LABELS[course.urgency], referral_state(referral))
