import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.instruments.answers import Pattern
from core.prediction.methods import weighted, weighted_distance
from core.prediction.methods.learned import Weights
from core.prediction.methods.weighted import WeightedKnn, choose_k
from core.prediction.methods.weighted_distance import learn_weights
from core.progress import quiet
from tests.trainings import packed, simulated, training_of, weighted_nearest


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([1, 3, 8, 9, 19, 33, 64]),
    st.integers(0, 60),
    st.integers(1, 25),
    st.sampled_from([0.05, 0.5]),
)
def test_votes_and_neighbours_match_brute_force(seed, items, size, k, density):
    random = np.random.default_rng(seed)
    weights = tuple((random.integers(-10, 11, items) * (random.random(items) < 0.8)).tolist())
    cases, outcome = packed(random.random((size, items)) < density), random.random(size) < 0.3
    answered = random.choice(packed(random.random((4, items)) < [[0], [0.3], [0.8], [1]]), 16)
    present = packed(random.random((16, items)) < density) & answered
    own = np.where(random.random(16) < 0.5, random.integers(-1, size, 16), -1)
    voter = WeightedKnn(Weights(weights, k), cases, outcome)

    votes = voter.vote(present, answered, own)

    for n, (one, mask, row) in enumerate(zip(present.tolist(), answered.tolist(), own.tolist(), strict=True)):
        rows = weighted_nearest(weights, cases.tolist(), one, mask, k, row)
        assert voter.neighbours(Pattern(one, mask), row).tolist() == rows
        assert (votes.voters[n], votes.positive[n]) == (len(rows), outcome[rows].sum())


def test_votes_on_many_clients_at_once_are_those_of_their_neighbours(monkeypatch):
    monkeypatch.setattr(weighted_distance, "_BLOCK_PAIRS", 1)
    cases, clients = simulated(1500, 20), simulated(100, 20, seed=1).pattern
    voter = WeightedKnn(Weights(tuple(range(-10, 10)), 30), cases.pattern, cases.outcome)

    votes = voter.vote(clients)

    lists = [voter.neighbours(Pattern(client, 2**20 - 1)) for client in clients.tolist()]
    assert votes.voters.tolist() == [len(rows) for rows in lists]
    assert votes.positive.tolist() == [cases.outcome[rows].sum() for rows in lists]


def test_differences_that_cancel_out_are_nearer_than_those_that_add_up():
    cases = packed([[0, 0, 1], [0, 1, 0], [1, 1, 0]])
    voter = WeightedKnn(Weights((4, -4, 5), 3), cases, np.zeros(3, bool))
    # From a client with nothing present: 5 + 3×5, 4 + 3×4 and 8 + 3×0.
    assert voter.neighbours(Pattern(0, 0b111)).tolist() == [2, 1, 0]


def test_weights_follow_the_true_effects():
    random = np.random.default_rng(0)
    present = random.random((60_000, 5)) < [0.5, 0.3, 0.5, 0.5, 0]
    outcome = present @ [2, -1, 0.4, 0, 3] + random.logistic(size=60_000) > 1
    assert learn_weights(training_of(present, outcome), quiet) == (10, -5, 2, 0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_k_is_what_leaving_each_case_out_by_hand_finds(seed, monkeypatch):
    monkeypatch.setattr(weighted, "K_CHOICES", (3, 8, 15, 30, 60, 500))
    training, weights = simulated(90, 6, seed), (3, -1, 0, 7, -10, 2)
    cases, outcome = training.pattern.tolist(), training.outcome

    def error(k):
        estimates = [
            outcome[weighted_nearest(weights, cases, case, 63, k, n)].mean() for n, case in enumerate(cases)
        ]
        return ((outcome - np.array(estimates)) ** 2).sum()

    errors = {k: error(k) for k in (3, 8, 15, 30, 60)}
    assert choose_k(training, weights) == max(k for k in errors if errors[k] <= 1.001 * min(errors.values()))


def test_the_remark_says_when_no_answer_so_far_has_weight():
    voter = WeightedKnn(Weights((0, 5), 2), packed([[0, 0], [1, 0], [1, 1]]), np.ones(3, bool))
    assert "all past clients vote" in voter.remark(Pattern(1, 0b01))
    assert "learned weights" in voter.remark(Pattern(1, 0b11))
