"""One test at one base rate."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

import numpy as np

from core.bayes.values import Evidence
from core.columns import Floats
from core.errors import UserError
from core.numbers import Real
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion, ratio
from core.stats.undefined import Undefined, Value, quotient

Interval = tuple[Real, Real]
Measure = Literal["base_rate", "sensitivity", "specificity", "ppv", "npv", "hit_rate", "lr+", "lr-"]


@dataclass(frozen=True)
class Accuracy:
    sensitivity: Fraction
    specificity: Fraction

    def evidence(self, positive: bool) -> Evidence:
        if positive:
            return Evidence(self.sensitivity, 1 - self.specificity)
        return Evidence(1 - self.sensitivity, self.specificity)

    def hit_rate(self, base_rate: Real) -> Real:
        return base_rate * self.sensitivity + (1 - base_rate) * self.specificity

    def cells(self, base_rate: Real) -> "Cells":
        tp, tn = base_rate * self.sensitivity, (1 - base_rate) * self.specificity
        return Cells(tp, 1 - base_rate - tn, base_rate - tp, tn)

    def predictive_curves(self) -> tuple[Floats, Floats, Floats]:
        """Base rates, closer together near the ends, with the PPV and NPV at each; NaN where undefined."""
        cases = 1 / (1 + np.exp(-np.sinh(np.linspace(-3, 3, 91))))
        tp, fn = (cases * float(self.evidence(result).in_case) for result in (True, False))
        fp, tn = ((1 - cases) * float(self.evidence(result).in_non_case) for result in (True, False))
        with np.errstate(invalid="ignore"):
            return cases, tp / (tp + fp), tn / (tn + fn)


@dataclass(frozen=True)
class Cells:
    """The 2×2 table, as shares of everyone."""

    tp: Real
    fp: Real
    fn: Real
    tn: Real

    @property
    def base_rate(self) -> Real:
        return self.tp + self.fn

    @property
    def hit_rate(self) -> Real:
        return self.tp + self.tn

    @property
    def ppv(self) -> Value:
        return quotient(self.tp, self.tp + self.fp, Undefined.NO_POSITIVE_TEST)

    @property
    def npv(self) -> Value:
        return quotient(self.tn, self.tn + self.fn, Undefined.NO_NEGATIVE_TEST)

    def among(self, people: int) -> Confusion:
        """Natural frequencies: whole people, who add up both to the cases and to everyone."""
        cases = round(self.base_rate * people)
        tp = round(cases * self.tp / self.base_rate) if cases else 0
        tn = round((people - cases) * self.tn / (1 - self.base_rate)) if cases < people else 0
        return Confusion(tp, people - cases - tn, cases - tp, tn)

    def crowd(self) -> int:
        """The smallest round number of people that holds each kind, or at least cases and non-cases."""
        rarest = min(share for share in (self.tp, self.fp, self.fn, self.tn) if share)
        size = next((size for size in (100, 1000) if rarest * size >= 1), 10_000)
        while 0 < min(self.base_rate, 1 - self.base_rate) * size < 1 and size < 10**9:
            size *= 10
        return size


@dataclass(frozen=True)
class OneTest:
    cells: Cells
    accuracy: Accuracy | Undefined  # undefined for counts that lack cases or non-cases
    counts: Confusion | None = None
    intervals: Mapping[Measure, Interval] = field(default_factory=dict)  # of 95%, from counts

    def likelihood_ratio(self, positive: bool) -> Value:
        if isinstance(self.accuracy, Undefined):
            return self.accuracy
        return self.accuracy.evidence(positive).likelihood_ratio

    def probability(self, positive: bool) -> Value:
        """Of being a case, after this result."""
        if positive:
            return self.cells.ppv
        npv = self.cells.npv
        return npv if isinstance(npv, Undefined) else 1 - npv


def from_rates(base_rate: Real, accuracy: Accuracy) -> OneTest:
    return OneTest(accuracy.cells(base_rate), accuracy)


def from_counts(counts: Confusion, base_rate: Fraction | None = None) -> OneTest:
    """A given `base_rate` replaces the sample's, and is taken as known."""
    if not counts.total:
        raise UserError("All four counts are 0. Count at least one person.")
    tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
    cases, others = counts.positives, counts.negatives
    accuracy: Accuracy | Undefined = Undefined.NO_NON_CASES if cases else Undefined.NO_CASES
    if cases and others:
        accuracy = Accuracy(Fraction(tp, cases), Fraction(tn, others))
    intervals = _bounded(
        {
            "sensitivity": proportion(tp, cases),
            "specificity": proportion(tn, others),
            "lr+": ratio(tp, cases, fp, others),
            "lr-": ratio(fn, cases, tn, others),
        }
    )
    if base_rate is None:
        cells = Cells(*(Fraction(count, counts.total) for count in (tp, fp, fn, tn)))
        sampled: dict[Measure, Estimate] = {
            "base_rate": proportion(cases, counts.total),
            "ppv": proportion(tp, tp + fp),
            "npv": proportion(tn, tn + fn),
            "hit_rate": proportion(tp + tn, counts.total),
        }
        return OneTest(cells, accuracy, counts, intervals | _bounded(sampled))
    if isinstance(accuracy, Undefined):
        raise UserError("The result at another base rate needs counts of both cases and non-cases.")
    return OneTest(
        accuracy.cells(base_rate), accuracy, counts, intervals | _at(base_rate, accuracy, intervals)
    )


def _bounded(estimates: Mapping[Measure, Estimate]) -> dict[Measure, Interval]:
    return {
        name: (each.low, each.high)
        for name, each in estimates.items()
        if each.low is not None and each.high is not None
    }


def _at(
    base_rate: Fraction, accuracy: Accuracy, measured: Mapping[Measure, Interval]
) -> dict[Measure, Interval]:
    """Intervals at a known base rate.

    The predictive values follow from the likelihood ratios' limits. The hit rate is a weighted sum of two
    independent proportions, so the distances to their Wilson limits add in quadrature.
    """

    def revised(limit: Real) -> float:
        return 1.0 if limit == math.inf else float(base_rate * limit / (base_rate * limit + (1 - base_rate)))

    def reach(end: int) -> float:
        return math.hypot(
            base_rate * (measured["sensitivity"][end] - accuracy.sensitivity),
            (1 - base_rate) * (measured["specificity"][end] - accuracy.specificity),
        )

    hits = accuracy.hit_rate(base_rate)
    found: dict[Measure, Interval] = {"hit_rate": (max(0, hits - reach(0)), min(1, hits + reach(1)))}
    if 0 < float(base_rate) < 1:
        if limits := measured.get("lr+"):
            found["ppv"] = revised(limits[0]), revised(limits[1])
        if limits := measured.get("lr-"):
            found["npv"] = 1 - revised(limits[1]), 1 - revised(limits[0])
    return found


def betting_hit_rate(base_rate: Real) -> Real:
    """The hit rate of calling everyone whichever is commoner, without any test."""
    return max(base_rate, 1 - base_rate)


def beats_betting(accuracy: Accuracy) -> Interval | None:
    """The base rates, ends excluded, at which following the test is right more often than betting."""
    sensitivity, specificity = accuracy.sensitivity, accuracy.specificity
    if sensitivity + specificity <= 1:
        return None
    return (1 - specificity) / (sensitivity + 1 - specificity), specificity / (1 - sensitivity + specificity)
