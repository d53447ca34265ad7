"""Votes of similar clients, and the call that they make."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from core.columns import Bits, Bools, Columns, Floats, Ints
from core.progress import Progress, steps

DEFAULT_K = 20
USUALLY_ENOUGH = 300  # cases, for a reference to prove better than chance: see docs/supervisor.md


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


class Neighbours(NamedTuple):
    """All who vote on one client."""

    rows: Ints  # of the cases: nearest first, and tied ones in the cases' own order
    ends: Ints  # of each run of tied rows

    @classmethod
    def nobody(cls) -> "Neighbours":
        return cls(np.zeros(0, np.intp), np.zeros(0, np.intp))

    @classmethod
    def within(cls, distance: Ints, radius: int, rows: Ints | None = None) -> "Neighbours":
        """From the distance to each of `rows`, or else to every case. Someone must lie at `radius`."""
        # The farthest need no sorting, and while few items are answered they are nearly everyone.
        nearer, farthest = np.flatnonzero(distance < radius), np.flatnonzero(distance == radius)
        nearer = nearer[np.argsort(distance[nearer], kind="stable")]
        ends = np.flatnonzero(np.diff(distance[nearer], append=radius)) + 1
        found = np.concatenate([nearer, farthest]) if len(nearer) else farthest
        if rows is not None:
            found = rows if len(farthest) == len(rows) else rows.take(found)
        return cls(found, np.append(ends, len(found)))


def by_answered(answered: Bits, progress: Progress) -> Iterator[tuple[int, Ints, Progress]]:
    """Each set of answered items but the empty one, the clients who have it, and its part of the progress."""
    order = np.argsort(answered, kind="stable")
    masks, starts = np.unique(answered[order], return_index=True)
    for mask, rows, step in zip(
        masks.tolist(), np.split(order, starts)[1:], steps(progress, len(masks)), strict=True
    ):
        if mask:
            yield mask, rows, step
