from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from core.instruments.answers import score, split
from core.instruments.instrument import rai_hc
from core.prediction import hamming
from core.prediction.methods import METHODS
from core.prediction.result import Voters, assess
from core.progress import quiet
from core.records.cases import select_cases
from core.records.outcomes import Reason
from core.records.synthetic.simulation import simulate
from db.formats.references import pack_cases, unpack_cases
from tests import twins
from tests.trainings import graded_clients, graded_training, reference_of

VOTING = [name for name, method in METHODS.items() if method.voting]


@pytest.fixture(scope="module")
def cases():
    return select_cases(simulate(2500, 1), date(2040, 1, 1))[0]


@pytest.mark.parametrize(("items", "look_up_cost"), [(3, 0), (8, 0), (8, 1000), (40, 5)])
@pytest.mark.parametrize("method", VOTING)
def test_it_is_the_clients_score_plus_each_reassessed_voters_change(method, items, look_up_cost, monkeypatch):
    monkeypatch.setattr(hamming, "_LOOK_UP_COST", look_up_cost)
    random = np.random.default_rng(items)
    codes = random.integers(0, 4, (300, items))
    before, later = (
        codes[:, :2].sum(axis=1),
        np.where(random.random(300) < 0.5, random.integers(0, 7, 300), -1),
    )
    training, voting = (
        graded_training(codes, (later < before) & (later >= 0), later=later),
        METHODS[method].voting,
    )
    voter = voting.build(training, voting.learn(training, quiet))
    theirs = np.vstack([codes[:30], random.integers(0, 4, (30, items))])
    theirs[-1, -1] = -1
    clients, own = graded_clients(theirs), np.where(np.arange(60) % 3, np.arange(60), -1)

    found = voter.forecast(clients, own)

    expected = []
    for n in range(59):
        rows = [row for row in voter.neighbours(clients.take([n]), own[n]).rows if later[row] >= 0]
        expected.append(twins.forecast(theirs[n, :2].sum(), later[rows] - before[rows], 0, 6) or [np.nan] * 3)
    np.testing.assert_allclose(
        np.transpose([found.expected, found.low, found.high]), [*expected, [np.nan] * 3]
    )
    assert np.isfinite(found.expected).sum() > 20


def test_there_is_none_unless_someone_was_reassessed():
    training = replace(graded_training(np.ones((30, 2), int), [0, 1] * 15), forecast=True)
    assert METHODS["knn"].fit(training, quiet).predict(training.features).forecast is None


@pytest.mark.parametrize("method", VOTING)
def test_the_form_tells_what_became_of_the_very_voters_that_it_lists(cases, method):
    instrument, reference = rai_hc(), reference_of(rai_hc(), cases, method)
    stored, _ = unpack_cases(pack_cases(reference.cases, reference.keys))
    reference, points, forecasts = replace(reference, cases=stored), instrument.scale.points, 0

    def fate(n):
        if cases.reason[n] != Reason.NOT_IMPROVED:
            return cases.reason[n]
        return Reason.SAME if cases.later_score[n] == cases.score[n] else Reason.WORSE

    for own in range(12):
        answers = split(instrument, cases.answers[own])
        similar = assess(instrument, answers, reference, own, age=81).similar
        rows = Voters.of(instrument, answers, reference, own, age=81).rows

        assert {(f.reason, f.outcome): f.voters for f in similar.fates} == Counter(
            (fate(n), cases.outcome[n]) for n in rows
        )
        assert [each.reason for each in similar.nearest] == [fate(n) for n in rows[:20]]
        again = [
            (split(instrument, cases.answers[n]), split(instrument, cases.later_answers[n]))
            for n in rows
            if cases.later_score[n] >= 0
        ]
        changes = [score(instrument, later) - score(instrument, first) for first, later in again]
        found, expected = similar.forecast, twins.forecast(score(instrument, answers), changes, 0, 28)
        assert (found and (found.expected, found.low, found.high)) == pytest.approx(expected)
        for each in found.regained if found else ():
            limited = [
                (points[first[each.item]], points[later[each.item]])
                for first, later in again
                if points[first[each.item]]
            ]
            assert (each.better, each.limited) == (
                sum(later < first for first, later in limited),
                len(limited),
            )
            assert points[answers[each.item]] > 0
            forecasts += 1
    assert forecasts


def test_a_reference_keeps_no_more_of_anyone_than_its_method_reads(cases):
    assert np.nanmax(cases.age) > 90
    for method, oldest in (("knn", 0), ("weighted", 90)):
        reference = reference_of(rai_hc(), cases, method)
        kept, _ = unpack_cases(pack_cases(reference.cases, reference.keys))
        assert np.nan_to_num(kept.age).max() == oldest
        assert (set(kept.later_answers), set(kept.assessor), np.isnat(kept.date).all()) == ({b""}, {""}, True)
