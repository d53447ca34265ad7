"""Answers that say more together than apart."""

from fractions import Fraction

import numpy as np
import pytest
from msgspec import structs
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from core.columns import Coded
from core.instruments.answers import pack
from core.instruments.item import Item
from core.prediction.features import Features
from core.prediction.methods.base import Training
from core.prediction.methods.logistic import LOGISTIC
from core.prediction.methods.prototypes import Prototypes, learn_gallery
from core.prediction.methods.weighted import WEIGHTED, WeightedKnn, learn_nearness
from core.prediction.points.model import Points
from core.progress import quiet
from tests import twins
from tests.trainings import auc, graded_clients, graded_training, yes_no_instrument

PAST, NEW = slice(4000), slice(4000, None)


def boosting(values, outcome):
    peer = HistGradientBoostingClassifier(max_iter=250, max_depth=4, learning_rate=0.05)
    return auc(peer.fit(values[PAST], outcome[PAST]).predict_proba(values[NEW])[:, 1], outcome[NEW])


@pytest.fixture(scope="module")
def moving_band():
    """Clients do well in a band of the first number that moves with the second, if the third is high."""
    random = np.random.default_rng(0)
    values, age = random.integers(0, 1000, (8000, 5)), random.integers(60, 90, 8000)
    in_band = (abs(values[:, 0] - values[:, 1]) < 150) & (values[:, 2] > 300)
    promise = 3 * in_band + (values[:, 3] > 500) * (age - 75) / 8 + values[:, 4] / 1000
    outcome = promise + random.logistic(size=8000) > 2
    items = tuple(Item(id=f"q{n}", label="Q", range=(0, 999), present_range=(500, 999)) for n in range(5))
    instrument = structs.replace(yes_no_instrument(5), items=items)
    rows = pack(instrument, [Coded(list(map(str, range(1000))), column) for column in values.T])
    clients = Features(rows.present, rows.answered, rows.answers, age.astype(float), rows.score)
    cases = Training(instrument, clients, outcome, np.full(8000, -1), Fraction(1, 3))
    return np.column_stack([values, age]), cases, learn_nearness(cases.take(PAST))


def test_numbers_that_interact_are_read_as_well_as_boosting_reads_them(moving_band):
    values, cases, nearness = moving_band
    past, new = cases.take(PAST), cases.take(NEW)

    ours = WeightedKnn(past, nearness).vote(new.features).probability

    assert auc(ours, new.outcome) >= boosting(values, cases.outcome) - 0.004
    additive = LOGISTIC.fit(past, quiet).predict(new.features).probability
    assert auc(ours, new.outcome) > auc(additive, new.outcome) + 0.1


def test_the_votes_are_no_surer_than_new_clients_bear_out(moving_band):
    _, cases, nearness = moving_band
    new = cases.take(NEW)

    votes = WeightedKnn(cases.take(PAST), nearness).vote(new.features)

    estimates = votes.positive.clip(0.5, votes.voters - 0.5) / votes.voters  # a unanimous vote has no odds
    line = LogisticRegression(C=1e6).fit(logit(estimates)[:, None], new.outcome)
    assert line.coef_.item() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("aged", [True, False])
def test_the_voters_under_many_combinations_match_brute_force(moving_band, aged):
    values, cases, nearness = moving_band
    assert len(nearness.points.combinations) > 256
    nearness, client = structs.replace(nearness, k=5, shortlist=15), cases.features.take([-1])
    people = [{"code": row[:5], "age": row[5], "score": None} for row in values.tolist()]
    if not aged:
        client.age[:], people[-1]["age"] = np.nan, None

    found = WeightedKnn(cases.take(slice(60)), nearness).neighbours(client)

    assert found.rows.tolist() == twins.nearest_by_points(nearness, people[:60], people[-1], own=-1)


def test_each_combination_knows_how_many_cases_it_holds_for(moving_band):
    _, cases, nearness = moving_band
    levels = cases.take(PAST).reader.levels(nearness.points.variables)
    for each in nearness.points.combinations:
        holds = [(low <= levels[term]) & (levels[term] <= high) for term, low, high in each.clauses]
        assert each.size == np.all(holds, axis=0).sum()


def test_no_key_press_works_out_the_combinations_of_every_case(moving_band, monkeypatch):
    _, cases, nearness = moving_band
    voter, sizes, combined = WeightedKnn(cases.take(PAST), nearness), set(), Points.combined
    monkeypatch.setattr(Points, "combined", lambda *given: sizes.add(given[1].shape[1]) or combined(*given))
    for age in (None, 80):
        voter.neighbours(Features.typed(cases.instrument, [{f"q{n}": "500" for n in range(5)}], age))
    assert sizes == {1}


def test_a_profile_waits_for_an_item_that_counts_only_in_combinations():
    random = np.random.default_rng(0)
    codes = random.integers(0, 4, (1500, 3))
    training = graded_training(
        codes, 4 * ((codes[:, 0] > 1) ^ (codes[:, 2] > 1)) + random.logistic(size=1500) > 2
    )
    gallery = learn_gallery(training)
    terms = list(gallery.nearness.points.terms)
    terms[2] = structs.replace(terms[2], points=(0,) * 5)
    points = structs.replace(gallery.nearness.points, terms=tuple(terms))
    voter = Prototypes(
        training, structs.replace(gallery, nearness=structs.replace(gallery.nearness, points=points))
    )

    assert voter.resemblance(graded_clients([[0, 0, -1]])) is None
    assert voter.resemblance(graded_clients([[0, 0, 0]]))


def test_the_order_of_the_cases_changes_nothing(moving_band):
    _, cases, nearness = moving_band
    assert learn_nearness(cases.take(np.random.default_rng(0).permutation(4000))) == nearness


def test_answers_that_tell_nothing_apart_are_found_together():
    random = np.random.default_rng(0)
    codes = random.integers(0, 4, (6000, 6))
    outcome = (
        2 * ((codes[:, 3] > 1) ^ (codes[:, 4] > 0)) + 0.3 * codes[:, 0] + random.logistic(size=6000) > 1.5
    )

    model = WEIGHTED.fit(graded_training(codes[PAST], outcome[PAST]), quiet)

    ours = model.predict(graded_clients(codes[NEW])).probability
    assert auc(ours, outcome[NEW]) >= boosting(codes, outcome) - 0.004
    strongest = max(model.learned.points.combinations, key=lambda each: abs(each.points))
    assert {clause.term for clause in strongest.clauses} == {3, 4}


def test_answers_that_only_add_up_get_no_combinations():
    random = np.random.default_rng(0)
    codes = random.integers(0, 4, (10_000, 8))
    outcome = codes @ random.normal(0, 0.4, 8) + random.logistic(size=10_000) > 0
    assert learn_nearness(graded_training(codes, outcome)).points.combinations == ()
