"""Odds, and evidence that revises them."""

import math
from dataclasses import dataclass
from fractions import Fraction

from core.numbers import Real
from core.stats.undefined import Undefined, Value, quotient


def odds_of(probability: Real) -> Real:
    return math.inf if probability == 1 else probability / (1 - probability)


def log_odds(probability: Value) -> float | None:
    """To base 10. None for a probability that is certain or not defined."""
    if isinstance(probability, Undefined) or probability in (0, 1):
        return None
    top, bottom = probability.as_integer_ratio()
    return math.log10(top) - math.log10(bottom - top)


@dataclass(frozen=True)
class Evidence:
    """Something observed, by how likely it is in a case and in a non-case."""

    in_case: Real
    in_non_case: Real

    def __mul__(self, other: "Evidence") -> "Evidence":
        """Both together, if they are independent among cases and among non-cases."""
        return Evidence(self.in_case * other.in_case, self.in_non_case * other.in_non_case)

    @property
    def likelihood_ratio(self) -> Value:
        return quotient(self.in_case, self.in_non_case, Undefined.IMPOSSIBLE_FOR_ALL)

    def frequency(self, prior: Real) -> Real:
        return prior * self.in_case + (1 - prior) * self.in_non_case

    # These two do not go by way of the likelihood ratio, which would meet 0 × ∞.
    def odds(self, prior: Real) -> Value:
        return quotient(prior * self.in_case, (1 - prior) * self.in_non_case, Undefined.IMPOSSIBLE_RESULT)

    def probability(self, prior: Real) -> Value:
        return quotient(prior * self.in_case, self.frequency(prior), Undefined.IMPOSSIBLE_RESULT)


NO_EVIDENCE = Evidence(Fraction(1), Fraction(1))


def as_float(value: Value) -> float | None:
    """None where it is not defined."""
    if isinstance(value, Undefined):
        return None
    try:
        return float(value)
    except OverflowError:
        return math.inf
