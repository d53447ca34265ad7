"""Votes of similar clients, and the call that they make."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from core.columns import Bits, Bools, Columns, Floats, Ints
from core.progress import Progress, part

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
        # A typed threshold can have a denominator that would overflow machine integers.
        kind = np.int64 if threshold.denominator < 2**31 else object
        positive, voters = (counts.astype(kind, copy=False) for counts in (self.positive, self.voters))
        reached: Bools = positive * threshold.denominator >= voters * threshold.numerator
        return reached & (self.voters > 0)


def by_answered(answered: Bits, progress: Progress) -> Iterator[tuple[int, Ints, Progress]]:
    """Each set of answered items but the empty one, the clients who have it, and its part of the progress."""
    order = np.argsort(answered, kind="stable")
    masks, starts = np.unique(answered[order], return_index=True)
    for done, (mask, rows) in enumerate(zip(masks.tolist(), np.split(order, starts)[1:], strict=True)):
        if mask:
            step = part(progress, done / len(masks), (done + 1) / len(masks))
            step(0)
            yield mask, rows, step
