"""Results that may be infinite or not defined, and how they read."""

import math
from dataclasses import dataclass
from fractions import Fraction

from core.numbers import UNDEFINED, Real, decimal, percent

_HUGE = 10**9
_IMPOSSIBLE = "with these figures nobody can get this result"


@dataclass(frozen=True)
class Undefined:
    reason: str  # completes "not defined, because …"


Value = Real | Undefined


def quotient(top: Real, bottom: Real, why_undefined: str) -> Value:
    """top / bottom, for sizes that are not negative: ∞ over zero, and undefined for 0/0."""
    if bottom:
        return top / bottom
    return math.inf if top else Undefined(why_undefined)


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
        return quotient(self.in_case, self.in_non_case, "neither a case nor a non-case can get this result")

    def frequency(self, prior: Real) -> Real:
        return prior * self.in_case + (1 - prior) * self.in_non_case

    # These two do not go by way of the likelihood ratio, which would meet 0 × ∞.
    def odds(self, prior: Real) -> Value:
        return quotient(prior * self.in_case, (1 - prior) * self.in_non_case, _IMPOSSIBLE)

    def probability(self, prior: Real) -> Value:
        return quotient(prior * self.in_case, self.frequency(prior), _IMPOSSIBLE)


NO_EVIDENCE = Evidence(Fraction(1), Fraction(1))


def as_float(value: Value) -> float | None:
    """None where it is not defined."""
    if isinstance(value, Undefined):
        return None
    try:
        return float(value)
    except OverflowError:
        return math.inf


def chance(value: Value) -> str:
    """A probability as a percentage, with more places near the ends, where they matter."""
    if isinstance(value, Undefined):
        return UNDEFINED
    near = min(float(value), float(1 - value))
    return percent(value, 1 if near >= 0.01 or near == 0 else 2 if near >= 0.001 else 3)


def told_apart(first: Real, second: Real) -> tuple[str, str]:
    """Two probabilities that are being compared, with more places if they differ and would read alike."""
    texts = [(chance(first), chance(second)), *((percent(first, n), percent(second, n)) for n in (2, 3, 4))]
    return next((each for each in texts if each[0] != each[1]), texts[0])


def figure(value: Value) -> str:
    """Odds, a ratio or a cost, to four significant digits."""
    if isinstance(value, Undefined):
        return UNDEFINED
    if value < 0:
        return f"−{figure(-value)}"
    if value in (0, math.inf):
        return decimal(value, 0)
    if value > _HUGE:
        return ">10⁹"
    if value * _HUGE < 1:
        return "<10⁻⁹"
    text = decimal(value, max(0, 3 - math.floor(math.log10(value))))
    return text.rstrip("0").removesuffix(".") if "." in text else text


def points(change: Real, *, signed: bool = False) -> str:
    """A difference between two probabilities, in percentage points."""
    size = max(change, -change)
    text = percent(size, 1 if size >= 0.001 or size == 0 else 2 if size >= 0.0001 else 3).removesuffix("%")
    return ("−" if change < 0 else "+") + text if signed and change else text
