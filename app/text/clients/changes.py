"""How one assessment differs from another."""

from datetime import date

from app.text.clients.records import DECISIONS
from core.instruments.answers import score
from core.instruments.instrument import Answers, Instrument
from core.prediction.published_cases import shortfall
from db.records.assessments import Record
from db.records.drafts import Content


def changes_since(instrument: Instrument, before: Record, after: Record) -> str:
    if changes := _differences(instrument, before.answers, after.answers):
        return "\n    ".join([f"Changed since {before.date}:", *changes])
    return f"No change since {before.date}."


def amendment_changes(instrument: Instrument, before: Content, after: Content) -> str:
    changes = _differences(instrument, before.answers, after.answers)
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


def _differences(instrument: Instrument, before: Answers, after: Answers) -> list[str]:
    changes = []
    for item in instrument.items:
        was, now = (item.meaning(answers.get(item.id, "unanswered")) for answers in (before, after))
        if was != now:
            changes.append(f"{item.label}: {was} → {now}")
    return changes


def assessed_on(day: date | None) -> str:
    return f"Assessed {day}." if day else "Assessed on an unknown date."


def score_line(instrument: Instrument, answers: Answers, previous: Answers, then: date | None) -> str:
    """Empty without a score."""
    scale, now, before = instrument.scale, score(instrument, answers), score(instrument, previous)
    if scale is None or now is None:
        return ""
    line = f"{now} of {instrument.score_range(scale)[1]}; {scale.better} is better."
    if before is None:
        return line
    gain = int(scale.gain(before, now))
    change = f"better by {gain}" if gain > 0 else f"worse by {-gain}" if gain else "unchanged"
    return f"{line} It was {before} on {then}: {change}."


def changed_answers(instrument: Instrument, answers: Answers, previous: Answers) -> list[tuple[str, str]]:
    """The items that both answer, and differently, under what kind of change each is."""
    found: dict[str, list[str]] = {"Better": [], "Worse": [], "Other changes": []}
    scored = instrument.scale.items if instrument.scale else ()
    for item in instrument.items:
        before, now = previous.get(item.id), answers.get(item.id)
        if before is None or now is None or before == now:
            continue
        gain = (
            shortfall(instrument, item.id, before) - shortfall(instrument, item.id, now)
            if item.id in scored
            else 0
        )
        kind = "Better" if gain > 0 else "Worse" if gain else "Other changes"
        found[kind].append(f"{item.label} ({before}\u00a0→\u00a0{now})")
    return [(kind, "; ".join(items)) for kind, items in found.items() if items] or [("Changed", "No answer.")]
