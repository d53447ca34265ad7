"""A shallow tree that splits the cases where a fit is most wrong about them. Its nodes are combinations."""

from bisect import bisect_left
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
_HALF = 26  # of the bits that a double holds exactly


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
        # A cell is one level of one term. Each node has a row of them.
        widths = levels[terms].max(axis=1, initial=0).astype(np.intp) + 1
        starts, owner = widths.cumsum() - widths, np.arange(len(terms)).repeat(widths)
        cells = (levels[terms] + starts[:, None]).T.ravel()
        # As whole numbers, the residual and the weight share a double, and one exact sum serves both.
        unit = np.float32(max(abs(residual).sum(), weight.sum(), 1) / 2 ** (_HALF - 1))
        both = (np.rint(residual / unit, dtype=float) * 2**_HALF + np.rint(weight / unit)).repeat(len(terms))
        for count in (2**depth for depth in range(1, DEPTH)):
            level = levels.take((tree.term * len(node)).take(node) + np.arange(len(node)))
            node = 2 * node + (level > tree.cut.take(node))
            places = ((node - count) * len(owner)).repeat(len(terms))
            places += cells
            sums = np.bincount(places, both, count * len(owner)).astype(np.int64)
            sums = sums.reshape(count, -1).cumsum(axis=1)
            sums -= owner * sums[:, widths[0] - 1, None]  # so that each term's begin from nothing
            pull, below = (each.astype(np.float32) * unit for each in (sums >> _HALF, sums & 2**_HALF - 1))
            whole = below[:, -1:]
            excess = pull - below * (pull[:, -1:] / (whole + 1e-9))
            gains = excess**2 * (1 / (below + _DOUBT) + 1 / (whole + _DOUBT - below))
            best = gains.argmax(axis=1)
            tree.term[count : 2 * count] = terms[owner[best]]
            tree.cut[count : 2 * count] = np.where(
                gains.max(axis=1) > _LEAST_GAIN, best - starts[owner[best]], TOP
            )
        return tree

    def leaves(self, levels: Levels) -> Ints:
        """The last node of each case. It is quickest to try every split on all, and work upwards."""
        above = (levels[self.term] > self.cut.astype(np.uint8)[:, None]).view(np.uint8)
        last = above[2 ** (DEPTH - 1) :] + np.arange(2**DEPTH, 2 ** (DEPTH + 1), 2, dtype=np.uint8)[:, None]
        while count := len(last) // 2:
            last = last[::2] + above[count : 2 * count] * (last[1::2] - last[::2])
        leaves: Ints = last[0].astype(np.intp)
        return leaves

    def nodes(self) -> Iterator[tuple[int, tuple[Clause, ...]]]:
        """Each node below the root, and what its cases have in common."""
        paths: dict[int, tuple[Clause, ...]] = {1: ()}
        for node, (term, cut) in enumerate(zip(self.term.tolist(), self.cut.tolist(), strict=True)):
            if (path := paths.get(node)) is None:
                continue
            if cut == TOP:
                paths[2 * node] = path
                continue
            before, after = path[: bisect_left(path, (term,))], path[bisect_left(path, (term + 1,)) :]
            _, low, high = (term, 0, TOP) if len(before + after) == len(path) else path[len(before)]
            paths[2 * node] = (*before, Clause(term, low, min(high, cut)), *after)
            paths[2 * node + 1] = (*before, Clause(term, max(low, cut + 1), high), *after)
        return ((node, path) for node, path in paths.items() if path)


def sizes(leaves: Ints) -> list[int]:
    """How many cases each node has."""
    found: list[int] = np.bincount(leaves, minlength=2 ** (DEPTH + 1)).tolist()
    for node in reversed(range(1, 2**DEPTH)):
        found[node] = found[2 * node] + found[2 * node + 1]
    return found


def corrections(leaves: Ints, residual: Reals, weight: Reals) -> Reals:
    """In log odds, for the cases of each node. It is that of the node above, as far as they are few."""
    sums = np.array([np.bincount(leaves, each, 2 ** (DEPTH + 1))[2**DEPTH :] for each in (residual, weight)])
    found = np.zeros(2 ** (DEPTH + 1))
    for count in 2 ** np.arange(2, DEPTH + 1):  # the root's own split is no combination
        pull, information = sums.reshape(2, count, -1).sum(axis=2)
        above = found[count // 2 : count].repeat(2)
        found[count : 2 * count] = (pull + _DOUBT * above) / (information + _DOUBT)
    return found
