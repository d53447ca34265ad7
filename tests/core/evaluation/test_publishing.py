from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from uuid import uuid4

import numpy as np
import pytest

from app.text.evaluation.publishing import better_said
from app.text.evaluation.technical.forecast import forecast_table
from core.evaluation.evaluating import evaluate
from core.evaluation.publishing import Objection, changed_calls, objection
from core.instruments.instrument import rai_hc
from core.prediction.published_cases import PublishedCases
from core.prediction.reference import Reference
from core.progress import quiet
from core.records.synthetic.simulation import simulate
from core.stats.confusion import Confusion
from db.formats.references import pack_cases, unpack_cases
from tests import twins
from tests.evaluations import sample_cohort, study_of

GOOD, FAIR, USELESS = Confusion(70, 20, 30, 80), Confusion(600, 400, 400, 600), Confusion(4, 6, 6, 4)


def reference_of(cases, k=20, threshold=Fraction(1, 4), **accuracy):
    keys = cases.client.astype(np.uint64) + 1
    cases = PublishedCases.of(rai_hc(), cases, with_age=False)
    return Reference(
        uuid4(), 1, datetime.now(UTC), "", True, rai_hc(), cases, keys, "knn", k, threshold, None, accuracy
    )


@pytest.fixture(scope="module")
def cases():
    return study_of(sample_cohort(120)).cases


def test_changed_calls_leave_out_each_clients_own_vote(cases):
    old = reference_of(cases.take(slice(40, None)), k=3)
    new = reference_of(cases, k=9, threshold=Fraction(1, 3))

    def call(reference, row, own):
        voters = twins.nearest(
            reference.cases.pattern.tolist(), int(cases.pattern[row]), 2**19 - 1, reference.k, own
        )
        return Fraction(int(reference.cases.outcome[voters].sum()), len(voters)) >= reference.threshold

    pairs = [(call(old, row, row - 40), call(new, row, row)) for row in range(120)]
    changes = changed_calls(old, new)
    assert (changes.to_positive, changes.to_negative) == (
        pairs.count((False, True)),
        pairs.count((True, False)),
    )


@pytest.mark.parametrize(
    ("accuracy", "warning"),
    [
        ({}, Objection.UNMEASURED),
        ({"knn": USELESS, "cap": USELESS}, Objection.UNINFORMATIVE),
        ({"knn": FAIR, "cap": GOOD}, Objection.BELOW_THE_RULE),
        ({"knn": FAIR, "cap": FAIR}, Objection.BELOW_THE_OLD),
    ],
)
def test_a_worse_reference_is_warned_of(cases, accuracy, warning):
    old = reference_of(cases, knn=GOOD, cap=FAIR)
    assert warning is objection(old, reference_of(cases, **accuracy))
    assert objection(old, old) is None


def test_packed_cases_keep_all_64_bits_and_any_number_of_regions():
    cases = study_of(sample_cohort(300, region=[f"Région {n}" for n in range(300)])).cases
    cases = PublishedCases.of(rai_hc(), cases, with_age=False)
    cases, keys = replace(cases, pattern=~cases.pattern), ~np.arange(300, dtype=np.uint64)
    loaded, loaded_keys = unpack_cases(pack_cases(cases, keys))
    assert loaded_keys.tolist() == keys.tolist()
    assert (loaded.pattern.tolist(), loaded.region.tolist()) == (
        cases.pattern.tolist(),
        cases.region.tolist(),
    )


def test_publish_says_by_how_much_another_method_measured_better():
    run = evaluate(study_of(simulate(4000), methods=("cap", "knn", "weighted")), "")
    knn, weighted = (run.pooled.auc[method].value for method in ("knn", "weighted"))

    assert f"AUC {weighted:.3f} against {knn:.3f}, a lead of {weighted - knn:.3f} (95%" in better_said(
        run, "knn"
    )
    assert better_said(run, "weighted") == ""


def test_a_sample_is_tested_as_it_would_be_among_everyone():
    cohort = sample_cohort(600)
    whole, sample = study_of(cohort), study_of(cohort, most_tested=200)

    assert (
        sample.predict("knn", quiet).probability.tolist()
        == whole.predict("knn", quiet).probability[:200].tolist()
    )
    assert evaluate(sample, "").pooled.clients == 200


def test_the_forecast_table_sums_each_regions_errors():
    study = study_of(simulate(1500))
    found, cases = study.predict("knn", quiet, forecast=True).forecast, study.tested

    rows = forecast_table(evaluate(study, "")).sheet(synthetic=False)

    assert rows.columns == ["region", "method", "clients", "rmse", "coverage"]
    for region, _, clients, rmse, coverage in rows.rows:
        among = (
            (cases.later_score >= 0)
            & ~np.isnan(found.expected)
            & ((cases.region == region) | (region == "(all)"))
        )
        later, (expected, low, high) = cases.later_score[among], vars(found.take(among)).values()
        within = np.mean((low <= later) & (later <= high))
        assert (clients, rmse, coverage) == pytest.approx(
            (among.sum(), np.sqrt(np.mean((expected - later) ** 2)), within)
        )
