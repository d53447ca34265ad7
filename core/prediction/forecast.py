"""The later score to expect: each reassessed voter's change of score, added to the client's own."""

from dataclasses import dataclass

from core.columns import Columns, Floats


@dataclass(frozen=True, eq=False)
class Forecasts(Columns):
    """One row for each client, and NaN where there is no forecast."""

    expected: Floats
    low: Floats  # the ends of the 80% band
    high: Floats
