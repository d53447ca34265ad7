"""The 2×2 table of calls against outcomes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.columns import Bools
from core.stats.intervals import Estimate, proportion, ratio
from core.stats.undefined import Undefined


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, call: Bools, outcome: Bools) -> "Confusion":
        tp, called, cases = (int(np.count_nonzero(rows)) for rows in (call & outcome, call, outcome))
        return cls(tp, called - tp, cases - tp, len(call) - called - cases + tp)

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.fp + self.tn

    @property
    def total(self) -> int:
        return self.positives + self.negatives

    @property
    def called(self) -> int:
        return self.tp + self.fp

    @property
    def fp_rate(self) -> Estimate:
        """fp/(fp+tn): of those who did not do well, the share called positive."""
        return proportion(self.fp, self.negatives, undefined=Undefined.NO_NEGATIVE_OUTCOME)

    @property
    def fn_rate(self) -> Estimate:
        """fn/(tp+fn): of those who did well, the share called negative."""
        return proportion(self.fn, self.positives, undefined=Undefined.NO_POSITIVE_OUTCOME)

    @property
    def dlr_pos(self) -> Estimate:
        """(1−FN)/FP: by how much a positive call multiplies the odds of doing well."""
        return self._likelihood_ratio(self.tp, self.fp, Undefined.NO_POSITIVE_CALL)

    @property
    def dlr_neg(self) -> Estimate:
        """FN/(1−FP): by how much a negative call multiplies them."""
        return self._likelihood_ratio(self.fn, self.tn, Undefined.NO_NEGATIVE_CALL)

    @property
    def informative(self) -> bool:
        """Whether DLR+ > 1 and DLR− < 1. Either implies the other."""
        return self.tp * self.tn > self.fp * self.fn

    def beats(self, other: "Confusion") -> bool:
        """Whether its DLR+ is higher and its DLR− lower. Not if any of them is undefined."""
        ours, theirs = self.negatives * other.positives, other.negatives * self.positives
        higher = self.tp * other.fp * ours > other.tp * self.fp * theirs
        return higher and self.fn * other.tn * ours < other.fn * self.tn * theirs

    def _likelihood_ratio(self, positive: int, negative: int, no_call: Undefined) -> Estimate:
        why = self.fn_rate.undefined or self.fp_rate.undefined or no_call
        return ratio(positive, self.positives, negative, self.negatives, undefined=why)


class Hundred(NamedTuple):
    """A confusion matrix in whole clients, who add up to 100."""

    found: int
    missed: int
    needless: int  # called positive, but did not meet the outcome
    rest: int

    @classmethod
    def of(cls, counts: Confusion) -> "Hundred":
        found, met, called = (
            round(100 * n / counts.total) for n in (counts.tp, counts.positives, counts.called)
        )
        needless = min(called - found, 100 - met)
        return cls(found, met - found, needless, 100 - met - needless)

    @property
    def called(self) -> int:
        return self.found + self.needless

    @property
    def met(self) -> int:
        return self.found + self.missed
