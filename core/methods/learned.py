"""What each method learned, as plain values that a stored run or a published reference can keep."""

from msgspec import Struct

from core.confusion import Confusion
from core.instrument import Rule


class _Learned(Struct, frozen=True, tag_field="kind"):
    """Tuples with an entry for each item are in the instrument's order."""


class Weights(_Learned, frozen=True, tag="weights"):
    weights: tuple[int, ...]  # negative where the item's presence goes with doing less well
    balance: int  # see `core.methods.nearness`
    k: int


class Profile(Struct, frozen=True):
    size: int
    positive: int


class Gallery(_Learned, frozen=True, tag="gallery"):
    profiles: tuple[Profile, ...]


class FoundRule(_Learned, frozen=True, tag="rule"):
    rule: Rule
    # Both on the training cases, which flatters the found rule.
    found: Confusion
    current: Confusion


class Coefficients(_Learned, frozen=True, tag="coefficients"):
    """In log odds."""

    intercept: float
    slopes: tuple[float, ...]
    errors: tuple[float | None, ...]  # standard errors; None for an item on which all cases agree


Learned = Weights | Gallery | FoundRule | Coefficients
