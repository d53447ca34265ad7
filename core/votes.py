"""Votes of similar clients, and the call that they make."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from core.columns import Bools, Columns, Floats, Ints

DEFAULT_K = 20


@dataclass(frozen=True, eq=False)
class Votes(Columns):
    """One row for each client asked about. No voters means no estimate."""

    voters: Ints
    positive: Ints

    @property
    def probability(self) -> Floats:
        """The share of voters who did well; NaN without voters."""
        shares = np.full(len(self), np.nan)
        np.divide(self.positive, self.voters, out=shares, where=self.voters > 0)
        return shares

    def reach(self, threshold: Fraction) -> Bools:
        """Whether each share is at or above the threshold, compared exactly. False without voters."""
        voters, rows = np.unique(self.voters, return_inverse=True)
        # Python's integers, because a typed threshold can have a denominator beyond 64 bits.
        needed = [-(-count * threshold.numerator // threshold.denominator) for count in voters.tolist()]
        return (self.positive >= np.array(needed, np.int64)[rows]) & (self.voters > 0)
