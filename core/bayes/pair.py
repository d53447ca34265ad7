"""Two tests that need not be independent."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from core.bayes.single import Accuracy
from core.bayes.values import Evidence, as_float
from core.errors import UserError
from core.numbers import Real, decimal
from core.stats.measured import JointCounts
from core.stats.undefined import Undefined, Value

RESULTS = ((True, True), (True, False), (False, True), (False, False))


@dataclass(frozen=True)
class Joint:
    """In one group, the chances that the first test, the second, and both are positive."""

    first: Fraction
    second: Fraction
    both: Fraction

    @classmethod
    def counted(cls, counts: JointCounts) -> "Joint":
        total, both = counts.total, counts.both
        return cls(*(Fraction(n, total) for n in (both + counts.first_only, both + counts.second_only, both)))

    @classmethod
    def correlated(cls, first: Fraction, second: Fraction, correlation: Fraction) -> "Joint":
        """Refuses a correlation (phi) that no table with these margins can have."""
        independent = cls(first, second, first * second)
        bounds = independent.bounds()
        if bounds is None:
            if correlation:
                raise UserError("Only 0 is possible, because one test always gives the same result here.")
            return independent
        if not bounds[0] <= correlation <= bounds[1]:
            raise UserError(f"These two tests allow only {bounds_text(bounds)}.")
        return cls(first, second, first * second + correlation * independent.spread)

    @property
    def independent(self) -> "Joint":
        return Joint(self.first, self.second, self.first * self.second)

    @property
    def correlation(self) -> Value:
        return (
            (self.both - self.first * self.second) / self.spread if self.spread else Undefined.CONSTANT_TEST
        )

    def bounds(self) -> tuple[Fraction, Fraction] | None:
        """The least and greatest correlation that the margins allow; None where it is not defined."""
        if not self.spread:
            return None
        least, most = max(self.first + self.second - 1, Fraction(0)), min(self.first, self.second)
        product = self.first * self.second
        return (least - product) / self.spread, (most - product) / self.spread

    def chance(self, first: bool, second: bool) -> Fraction:
        if first:
            return self.both if second else self.first - self.both
        return self.second - self.both if second else 1 - self.first - self.second + self.both

    @cached_property
    def spread(self) -> Fraction:
        """The product of the standard deviations: exact where it is rational, else to 20 digits."""
        square = self.first * (1 - self.first) * self.second * (1 - self.second)
        top, bottom = square.as_integer_ratio()
        return Fraction(math.isqrt(top * bottom * 10**40), bottom * 10**20)


def bounds_text(bounds: tuple[Fraction, Fraction]) -> str:
    """Rounded inwards, so that either end can be typed."""
    low, high = Fraction(math.ceil(bounds[0] * 1000), 1000), Fraction(math.floor(bounds[1] * 1000), 1000)
    return f"{decimal(low, 3)} to {decimal(high, 3)}"


@dataclass(frozen=True)
class Pair:
    base_rate: Fraction
    names: tuple[str, str]
    cases: Joint
    non_cases: Joint
    counts: tuple[JointCounts, JointCounts] | None = None  # of cases and of non-cases, if observed

    @property
    def accuracies(self) -> tuple[Accuracy, Accuracy]:
        return (
            Accuracy(self.cases.first, 1 - self.non_cases.first),
            Accuracy(self.cases.second, 1 - self.non_cases.second),
        )

    @cached_property
    def if_independent(self) -> "Pair":
        return Pair(self.base_rate, self.names, self.cases.independent, self.non_cases.independent)

    def evidence(self, results: tuple[bool, bool]) -> Evidence:
        return Evidence(self.cases.chance(*results), self.non_cases.chance(*results))

    def probability(self, results: tuple[bool, bool]) -> Value:
        return self.evidence(results).probability(self.base_rate)

    def error(self, results: tuple[bool, bool]) -> Value:
        """How far assuming independence overstates the probability of a case."""
        true, assumed = self.probability(results), self.if_independent.probability(results)
        if isinstance(true, Undefined):
            return true
        return assumed if isinstance(assumed, Undefined) else assumed - true

    def sweep(self, among_cases: bool) -> list[tuple[float, float]]:
        """The probability after two positives, at each feasible correlation in one group."""
        joint, curve = self.cases if among_cases else self.non_cases, []
        if bounds := joint.bounds():
            low, high = map(float, bounds)
            product, spread = float(joint.first * joint.second), float(joint.spread)
            in_case, in_non_case, prior = map(float, (self.cases.both, self.non_cases.both, self.base_rate))
            for step in range(41):
                correlation = low + (high - low) * step / 40
                both = max(0.0, round(product + correlation * spread, 15))
                varied = Evidence(both, in_non_case) if among_cases else Evidence(in_case, both)
                if (probability := as_float(varied.probability(prior))) is not None:
                    curve.append((correlation, probability))
        return curve

    @property
    def hit_rate(self) -> Real:
        """Of calling whichever is likelier after both results."""
        return sum(
            max(self.base_rate * each.in_case, (1 - self.base_rate) * each.in_non_case)
            for each in map(self.evidence, RESULTS)
        )
