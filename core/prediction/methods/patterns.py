"""Cases collapsed to their distinct patterns. These are sorted, so what is learned ignores row order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.columns import Bits, Bools, Columns, Ints


@dataclass(frozen=True, eq=False)
class Patterns(Columns):
    pattern: Bits
    size: Ints
    positive: Ints

    @classmethod
    def of(cls, pattern: Bits, outcome: Bools) -> "Patterns":
        distinct, size = np.unique(pattern, return_counts=True)
        did_well, counts = np.unique(pattern[outcome], return_counts=True)
        positive = np.zeros_like(size)
        positive[np.searchsorted(distinct, did_well)] = counts
        return cls(distinct, size, positive)

    def draw(self, cases: int, seed: int) -> Ints:
        """How many of each pattern are in an evenly spaced sample of so many cases, or else of them all."""
        total = int(self.size.sum())
        cases = min(cases, total)
        drawn_so_far: Ints = (self.size.cumsum() * cases + seed % total) // total
        return np.diff(drawn_so_far, prepend=0)


def bytes_of(pattern: Bits) -> NDArray[np.uint8]:
    """Eight columns, with the first eight items in the first."""
    return np.ascontiguousarray(pattern, "<u8").view(np.uint8).reshape(-1, 8)


def unpack(pattern: Bits, items: int) -> NDArray[np.uint8]:
    """A column for each item: 1 where it is present."""
    return np.unpackbits(bytes_of(pattern), axis=1, count=items, bitorder="little")
