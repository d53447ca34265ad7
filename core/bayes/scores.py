"""How scores are distributed among cases and among non-cases.

A score is positive at or above the cut or, with `upward` false, at or below it. An infinite cut calls
everyone alike.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate, count
from statistics import NormalDist

import numpy as np

from core.bayes.single import Accuracy
from core.bayes.values import Evidence
from core.columns import Floats
from core.errors import UserError
from core.numbers import Real
from core.stats.measured import MeasuredScores
from core.stats.roc import area

BANDS = 20  # estimates are too sparse to compare one value at a time
_POINTS = 120  # on a curve


@dataclass(frozen=True, eq=False)
class Curves:
    """Two values for each x: one of the cases, and one of the non-cases."""

    x: Floats
    cases: Floats
    non_cases: Floats

    def weighted(self, base_rate: float) -> "Curves":
        return Curves(self.x, self.cases * base_rate, self.non_cases * (1 - base_rate))

    @property
    def total(self) -> Floats:
        return self.cases + self.non_cases


@dataclass(frozen=True)
class NormalScores:
    cases: NormalDist
    non_cases: NormalDist
    upward: bool = True

    @property
    def span(self) -> tuple[float, float]:
        ends = [each.mean + reach * each.stdev for each in self._groups for reach in (-3.5, 3.5)]
        return min(ends), max(ends)

    @property
    def places(self) -> int:
        """The decimals that matter in a cut."""
        return max(0, 2 - math.floor(math.log10(min(each.stdev for each in self._groups))))

    def accuracy(self, cut: Real) -> Accuracy:
        case, non_case = (each.zscore(float(cut)) * (1 if self.upward else -1) for each in self._groups)
        return Accuracy(_above(case), _above(-non_case))

    def evidence(self, score: Real) -> Evidence:
        case, non_case = (
            -(each.zscore(float(score)) ** 2) / 2 - math.log(each.stdev) for each in self._groups
        )
        # Only the ratio matters. Far out both densities would round to 0, yet no score is impossible.
        return Evidence(Fraction(math.exp(min(max(case - non_case, -600), 600))), Fraction(1))

    def best_cut(self, miss: Real, alarm: Real) -> Real:
        """The cut of least miss × (1 − sensitivity) + alarm × (1 − specificity)."""
        crossings = self._scores_with_ratio(math.log(alarm) - math.log(miss)) if miss and alarm else []
        return min([math.inf, -math.inf, *crossings], key=lambda cut: _loss(self.accuracy(cut), miss, alarm))

    @property
    def turning_point(self) -> float | None:
        """With unequal spreads, the score at which the likelihood ratio changes direction."""
        cases, others = self._groups
        if cases.variance == others.variance:
            return None
        return (others.mean * cases.variance - cases.mean * others.variance) / (
            cases.variance - others.variance
        )

    def shapes(self) -> Curves:
        """The densities. Each group has points of its own, or a narrow one could fall between them."""
        steps = np.linspace(-4, 4, _POINTS // 2 + 1)
        x = np.unique([each.mean + steps * each.stdev for each in self._groups])
        return Curves(x, *(np.array([each.pdf(at) for at in x.tolist()]) for each in self._groups))

    def rates(self) -> Curves:
        """Sensitivity and specificity at each cut."""
        cuts = self.shapes().x
        below = np.array([[each.cdf(cut) for cut in cuts.tolist()] for each in self._groups])
        return Curves(cuts, *_rates(below, self.upward))

    @property
    def auc(self) -> float:
        gap = self.cases - self.non_cases
        return NormalDist().cdf(gap.mean / gap.stdev * (1 if self.upward else -1))

    @property
    def _groups(self) -> tuple[NormalDist, NormalDist]:
        return self.cases, self.non_cases

    def _scores_with_ratio(self, log_ratio: float) -> list[float]:
        # In z-scores of the non-cases, the log likelihood ratio is a quadratic: a z² + 2 b z + c = 0.
        b, spread = self.non_cases.zscore(self.cases.mean), self.cases.stdev / self.non_cases.stdev
        a, c = spread**2 - 1, -(b**2) - 2 * spread**2 * (log_ratio + math.log(spread))
        if b * b < a * c:
            return []
        # This form of the roots keeps its precision when the spreads are nearly equal.
        q = -(b + math.copysign(math.sqrt(b * b - a * c), b))
        roots = [top / bottom for top, bottom in ((c, q), (q, a)) if bottom]
        return [self.non_cases.mean + z * self.non_cases.stdev for z in roots]


@dataclass(frozen=True, eq=False)
class CountedScores:
    """Whole scores, rising, each with a whole-number weight in either group."""

    values: Sequence[float]
    cases: Sequence[int]
    non_cases: Sequence[int]
    upward: bool = True
    item_chances: tuple[Fraction, ...] = ()  # in a case and in a non-case, if the scores are binomial

    @property
    def span(self) -> tuple[float, float]:
        return self.values[0] - 0.5, self.values[-1] + 0.5

    @property
    def places(self) -> int:
        return 0

    def accuracy(self, cut: Real) -> Accuracy:
        return self._split((bisect_left if self.upward else bisect_right)(self.values, float(cut)))

    def evidence(self, score: Real) -> Evidence:
        return self._within(bisect_left(self.values, score), bisect_right(self.values, score))

    def best_cut(self, miss: Real, alarm: Real) -> Real:
        """As for normal scores. Of equally good cuts, the lowest."""
        rough = float(miss) * (1 - self._rates[0]) + float(alarm) * (1 - self._rates[1])
        # Floats find the few contenders; fractions settle between them.
        near = np.flatnonzero(rough <= rough.min() + 1e-12 * float(miss + alarm))[: _POINTS * 2].tolist()
        below = min(near, key=lambda place: _loss(self._split(place), miss, alarm))
        if below in (0, len(self.values)):
            return math.inf if below else -math.inf
        return self._cut_between(self.values[below - 1], self.values[below])

    def shapes(self) -> Curves:
        return Curves(np.array(self.values, float), *np.diff(self._shares_below))

    def rates(self) -> Curves:
        """Sensitivity and specificity at each cut, and at one beyond all scores; thinned if they are many."""
        low, high = self.span
        cuts = np.array([*self.values, high] if self.upward else [low, *self.values], float)
        # Evenly along the ROC curve, so that a value that many share keeps its corner.
        along = self._shares_below.sum(axis=0)
        kept = np.searchsorted(along, np.linspace(0, 2, _POINTS)).clip(1, len(cuts) - 1)
        kept = (
            np.unique([0, *kept, *(kept - 1), len(cuts) - 1])
            if len(cuts) > 2 * _POINTS
            else np.arange(len(cuts))
        )
        return Curves(cuts[kept], *self._rates[:, kept])

    @property
    def auc(self) -> float:
        rising = area(*np.diff(self._shares_below))
        return rising if self.upward else 1 - rising

    def _cut_between(self, lower: float, higher: float) -> Fraction:
        return Fraction(higher if self.upward else lower)

    @cached_property
    def _below(self) -> tuple[list[int], list[int]]:
        """The weight of cases and of non-cases below each value, and in all."""
        return [0, *accumulate(self.cases)], [0, *accumulate(self.non_cases)]

    @cached_property
    def _shares_below(self) -> Floats:
        return np.array([[weight / group[-1] for weight in group] for group in self._below])

    @cached_property
    def _rates(self) -> Floats:
        return _rates(self._shares_below, self.upward)

    def _within(self, start: int, stop: int) -> Evidence:
        return Evidence(*(Fraction(group[stop] - group[start], group[-1]) for group in self._below))

    def _split(self, below: int) -> Accuracy:
        called = self._within(below, len(self.values)) if self.upward else self._within(0, below)
        return Accuracy(Fraction(called.in_case), 1 - Fraction(called.in_non_case))


class Estimates(CountedScores):
    """A method's held-out estimates, from 0 to 1."""

    @property
    def span(self) -> tuple[float, float]:
        return 0, 1

    @property
    def places(self) -> int:
        return 3

    @property
    def base_rate(self) -> Fraction:
        return Fraction(self._below[0][-1], self._below[0][-1] + self._below[1][-1])

    @staticmethod
    def band(score: Real) -> tuple[Fraction, Fraction]:
        """The stretch that holds the score. It includes its lower end, and the last includes 1."""
        number = min(math.floor(score * BANDS), BANDS - 1)
        return Fraction(number, BANDS), Fraction(number + 1, BANDS)

    def evidence(self, score: Real) -> Evidence:
        return self._within(*map(self._count_below, self.band(score)))

    def shapes(self) -> Curves:
        edges = [self._count_below(Fraction(number, BANDS)) for number in range(BANDS + 1)]
        return Curves((np.arange(BANDS) + 0.5) / BANDS, *np.diff(self._shares_below[:, edges]))

    def _count_below(self, edge: Fraction) -> int:
        return len(self.values) if edge == 1 else bisect_left(self.values, float(edge))

    def _cut_between(self, lower: float, higher: float) -> Fraction:
        """The one with fewest decimals, which can be typed."""
        written = Fraction(repr(higher))
        cuts = (Fraction(math.floor(written * 10**places), 10**places) for places in count(2))
        return next(cut for cut in cuts if float(cut) > lower)


