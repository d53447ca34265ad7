"""Several tests, taken to be independent among cases and among non-cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.bayes.single import Accuracy
from core.bayes.values import NO_EVIDENCE, Evidence
from core.numbers import Real
from core.stats.roc import area
from core.stats.undefined import Undefined, Value

MOST_TESTS = 8


@dataclass(frozen=True)
class Taken:
    name: str
    accuracy: Accuracy
    result: bool | None = None  # None while it is not done

    @property
    def evidence(self) -> Evidence:
        return NO_EVIDENCE if self.result is None else self.accuracy.evidence(self.result)


@dataclass(frozen=True)
class Gain:
    """What the tests so far can do, over all their possible results, calling whichever is likelier."""

    hit_rate: Real
    auc: float
    changed: Real  # the share of people whose call the latest test changes


class Pattern(NamedTuple):
    """A result of every test, how often it is met, and what it makes of the base rate."""

    results: tuple[bool, ...]
    frequency: Fraction
    odds: Value
    probability: Value


@dataclass(frozen=True)
class Series:
    base_rate: Fraction
    tests: Sequence[Taken]

    @cached_property
    def so_far(self) -> list[Evidence]:
        """The evidence before any test, and after each."""
        steps = [NO_EVIDENCE]
        for test in self.tests:
            steps.append(steps[-1] * test.evidence)
        return steps

    @property
    def odds(self) -> Value:
        return self.so_far[-1].odds(self.base_rate)

    @property
    def probability(self) -> Value:
        return self.so_far[-1].probability(self.base_rate)

    def pattern(self, number: int) -> Pattern:
        """One of the 2ⁿ patterns of results. They count in binary, from all positive to all negative."""
        results = tuple(not number >> shift & 1 for shift in reversed(range(len(self.tests))))
        (stages, scales), (cases, everyone) = self._stages, self.base_rate.as_integer_ratio()
        in_case, in_other = stages[-1][number]
        case, other = cases * in_case, (everyone - cases) * in_other
        odds = Fraction(case, other) if other else math.inf if case else Undefined.IMPOSSIBLE_RESULT
        probability = Fraction(case, case + other) if case + other else Undefined.IMPOSSIBLE_RESULT
        return Pattern(results, Fraction(case + other, scales[-1] * everyone), odds, probability)

    @property
    def has_impossible_pattern(self) -> bool:
        cases, others = self.base_rate > 0, self.base_rate < 1
        return not all((cases and case) or (others and other) for case, other in self._stages[0][-1])

    def gains(self) -> list[Gain]:
        """Before any test, and with each one added."""
        cases, everyone = self.base_rate.as_integer_ratio()
        gains: list[Gain] = []
        called: list[bool] = []
        for patterns, scale in zip(*self._stages, strict=True):
            right = changed = 0
            before, called = called, []
            for number, (in_case, in_other) in enumerate(patterns):
                case, other = cases * in_case, (everyone - cases) * in_other
                right += max(case, other)
                # An even chance leaves the call as it was.
                was = before[number // 2] if before else case > other
                called.append(was if case == other else case > other)
                if called[-1] != was:
                    changed += case + other
            total = scale * everyone
            gains.append(Gain(Fraction(right, total), _auc(patterns, scale), Fraction(changed, total)))
        return gains

    @cached_property
    def _stages(self) -> tuple[list[list[tuple[int, int]]], list[int]]:
        """After each number of tests, every pattern's chance in a case and in a non-case.

        They are whole numbers over that stage's scale: exact, and far quicker than fractions.
        """
        stages, scales = [[(1, 1)]], [1]
        for test in self.tests:
            hit, m = test.accuracy.sensitivity.as_integer_ratio()
            clear, n = test.accuracy.specificity.as_integer_ratio()
            results = ((hit * n, (n - clear) * m), ((m - hit) * n, clear * m))
            stages.append([(case * a, other * b) for case, other in stages[-1] for a, b in results])
            scales.append(scales[-1] * m * n)
        return stages, scales


def _auc(patterns: Sequence[tuple[int, int]], scale: int) -> float:
    """The area under the ROC curve of the patterns, ranked by likelihood ratio."""
    in_case, in_other = np.array([(a / scale, b / scale) for a, b in patterns]).T
    order = np.argsort(np.arctan2(in_case, in_other))
    return area(in_case[order], in_other[order])
