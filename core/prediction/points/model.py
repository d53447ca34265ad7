"""The points themselves. They are whole numbers, so that sums and ties are exact on every machine."""

from collections import defaultdict
from functools import cached_property, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools
from core.prediction.points.variables import Levels, Variable

Sums = NDArray[np.int16]
# How many times the gap in two clients' totals counts towards their distance. Published references keep
# their points but not this, so changing it would change their estimates.
BALANCE = 3
FARTHEST = 32_000  # no distance is greater, so every one fits in 16 bits
TOP = 255  # no level is higher
_BLOCK = 1 << 18  # bytes of combinations, so that the temporaries stay in the processor's cache


class Term(Struct, frozen=True):
    """The tuples have an entry for each level of the variable, or else none."""

    variable: Variable
    points: tuple[int, ...]  # more go with doing well
    sizes: tuple[int, ...] = ()  # how many cases it was learned from
    errors: tuple[float, ...] = ()  # of the points

    @property
    def seen(self) -> list[int]:
        """The levels that some case had. A number's spare level has no place on its axis."""
        levels = range(self.variable.spare + bool(self.variable.codes))
        return [level for level in levels if not self.sizes or self.sizes[level]]

    @property
    def weight(self) -> float:
        """How much it sets the cases apart: the standard deviation of their points."""
        sizes = self.sizes or [*[1] * self.variable.spare, 0]
        centred = np.array(self.points) - np.average(self.points, weights=sizes)
        return float(np.sqrt(np.average(centred**2, weights=sizes)))


class Clause(NamedTuple):
    """It holds when the term's level is from `low` to `high`."""

    term: int
    low: int
    high: int


class Combination(Struct, frozen=True):
    """Further points for answers that say more together than apart."""

    clauses: tuple[Clause, ...]  # each of a different term
    points: int
    size: int = 0  # for how many it holds, of the cases that it was learned from


class Points(Struct, frozen=True, dict=True):
    terms: tuple[Term, ...]
    combinations: tuple[Combination, ...] = ()
    unit: float | None = None  # the points that make 1 in log odds, where they stand for log odds
    trust: int = 100  # see `tempered`
    middle: int = 0

    @property
    def variables(self) -> list[Variable]:
        return [term.variable for term in self.terms]

    def of(self, levels: Levels) -> Sums:
        """Each client's points (column) for each term (row)."""
        points = np.empty(levels.shape, np.int16)
        for row, term, level in zip(points, self.terms, levels, strict=True):
            np.array(term.points, np.int16).take(level, out=row, mode="clip")
        return points

    def combined(self, levels: Levels, known: Bools) -> Sums:
        """Each client's points from the combinations. These count only once every item is answered."""
        total = np.zeros(levels.shape[1], np.int16)
        if self.combinations and self.complete(known):
            allowed, points = self._tables
            step = 1 + _BLOCK // len(points)
            for start in range(0, len(total), step):
                some = levels[:, start : start + step]
                at = (
                    table.take(some[term] if known[term] else [-1], axis=0) for term, table in allowed.items()
                )
                holding = np.bitwise_count(reduce(np.bitwise_and, at))
                total[start : start + step] = (holding * points).sum(axis=1, dtype=np.int16)
        return total

    def combined_in_parts(self, levels: Levels) -> list[tuple[list[int], Sums]]:
        """The same, apart by whether they need the age and the score, which may become known at any key."""
        parts, known = defaultdict(list), np.ones(len(levels), bool)
        optional = {term for term, variable in enumerate(self.variables) if variable.item == UNKNOWN}
        if not optional:
            return [([], self.combined(levels, known))]
        for each in self.combinations:
            parts[tuple(term for term, _, _ in each.clauses if term in optional)].append(each)
        return [
            ([*needs], Points(self.terms, (*some,)).combined(levels, known)) for needs, some in parts.items()
        ]

    def totals(self, levels: Levels, known: Bools | None = None) -> Sums:
        """Over the terms that are `known`, or else over all."""
        known = np.ones(len(levels), bool) if known is None else known
        own: Sums = self.of(levels)[known].sum(axis=0, dtype=np.int16)
        return own + self.combined(levels, known)

    def tempered(self, levels: Levels, known: Bools) -> Sums:
        """Where clients belong among the cases' totals: `trust` percent of the way out from the `middle`.

        Combinations partly learn each case's own outcome, so the cases at either end did better or worse than
        new clients with the same total will. Their votes would be too sure.
        """
        totals = self.totals(levels, known)
        if self.complete(known):
            totals[:] = self.middle + (totals.astype(int) - self.middle) * self.trust // 100
        return totals

    def complete(self, known: Bools) -> bool:
        return all(has or v.item == UNKNOWN for v, has in zip(self.variables, known, strict=True))

    @cached_property
    def _tables(self) -> tuple[dict[int, NDArray[np.uint8]], Sums]:
        """There can be thousands of combinations, so each is a bit, and they are handled eight at a time.

        By term, those that each level allows, and lastly those that do without the term. Then the points of
        each byte: its combinations all have the same, so that they need only be counted.
        """
        points = np.array([each.points for each in self.combinations], np.int16)
        distinct, counts = np.unique(points, return_counts=True)
        by_byte = distinct.repeat(-(-counts // 8))
        bit = np.empty(len(points), np.intp)
        spare = -counts % 8  # bits that fill up a byte, and never hold
        bit[np.argsort(points)] = np.arange(len(points)) + (spare.cumsum() - spare).repeat(counts)
        spans = np.full((len(self.terms), 2, 8 * len(by_byte)), -2, np.int16)
        spans[:, 1, bit] = TOP
        clauses = [each.clauses for each in self.combinations]
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(clauses)), np.intp).reshape(-1, 3)
        spans[flat[:, 0], :, bit.repeat(list(map(len, clauses)))] = flat[:, 1:]
        allowed = {}
        for term, (low, high) in enumerate(spans):
            if (low >= 0).any():
                level = np.array([*range(len(self.terms[term].points)), -1], np.int16)[:, None]
                allowed[term] = np.packbits((low <= level) & (level <= high), axis=1)
        return allowed, by_byte
