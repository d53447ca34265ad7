import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.prediction.methods.weighted import WEIGHTED, WeightedKnn, learn_nearness
from core.prediction.points import search
from core.prediction.points.model import TOP, Clause, Combination, Points, Term
from core.prediction.points.search import Nearness
from core.prediction.points.variables import Variable
from core.progress import quiet
from tests import twins
from tests.trainings import graded, graded_clients, graded_training, training_of

CODES = ("0", "1", "2", "3")


def any_nearness(random, items, k, shortlist):
    """Few distinct points, so that ties abound."""
    variables = [
        *(Variable("code", n, codes=CODES) for n in range(items)),
        Variable("age", starts=(60, 70, 80)),
        Variable("score", starts=(0, 2, 4)),
    ]
    terms = [
        Term(v, tuple((random.integers(-3, 4, v.spare + 1) * (random.random() < 0.8)).tolist()))
        for v in variables
    ]
    combinations = (
        Combination((Clause(0, 0, 1), Clause(1, 2, TOP)), 5),
        Combination((Clause(1, 0, 0), Clause(items, 0, 1)), -4),
        Combination((Clause(0, 1, 3), Clause(items + 1, 1, TOP)), 3),
        Combination((Clause(items, 1, TOP), Clause(items + 1, 0, 1)), -2),
    )
    return Nearness(
        Points(tuple(terms), combinations, trust=int(random.choice([70, 100])), middle=-2),
        k,
        shortlist and k * shortlist,
        (-4, 0, 6, 0),
        minor=(1,),
    )


@settings(max_examples=30)
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([2, 5, 64]),
    st.integers(0, 50),
    st.integers(1, 12),
    st.sampled_from([None, 1, 3]),
    st.sampled_from([0, 100]),
)
def test_votes_and_neighbours_match_brute_force(seed, items, size, k, shortlist, few):
    random = np.random.default_rng(seed)
    nearness, outcome = any_nearness(random, items, k, shortlist), random.random(size) < 0.3
    cases, ages = random.integers(0, 4, (size, items)), random.choice([np.nan, 55, 75, 97], size)
    answered = random.choice(random.random((3, items)) < [[0.3], [0.8], [1]], 12)
    theirs, their_ages = (
        np.where(answered, random.integers(0, 4, (12, items)), -1),
        random.choice([np.nan, 65, 85], 12),
    )
    own = np.where(random.random(12) < 0.5, random.integers(-1, size, 12), -1)
    labels = random.integers(-1, 4, size)
    voter, clients = (
        WeightedKnn(graded_training(cases, outcome, ages), nearness),
        graded_clients(theirs, their_ages),
    )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "DEFAULT_K", 2)  # so that so few cases can have K halved
        patch.setattr(search, "_FEW", few)  # both ways of searching
        patch.setattr(search, "_BLOCK_PAIRS", 60)
        votes, counts = voter.vote(clients, own), voter.count(clients, labels, 4, own)
        listed = [voter.neighbours(clients.take([n]), own[n]).rows.tolist() for n in range(12)]

    past = [graded(*case) for case in zip(cases, ages, strict=True)]
    for n in range(12):
        rows = twins.nearest_by_points(nearness, past, graded(theirs[n], their_ages[n]), own[n], fewest=2)
        assert listed[n] == rows
        assert (votes.voters[n], votes.positive[n]) == (len(rows), outcome[rows].sum())
        assert counts[n].tolist() == [(labels[rows] == label).sum() for label in range(4)]


def test_differences_that_cancel_out_are_nearer_than_those_that_add_up():
    training = training_of([[0, 0, 1], [0, 1, 0], [1, 1, 0], [0, 0, 0]], [0, 1, 0, 1])
    terms = tuple(Term(Variable("present", n), (0, weight, 0)) for n, weight in enumerate((4, -4, 5)))
    voter = WeightedKnn(training, Nearness(Points(terms), 3))
    # From the client with nothing present: 5 + 3×5, 4 + 3×4 and 8 + 3×0.
    assert voter.neighbours(training.features.take([3]), own=3).rows.tolist() == [2, 1, 0]


def test_severity_and_age_move_the_estimate_as_they_move_the_outcome():
    random = np.random.default_rng(0)
    codes, age = random.integers(0, 4, (20_000, 3)), random.integers(60, 100, 20_000)

    def truth(codes, age):
        return 1 / (
            1 + np.exp(np.take([0, 0, 0.5, 2], codes[:, 2]) + 0.06 * (np.minimum(age, 90) - 80) - 0.5)
        )

    model = WEIGHTED.fit(graded_training(codes, random.random(20_000) < truth(codes, age), age), quiet)

    asked, ages = np.array([[1, 1, 2], [1, 1, 3], [1, 1, 2], [1, 1, 2]]), np.array([65, 65, 88, 104])
    assert model.predict(graded_clients(asked, ages)).probability == pytest.approx(
        truth(asked, ages), abs=0.05
    )
    unknown = model.predict(graded_clients(asked[:1], [np.nan])).probability
    assert unknown == pytest.approx(truth(asked[:1].repeat(40, axis=0), np.arange(60, 100)).mean(), abs=0.05)


def test_the_most_promising_few_are_not_pulled_to_the_middle():
    random = np.random.default_rng(0)
    codes = random.integers(0, 4, (4000, 10))
    truth = 1 / (1 + np.exp(10 - 0.5 * codes.sum(axis=1)))
    model = WEIGHTED.fit(graded_training(codes[:2000], random.random(2000) < truth[:2000]), quiet)
    best = 2000 + np.argsort(truth[2000:])[-40:]
    estimates = model.predict(graded_clients(codes[best])).probability
    assert estimates.mean() == pytest.approx(truth[best].mean(), abs=0.1)


def test_no_distance_overflows_when_every_item_decides():
    codes = np.random.default_rng(0).integers(0, 4, (600, 64))
    codes[:200], codes[200:400] = 0, 3
    training = graded_training(codes, codes.sum(axis=1) > 96)
    nearness = learn_nearness(training)
    voter, past = WeightedKnn(training, nearness), [graded(case, np.nan) for case in codes]
    levels, known = voter.search.levels, np.ones(len(nearness.points.terms), bool)

    found = nearness.between(levels[:, [0]], levels[:, [200]], known)

    assert found.item() == twins.distance_by_points(nearness, past[0], past[200])[1]
