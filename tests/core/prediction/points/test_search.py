import numpy as np

from core.prediction.methods.weighted import WeightedKnn
from core.prediction.points import search
from core.prediction.points.model import Points, Term
from core.prediction.points.search import Nearness
from core.prediction.points.variables import Variable
from tests.trainings import graded_training


def voter_on(codes, outcome, k):
    """Every answer has points of its own."""
    terms = tuple(
        Term(Variable("code", n, codes=("0", "1", "2", "3")), (0, 1 + n, 30 + n, 60 + n, 0))
        for n in range(codes.shape[1])
    )
    return WeightedKnn(graded_training(codes, outcome), Nearness(Points(terms), k, 3 * k))


def test_clients_with_one_need_each_are_never_taken_for_one_another():
    codes = np.vstack([code * np.eye(24, dtype=int) for code in (1, 2, 3)])
    voter = voter_on(codes, np.zeros(72, bool), 1)

    counts = voter.count(voter.training.features, np.arange(72), 72, np.full(72, -1))

    assert counts.tolist() == np.eye(72).tolist()


def test_equal_clients_are_searched_for_together_though_none_votes_on_themselves(monkeypatch):
    searched, blocks = [], search.Search._blocks
    monkeypatch.setattr(
        search.Search, "_blocks", lambda *given: searched.append(len(given[-1])) or blocks(*given)
    )
    outcome, own = np.arange(300) < 100, np.where(np.arange(300) % 5, np.arange(300), -1)
    voter = voter_on(np.zeros((300, 2), int), outcome, 20)

    votes = voter.vote(voter.training.features, own)

    assert votes.voters.tolist() == (300 - (own >= 0)).tolist()
    assert votes.positive.tolist() == (100 - (outcome & (own >= 0))).tolist()
    assert searched == [3]
