"""Which patterns lie within each query's radius, sifted eight at a time by one matrix product.

    32 + radius − distance  =  Σ query's item × (2 × pattern's item − 1)  +  (32 − pattern's items)  +  radius

That is 32 or more just where the pattern is near enough, and eight of them fit in a double, as digits in base
64. Every sum on the way is a whole number below 2⁵³, so nothing is rounded. While the radius is under 32, the
lowest digit that is not from 0 to 31 shows its top bit, even if it is negative. So an eight with no top bit
holds no near pattern. The few other eights are measured plainly.
"""

import numpy as np
from numpy.typing import NDArray

from core.columns import Bits, Floats, Ints

Distances = NDArray[np.uint8]

_DIGITS = np.array([64**place for place in range(8)], float)
_TOP_BITS = np.uint64(32 * _DIGITS.sum())
_WHOLE = 1.5 * 2**52  # added to a whole number, this leaves it in the low bits of the double


def items_of(words: Bits, bits: int) -> NDArray[np.uint8]:
    """A row of ones and zeros for each."""
    return np.unpackbits(words.astype("<u8")[:, None].view(np.uint8), axis=1, count=bits, bitorder="little")


def terms_of(queries: Bits, bits: int) -> Floats:
    """The queries' side of the product: their items, a one, and room for the radius."""
    return np.column_stack([items_of(queries, bits), np.ones((len(queries), 2))])


class Sieve:
    def __init__(self, patterns: Bits, bits: int) -> None:
        self._size, self._eights = len(patterns), np.resize(patterns, (-(-len(patterns) // 8), 8))
        items = items_of(self._eights.ravel(), bits).view(np.int8)
        counts = np.bitwise_count(self._eights.ravel()).view(np.int8)
        weights = np.column_stack([2 * items - 1, 32 - counts, np.ones_like(counts)])
        self._weights = (_DIGITS @ weights.reshape(-1, 8, bits + 2)).T
        self._weights[-2] += _WHOLE

    def within(self, queries: Bits, terms: Floats, radius: Distances) -> tuple[Ints, Ints, Distances]:
        """The places of each query, in order, and of a pattern near enough to it; and their distance."""
        terms[:, -1] = radius
        digits = (terms @ self._weights).view(np.uint64)
        doubtful = np.bitwise_and(digits, _TOP_BITS, out=digits) != 0
        doubtful[radius >= 32] = True
        query, eight = places_of(doubtful)
        distance = np.bitwise_count(self._eights.take(eight, axis=0).ravel() ^ queries.take(query).repeat(8))
        near = np.flatnonzero(distance <= radius.take(query).repeat(8))
        pattern = 8 * eight.take(near >> 3) + (near & 7)
        real = pattern < self._size  # the last eight is filled up with repeats
        return query.take(near >> 3)[real], pattern[real], distance.take(near)[real]


def places_of(true: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """As `np.nonzero` gives rows and columns, but several times as fast."""
    flat = np.flatnonzero(true)
    row = flat // true.shape[1]
    return row, flat - row * true.shape[1]
