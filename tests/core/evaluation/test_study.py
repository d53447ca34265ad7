from dataclasses import replace
from datetime import date
from fractions import Fraction

import numpy as np
import pytest

from core.errors import CancelledError, UserError
from core.evaluation.evaluating import evaluate, evaluate_regions
from core.evaluation.groups import subgroups
from core.evaluation.study import RegionsError
from core.progress import quiet
from core.records.cases import LeftOut
from tests import twins
from tests.evaluations import run_of, sample_cohort, study_of


@pytest.mark.parametrize("threshold", [None, Fraction(1, 4), Fraction(0)])
def test_each_region_is_predicted_from_the_others_alone(threshold):
    study = study_of(sample_cohort(150), k=8, threshold=threshold)
    cases, predicted = study.cases, study.predict("knn", quiet)
    for row, pattern in enumerate(cases.pattern.tolist()):
        others = cases.take(cases.region != cases.region[row])
        voters = twins.nearest(others.pattern.tolist(), pattern, 2**19 - 1, 8)
        share = Fraction(int(others.outcome[voters].sum()), len(voters))
        base_rate = Fraction(int(others.outcome.sum()), len(others))
        assert predicted.probability[row] == float(share)
        assert predicted.call[row] == (share >= (base_rate if threshold is None else threshold))


@pytest.mark.parametrize("method", ["weighted", "prototypes", "logistic"])
def test_nothing_of_a_held_out_region_teaches_its_own_model(method):
    study = study_of(sample_cohort(600))
    cases, held = study.cases, study.parts.member == 0
    others = held & (np.arange(len(cases)) % 2 == 0)
    changed = replace(
        cases,
        outcome=cases.outcome ^ held,
        later_score=np.where(held, 0, cases.later_score),
        age=np.where(others, 20, cases.age),
        answers=np.where(others, cases.answers[0], cases.answers),
    )
    before, after = (each.predict(method, quiet) for each in (study, replace(study, cases=changed)))
    assert (before.probability == after.probability)[held & ~others].all()
    assert (before.probability != after.probability)[~held].any()


def test_the_paper_protocol_samples_other_regions_and_uses_the_whole_base_rate():
    study = study_of(sample_cohort(600), sample=100)
    # With patterns that are row numbers, a training set shows who is in it.
    study = replace(study, cases=replace(study.cases, pattern=np.arange(600, dtype=np.uint64)))
    times_drawn = np.zeros(600)
    for repeat in range(50):
        for fold in study.folds(repeat):
            drawn = fold.training.pattern
            assert len(set(drawn)) == 100
            assert fold.label not in study.cases.region[drawn]
            assert fold.training.threshold == Fraction(159, 600)
            times_drawn[drawn] += 1
    # Each is drawn about 67 times, with a standard deviation of 7.3.
    assert 35 < times_drawn.min() < times_drawn.max() < 100


@pytest.mark.parametrize("settings", [{}, {"sample": 100, "repeats": 2}, {"folds": 5}])
def test_row_order_never_matters(settings):
    cohort = sample_cohort(500)
    shuffled = replace(cohort, assessments=cohort.assessments.take(np.random.default_rng(1).permutation(500)))
    one, other = run_of(cohort, **settings), run_of(shuffled, **settings)
    assert (one.tables, one.samples, one.k_curves) == (other.tables, other.samples, other.k_curves)


@pytest.mark.parametrize("settings", [{"sample": 100, "repeats": 2}, {"folds": 5}])
def test_another_seed_gives_another_result(settings):
    cohort = sample_cohort(500)
    assert run_of(cohort, seed=1, **settings).pooled != run_of(cohort, seed=2, **settings).pooled


def test_the_tables_show_the_first_of_the_repeated_samples():
    run = run_of(sample_cohort(500), sample=100, repeats=4)
    pooled = [sample[-1].confusion("knn") for sample in run.samples]
    assert (pooled[0], len(set(pooled))) == (run.pooled.confusion("knn"), 4)


