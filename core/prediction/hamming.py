"""How many cases lie at each distance from each query, where distance is the number of items that differ.

Equal patterns are collapsed to a tally. Near shells are then probed in a table of all patterns, and
queries that must look further scan the tallies. Both ways are exact; the cheaper one is taken.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Ints
from core.prediction.scanning import CACHE_WORDS, Scan
from core.progress import Progress, part, quiet, side_by_side

# A tally holds two counts in one word, so that one addition serves both: cases low, positives high.
PackedCounts = NDArray[np.int64]
_POSITIVE = 1 << 32

MAX_TABLE_BITS = 22
_QUERIES_AT_ONCE = 1 << 14
# Costs relative to scanning one pair. They steer speed only, never the result.
_PROBE_COST, _SPREAD_COST, _TABLE_COST, _LOOK_UP_COST = 3, 5, 1, 5


def cases_in(tally: PackedCounts) -> PackedCounts:
    return tally & (_POSITIVE - 1)


def positives_in(tally: PackedCounts) -> PackedCounts:
    return tally >> 32


def tally_of(outcome: Bools) -> PackedCounts:
    """The tally of each single case."""
    return 1 + outcome.astype(np.int64) * _POSITIVE


@dataclass(frozen=True, eq=False)
class PatternCounts:
    """Patterns, and the tally of the cases that share each. A pattern may be listed more than once."""

    pattern: Bits
    tally: PackedCounts

    @classmethod
    def of(cls, pattern: Bits, outcome: Bools) -> "PatternCounts":
        # Two plain sorts are several times quicker than one that carries the outcome along.
        negative, negatives = np.unique(pattern[~outcome], return_counts=True)
        positive, positives = np.unique(pattern[outcome], return_counts=True)
        return cls(
            np.concatenate([negative, positive]), np.concatenate([negatives, positives * (1 + _POSITIVE)])
        )

    def masked(self, answered: int) -> "PatternCounts":
        return PatternCounts(self.pattern & np.uint64(answered), self.tally)


def shells(
    cases: PatternCounts, queries: Bits, *, need: int, bits: int, progress: Progress = quiet
) -> PackedCounts:
    """The tally at each distance (column) from each query (row).

    A row is exact out to the distance at which it first holds `need` cases, and not to be read beyond.
    """
    found = np.zeros((len(queries), bits + 1), np.int64)
    rest = _probe(cases, queries, found, need, bits) if bits <= MAX_TABLE_BITS else np.arange(len(queries))
    if len(rest):
        found[rest] = _scan(cases, queries[rest], need, bits, progress)
    return found


def pairs_within(
    patterns: Bits, queries: Bits, radius: Ints, bits: int, progress: Progress = quiet
) -> Iterator[tuple[Ints, Ints]]:
    """Each query's place, in order, beside that of each pattern within its radius, some at a time.

    The patterns are distinct.
    """
    ways = np.cumsum([float(comb(bits, distance)) for distance in range(bits + 1)])
    probing = (_LOOK_UP_COST * ways[radius] < len(patterns)) & (bits <= MAX_TABLE_BITS)
    if probing.any():
        table = np.full(1 << bits, UNKNOWN, np.int32)
        table[patterns] = np.arange(len(patterns))
        for reach in np.unique(radius[probing]).tolist():
            flips = np.concatenate([_flips(bits, distance) for distance in range(reach + 1)])
            rows, step = np.flatnonzero(radius == reach), max(1, CACHE_WORDS // len(flips))
            for start in range(0, len(rows), step):
                progress(0)
                met = table.take(queries[rows[start : start + step], None].astype(np.intp) ^ flips).ravel()
                hits = np.flatnonzero(met != UNKNOWN)
                yield rows[start + hits // len(flips)], met[hits]
    if len(patterns) and len(rest := np.flatnonzero(~probing)):
        scan = Scan(patterns, bits, len(rest))
        parts = np.array_split(rest, 1 + len(rest) // _QUERIES_AT_ONCE)
        for number, rows in enumerate(parts):
            within = part(progress, number / len(parts), (number + 1) / len(parts))
            for query, near, _ in scan.pairs(queries[rows], radius[rows].astype(np.uint8), within):
                yield rows[query], near


def _probe(
    cases: PatternCounts, queries: Bits, found: PackedCounts, need: int, bits: int
) -> NDArray[np.intp]:
    """Fill `found` shell by shell while that beats scanning. Returns the queries left unfinished.

    The two sides meet in the middle: the table holds each case spread over all patterns `spread` away, so
    a query need only look the rest of the way.
    """
    patterns, words = cases.pattern.astype(np.intp), queries.astype(np.intp)
    active, seen = np.arange(len(queries)), np.zeros(len(queries), np.int64)
    table, spread = np.zeros(1 << bits, np.int64), None

    for distance in range(bits + 1):
        costs = [
            _PROBE_COST * len(active) * comb(bits, distance - reach)
            + (reach != spread)
            * (_SPREAD_COST * len(patterns) * comb(bits, reach) + _TABLE_COST * len(table))
            for reach in range(distance + 1)
        ]
        if not len(active) or min(costs) >= len(active) * len(patterns):
            break
        if (reach := costs.index(min(costs))) != spread:
            if spread is not None:
                table.fill(0)
            for flip in _flips(bits, reach):
                np.add.at(table, patterns ^ flip, cases.tally)
            spread = reach

        step = distance - reach
        met = _sum_around(table, words[active], _flips(bits, step))
        # Nearer cases are met too, each a known number of times.
        for nearer in range(distance - 2, abs(reach - step) - 1, -2):
            met -= _meetings(bits, nearer, reach, step) * found[active, nearer]
        found[active, distance] = met = met // _meetings(bits, distance, reach, step)
        seen += cases_in(met)
        active, seen = active[seen < need], seen[seen < need]
    return active


def _meetings(bits: int, distance: int, reach: int, step: int) -> int:
    """How many patterns lie `reach` from a case and `step` from a query, these being `distance` apart."""
    towards = (distance + step - reach) // 2
    return comb(distance, towards) * comb(bits - distance, step - towards)


@cache
def _flips(bits: int, count: int) -> NDArray[np.intp]:
    """Every word with `count` of its low `bits` set."""
    return np.array([sum(chosen) for chosen in combinations([1 << b for b in range(bits)], count)], np.intp)


def _sum_around(table: PackedCounts, words: NDArray[np.intp], flips: NDArray[np.intp]) -> PackedCounts:
    total = np.zeros(len(words), np.int64)
    step = max(1, CACHE_WORDS // 4 // len(words))
    for start in range(0, len(flips), step):
        total += table.take(flips[start : start + step, None] ^ words).sum(axis=0)
    return total


def _scan(cases: PatternCounts, queries: Bits, need: int, bits: int, progress: Progress) -> PackedCounts:
    scan = Scan(cases.pattern, bits, len(queries), need)
    threads = min(os.cpu_count() or 1, max(1, len(queries) // scan.worth_a_thread))
    parts = np.array_split(queries, threads * (1 + len(queries) // (threads * _QUERIES_AT_ONCE)))

    def nearest(some: Bits, step: Progress) -> PackedCounts:
        return _nearest(scan, cases.tally, some, need, bits, step)

    with ThreadPoolExecutor(threads) as pool:
        each = pool.map if threads > 1 else map
        return np.concatenate(list(each(nearest, parts, side_by_side(progress, len(parts)))))


def _nearest(
    scan: Scan, tally: PackedCounts, queries: Bits, need: int, bits: int, progress: Progress
) -> PackedCounts:
    """Each query's radius closes in as cases are found, so that ever less of the scan concerns it."""
    found, radius = np.zeros((bits + 1) * len(queries), np.int64), np.full(len(queries), bits, np.uint8)
    inside, width = np.zeros(len(queries), np.int64), np.intp(len(queries))  # the tally within the radius
    for query, near, distance in scan.pairs(queries, radius, progress):
        theirs = tally.take(near)
        np.add.at(found, distance * width + query, theirs)
        np.add.at(inside, query, theirs)
        nearer = inside.take(query) - found.take(radius.take(query) * width + query)
        closing = np.flatnonzero(cases_in(nearer) >= need)
        query = query.take(closing)
        inside[query] = nearer.take(closing)
        radius[query] -= 1
    return found.reshape(bits + 1, -1).T
