"""The later score to expect: each reassessed voter's change of score, added to the client's own."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from core.columns import UNKNOWN, Columns, Floats, Ints
from core.instruments.instrument import Instrument

FEWEST_REASSESSED = 9  # even the whole range of fewer would not hold 80% of clients


@dataclass(frozen=True, eq=False)
class Forecasts(Columns):
    """One row for each client, and NaN where there is no forecast."""

    expected: Floats
    low: Floats  # the ends of the 80% band
    high: Floats

    @classmethod
    def unknown(cls, count: int) -> "Forecasts":
        return cls(*np.full((3, count), np.nan))

    def put(self, rows: Ints, found: "Forecasts") -> None:
        self.expected[rows], self.low[rows], self.high[rows] = found.expected, found.low, found.high


@dataclass(frozen=True, eq=False)
class ScoreChanges:
    """How each case's score had changed at their follow-up."""

    sizes: Ints  # the distinct changes, in order
    label: Ints  # each case's place among them, or UNKNOWN
    bounds: tuple[int, int]  # of the scale

    @classmethod
    def of(cls, instrument: Instrument, score: Ints, later: Ints) -> "ScoreChanges | None":
        known = (score != UNKNOWN) & (later != UNKNOWN)
        if instrument.scale is None or not known.any():
            return None
        label = np.full(len(score), UNKNOWN, np.int16)
        sizes, label[known] = np.unique(later[known] - score[known], return_inverse=True)
        return cls(sizes, label, instrument.score_range(instrument.scale))

    def forecast(self, score: Ints, counts: Ints) -> Forecasts:
        """From each client's score, and how many of their voters (row) had each change (column).

        The band runs from the voter a tenth of the way up to the one a tenth of the way down.
        """
        later = (score[:, None] + self.sizes).clip(*self.bounds)
        up_to, voters = counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True)
        tenth = -(-voters // 10)
        low, high = (
            np.take_along_axis(later, reached.argmax(axis=1, keepdims=True), axis=1)
            for reached in (up_to >= tenth, up_to > voters - tenth)
        )
        expected = (later * counts.astype(float)).sum(axis=1, keepdims=True) / voters.clip(1)
        return Forecasts(*np.where(voters >= FEWEST_REASSESSED, [expected, low, high], np.nan)[..., 0])


class ForecastErrors(Struct, frozen=True):
    """Sums over the clients who had a forecast and were then reassessed."""

    clients: int
    squares: float
    within: int  # the band, its ends included

    @classmethod
    def of(cls, found: Forecasts, later: Ints) -> "ForecastErrors":
        known = (later != UNKNOWN) & ~np.isnan(found.expected)
        found, later = found.take(known), later[known]
        within = np.count_nonzero((found.low <= later) & (later <= found.high))
        return cls(len(later), float(((found.expected - later) ** 2).sum()), int(within))

    def __add__(self, other: "ForecastErrors") -> "ForecastErrors":
        return ForecastErrors(
            self.clients + other.clients, self.squares + other.squares, self.within + other.within
        )

    @property
    def rmse(self) -> float | None:
        return math.sqrt(self.squares / self.clients) if self.clients else None

    @property
    def coverage(self) -> float | None:
        return self.within / self.clients if self.clients else None
