"""K nearest neighbours as in Zhu et al. 2007: every case tied with the Kth votes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Ints
from core.instruments.answers import Pattern
from core.prediction.hamming import (
    PackedCounts,
    PatternCounts,
    cases_in,
    pairs_within,
    positives_in,
    shells,
    tally_of,
)
from core.prediction.votes import DEFAULT_K, Neighbours, Votes, by_answered
from core.progress import Progress, part, quiet


@dataclass(frozen=True, eq=False)
class Knn:
    pattern: Bits
    outcome: Bools
    bits: int
    k: int = DEFAULT_K

    def vote(
        self, present: Bits, answered: Bits | None = None, own: Ints | None = None, progress: Progress = quiet
    ) -> Votes:
        """The votes on each client, over the items that they have answered (by default all).

        `own` is each client's own row among the cases, or UNKNOWN; that row does not vote on them.
        A client has no voters if they answered nothing, or if fewer than K other cases exist.
        """
        total = np.zeros(len(present), np.int64)
        if answered is None:
            answered = np.full_like(present, (1 << self.bits) - 1)
        if len(self.pattern) >= self.k:
            for mask, rows, step in by_answered(answered, progress):
                total[rows] = self._totals(present[rows], mask, None if own is None else own[rows], step)[1]
        return Votes(cases_in(total), positives_in(total))

    def neighbours(self, client: Pattern, own: int = UNKNOWN) -> Neighbours:
        if not client.answered or len(self.pattern) - (own != UNKNOWN) < self.k:
            return Neighbours.nobody()
        differing = self._words ^ client.present
        differing &= client.answered
        distance = np.bitwise_count(differing)
        if own != UNKNOWN:
            distance[own] = self.bits + 1
        radius = int(distance.min())
        while np.count_nonzero(distance <= radius) < self.k:
            radius += 1
        return Neighbours.within(distance, radius)

    def count(
        self, present: Bits, answered: Bits, labels: Ints, kinds: int, own: Ints, progress: Progress = quiet
    ) -> Ints:
        """For each client (row), how many of their voters have each label (column). UNKNOWN is no label."""
        counts, labelled = np.zeros((len(present), kinds), np.int32), labels != UNKNOWN
        for mask, rows, step in by_answered(answered, progress):
            radius, total = self._totals(present[rows], mask, own[rows], part(step, 0, 0.5))
            rows, radius = rows[total > 0], radius[total > 0]
            patterns, place = np.unique(self.pattern[labelled] & np.uint64(mask), return_inverse=True)
            held = np.zeros((len(patterns), kinds), np.int32)
            np.add.at(held, (place, labels[labelled]), 1)
            # Clients with one pattern and one radius are searched for once.
            key = np.unique(present[rows], return_inverse=True)[1] * (self.bits + 1) + radius
            _, first, same = np.unique(key, return_index=True, return_inverse=True)
            found, queries = np.zeros((len(first), kinds), np.int32), present[rows[first]]
            for query, near in pairs_within(patterns, queries, radius[first], self.bits, part(step, 0.5, 1)):
                starts = np.flatnonzero(np.diff(query, prepend=-1))
                found[query[starts]] += np.add.reduceat(held[near], starts)
            counts[rows] = found[same]
            mine = own[rows]
            inside = np.bitwise_count((self.pattern[mine] ^ present[rows]) & np.uint64(mask)) <= radius
            counted = (mine != UNKNOWN) & inside & labelled[mine]
            counts[rows[counted], labels[mine[counted]]] -= 1
        return counts

    def leave_one_out(self, max_k: int, progress: Progress = quiet) -> tuple[PackedCounts, Iterator[Votes]]:
        """The votes on the cases themselves, each without their own, for every K up to `max_k`, in one pass.

        Equal cases get equal votes, so a row stands for several. Returns those rows' tallies (see
        `hamming`) and one Votes for each K from 1. `max_k` must be less than the number of cases.
        """
        cases = self._pattern_counts
        found = shells(cases, cases.pattern, need=max_k + 1, bits=self.bits, progress=progress)
        found[:, 0] -= tally_of(positives_in(cases.tally) > 0)
        return cases.tally, _widening(found.cumsum(axis=1), max_k)

    @cached_property
    def _pattern_counts(self) -> PatternCounts:
        return PatternCounts.of(self.pattern, self.outcome)

    @cached_property
    def _words(self) -> Ints:
        return self.pattern.astype(np.uint32) if self.bits <= 32 else self.pattern

    def _totals(
        self, present: Bits, mask: int, own: Ints | None, progress: Progress
    ) -> tuple[Ints, PackedCounts]:
        """How far each client's voters reach, and their tally."""
        queries, inverse = np.unique(present, return_inverse=True)
        known = np.zeros(0, np.intp) if own is None else np.flatnonzero(own != UNKNOWN)
        need = self.k + (len(known) > 0)
        found = shells(
            self._pattern_counts.masked(mask), queries, need=need, bits=self.bits, progress=progress
        )
        radius, total = (column[inverse] for column in _within_kth(found, self.k))
        if own is not None and len(known):
            # A client who is among their own K nearest takes one more, and leaves.
            distance = np.bitwise_count((self.pattern[own[known]] ^ present[known]) & np.uint64(mask))
            inside = known[distance <= radius[known]]
            radius[inside], wider = (column[inverse[inside]] for column in _within_kth(found, self.k + 1))
            total[inside] = np.where(wider > 0, wider - tally_of(self.outcome[own[inside]]), 0)
        return radius, total


def _within_kth(found: PackedCounts, k: int) -> tuple[PackedCounts, PackedCounts]:
    """For each row, the Kth case's distance and the tally out to there, which is 0 without K cases."""
    radius, total = np.zeros((2, len(found)), np.int64)
    short = np.arange(len(found))
    for distance in range(found.shape[1]):
        radius[short] = distance
        total[short] += found[short, distance]
        short = short[cases_in(total[short]) < k]
        if not len(short):
            break
    total[short] = 0
    return radius, total


def _widening(within: PackedCounts, max_k: int) -> Iterator[Votes]:
    """The votes at each K from 1, given the tally within each distance."""
    radius, total = np.zeros(len(within), np.intp), within[:, 0].copy()
    for k in range(1, max_k + 1):
        short = np.flatnonzero(cases_in(total) < k)
        while len(short):
            radius[short] += 1
            total[short] = within[short, radius[short]]
            short = short[cases_in(total[short]) < k]
        yield Votes(cases_in(total), positives_in(total))
