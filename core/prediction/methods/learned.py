"""What each method learned, as plain values that a stored run or a published reference can keep."""

import math

from msgspec import Struct

from core.instruments.instrument import Rule
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, Z, proportion
from core.stats.undefined import Undefined


class _Learned(Struct, frozen=True, tag_field="kind"):
    """Tuples with an entry for each item are in the instrument's order."""


class Weights(_Learned, frozen=True, tag="weights"):
    weights: tuple[int, ...]  # negative where the item's presence goes with doing less well
    k: int


class Profile(Struct, frozen=True):
    pattern: int  # its answers to the items that have weight
    size: int
    positive: int
    present: tuple[int, ...]  # for each item, how many of its members have it

    @property
    def rate(self) -> Estimate:
        return proportion(self.positive, self.size)


class Gallery(_Learned, frozen=True, tag="gallery"):
    weights: tuple[int, ...]
    profiles: tuple[Profile, ...]  # best outcome rate first, and numbered from 1 in that order


class FoundRule(_Learned, frozen=True, tag="rule"):
    rule: Rule  # the instrument's own, if the search found none better
    # Both on the training cases, which flatters the found rule.
    found: Confusion
    current: Confusion


class Coefficients(_Learned, frozen=True, tag="coefficients"):
    """In log odds."""

    intercept: float
    slopes: tuple[float, ...]
    errors: tuple[float | None, ...]  # standard errors; None for an item that the cases say nothing about

    def odds_ratio(self, item: int) -> Estimate:
        """Present against absent, other items being equal, with Wald's interval."""
        slope, error = self.slopes[item], self.errors[item]
        if error is None:
            return Estimate(None, undefined=Undefined.ALL_ALIKE)
        return Estimate(math.exp(slope), math.exp(slope - Z * error), math.exp(slope + Z * error))


Learned = Weights | Gallery | FoundRule | Coefficients