def test_folds_share_out_both_outcomes_evenly():
    study = study_of(sample_cohort(203), folds=10)
    held_out = [fold.held_out for fold in study.folds()]
    assert sorted(np.concatenate(held_out)) == list(range(203))
    assert np.ptp([len(rows) for rows in held_out]) <= 1
    assert np.ptp([study.cases.outcome[rows].sum() for rows in held_out]) <= 1


@pytest.mark.parametrize(
    ("regions", "cause"),
    [(["North"] * 100, "one region"), (["North"] * 95 + ["South"] * 5, "region North leaves 5 .* 15 more")],
)
def test_regions_that_cannot_be_held_out_can_be_cross_validated(regions, cause):
    cohort = sample_cohort(100, region=regions)
    with pytest.raises(RegionsError, match=cause):
        run_of(cohort)
    assert run_of(cohort, folds=10).pooled.clients == 100


def test_regions_are_listed_as_people_count():
    run = run_of(sample_cohort(100, region=["10", "", "2", "b", "A"] * 20))
    assert [row.label for row in run.tables["region"]] == ["2", "10", "A", "b", "(no region)"]


def test_dates_include_both_ends_and_everyone_left_out_is_counted():
    days = ["2020-12-31", "2021-01-01", "2021-06-30", "2021-07-01", "NaT"] * 40
    cohort = sample_cohort(200, date=days, outcome=[-1] * 10 + [0, 1] * 95)
    run = run_of(cohort, start=date(2021, 1, 1), end=date(2021, 6, 30))
    assert (run.pooled.clients, run.dates) == (76, (date(2021, 1, 1), date(2021, 6, 30)))
    assert run.census.left_out == {LeftOut.UNKNOWN: 4, LeftOut.OUTSIDE_DATES: 80, LeftOut.UNDATED: 40}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"start": date(2022, 1, 2), "end": date(2022, 1, 1)}, "run backwards"),
        ({"start": date(2030, 1, 1)}, "20 more clients.*outside the chosen dates: 50"),
        ({"sample": 19}, "too small for K"),
    ],
)
def test_settings_that_cannot_work_name_the_cause(settings, cause):
    with pytest.raises(UserError, match=cause):
        run_of(sample_cohort(50), **settings)


@pytest.mark.parametrize(
    ("born", "band"),
    [
        ("1957-03-02", "(0-64)"),
        ("1957-03-01", "(65-74)"),
        ("1947-03-02", "(65-74)"),
        ("1947-02-28", "(75-84)"),
        ("1937-03-01", "(85+)"),
        ("NaT", None),
    ],
)
def test_age_turns_on_the_birthday(born, band):
    cohort = sample_cohort(30, date="2022-03-01")
    cohort = replace(cohort, clients=replace(cohort.clients, birth_date=np.full(30, born, "M8[D]")))
    ages = subgroups(study_of(cohort)).get("age")
    assert (ages and ages.labels[ages.member[0]]) == band


def test_every_grouping_adds_up_to_the_pooled_row():
    cohort = sample_cohort(400)
    run = run_of(cohort)
    assert list(run.tables) == ["region", "sex", "age", "year", "room"]
    for rows in run.tables.values():
        assert tuple(np.sum([row.positive for row in rows], axis=0)) == run.pooled.positive
    women = cohort.clients.sex == "F"
    female = run.tables["sex"][0]
    assert (female.label, female.clients, female.positives) == (
        "(F)",
        women.sum(),
        cohort.assessments.outcome[women].sum(),
    )


def test_the_quick_table_is_the_whole_runs():
    study = study_of(sample_cohort(300))
    assert evaluate_regions(study, "").tables["region"] == evaluate(study, "").tables["region"]


def test_progress_rises_and_can_cancel():
    study, seen = study_of(sample_cohort(300), sample=100, repeats=2), []
    evaluate(study, "", seen.append)
    assert np.diff(seen).min() > -1e-9
    assert seen[-1] > 0.9

    def cancel(share):
        raise CancelledError

    with pytest.raises(CancelledError):
        evaluate(study, "", cancel)


def test_clients_of_no_region_do_not_make_a_second_one():
    with pytest.raises(RegionsError, match="one region"):
        run_of(sample_cohort(300, region=["North"] * 275 + [""] * 25))
