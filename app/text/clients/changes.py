"""How one assessment differs from another."""

from datetime import date

from app.text.clients.records import DECISIONS
from core.instruments.instrument import Answers, Instrument
from db.records.assessments import Record
from db.records.drafts import Content


def changes_since(instrument: Instrument, before: Record, after: Record) -> str:
    if changes := _changed_answers(instrument, before.answers, after.answers):
        return "\n    ".join([f"Changed since {before.date}:", *changes])
    return f"No change since {before.date}."


def amendment_changes(instrument: Instrument, before: Content, after: Content) -> str:
    changes = _changed_answers(instrument, before.answers, after.answers)
    if before.date != after.date.strip():
        changes.insert(0, f"Date: {before.date or 'none'} → {after.date or 'none'}")
    if before.decision != after.decision:
        was, now = (DECISIONS[each.decision] if each.decision else "none" for each in (before, after))
        changes.append(f"Decision: {was} → {now}")
    elif after.decision == "defer" and before.review and after.review.strip() not in ("", before.review):
        changes.append(f"Review: {before.review} → {after.review}")
    if before.note != after.note:
        changes.append("Note: changed" if before.note else "Note: added")
    return f"The amendment changes: {'; '.join(changes)}." if changes else "The amendment changes nothing."


def _changed_answers(instrument: Instrument, before: Answers, after: Answers) -> list[str]:
    changes = []
    for item in instrument.items:
        was, now = (item.meaning(answers.get(item.id, "unanswered")) for answers in (before, after))
        if was != now:
            changes.append(f"{item.label}: {was} → {now}")
    return changes


def assessed_on(day: date | None) -> str:
    return f"Assessed {day}." if day else "Assessed on an unknown date."
