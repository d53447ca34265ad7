import numpy as np
import pytest

from core.prediction.points.model import TOP, Clause
from core.prediction.points.trees import DEPTH, Drawn, grow


@pytest.mark.parametrize("seed", range(3))
def test_each_node_of_each_tree_takes_the_split_that_gains_most_among_its_own_cases(seed, monkeypatch):
    monkeypatch.setattr("core.prediction.points.trees._AT_ONCE", 100)
    random = np.random.default_rng(seed)
    levels = random.integers(0, [[2], [1], [5], [40], [9]], (5, 600)).astype(np.uint8)
    residual, weight = random.normal(size=600).astype(np.float32), random.random(600, np.float32) / 4
    terms, roots = np.array([3, 0, 1, 2]), [Clause(4, 0, 3), Clause(3, 0, 30), Clause(0, 0, 0)]
    drawn = random.random((3, 600)) < 0.8
    number, case = np.nonzero(drawn)

    trees = grow(roots, terms, levels, Drawn(number, case, residual[case], weight[case]))

    def gain(cases, term, cut):
        low = cases & (levels[term] <= cut)
        excess = residual[low].sum() - weight[low].sum() * residual[cases].sum() / (
            weight[cases].sum() + 1e-9
        )
        return excess**2 * (1 / (weight[low].sum() + 8) + 1 / (weight[cases & ~low].sum() + 8))

    for tree, root, own in zip(trees, roots, drawn, strict=True):
        assert (tree.term[1], tree.cut[1]) == (root.term, root.high)
        members = {1: np.ones(600, bool)}
        for node in range(1, 2**DEPTH):
            term, cut, cases = tree.term[node], tree.cut[node], members[node] & own
            members[2 * node] = members[node] & (levels[term] <= cut)
            members[2 * node + 1] = members[node] & (levels[term] > cut)
            if node > 1:
                best = max(gain(cases, t, c) for t in terms for c in range(levels[t].max() + 1))
                assert best < 0.1 if cut == TOP else gain(cases, term, cut) == pytest.approx(best, rel=0.001)
        assert all(members[leaf][case] for case, leaf in enumerate(tree.leaves(levels)))
