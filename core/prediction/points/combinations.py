"""The search for answers that say more together than apart, in what a fit has left unexplained."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.prediction.points.model import Clause, all_hold
from core.prediction.points.variables import Levels, Variable

Clauses = tuple[Clause, ...]

_CUTS = np.array([0.03, *np.arange(1, 12) / 12, 0.97])  # the quantiles at which a number is split
_MOST_TRIES = 120**2 * 16_000  # pairs of splits, times cases
_MOST_CASES = 16_000  # more would only find what is too small to keep
_MOST_CLAUSES = 4
_FOUND_AT_ONCE = 8
_DOUBT = 4  # added to each cell's information, so that a handful of cases cannot make a gain
# A gain is a chi-square. It must pass the luck of so many tries, and be large enough to be worth reading.
_LUCK, _LEAST_GAIN_A_CASE = 1.8, 0.0015


class CombinationSearch:
    def __init__(self, variables: Sequence[Variable], levels: Levels, strength: Sequence[float]) -> None:
        """Where there are too many splits to try, those of the strongest variables are kept."""
        self.found: list[Clauses] = []
        order = sorted(range(len(variables)), key=lambda term: -strength[term])
        splits = [split for term in order for split in _splits(term, variables[term], levels[term])]
        self._rows = slice(None, None, -(-levels.shape[1] // _MOST_CASES))
        self._levels = levels[:, self._rows].copy()
        self._splits = splits[: math.isqrt(_MOST_TRIES // max(self._levels.shape[1], 2000))]
        self._sides = indicators([(split,) for split in self._splits], self._levels)

    def more(self, residual: NDArray[np.floating], weight: NDArray[np.floating]) -> list[Clauses]:
        """The best pairs of splits, and the best further splits of what was found before."""
        if not (count := len(self._splits)):
            return []
        earlier = [clauses for clauses in self.found if 1 < len(clauses) < _MOST_CLAUSES]
        parents = [*((split,) for split in self._splits), *earlier]
        residual, weight = residual[self._rows].copy(), weight[self._rows].copy()
        gains = self._gains(indicators(earlier, self._levels), residual, weight)
        least = max(_LUCK * np.log(count**2 / 2 + 2), _LEAST_GAIN_A_CASE * len(residual))
        good = np.flatnonzero(gains > least)
        new: dict[Clauses, None] = {}
        taken: set[frozenset[int]] = set()
        for place in good[np.argsort(-gains.ravel()[good], kind="stable")].tolist():
            parent, split = parents[place // count], self._splits[place % count]
            if (terms := frozenset(clause.term for clause in (*parent, split))) in taken:
                continue
            sides = [parent, (_opposite(parent[0]),)] if len(parent) == 1 else [parent]
            new |= {
                tuple(sorted({*side, last})): None for side in sides for last in (split, _opposite(split))
            }
            taken.add(terms)
            if len(taken) == _FOUND_AT_ONCE:
                break
        found = [each for each in new if each not in self.found and all_hold(each, self._levels).any()]
        self.found += found
        return found

    def _gains(
        self, earlier: NDArray[np.float32], residual: NDArray[np.floating], weight: NDArray[np.floating]
    ) -> NDArray[np.floating]:
        """For each parent (row) and split (column), what a coefficient for each of their cells would gain."""
        sides = self._sides
        parents = np.vstack([sides, earlier]) if len(earlier) else sides

        def cells(values: NDArray[np.floating]) -> NDArray[np.floating]:
            both, first, second = (parents * values) @ sides.T, (parents @ values)[:, None], sides @ values
            return np.array([both, first - both, second - both, values.sum() - first - second + both])

        gains = cells(residual) ** 2 / (cells(weight).clip(0) + _DOUBT)
        gains[2:, len(sides) :] = 0  # a combination is split only where it holds
        total: NDArray[np.floating] = gains.sum(axis=0)
        return total


def indicators(combinations: Sequence[Clauses], levels: Levels) -> NDArray[np.float32]:
    rows = [all_hold(clauses, levels) for clauses in combinations]
    return np.array(rows, np.float32).reshape(len(rows), levels.shape[1])


def _splits(term: int, variable: Variable, level: NDArray[np.uint8]) -> list[Clause]:
    """Each run of levels from the first, and each single code if the codes have no order."""
    sizes = np.bincount(level, minlength=variable.spare + 1)
    below = sizes.cumsum()
    ends = np.unique(np.searchsorted(below, _CUTS * len(level))).tolist()
    splits = [Clause(term, 0, end) for end in ends if below[end] < len(level)]
    if not all(code.isdigit() for code in variable.codes):
        inner = np.flatnonzero(sizes)[1:-1].tolist()
        splits += [Clause(term, code, code) for code in inner if sizes[code] >= _CUTS[0] * len(level)]
    return splits


def _opposite(clause: Clause) -> Clause:
    return clause._replace(inside=not clause.inside)
