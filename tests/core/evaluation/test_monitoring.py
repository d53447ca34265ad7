from dataclasses import replace
from datetime import date
from fractions import Fraction

import numpy as np
import pytest

from app.text.evaluation.findings import findings
from core.errors import UserError
from core.evaluation.monitoring import unexpected
from core.progress import quiet
from tests import twins
from tests.evaluations import claims_under_chance, falling_cohort, run_of, sample_cohort, study_of


def test_later_clients_are_predicted_from_earlier_ones_alone():
    study = study_of(sample_cohort(200), k=8, test_from=date(2022, 3, 1))
    earlier = study.cases.take(study.cases.date < np.datetime64("2022-03-01"))
    predicted = study.predict("knn", quiet)
    assert 0 < len(study.tested) == 200 - len(earlier) < 200
    for row, pattern in enumerate(study.tested.pattern.tolist()):
        voters = twins.nearest(earlier.pattern.tolist(), pattern, 2**19 - 1, 8)
        share = Fraction(int(earlier.outcome[voters].sum()), len(voters))
        assert (predicted.probability[row], predicted.call[row]) == (float(share), share >= earlier.base_rate)


@pytest.mark.parametrize(
    ("day", "cause"), [(date(2000, 1, 1), "20 more clients"), (date(2030, 1, 1), "No client")]
)
def test_a_test_date_with_nobody_on_one_side_says_so(day, cause):
    with pytest.raises(UserError, match=cause):
        run_of(sample_cohort(50), test_from=day)


def test_a_few_later_clients_can_be_tested():
    run = run_of(
        sample_cohort(100, date=["2019-05-01", "2020-05-01"] * 48 + ["2021-05-01"] * 4),
        test_from=date(2021, 1, 1),
    )
    assert (run.pooled.clients, run.earlier) == (4, 96)


@pytest.mark.parametrize("settings", [{}, {"test_from": date(2022, 1, 1)}])
def test_the_findings_notice_a_fall_in_outcomes(settings):
    run = run_of(falling_cohort(), **settings)
    assert unexpected(run, "year", "knn")[-1].label == "2023"
    assert "The estimates no longer fit: in 2023, 15% did well" in dict(findings(run))["Over the years"]


def test_steady_years_raise_no_alarm():
    run = run_of(sample_cohort(3000))
    assert [unexpected(run, grouping, "knn") for grouping in ("year", "region", "sex")] == [[], [], []]


def test_case_mix_counts_those_without_an_outcome_and_shows_an_odd_assessor():
    cohort = sample_cohort(
        900, assessor=["Ann", "Bo", "Cy"] * 300, date=["2021-05-01"] * 600 + ["2022-05-01"] * 300
    )
    table = cohort.assessments
    present = np.where(table.assessor == "Cy", table.present | np.uint64(1 << 6), table.present)
    outcome = np.where(np.arange(900) < 600, table.outcome, -1)
    run = run_of(replace(cohort, assessments=replace(table, present=present, outcome=outcome)))
    assert [row.label for row in run.tables["year"]] == ["2021"]
    latest = run.intake["year"].groups[-1]
    patterns, outcomes = present[:600].tolist(), outcome[:600]
    estimates = [
        outcomes[twins.nearest(patterns, each, 2**19 - 1, 20)].mean() for each in present[600:].tolist()
    ]
    assert (latest.label, latest.clients, latest.expected) == ("2022", 300, pytest.approx(sum(estimates)))
    assert latest.called["knn"] == sum(each >= outcomes.mean() for each in estimates)
    assert "Cy had “Eating” present in 100% of clients" in dict(findings(run))["Case mix"]


def test_shuffled_outcomes_seldom_pass_for_skill():
    assert claims_under_chance(300, 200, folds=2) <= 10
