"""How many cases lie at each distance from each query, where distance is the number of items that differ.

Equal patterns are collapsed to a tally. Near shells are then probed in a table of all patterns, and
queries that must look further scan every tally. Both ways are exact; the cheaper one is taken.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Ints
from core.progress import Progress, quiet

# A tally holds two counts in one word, so that one addition serves both: cases low, positives high.
PackedCounts = NDArray[np.int64]
_POSITIVE = 1 << 32

MAX_TABLE_BITS = 22
_CACHE_WORDS = 1 << 16  # temporaries of this size stay in the processor's cache
_BLOCK_PAIRS = 1 << 21
_PAIRS_WORTH_THREADS = 1 << 22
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


def pairs_within(patterns: Bits, queries: Bits, radius: int, bits: int) -> Iterator[tuple[Ints, Ints]]:
    """Each query's place beside that of each pattern within `radius` of it, some queries at a time.

    The patterns are distinct and sorted.
    """
    ways = sum(comb(bits, distance) for distance in range(radius + 1))
    probing = bits <= MAX_TABLE_BITS and _LOOK_UP_COST * ways < len(patterns)
    if probing:
        flips = np.concatenate([_flips(bits, distance) for distance in range(radius + 1)])
        table = np.full(1 << bits, UNKNOWN, np.int32)
        table[patterns] = np.arange(len(patterns))
    step = max(1, _CACHE_WORDS // ways if probing else _BLOCK_PAIRS // (len(patterns) + 1))
    for start in range(0, len(queries) if len(patterns) else 0, step):
        some = queries[start : start + step]
        if probing:
            met = table.take(some.astype(np.intp)[:, None] ^ flips).ravel()
            hits = np.flatnonzero(met != UNKNOWN)
            yield start + hits // ways, met[hits]
        else:
            query, near = np.divmod(np.flatnonzero(_distances(some, patterns) <= radius), len(patterns))
            yield start + query, near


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
    step = max(1, _CACHE_WORDS // 4 // len(words))
    for start in range(0, len(flips), step):
        total += table.take(flips[start : start + step, None] ^ words).sum(axis=0)
    return total


def _scan(cases: PatternCounts, queries: Bits, need: int, bits: int, progress: Progress) -> PackedCounts:
    word = np.uint32 if bits <= 32 else np.uint64
    patterns, words = cases.pattern.astype(word), queries.astype(word)
    rows = max(1, _BLOCK_PAIRS // len(patterns))

    def block(start: int) -> PackedCounts:
        progress(start / len(words))
        return _nearest(_distances(words[start : start + rows], patterns), cases.tally, need, bits)

    starts = range(0, len(words), rows)
    if len(words) * len(patterns) < _PAIRS_WORTH_THREADS:
        return np.concatenate([block(start) for start in starts])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(block, starts)))


def _distances(words: NDArray[Any], patterns: NDArray[Any]) -> NDArray[np.uint8]:
    distances = np.empty((len(words), len(patterns)), np.uint8)
    rows = min(len(words), max(1, 4 * _CACHE_WORDS // len(patterns)))
    differing = np.empty((rows, len(patterns)), words.dtype)
    for start in range(0, len(words), rows):
        part = words[start : start + rows, None]
        np.bitwise_xor(part, patterns, out=differing[: len(part)])
        np.bitwise_count(differing[: len(part)], out=distances[start : start + rows])
    return distances


def _nearest(distances: NDArray[np.uint8], tally: PackedCounts, need: int, bits: int) -> PackedCounts:
    """Add up only the tallies that can be among the nearest."""
    count, width = distances.shape
    groups = min(width, max(512, 4 * need))
    bound = np.full((count, 1), bits, np.uint8)
    if groups >= need:
        # Each group's minimum is a different case, so the `need` nearest lie within the need-th of these.
        minima = distances[:, : width - width % groups].reshape(count, -1, groups).min(axis=1)
        bound[:, 0] = np.partition(minima.astype(np.int16), need - 1, axis=1)[:, need - 1]
    near = np.flatnonzero(distances <= bound)
    query = near // width
    found = np.zeros(count * (bits + 1), np.int64)
    np.add.at(found, query * (bits + 1) + distances.ravel()[near], tally[near - query * width])
    return found.reshape(count, bits + 1)