Scores = NormalScores | CountedScores


@lru_cache(maxsize=2)
def binomial(items: int, in_case: Fraction, in_non_case: Fraction, upward: bool = True) -> CountedScores:
    """The number of items that count, when each does so independently with the group's chance."""

    def weights(chance: Fraction) -> list[int]:
        yes, no = chance.numerator, chance.denominator - chance.numerator
        return [math.comb(items, n) * yes**n * no ** (items - n) for n in range(items + 1)]

    return CountedScores(
        range(items + 1), weights(in_case), weights(in_non_case), upward, (in_case, in_non_case)
    )


@lru_cache(maxsize=2)
def estimates(measured: MeasuredScores) -> Estimates:
    if not any(measured.positive) or not any(measured.negative):
        raise UserError("These clients all had the same outcome, so no cut can be judged.")
    return Estimates(measured.estimates, measured.positive, measured.negative)


def _above(z: float) -> Fraction:
    """The normal tail. `cdf` would round a far one to 0 or 1, and a predictive value would then be wrong."""
    tail = Fraction(math.erfc(abs(z) / math.sqrt(2)) / 2)
    return tail if z > 0 else 1 - tail


def _rates(below: Floats, upward: bool) -> Floats:
    """Sensitivities and specificities, from the shares of cases and of non-cases below each cut."""
    return np.array([1 - below[0], below[1]] if upward else [below[0], 1 - below[1]])


def _loss(accuracy: Accuracy, miss: Real, alarm: Real) -> Real:
    return miss * (1 - accuracy.sensitivity) + alarm * (1 - accuracy.specificity)
