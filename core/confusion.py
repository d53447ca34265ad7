"""The 2×2 table of calls against outcomes."""

from dataclasses import dataclass

import numpy as np

from core.columns import Bools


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
