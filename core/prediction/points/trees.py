"""A shallow tree that splits the cases where a fit is most wrong about them. Its nodes are combinations."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.columns import Ints
from core.prediction.points.model import TOP, Clause
from core.prediction.points.regression import Reals
from core.prediction.points.variables import Levels

DEPTH = 5
_DOUBT = 8  # added to a node's information, so that a handful of cases cannot earn many points
_LEAST_GAIN = 0.1  # of a split, as a chi-square
_AT_ONCE = 4096  # cases, so that the temporaries stay in the processor's cache
_PARTS = 2**30  # into which the sum of the residuals or of the weights is cut


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 1 is the root. From node n a case goes to 2n, or to 2n + 1 if its level is above the cut.

    A case's `residual` is its outcome less its fitted chance, and its `weight` is that chance's variance.
    """

    term: Ints
    cut: Ints

    def leaves(self, levels: Levels) -> Ints:
        """The last node of each case. It is quickest to try every split on all, and work upwards."""
        above = (levels[self.term] > self.cut.astype(np.uint8)[:, None]).view(np.uint8)
        last = above[2 ** (DEPTH - 1) :] + np.arange(2**DEPTH, 2 ** (DEPTH + 1), 2, dtype=np.uint8)[:, None]
        while count := len(last) // 2:
            last = last[::2] + above[count : 2 * count] * (last[1::2] - last[::2])
        leaves: Ints = last[0]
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


class Drawn(NamedTuple):
    """The cases that some trees are grown on. A case is listed once for each of its trees."""

    tree: Ints
    case: Ints
    residual: Reals
    weight: Reals


def grow(roots: list[Clause], terms: Ints, levels: Levels, drawn: Drawn) -> list[Tree]:
    """A tree for each root. Below it, each node takes the best split of any of `terms`.

    They grow together, since one alone takes as many steps, each too small to gain from other threads.
    """
    # A row for each tree, and a column for each node of one depth.
    term, cut = [np.array([[root.term] for root in roots])], [np.array([[root.high] for root in roots])]
    cells, node = _Cells(levels[terms], drawn), drawn.tree
    sums = cells.sums(np.arange(len(node)), node, len(roots))
    for _ in range(1, DEPTH):
        level = levels.take((term[-1] * levels.shape[1]).take(node) + drawn.case)
        parent, node = node, 2 * node + (level > cut[-1].astype(np.uint8).take(node))
        # Only the smaller of two nodes is summed. The other has the rest of their parent's.
        counts = np.bincount(node, minlength=2 * len(sums))
        smaller = np.arange(0, len(counts), 2) + (counts[1::2] < counts[::2])
        some = np.flatnonzero(smaller.take(parent) == node)
        whole, sums = sums, np.empty((len(counts), sums.shape[1]), sums.dtype)
        sums[smaller] = own = cells.sums(some, parent.take(some), len(whole))
        sums[smaller ^ 1] = np.subtract(whole, own, out=own)
        best, high = cells.splits(sums)
        term.append(terms[best].reshape(len(roots), -1))
        cut.append(high.reshape(len(roots), -1))
    return list(map(Tree, np.hstack([term[0], *term]), np.hstack([cut[0], *cut])))  # there is no node 0


class _Cells:
    """A cell is one level of one term. Each node has a row of them."""

    def __init__(self, levels: Levels, drawn: Drawn) -> None:
        widths = levels.max(axis=1).astype(np.intp) + 1
        self._starts, self._owner = widths.cumsum() - widths, np.arange(len(widths)).repeat(widths)
        self._case, self._cells = drawn.case, (levels + self._starts.astype(np.int16)[:, None]).T.copy()
        # As whole numbers, the weight and the residual share a word, and one exact sum serves both.
        self._unit = np.float32(max(abs(drawn.residual).sum(), drawn.weight.sum(), 1) / _PARTS)
        both = np.rint(np.column_stack([drawn.weight, drawn.residual]) / self._unit)
        self._both = both.astype("<i4").view("<i8")

    def sums(self, some: Ints, node: Ints, nodes: int) -> Ints:
        """Over `some` of the drawn, by the node that each is in: up to each level of each term."""
        terms, sums = len(self._starts), np.zeros((nodes, len(self._owner)), "<i8")
        first, case, both = node * len(self._owner), self._case.take(some), self._both.take(some)
        for part in (slice(start, start + _AT_ONCE) for start in range(0, len(some), _AT_ONCE)):
            places = first[part].repeat(terms)
            places += self._cells.take(case[part], axis=0).ravel()
            np.add.at(sums.ravel(), places, both[part].repeat(terms))
        sums[:, self._starts[1:]] -= sums[:, self._starts[-1] :].sum(axis=1, keepdims=True)  # each term anew
        return sums.cumsum(axis=1, out=sums)

    def splits(self, sums: Ints) -> tuple[Ints, Ints]:
        """Each node's best: the term's place, and the cut, which is TOP if it gains too little."""
        halves = sums.view("<i4").reshape(len(sums), -1, 2).transpose(2, 0, 1)
        below, gains = np.multiply(halves, self._unit, dtype=np.float32, order="C")
        # The residuals' excess below the cut, squared, over the information on each side. In place.
        whole = below[:, -1:] + 2 * _DOUBT
        gains -= below * (gains[:, -1:] / (below[:, -1:] + 1e-9))
        gains *= gains
        below += _DOUBT
        gains /= below
        gains /= np.subtract(whole, below, out=below)
        best = gains.argmax(axis=1)
        worthwhile, term = gains[range(len(best)), best] * whole[:, 0] > _LEAST_GAIN, self._owner[best]
        return term, np.where(worthwhile, best - self._starts[term], TOP)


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
