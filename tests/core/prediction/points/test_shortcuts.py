"""Each quick way of learning or adding up points, against the plain one."""

import numpy as np
import pytest

from core.prediction.points import combinations, learning
from core.prediction.points.model import Clause, Combination, Points, Term
from core.prediction.points.variables import Variable


def test_the_sums_of_each_pair_of_splits_are_those_of_its_four_parts():
    random = np.random.default_rng(0)
    levels, outcome = random.integers(0, 4, (3, 3000), np.uint8), (random.random(3000) < 0.3).astype("f4")
    residual, weight = outcome - random.random(3000, np.float32), random.random(3000, np.float32)
    pairs = combinations._Pairs(levels, outcome, np.arange(100, 3000), [0, 1, 2], weight)
    low = np.array([levels[term, 100:] <= high for term, _, high in pairs._splits])

    for values in (residual, weight):
        plain = [(one * values[100:].astype(float)) @ other.T for other in (low, ~low) for one in (low, ~low)]
        assert pairs._cells(values) == pytest.approx(np.array(plain), abs=0.01)


@pytest.mark.parametrize("unknown", [0, 500])
def test_a_curve_has_the_shapes_that_a_full_decomposition_gives(unknown, monkeypatch):
    random = np.random.default_rng(0)
    number = Variable("number", 0, starts=tuple(np.sort(random.lognormal(0, 2, 130))))
    sizes = np.append(random.integers(1, 200, 130), unknown)

    shapes = learning._shapes(number, sizes)

    monkeypatch.setattr(learning, "_principal", lambda m, count: [x[..., -count:] for x in np.linalg.eigh(m)])
    plain = learning._shapes(number, sizes)
    assert shapes.T @ shapes == pytest.approx(plain.T @ plain, abs=1e-5)
    assert shapes @ sizes / sizes.sum() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("count", [1, 8, 9, 500])
@pytest.mark.parametrize("aged", [True, False])
def test_a_client_gets_the_points_of_just_the_combinations_that_hold(count, aged):
    random = np.random.default_rng(count)
    levels, known = random.integers(0, 5, (4, 200), np.uint8), np.array([True, True, True, aged])
    variables = [
        Variable("age" if n == 3 else "number", -1 if n == 3 else n, starts=(0, 1, 2, 3)) for n in range(4)
    ]

    def combination():
        terms = np.sort(random.choice(4, 2, replace=False)).tolist()
        clauses = (Clause(term, *np.sort(random.integers(0, 5, 2)).tolist()) for term in terms)
        return Combination(tuple(clauses), int(random.integers(-9, 10) if count > 9 else 7))

    points = Points(tuple(Term(v, (0,) * 5) for v in variables), tuple(combination() for _ in range(count)))

    assert points.combined(levels, known).tolist() == [
        sum(
            each.points
            for each in points.combinations
            if all(known[term] and low <= client[term] <= high for term, low, high in each.clauses)
        )
        for client in levels.T
    ]
