"""A shallow tree that splits the cases where a fit is most wrong about them. Its nodes are combinations."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.columns import Ints
from core.prediction.points.model import TOP, Clause
from core.prediction.points.regression import Reals
from core.prediction.points.variables import Levels

DEPTH = 5
_DOUBT = 8  # added to a node's information, so that a handful of cases cannot earn many points
_LEAST_GAIN = 0.1  # of a split, as a chi-square
_PARTS = 2**25  # into which the sum of the residuals or of the weights is cut


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 1 is the root. From node n a case goes to 2n, or to 2n + 1 if its level is above the cut.

    A case's `residual` is its outcome less its fitted chance, and its `weight` is that chance's variance.
    """

    term: Ints
    cut: Ints
    leaves: NDArray[np.uint8]  # the last node of each case

    @classmethod
    def grown(
        cls, root: Clause, terms: Ints, levels: Levels, rows: Ints, residual: Reals, weight: Reals
    ) -> "Tree":
        """Below the root, each node takes the best split of any of `terms`, for the cases of these `rows`."""
        term, cut = np.full(2**DEPTH, root.term), np.full(2**DEPTH, root.high, np.uint8)
        node = np.uint8(2) + (levels[root.term] > root.high)
        # A cell is one level of one term. Each node has a row of them.
        drawn = levels[terms].take(rows, axis=1)
        widths = drawn.max(axis=1, initial=0).astype(np.intp) + 1
        starts, owner = widths.cumsum() - widths, np.arange(len(terms)).repeat(widths)
        cells = drawn + starts[:, None]
        # As whole numbers, the weight and the residual share a word, and one exact sum serves both.
        unit = np.float32(max(abs(residual).sum(), weight.sum(), 1) / _PARTS)
        both = np.rint(np.column_stack([weight, residual]) / unit).astype("<i4").view("<i8")
        both, places = both.T.repeat(len(terms), axis=0).ravel(), np.empty_like(cells)
        for count in (2**depth for depth in range(1, DEPTH)):
            nodes, sums = slice(count, 2 * count), np.zeros((count, len(owner)), "<i8")
            np.add(cells, ((np.arange(2 * count) - count) * len(owner)).take(node.take(rows)), out=places)
            np.add.at(sums.ravel(), places.ravel(), both)
            sums[:, starts[1:]] -= sums[:, : widths[0]].sum(axis=1, keepdims=True)  # each term begins anew
            halves = sums.cumsum(axis=1, out=sums).view("<i4").reshape(count, -1, 2)
            below, pull = np.multiply(halves.transpose(2, 0, 1), unit, dtype=np.float32, order="C")
            whole = below[:, -1:]
            excess = pull - below * (pull[:, -1:] / (whole + 1e-9))
            gains = excess**2 * (1 / (below + _DOUBT) + 1 / (whole + _DOUBT - below))
            best = gains.argmax(axis=1)
            term[nodes] = terms[owner[best]]
            cut[nodes] = np.where(gains[range(count), best] > _LEAST_GAIN, best - starts[owner[best]], TOP)
            # It is quickest to try each node's split on all the cases.
            above = levels[term[nodes]] > cut[nodes, None]
            above &= node == np.arange(count, 2 * count, dtype=np.uint8)[:, None]
            node += node + above.any(axis=0)
        return cls(term, cut, node)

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
    both, sums = np.empty(len(leaves), complex), np.zeros(2 ** (DEPTH + 1), complex)
    both.real, both.imag = residual, weight  # so that one pass sums the two
    np.add.at(sums, leaves, both)
    found = np.zeros(len(sums))
    for count in 2 ** np.arange(2, DEPTH + 1):  # the root's own split is no combination
        own = sums[2**DEPTH :].reshape(count, -1).sum(axis=1)
        above = found[count // 2 : count].repeat(2)
        found[count : 2 * count] = (own.real + _DOUBT * above) / (own.imag + _DOUBT)
    return found
