"""A shallow tree that splits the cases where a fit is most wrong about them. Its nodes are combinations."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.columns import Ints
from core.prediction.points.model import TOP, Clause
from core.prediction.points.regression import Reals
from core.prediction.points.variables import Levels

DEPTH = 5
_DOUBT = 8  # added to a node's information, so that a handful of cases cannot earn many points
_LEAST_GAIN = 0.1  # of a split, as a chi-square


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 1 is the root. From node n a case goes to 2n, or to 2n + 1 if its level is above the cut.

    A case's `residual` is its outcome less its fitted chance, and its `weight` is that chance's variance.
    """

    term: Ints
    cut: Ints

    @classmethod
    def grown(cls, root: Clause, terms: Ints, levels: Levels, residual: Reals, weight: Reals) -> "Tree":
        """Below the root, each node takes the best split of any of `terms`."""
        tree = cls(np.full(2**DEPTH, root.term), np.full(2**DEPTH, root.high))
        node: Ints = np.ones(levels.shape[1], np.intp)
        width = int(levels.max()) + 1
        cells, size = levels[terms] + width * np.arange(len(terms))[:, None], len(terms) * width
        columns = [np.tile(each.astype(float), len(terms)) for each in (residual, weight)]
        for count in 2 ** np.arange(1, DEPTH):
            node = tree._below(node, levels)
            places = (cells + (node - count) * size).ravel()
            pull, below = (
                np.bincount(places, each, count * size).reshape(count, -1, width).cumsum(axis=2)
                for each in columns
            )
            whole = below[..., -1:]
            excess = pull - below * (pull[..., -1:] / (whole + 1e-9))
            gains = (excess**2 * (1 / (below + _DOUBT) + 1 / (whole - below + _DOUBT))).reshape(count, size)
            term, cut = np.divmod(gains.argmax(axis=1), width)
            tree.term[count : 2 * count] = terms[term]
            tree.cut[count : 2 * count] = np.where(gains.max(axis=1) > _LEAST_GAIN, cut, TOP)
        return tree

    def leaves(self, levels: Levels) -> Ints:
        """The last node of each case."""
        node: Ints = np.ones(levels.shape[1], np.intp)
        for _ in range(DEPTH):
            node = self._below(node, levels)
        return node

    def nodes(self) -> Iterator[tuple[int, tuple[Clause, ...]]]:
        """Each node below the root, and what its cases have in common."""
        paths: dict[int, dict[int, Clause]] = {1: {}}
        for node, (term, cut) in enumerate(zip(self.term.tolist(), self.cut.tolist(), strict=True)):
            if (path := paths.get(node)) is None:
                continue
            _, low, high = path.get(term, (term, 0, TOP))
            if cut == TOP:
                paths[2 * node] = path
            else:
                paths[2 * node] = path | {term: Clause(term, low, min(high, cut))}
                paths[2 * node + 1] = path | {term: Clause(term, max(low, cut + 1), high)}
        return ((node, tuple(sorted(path.values()))) for node, path in paths.items() if path)

    def _below(self, node: Ints, levels: Levels) -> Ints:
        level = levels.take((self.term * len(node)).take(node) + np.arange(len(node)))
        below: Ints = 2 * node + (level > self.cut.take(node))
        return below


def corrections(leaves: Ints, residual: Reals, weight: Reals) -> Reals:
    """In log odds, for the cases of each node. It is that of the node above, as far as they are few."""
    sums = np.array([np.bincount(leaves, each, 2 ** (DEPTH + 1))[2**DEPTH :] for each in (residual, weight)])
    found = np.zeros(2 ** (DEPTH + 1))
    for count in 2 ** np.arange(2, DEPTH + 1):  # the root's own split is no combination
        pull, information = sums.reshape(2, count, -1).sum(axis=2)
        above = found[count // 2 : count].repeat(2)
        found[count : 2 * count] = (pull + _DOUBT * above) / (information + _DOUBT)
    return found
