"""What has changed since a client's previous assessment."""

from datetime import date

from core.instruments.answers import score
from core.instruments.instrument import Answers, Instrument
from core.prediction.published_cases import shortfall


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
