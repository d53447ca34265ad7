"""The order in which tied voters are listed: nearest in their raw answers first. It reads no outcome."""

import numpy as np

from core.columns import Ints
from core.instruments.instrument import Answers, Item
from core.prediction.points.variables import Reader
from core.prediction.votes import Neighbours

_SPAN = 240  # from an item's first code to its last, or across its range


class RawAnswers:
    def __init__(self, cases: Reader) -> None:
        self._items = cases.instrument.predictors
        self._places = [
            np.array([_place(item, code) for code in codes], np.uint8).take(rows)
            for item, (codes, rows) in zip(self._items, cases.columns, strict=True)
        ]

    def listing(self, answers: Answers, neighbours: Neighbours, most: int | None = None) -> Ints:
        """The rows of the first so many, or of all."""
        rows, ends = neighbours
        most = len(rows) if most is None else min(most, len(rows))
        end = int(ends[np.searchsorted(ends, most)])
        # The last tie may be of a million. Once enough are the very same as the client, the rest can wait.
        reach, apart = 0, np.zeros(0, np.int16)
        start = int(ends[ends < end].max(initial=0))
        while reach < end and (reach < most or np.count_nonzero(apart[start:] == 0) < most - start):
            further = min(end, 4 * reach + 4096)
            reach, apart = further, np.append(apart, self._apart(answers, rows[reach:further]))
        key = np.searchsorted(ends, np.arange(start), "right") << 16
        key = np.append(key, np.full(reach - start, len(ends) << 16)) + apart
        near = np.flatnonzero(key <= np.partition(key, most - 1)[most - 1])
        return rows[near[np.argsort(key[near], kind="stable")[:most]]]

    def _apart(self, answers: Answers, rows: Ints) -> Ints:
        apart = np.zeros(len(rows), np.int16)
        for item, places in zip(self._items, self._places, strict=True):
            if item.id in answers:
                apart += abs(places.take(rows) - np.int16(_place(item, answers[item.id])))
        return apart


def _place(item: Item, code: str) -> int:
    if item.range and code:
        low, high = item.range
        return round(_SPAN * min(1, max(0, (float(code) - low) / (high - low or 1))))
    return _SPAN * list(item.codes).index(code) // max(1, len(item.codes) - 1) if code in item.codes else 0
