"""Items, conditions and profiles in the instrument's own words."""

from collections.abc import Sequence
from typing import NamedTuple

from core.instruments.instrument import Instrument, Item
from core.prediction.methods.learned import Gallery, Profile

_TRAITS_IN_A_SENTENCE = 3


class Trait(NamedTuple):
    text: str
    share: float  # of the profile's members


def answer(item: Item, present: bool) -> str:
    return f"{item.label}: {item.describe(present)}"


def answers(instrument: Instrument, of: Sequence[str], of_absent: Sequence[str]) -> list[str]:
    """What counts towards a condition, in the instrument's order."""
    return [answer(item, item.id in of) for item in instrument.items if item.id in (*of, *of_absent)]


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
    """Where at least half of a profile's members depart from the usual answers, heaviest item first."""
    shares = [
        Trait(
            answer(instrument.items[n], not usual),
            (profile.size - profile.present[n] if usual else profile.present[n]) / profile.size,
        )
        for n, usual in _usual(gallery).items()
    ]
    return [trait for trait in shares if trait.share >= 0.5]


def resemblance(instrument: Instrument, gallery: Gallery, place: int) -> str:
    texts = [trait.text for trait in traits(instrument, gallery, gallery.profiles[place])]
    if (more := len(texts) - _TRAITS_IN_A_SENTENCE) > 0:
        texts[_TRAITS_IN_A_SENTENCE:] = [f"and {more} more"]
    described = "; ".join(texts) or "mostly the usual answers"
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
