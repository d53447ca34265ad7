"""How far apart two clients are when items have weights. Whole numbers throughout, so ties are exact.

A client's points are the sum of the signed weights of their present items. The distance between two is

    the weights of the items on which they differ, without sign  +  BALANCE × the gap in their points.

The first term finds clients who are alike. The second prefers those whose differences cancel out, or else
a rare client would be judged by neighbours who all lie on the commoner side of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Ints
from core.prediction.methods.base import Training
from core.prediction.methods.logistic import regress
from core.prediction.methods.patterns import bytes_of, unpack
from core.progress import Progress, quiet

# Published references keep their weights but not BALANCE, so changing it would change their estimates.
BALANCE = 3
MAX_WEIGHT = 10

Distances = NDArray[np.int16]
_BYTES = np.arange(256, dtype=np.uint8)
_BLOCK_PAIRS = 1 << 19
_LEAST_QUERIES = 32  # shorter rows cost several times as much for each pair


def learn_weights(training: Training, progress: Progress) -> tuple[int, ...]:
    """The logistic slopes, shrunk, scaled and rounded. All are 0 if no item tells anything."""
    fitted = regress(training, progress)
    telling = [item for item, error in enumerate(fitted.errors) if error is not None]
    slopes = np.array(fitted.slopes)
    if telling:
        # Empirical Bayes: the less sure a slope, the more it shrinks, so that a rare item's luck counts less.
        noise = np.array([fitted.errors[item] for item in telling]) ** 2
        spread = max(np.mean(slopes[telling] ** 2 - noise), noise.min())
        slopes[telling] *= spread / (spread + noise)
    largest = abs(slopes).max()
    return tuple(round(MAX_WEIGHT * slope / largest) if largest > 1e-6 else 0 for slope in slopes)


@dataclass(frozen=True)
class Nearness:
    """To leave unanswered items out of a distance, clear their bits on both sides."""

    weights: tuple[int, ...]

    @cached_property
    def counted(self) -> np.uint64:
        """The bits of the items that have weight."""
        return np.uint64(sum(1 << item for item, weight in enumerate(self.weights) if weight))

    @property
    def farthest(self) -> int:
        return (1 + BALANCE) * sum(map(abs, self.weights))

    def between(self, one: Bits, other: Bits) -> Distances:
        """Row by row; either side may be a single pattern."""
        gap = _add_up(self._signed, one) - _add_up(self._signed, other)
        return _add_up(self._unsigned, one ^ other) + BALANCE * abs(gap)

    def blocks(self, cases: Bits, queries: Bits, progress: Progress = quiet) -> Iterator[Distances]:
        """From every case (row) to every query (column), some queries at a time."""
        case_bytes = bytes_of(cases).T[: len(self._signed)].astype(np.intp)
        case_points, query_points = (BALANCE * _add_up(self._signed, side) for side in (cases, queries))
        step = max(_LEAST_QUERIES, _BLOCK_PAIRS // max(len(cases), len(_BYTES)))
        for start in range(0, len(queries), step):
            progress(start / len(queries))
            some = slice(start, start + step)
            distances = abs(case_points[:, None] - query_points[some])
            # A byte has only 256 values, so each case copies a ready row instead of adding up its items.
            for sums, ours, theirs in zip(
                self._unsigned, case_bytes, bytes_of(queries[some]).T, strict=False
            ):
                distances += sums[_BYTES[:, None] ^ theirs].take(ours, axis=0)
            yield distances

    @cached_property
    def _signed(self) -> Distances:
        return _byte_sums(np.array(self.weights))

    @cached_property
    def _unsigned(self) -> Distances:
        return _byte_sums(np.abs(self.weights))


def nearest_first(distance: Distances, place: Ints, radius: int, own: int) -> Ints:
    """The rows within `radius`, less `own`; tied ones in their own order. `place` is each row's pattern."""
    of_rows = distance.take(place)
    if own != UNKNOWN:
        of_rows[own] = radius + 1
    # The farthest need no sorting, and while few items are answered they are nearly everyone.
    nearer = np.flatnonzero(of_rows < radius)
    nearer = nearer.take(np.argsort(of_rows.take(nearer), kind="stable"))
    return np.concatenate([nearer, np.flatnonzero(of_rows == radius)])


def _byte_sums(weights: NDArray[np.int64]) -> Distances:
    """For each byte of a pattern (row) and each of its values (column), the weights of its set bits."""
    by_byte = np.pad(weights, (0, -len(weights) % 8)).reshape(-1, 8)
    return (by_byte @ unpack(_BYTES.astype(np.uint64), 8).T).astype(np.int16)


def _add_up(byte_sums: Distances, pattern: Bits) -> Distances:
    total = np.zeros(len(pattern), np.int16)
    for sums, values in zip(byte_sums, bytes_of(pattern).T, strict=False):
        total += sums.take(values)
    return total
