"""The words beside the form's items and scales."""

from app.text.phrases import listed
from core.instruments.answers import unanswered
from core.instruments.instrument import Answers, Instrument
from core.instruments.item import Item
from core.instruments.scale import Scale
from core.numbers import plain

KEYS = "Type a code to answer and move on  ·  ↑ ↓ move  ·  Backspace clears  ·  Ctrl+Enter signs"
NUM_LOCK = "Num Lock is off, so that key recorded nothing. Turn it on, or use the top row of digits."
UNANSWERED, SKIPPED, NOT_VALID = "Unanswered", "Skipped", "Not valid"


def progress(instrument: Instrument, answers: Answers) -> str:
    """Skipped items are not asked, so they are not counted."""
    return f"{len(answers)} of {len(answers) + len(unanswered(instrument, answers))}"


def legend(item: Item) -> str:
    if item.range:
        return f"A number from {plain(item.range[0])} to {plain(item.range[1])}, then Enter"
    return "  ·  ".join(with_meaning(item, code).replace(" ", "\N{NO-BREAK SPACE}") for code in item.codes)


def with_meaning(item: Item, code: str) -> str:
    """Without its colon, "3: 3 days" could be read as 33 days."""
    meaning = item.codes.get(code, "")
    return f"{code}: {meaning}" if meaning[:1].isdigit() else f"{code} {meaning}".strip()


def answers_that_are(item: Item, present: bool) -> str:
    """The answers that read as present, or as absent, in a few words. Empty if there are none."""
    if present and item.present_label:
        return item.present_label
    if item.range and item.present_range:
        (least, most), (low, high) = item.range, item.present_range
        outside = {f"under {plain(low)}": least < low, f"over {plain(high)}": high < most}
        return f"{plain(low)} to {plain(high)}" if present else " or ".join(filter(outside.get, outside))
    these, others = (
        [meaning for code, meaning in item.codes.items() if item.is_present(code) == side]
        for side in (present, not present)
    )
    return f"Other than {listed(others, 'or')}" if len(these) > 3 > len(others) > 0 else listed(these, "or")


def no_such_code(typed: str, item: Item) -> str:
    return f"There is no code “{typed}” here.  {legend(item)}"


def guidance(item: Item) -> str:
    return "  ·  ".join(filter(None, (item.id, item.look_back, item.guidance)))


def item_tooltip(item: Item) -> str:
    codes = (with_meaning(item, code) for code in item.codes)
    return "\n".join(filter(None, (f"{item.id} {item.label}".strip(), item.guidance, item.look_back, *codes)))


def previous_code(code: str | None) -> str:
    return f"was {code}" if code else ""


def neighbours_code(code: str | None, *, differs: bool) -> str:
    return "" if code is None else f"≠ theirs {code}" if differs else f"theirs {code}"


def score(value: int | None) -> str:
    return "–" if value is None else str(value)


def scale_range(scale: Scale, low: int, high: int) -> str:
    return f"From {low} to {high}; {scale.better} is better. It needs all of its items."


def score_change(before: int | None, gain: int | None) -> str:
    if before is None:
        return ""
    if gain is None:
        return f"was {before}"
    if gain == 0:
        return f"was {before}: the same"
    return f"was {before}: better by {gain}" if gain > 0 else f"was {before}: worse by {-gain}"
