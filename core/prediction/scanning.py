"""The patterns within a radius of each query, found without measuring every pair.

Patterns that are alike are kept in blocks. If a query lies 30 from some pivot, and a whole block within 12 of
that pivot, then none of the block is nearer than 18, and the query may pass it by. The more the items go
together, the more that spares; with independent items it spares nothing. It never changes what is found.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import Bits, Ints
from core.progress import Progress, quiet

Distances = NDArray[np.uint8]
Bearings = NDArray[np.int8]  # the distance from each pivot (row) to each pattern (column)

# These steer speed only, never the result.
CACHE_WORDS = 1 << 16  # temporaries of this size stay in the processor's cache
_PAIRS_AT_ONCE = 1 << 21
_BLOCK = 1280  # patterns, at most
_WORTH_BLOCKS, _WORTH_TABLES = 1000, 300  # queries


class Pairs(NamedTuple):
    """Places among the queries, in order, and among the patterns."""

    query: Ints
    pattern: Ints
    distance: Distances


class _Block(NamedTuple):
    places: Ints
    patterns: Bits
    low: Bearings  # the least of its patterns', and the greatest
    high: Bearings


class Scan:
    def __init__(self, patterns: Bits, bits: int, queries: int) -> None:
        """There must be a pattern. For a few `queries`, all the patterns stay in one block."""
        self._bits, self._word = bits, np.dtype(f"u{4 if bits <= 32 else 8}")
        divided = queries >= _WORTH_BLOCKS and len(patterns) > 2 * _BLOCK
        self._pivots = _pivots(patterns[:: len(patterns) // _BLOCK], bits) if divided else patterns[:0]
        bearings, self._blocks = self._bearings(patterns), []
        for places in _halves(bearings) if divided else [np.arange(len(patterns))]:
            own = bearings.take(places, axis=1)
            low, high = own.min(axis=1, keepdims=True), own.max(axis=1, keepdims=True)
            self._blocks.append(_Block(places, patterns.take(places).astype(self._word), low, high))

    def pairs(
        self, queries: Bits, radius: Distances, progress: Progress = quiet, need: int = 0
    ) -> Iterator[Pairs]:
        """Each pair once, some at a time. Meanwhile the caller may lower `radius`.

        Given a `need`, it is lowered before a query's first pairs, as far as still takes in so many patterns.
        """
        bearings, words = self._bearings(queries), queries.astype(self._word)
        at_least = np.empty((len(self._blocks), len(queries)), np.int8)
        for bound, block in zip(at_least, self._blocks, strict=True):
            np.maximum(block.low - bearings, bearings - block.high).max(axis=0, initial=-64, out=bound)
        nearest = at_least.argmin(axis=0)  # which comes first, since it narrows the radius most
        for number, block in enumerate(self._blocks):
            progress(0)
            for rows, distances in self._measure(words, np.flatnonzero(nearest == number), block.patterns):
                if need:
                    radius[rows] = np.minimum(radius[rows], _enough(distances, need))
                yield _within(distances, radius, rows, block.places)
        for number, block in enumerate(self._blocks):
            progress(number / len(self._blocks))
            wanted = np.flatnonzero((at_least[number] <= radius) & (nearest != number))
            for rows, distances in self._measure(words, wanted, block.patterns):
                yield _within(distances, radius, rows, block.places)

    def _bearings(self, words: Bits) -> Bearings:
        return _by_counting(self._pivots, words).view(np.int8)

    def _measure(self, words: Bits, rows: Ints, patterns: Bits) -> Iterator[tuple[Ints, Distances]]:
        tabled = len(rows) >= _WORTH_TABLES and len(patterns) <= 2 * _BLOCK
        tables = _tables(patterns, self._bits) if tabled else None
        step = max(1, _PAIRS_AT_ONCE // len(patterns))
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            asked = words.take(some)
            yield some, _by_counting(asked, patterns) if tables is None else _by_tables(asked, tables)


def _pivots(sample: Bits, bits: int) -> Bits:
    """For each item, the pattern of the items that tend to be present with it."""
    place = np.arange(bits, dtype=np.uint64)
    items = np.packbits(sample >> place[:, None] & 1, axis=1)
    both = np.bitwise_count(items[:, None] & items).sum(axis=2)
    together = both * len(sample) > np.outer(both.diagonal(), both.diagonal())
    pivots: Bits = (together << place).sum(axis=1)
    return pivots


def _halves(bearings: Bearings) -> list[Ints]:
    """The patterns' places, halved again and again by the pivot that spreads them most."""
    parts: list[Ints] = [np.arange(bearings.shape[1])]
    while len(parts[-1]) > _BLOCK:
        for number, part in enumerate(parts.copy()):
            widest = bearings.take(part[:: 1 + len(part) // 128], axis=1).var(axis=1).argmax()
            part = part[np.argsort(bearings[widest].take(part), kind="stable")]
            parts[number] = part[: len(part) // 2]
            parts.append(part[len(part) // 2 :])
    return parts


def _by_counting(words: Bits, patterns: Bits) -> Distances:
    distances = np.empty((len(words), len(patterns)), np.uint8)
    step = max(1, CACHE_WORDS // len(patterns))
    with np.errstate():  # which puts the buffer's size back
        np.setbufsize(256)  # or numpy copies short rows into longer ones, at twice the time
        for start in range(0, len(words), step):
            np.bitwise_count(
                words[start : start + step, None] ^ patterns, out=distances[start : start + step]
            )
    return distances


def _tables(patterns: Bits, bits: int) -> Distances:
    """For each byte of a query and each value that it can have, its distance to that byte of each pattern."""
    own, half = _bytes(patterns)[: (bits + 7) // 8, None], np.arange(16, dtype=np.uint8)[:, None]
    high, low = np.bitwise_count(own >> 4 ^ half), np.bitwise_count(own & 15 ^ half)
    tables: Distances = high[:, :, None] + low[:, None]
    return tables.reshape(len(own), 256, -1)


def _by_tables(words: Bits, tables: Distances) -> Distances:
    """numpy copies and adds bytes dozens at a time, but counts bits one word at a time."""
    values = _bytes(words)
    distances: Distances = tables[0].take(values[0], axis=0)
    more = np.empty_like(distances)
    for byte in range(1, len(tables)):
        distances += tables[byte].take(values[byte], axis=0, out=more, mode="clip")
    return distances


def _bytes(words: Bits) -> NDArray[np.uint8]:
    """A row for each of their bytes, lowest first."""
    return words.astype("<u8").view(np.uint8).reshape(-1, 8).T.copy()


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


def _within(distances: Distances, radius: Distances, rows: Ints, places: Ints) -> Pairs:
    near = np.flatnonzero(distances <= radius[rows, None])
    row = near // len(places)
    return Pairs(rows.take(row), places.take(near - row * len(places)), distances.take(near))
