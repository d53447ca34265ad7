import numpy as np
import pytest

from core.prediction.points.model import TOP, Clause
from core.prediction.points.trees import DEPTH, Tree


@pytest.mark.parametrize("seed", range(3))
def test_each_node_takes_the_split_that_gains_most(seed):
    random = np.random.default_rng(seed)
    levels = random.integers(0, [[2], [1], [5], [40], [9]], (5, 600)).astype(np.uint8)
    residual, weight = random.normal(size=600).astype(np.float32), random.random(600, np.float32) / 4
    terms, drawn = np.array([3, 0, 1, 2]), random.random(600) < 0.8

    tree = Tree.grown(Clause(4, 0, 3), terms, levels, np.flatnonzero(drawn), residual[drawn], weight[drawn])

    def gain(cases, term, cut):
        cases = cases & drawn
        low = cases & (levels[term] <= cut)
        excess = residual[low].sum() - weight[low].sum() * residual[cases].sum() / (
            weight[cases].sum() + 1e-9
        )
        return excess**2 * (1 / (weight[low].sum() + 8) + 1 / (weight[cases & ~low].sum() + 8))

    members = {1: np.ones(600, bool)}
    for node in range(1, 2**DEPTH):
        cases, term, cut = members[node], tree.term[node], tree.cut[node]
        members[2 * node], members[2 * node + 1] = cases & (levels[term] <= cut), cases & (levels[term] > cut)
        if node > 1:
            best = max(gain(cases, t, c) for t in terms for c in range(int(levels[t].max()) + 1))
            assert best < 0.1 if cut == TOP else gain(cases, term, cut) == pytest.approx(best, rel=0.001)
    assert all(members[leaf][case] for case, leaf in enumerate(tree.leaves))
