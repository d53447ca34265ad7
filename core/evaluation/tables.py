"""The paper's Tables 3 and 4: how each method did in each group of clients."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add

import numpy as np
from msgspec import Struct

from core.columns import Bools, Ints
from core.evaluation.study import Groups
from core.prediction.forecast import ForecastErrors
from core.prediction.methods.base import Predictions
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate
from core.stats.measured import JointCounts
from core.stats.roc import auc, tally

POOLED = "(all)"
FEWEST = 10  # clients of each outcome, below which a group gets no verdict


class GroupResult(Struct, frozen=True):
    """One group's record. It holds counts, from which every rate and paired test follows."""

    label: str
    methods: tuple[str, ...]
    # Clients of each outcome by their calls: entry n counts those called positive by the methods in n's bits.
    positive: tuple[int, ...]
    negative: tuple[int, ...]
    auc: dict[str, Estimate]  # of the methods that give an estimate; none where groups are folded together
    expected: dict[str, float] = {}  # the sum of each such method's estimates
    groups: int = 1  # how many are folded together in it
    forecasts: dict[str, ForecastErrors] = {}  # of the methods that give one

    @classmethod
    def together(cls, label: str, rows: Sequence["GroupResult"]) -> "GroupResult":
        return cls(
            label,
            rows[0].methods,
            positive=tuple(np.sum([row.positive for row in rows], axis=0).tolist()),
            negative=tuple(np.sum([row.negative for row in rows], axis=0).tolist()),
            auc={},
            expected={method: sum(row.expected[method] for row in rows) for method in rows[0].expected},
            groups=len(rows),
            forecasts={
                method: reduce(add, (row.forecasts[method] for row in rows)) for method in rows[0].forecasts
            },
        )

    @property
    def positives(self) -> int:
        return sum(self.positive)

    @property
    def clients(self) -> int:
        return self.positives + sum(self.negative)

    @property
    def too_small(self) -> bool:
        return min(self.positives, sum(self.negative)) < FEWEST

    def confusion(self, method: str) -> Confusion:
        positive, negative = self.joint(method, method)
        return Confusion(positive.both, negative.both, positive.neither, negative.neither)

    def joint(self, first: str, second: str) -> tuple[JointCounts, JointCounts]:
        """Among the positive clients, and among the negative."""
        one, other = self.methods.index(first), self.methods.index(second)

        def among(counts: tuple[int, ...]) -> JointCounts:
            cells = [0] * 4
            for calls, count in enumerate(counts):
                cells[3 - 2 * (calls >> one & 1) - (calls >> other & 1)] += count
            return JointCounts(*cells)

        return among(self.positive), among(self.negative)

    def more_informative(self, first: str, second: str) -> str | None:
        """Which has both the higher DLR+ and the lower DLR−, if either has."""
        one, other = self.confusion(first), self.confusion(second)
        return first if one.beats(other) else second if other.beats(one) else None


def tabulate(
    groups: Groups, predictions: Mapping[str, Predictions], outcome: Bools, later: Ints | None = None
) -> tuple[GroupResult, ...]:
    pairs = zip(groups.labels, groups.rows, strict=True)
    return tuple(row_of(label, predictions, outcome, rows, later) for label, rows in pairs if len(rows))


def row_of(
    label: str,
    predictions: Mapping[str, Predictions],
    outcome: Bools,
    rows: Ints | slice = slice(None),
    later: Ints | None = None,
) -> GroupResult:
    """With each client's `later` score, it measures the forecasts too."""
    outcome = outcome[rows]
    calls = np.zeros(len(outcome), np.intp)
    for bit, predicted in enumerate(predictions.values()):
        calls += predicted.call[rows] * (1 << bit)
    negative, positive = np.bincount(2 * calls + outcome, minlength=2 << len(predictions)).reshape(-1, 2).T
    estimates = {m: each.probability[rows] for m, each in predictions.items() if each.probability is not None}
    return GroupResult(
        label,
        tuple(predictions),
        tuple(positive.tolist()),
        tuple(negative.tolist()),
        auc={method: auc(*tally(each, outcome)[1:]) for method, each in estimates.items()},
        expected={method: float(each.sum()) for method, each in estimates.items()},
        forecasts={
            method: ForecastErrors.of(each.forecast.take(rows), later[rows])
            for method, each in predictions.items()
            if each.forecast is not None and later is not None
        },
    )
