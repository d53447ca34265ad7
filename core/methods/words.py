"""Items, conditions and profiles in the instrument's own words."""

from collections.abc import Sequence
from typing import NamedTuple

from core.instrument import Instrument, Item
from core.methods.learned import Gallery, Profile
from core.numbers import plain

_LISTED_CODES = 3
_TRAITS_IN_A_SENTENCE = 3


class Trait(NamedTuple):
    text: str
    share: float  # of the profile's members


def reading(item: Item, present: bool) -> str:
    """The answers that count as present, or as absent: “Drowsy or Unconscious”, “over 74”."""
    if item.range and item.present_range:
        low, high = map(plain, item.present_range)
        if item.present_range[0] == item.range[0]:
            return f"up to {high}" if present else f"over {high}"
        if item.present_range[1] == item.range[1]:
            return f"{low} or more" if present else f"under {low}"
        return f"{low} to {high}" if present else f"under {low} or over {high}"
    these, others = (
        [meaning for code, meaning in item.codes.items() if item.is_present(code) == side]
        for side in (present, not present)
    )
    if others and (not these or len(these) > max(_LISTED_CODES, len(others))):
        return f"other than {_either(others)}"
    return _either(these)


def answer(item: Item, present: bool) -> str:
    return f"{item.label}: {reading(item, present)}"


def answers(instrument: Instrument, of: Sequence[str], of_absent: Sequence[str]) -> list[str]:
    """What counts towards a condition, in the instrument's order."""
    return [answer(item, item.id in of) for item in instrument.items if item.id in (*of, *of_absent)]


def quorum(at_least: int, items: int) -> str:
    if at_least == items:
        return {1: "This answer", 2: "Both of these answers"}.get(items, f"All {items} of these answers")
    return f"At least {at_least} of these {items} answers"


def condition_label(
    instrument: Instrument, at_least: int, of: Sequence[str], of_absent: Sequence[str]
) -> str:
    """A found condition's name. It must do on a form, where the items are not listed."""
    first, *more = answers(instrument, of, of_absent)
    return f"At least {at_least} of “{first}” and {len(more)} more" if more else first


def usual_answers(instrument: Instrument, gallery: Gallery) -> list[str]:
    """The commoner side of each item that has weight, heaviest first."""
    return [answer(instrument.items[n], present) for n, present in _usual(gallery).items()]


def traits(instrument: Instrument, gallery: Gallery, profile: Profile) -> list[Trait]:
    """Where a profile departs from the usual answers, heaviest item first."""
    return [
        Trait(
            answer(instrument.items[n], not usual),
            (profile.size - profile.present[n] if usual else profile.present[n]) / profile.size,
        )
        for n, usual in _usual(gallery).items()
        if bool(profile.pattern >> n & 1) != usual
    ]


def resemblance(instrument: Instrument, gallery: Gallery, place: int) -> str:
    texts = [trait.text for trait in traits(instrument, gallery, gallery.profiles[place])]
    if (more := len(texts) - _TRAITS_IN_A_SENTENCE) > 0:
        texts[_TRAITS_IN_A_SENTENCE:] = [f"and {more} more"]
    described = "; ".join(texts) or "the usual answers"
    return f"Most like profile {place + 1} of {len(gallery.profiles)} ({described})."


def heaviest_first(weights: Sequence[float]) -> list[int]:
    return sorted(range(len(weights)), key=lambda n: -abs(weights[n]))


def _usual(gallery: Gallery) -> dict[int, bool]:
    total = sum(profile.size for profile in gallery.profiles)
    return {
        n: 2 * sum(profile.present[n] for profile in gallery.profiles) > total
        for n in heaviest_first(gallery.weights)
        if gallery.weights[n]
    }


def _either(texts: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
