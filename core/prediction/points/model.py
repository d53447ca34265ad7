"""The points themselves. They are whole numbers, so that sums and ties are exact on every machine."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools, Floats, Ints
from core.prediction.points.variables import Levels, Variable

Sums = NDArray[np.int16]
# How many times the gap in two clients' totals counts towards their distance. Published references keep
# their points but not this, so changing it would change their estimates.
BALANCE = 3
FARTHEST = 32_000  # no distance is greater, so every one fits in 16 bits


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
    """It holds when the term's level is from `low` to `high`, or if not `inside`, when it is not."""

    term: int
    low: int
    high: int
    inside: bool = True

    def at(self, level: Ints) -> Bools:
        found: Bools = ((level >= self.low) & (level <= self.high)) == self.inside
        return found


class Combination(Struct, frozen=True):
    """Further points for answers that say more together than apart."""

    clauses: tuple[Clause, ...]
    points: int


class Points(Struct, frozen=True):
    terms: tuple[Term, ...]
    combinations: tuple[Combination, ...] = ()
    unit: float | None = None  # the points that make 1 in log odds, where they stand for log odds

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
        if self.complete(known):
            for each in self.combinations:
                if all(known[clause.term] for clause in each.clauses):
                    total += all_hold(each.clauses, levels) * np.int16(each.points)
        return total

    def on_average(self, term: int) -> Floats:
        """A term's points at each level, with what the combinations then add for the average case.

        The other answers are taken to be independent, which is near enough for a chart.
        """
        own = self.terms[term]
        added = np.zeros(len(own.points))
        for each in self.combinations:
            holding = np.ones(len(added))
            for clause in each.clauses:
                sizes = self.terms[clause.term].sizes
                at_level = clause.at(np.arange(len(sizes)))
                holding *= at_level if clause.term == term else np.average(at_level, weights=sizes)
            added += each.points * holding
        return np.add(own.points, added - np.average(added, weights=own.sizes or None), dtype=float)

    def complete(self, known: Bools) -> bool:
        return all(has or v.item == UNKNOWN for v, has in zip(self.variables, known, strict=True))


def all_hold(clauses: tuple[Clause, ...], levels: Levels) -> Bools:
    return reduce(np.logical_and, (clause.at(levels[clause.term]) for clause in clauses))
