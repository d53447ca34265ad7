"""The patterns within a radius of each query, found without measuring every pair.

Patterns that are alike are kept in blocks. If a query lies 30 from some pivot, and a whole block within 12 of
that pivot, then none of the block is nearer than 18, and the query may pass it by. The more the items go
together, the more that spares; with independent items it spares nothing. It never changes what is found.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import Bits, Bools, Ints
from core.prediction.sieve import Distances, Sieve, items_of, places_of, terms_of
from core.progress import Progress, quiet

Bearings = NDArray[np.int8]  # the distance from each pivot (row) to each pattern (column)

# These steer speed only, never the result.
CACHE_WORDS = 1 << 16  # temporaries of this size stay in the processor's cache
_PAIRS_AT_ONCE = 1 << 21
_BLOCK = 2560  # patterns
_WORTH_BLOCKS = 1000  # queries


class _Block(NamedTuple):
    places: Ints
    patterns: Bits
    low: Bearings  # the least of its patterns', and the greatest
    high: Bearings


class Scan:
    def __init__(self, patterns: Bits, bits: int, queries: int, need: int = 0) -> None:
        """There must be a pattern. For a few `queries`, all the patterns stay in one block."""
        self._bits, self._need, self._word = bits, need, np.dtype(f"u{4 if bits <= 32 else 8}")
        size = max(_BLOCK, 8 * need)
        divided = queries >= _WORTH_BLOCKS and len(patterns) > 2 * size
        self._pivots = _pivots(patterns[:: len(patterns) // size], bits) if divided else patterns[:0]
        bearings, self._blocks = self._bearings(patterns), []
        for places in _halves(bearings, size) if divided else [np.arange(len(patterns))]:
            own = bearings.take(places, axis=1)
            low, high = own.min(axis=1, keepdims=True), own.max(axis=1, keepdims=True)
            self._blocks.append(_Block(places, patterns.take(places).astype(self._word), low, high))
        self._sieves = [Sieve(block.patterns, bits) for block in self._blocks if divided]
        # So many queries. Each thread goes through all the blocks, which has its cost.
        self.worth_a_thread = 4 * _WORTH_BLOCKS if divided else 1 + _PAIRS_AT_ONCE // len(patterns)

    def pairs(
        self, queries: Bits, radius: Distances, progress: Progress = quiet
    ) -> Iterator[tuple[Ints, Ints, Distances]]:
        """As `Sieve.within`, some at a time. Meanwhile the caller may lower `radius`.

        Given a `need`, it is lowered before a query's first pairs, as far as still takes in so many patterns.
        """
        bearings, words = self._bearings(queries), queries.astype(self._word)
        at_least = np.empty((len(self._blocks), len(queries)), np.int8)
        for bound, block in zip(at_least, self._blocks, strict=True):
            np.maximum(block.low - bearings, bearings - block.high).max(axis=0, initial=-64, out=bound)
        nearest = at_least.argmin(axis=0)  # which comes first, since it narrows the radius most
        for number, block in enumerate(self._blocks):
            for rows in _in_turns(nearest == number, block):
                progress(0 if self._sieves else rows[0] / len(queries))
                distances = _distances(words.take(rows), block.patterns)
                if self._need:
                    radius[rows] = np.minimum(radius[rows], _enough(distances, self._need))
                query, pattern = places_of(distances <= radius[rows, None])
                yield rows.take(query), block.places.take(pattern), distances[query, pattern]
        if not self._sieves:
            return
        terms = terms_of(queries, self._bits)
        for number, (block, sieve) in enumerate(zip(self._blocks, self._sieves, strict=True)):
            progress(number / len(self._blocks))
            for rows in _in_turns((at_least[number] <= radius) & (nearest != number), block):
                query, pattern, distance = sieve.within(words[rows], terms.take(rows, axis=0), radius[rows])
                yield rows.take(query), block.places.take(pattern), distance

    def _bearings(self, words: Bits) -> Bearings:
        return _distances(self._pivots, words).view(np.int8)


def _pivots(sample: Bits, bits: int) -> Bits:
    """For each item, the pattern of the items that tend to be present with it."""
    items = items_of(sample, bits).astype(float)
    items -= items.mean(axis=0)
    pivots: Bits = ((items.T @ items > 0) << np.arange(bits, dtype=np.uint64)).sum(axis=1)
    return pivots


def _halves(bearings: Bearings, size: int) -> list[Ints]:
    """The patterns' places, halved by the pivot that spreads them most until no part is above `size`."""
    parts: list[Ints] = [np.arange(bearings.shape[1])]
    while len(parts[-1]) > size:
        for number, part in enumerate(parts.copy()):
            widest = bearings.take(part[:: 1 + len(part) // 128], axis=1).var(axis=1).argmax()
            part = part[np.argsort(bearings[widest].take(part), kind="stable")]
            parts[number] = part[: len(part) // 2]
            parts.append(part[len(part) // 2 :])
    return parts


def _in_turns(wanted: Bools, block: _Block) -> list[Ints]:
    rows, step = np.flatnonzero(wanted), max(1, _PAIRS_AT_ONCE // len(block.places))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _distances(words: Bits, patterns: Bits) -> Distances:
    distances = np.empty((len(words), len(patterns)), np.uint8)
    step = max(1, CACHE_WORDS // len(patterns))
    with np.errstate():  # which puts the buffer's size back
        np.setbufsize(256)  # or numpy copies short rows into longer ones, at twice the time
        for start in range(0, len(words), step):
            some = slice(start, start + step)
            np.bitwise_count(words[some, None] ^ patterns, out=distances[some])
    return distances


def _enough(distances: Distances, need: int) -> Distances:
    """For each row, a distance that takes in `need` columns, and few more."""
    if distances.shape[1] < need:
        return np.full(len(distances), 255, np.uint8)
    # Each minimum is of other columns, so the `need` nearest lie within the need-th of the minima.
    while (half := distances.shape[1] // 2) >= 3 * need:
        distances = np.minimum(distances[:, :half], distances[:, -half:])
    wide = distances.astype(np.int32)  # which numpy partitions several times as fast
    wide.partition(need - 1, axis=1)
    return wide[:, need - 1].astype(np.uint8)
