"""Each method's calls for 100 clients, as made and at other capacities."""

from fractions import Fraction

import numpy as np

from app.text.evaluation.terms import METHOD, THRESHOLD, do_well, method_cell, outcome
from app.text.table import PERCENT, TENTHS, Heading, ResultTable, Value
from core.evaluation.run import Run
from core.stats.confusion import Confusion
from core.stats.roc import confusion_at, threshold_calling

_CAPACITIES = (5, 10, 15, 20, 25, 30, 40, 50, 75)


def as_called(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [
            method_cell(run, m),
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
            [method_cell(run, method), float(cut), *_values(confusion_at(scores, cut))]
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
