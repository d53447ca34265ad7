"""The costs of the two mistakes, and the threshold that follows from them."""

from fractions import Fraction
from typing import NamedTuple

from core.numbers import Real
from core.stats.undefined import Undefined


class Costs(NamedTuple):
    """The regrets of acting needlessly, and of missing a case."""

    false_positive: Fraction
    false_negative: Fraction

    @property
    def threshold(self) -> Fraction | Undefined:
        """The probability at which acting and not acting are expected to cost the same."""
        total = self.false_positive + self.false_negative
        return self.false_positive / total if total else Undefined.NO_COSTS

    def pays(self, probability: Real) -> bool:
        threshold = self.threshold
        return not isinstance(threshold, Undefined) and probability > threshold

    def of(self, false_positives: Real, false_negatives: Real) -> Real:
        """The cost of these numbers, or shares, of each mistake."""
        return false_positives * self.false_positive + false_negatives * self.false_negative
