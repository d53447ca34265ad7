"""Decisions, against the worked examples and against trying every plan."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.bayes.decision import Decision, DecisionProblem, Stakeholder, Trial
from core.bayes.single import Accuracy
from core.stats.costs import Costs

shares = st.fractions(0, 1, max_denominator=15)
GRID = [F(n, 101) for n in range(1, 101)]


def choice(matrix, *chances):
    chances = [F(each) for each in chances]
    return DecisionProblem([[F(cell) for cell in row] for row in matrix], [*chances, 1 - sum(chances)])


@st.composite
def choices(draw):
    states = draw(st.integers(2, 3))
    matrix = draw(st.lists(st.tuples(*[st.integers(-5, 20)] * states), min_size=2, max_size=4))
    weights = draw(st.tuples(*[st.integers(1, 5)] * states))
    return choice(matrix, *(F(weight, sum(weights)) for weight in weights[:-1]))


def moved(start, p):
    """The states' probabilities, with the first at p."""
    return [p, *(each * (1 - p) / (1 - start.probability) for each in start.chances[1:])]


def test_umbrella():
    umbrella = choice([[50, 5], [3, 20]], "0.3")
    assert umbrella.regrets == [[47, 0], [0, 15]]
    assert umbrella.expected_regrets == [F("14.1"), F("10.5")]
    assert umbrella.expected == [F("18.5"), F("14.9")]
    assert (umbrella.best, umbrella.flips) == ((1,), [F(15, 62)])


@pytest.mark.parametrize(
    ("miss", "stay", "expected", "admit"), [(225, 100, "2.25 99", 0), (1000, 1, "10 0.99", 1)]
)
def test_admission(miss, stay, expected, admit):
    admission, costs = choice([[miss, 0], [0, stay]], "0.01"), Costs(F(stay), F(miss))
    assert admission.expected == [F(each) for each in expected.split()]
    assert (admission.best, costs.pays(F("0.01"))) == ((admit,), admit)
    assert admission.flips == [costs.threshold] == [F(stay, stay + miss)]


def test_a_tie_is_exact():
    assert choice([["0.7", 0], [0, "0.3"]], "0.3").best == (0, 1)
    assert not Costs(F("0.3"), F("0.7")).pays(F("0.3"))


@given(choices())
def test_bands_name_the_best_action_everywhere(start):
    for p in GRID:
        if p not in start.flips:
            expected = [
                sum(w * cell for w, cell in zip(moved(start, p), row, strict=True)) for row in start.matrix
            ]
            [band] = [band for band in start.bands if band.low < p < band.high]
            assert band.best == tuple(n for n, each in enumerate(expected) if each == min(expected))


@given(choices(), shares, shares, shares)
def test_testing_pays_where_some_plan_beats_acting_at_once(start, a, b, cost):
    trial = Trial(start, Accuracy(a, b), cost)
    positive = [a] + [1 - b] * (len(start.chances) - 1)
    for p in GRID[::7]:
        plans = {
            (yes, no): sum(
                w * (hit * start.matrix[yes][s] + (1 - hit) * start.matrix[no][s])
                for s, (w, hit) in enumerate(zip(moved(start, p), positive, strict=True))
            )
            for yes, no in product(range(len(start.matrix)), repeat=2)
        }
        gain = min(value for (yes, no), value in plans.items() if yes == no) - min(plans.values()) - cost
        assert trial.gain(p) == gain
        assert any(low < p < high for low, high in trial.pays_over) == (gain > 0)


def test_testing_thresholds_have_a_closed_form():
    a, b, cost, miss, alarm = F("0.8"), F("0.85"), 2, 47, 15
    trial = Trial(choice([[50, 5], [3, 20]], "0.3"), Accuracy(a, b), F(cost))
    low = ((1 - b) * alarm + cost) / ((1 - b) * alarm + a * miss)
    assert trial.pays_over == [(low, (b * alarm - cost) / (b * alarm + (1 - a) * miss))]


def test_stakeholders_are_weighted_and_disagree_between_their_flips():
    views = [("A", 3, [[1, 0], [0, 1]]), ("B", 1, [[9, 0], [0, 1]])]
    people = [Stakeholder(name, F(weight), choice(matrix, "0.3")) for name, weight, matrix in views]
    decision = Decision(["Wait", "Act"], ["Case", "Not"], people)
    assert decision.choice.matrix == [[3, 0], [0, 1]]
    assert decision.choice.best == (1,)
    assert decision.disputed == [(F(1, 10), F(1, 2))]
    assert [decision.agreed(F(p)) for p in ("0.05", "0.3", "0.5")] == [{0}, set(), {1}]
