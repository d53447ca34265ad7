"""What a threshold means for 100 clients."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from app.text.evaluation.words import METHOD, THRESHOLD, OfInstrument, do_well, label, outcome, refers
from app.text.table import PERCENT, TENTHS, Heading, ResultTable, Value
from core.evaluation.run import Run
from core.stats.confusion import Confusion
from core.stats.roc import confusion_at, threshold_calling

_CAPACITIES = (5, 10, 15, 20, 25, 30, 40, 50, 75)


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


def per_hundred(subject: OfInstrument, counts: Confusion) -> str:
    """To follow any mention of a threshold."""
    clients = Hundred.of(counts)
    return (
        f"It {refers(subject)} {clients.called} in 100 clients. Of the {clients.met} in 100 who would"
        f" {do_well(subject)}, {clients.found} are found and {clients.missed} missed."
    )


def in_brief(subject: OfInstrument, counts: Confusion) -> str:
    """The same, for a cell or a plot."""
    clients = Hundred.of(counts)
    return f"{refers(subject)} {clients.called} in 100: {clients.found} found, {clients.missed} missed"


def as_called(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [
            label(run, m),
            float(run.threshold_of(m)) if m in run.scores else None,
            *_values(run.pooled.confusion(m)),
        ]
        for m in run.settings.methods
    ]
    note = f"Found and missed are of those who would {do_well(run)}. A rule has no threshold to move."
    return ResultTable("For every 100 clients", _headings(run), rows, note)


def by_capacity(run: Run) -> ResultTable:
    rows: list[list[Value]] = []
    for method, scores in run.scores.items():
        estimates, clients = np.array(scores.estimates), np.add(scores.positive, scores.negative)
        cuts = (threshold_calling(Fraction(share, 100), estimates, clients) for share in _CAPACITIES)
        rows += [
            [label(run, method), float(cut), *_values(confusion_at(scores, cut))]
            for cut in dict.fromkeys(cuts)
        ]
    note = "Clients with equal estimates are called alike, so a capacity is seldom met exactly."
    return ResultTable("For every 100 clients, at other capacities", _headings(run), rows, note)


def _headings(run: Run) -> list[Heading]:
    return [
        METHOD,
        THRESHOLD,
        Heading("Called positive", "called", TENTHS),
        Heading("Found", "found", TENTHS),
        Heading("Missed", "missed", TENTHS),
        Heading("Share found", "share_found", PERCENT),
        Heading(f"{outcome(run)}, of those called", "ppv", PERCENT),
    ]


def _values(counts: Confusion) -> list[Value]:
    shares = (counts.tp / whole if whole else None for whole in (counts.positives, counts.called))
    return [*(100 * n / counts.total for n in (counts.called, counts.tp, counts.fn)), *shares]
