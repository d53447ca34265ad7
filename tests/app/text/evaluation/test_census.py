from dataclasses import replace

import numpy as np
import pytest

from app.text.evaluation.findings import findings
from app.text.evaluation.pages import tables
from core.prediction.methods.paper import KNN
from core.progress import quiet
from core.records.synthetic.simulation import simulate
from tests.evaluations import run_of, study_of


def test_the_account_adds_up_to_every_client():
    cohort = simulate(600)
    cohort.assessments.outcome[cohort.assessments.client < 7] = 1
    everyone, *rest = tables(run_of(cohort))["outcomes"].rows
    assert everyone[2] == sum(row[2] for row in rest) == 600
    assert rest[0][:3] == ["Given outright", "Positive", 7]
    assert [row[0][:2] for row in rest[2:7]] == ["1.", "2.", "3.", "4.", "5."]


def test_those_with_nothing_to_regain_flatter_a_method():
    cohort = simulate(1_500)
    table = cohort.assessments.take(np.unique(cohort.assessments.client, return_index=True)[1])
    coin = np.random.default_rng(1).integers(2, size=len(table))
    cohort = replace(cohort, assessments=replace(table, outcome=np.where(table.score == 0, 0, coin)))
    run, study = run_of(cohort), study_of(cohort)
    aucs = {row[0]: row[-1].value for row in tables(run)["nothing-to-regain"].rows if row[-1]}

    estimate, room = study.predict(KNN.name, quiet).probability, study.cases.score > 0
    pairs = np.subtract.outer(estimate[room & study.cases.outcome], estimate[room & ~study.cases.outcome])
    assert aucs["Without them"] == pytest.approx((np.sign(pairs).mean() + 1) / 2)
    assert aucs["Without them"] < 0.55 < 0.62 < aucs["With them"]
    assert f"tested, {np.count_nonzero(~room)} (" in dict(findings(run))["Nothing to regain"]
