from dataclasses import replace
from datetime import date
from fractions import Fraction

import numpy as np
import pytest

from app.text.evaluation import board, methodology
from app.text.evaluation.publishing import beside
from app.text.prediction import basis
from core.errors import CancelledError, UserError
from core.evaluation.settings import Settings
from core.prediction.result import Basis
from core.records.cases import select_cases
from core.records.synthetic.simulation import simulate
from core.stats.costs import Costs
from db.analysis.references import (
    current_reference,
    go_back,
    load_version,
    propose,
    publish,
    publish_default,
    versions,
)
from db.analysis.runs import evaluated_study, open_run, past_runs, run_evaluation
from db.clinic import ChangedElsewhereError, NotAllowedError
from db.records.clients import edit_client
from db.records.course.history import load_history, uuid_at
from db.transfer.imports import import_cohort
from tests.evaluations import add_history
from tests.visits import search_clients


def test_a_new_clinic_has_no_reference(clinic):
    assert current_reference(clinic) is None
    assert versions(clinic) == []


def test_a_reference_measured_on_a_sample_holds_everyone_and_says_so(clinic, monkeypatch):
    monkeypatch.setattr("db.analysis.references.most_tested", lambda study: 600)
    import_cohort(clinic, replace(simulate(1500), synthetic=False), "history.csv")
    reference = publish_default(clinic)
    run = open_run(clinic, reference.run).run
    cases, dropped = run.census.cases, sum(run.left_out.values())

    assert len(reference.cases) == cases > 600
    sample = f"600 of {cases:,}"
    assert sample in " ".join(basis.description(clinic.instrument, Basis.of(reference)))
    assert ("Measured on", sample) in beside(None, reference).rows
    assert f"a random 600 of the {cases:,}" in " ".join(board.limits(run))
    assert methodology.left_out(run).startswith(f"{dropped:,} of {cases + dropped:,} clients")
    for limits in (methodology.limits(run), board.limits(run)):
        share = next(text for text in limits if "of clients were left out" in text).split("%")[0]
        assert float(share) == pytest.approx(100 * dropped / (cases + dropped), abs=0.5)


def test_the_default_reference_holds_the_clinics_cases_and_their_record(clinic):
    cases = select_cases(add_history(clinic, 400), date.today()).cases
    published = publish_default(clinic)
    loaded = current_reference(clinic)

    assert (loaded.id, loaded.number, loaded.method, loaded.k) == (published.id, 1, "knn", 20)
    assert loaded.threshold == Fraction(int(cases.outcome.sum()), 400)
    for column in ("pattern", "outcome", "reason", "answers", "region"):
        assert getattr(loaded.cases, column).tolist() == getattr(cases, column).tolist()
    assert np.isnat(loaded.cases.date).all()
    run = open_run(clinic, loaded.run).run
    assert loaded.accuracy == {name: run.pooled.confusion(name) for name in ("cap", "knn")}
    assert loaded.scores == run.scores["knn"]
    assert loaded.joint == run.pooled.joint("cap", "knn")
    assert current_reference(clinic, loaded) is loaded


def test_each_client_finds_their_own_case(clinic):
    add_history(clinic, 60)
    publish_default(clinic)
    reference = current_reference(clinic)
    with clinic.reading() as connection:
        history = load_history(clinic, connection)
    table = history.cohort.assessments
    for client, answers in zip(table.client, table.answers, strict=True):
        assert reference.cases.answers[reference.own_row(uuid_at(history.clients, client))] == answers


def test_one_region_is_cross_validated(clinic):
    add_history(clinic, 100, region="North")
    assert open_run(clinic, publish_default(clinic).run).run.settings.folds == 10


@pytest.mark.parametrize(
    ("clients", "cause"), [(20, "needs 2 more"), (30, "at least 10 clients of each outcome")]
)
def test_cases_too_few_to_show_skill_are_not_published(clinic, clients, cause):
    add_history(clinic, clients)
    with pytest.raises(UserError, match=cause):
        publish_default(clinic)


def test_a_reference_that_is_no_better_than_chance_is_refused(clinic):
    add_history(clinic, 400, outcome=[0, 1, 0, 0] * 100)
    with pytest.raises(UserError, match="no better than chance"):
        publish_default(clinic)
    with pytest.raises(UserError, match="no better than chance"):
        propose(clinic, open_run(clinic, past_runs(clinic)[0].id), "knn")
    assert current_reference(clinic) is None


def test_so_is_one_whose_threshold_calls_everyone(clinic):
    add_history(clinic, 200)
    with pytest.raises(UserError, match="no better than chance"):
        propose(clinic, run_evaluation(clinic, Settings(threshold=Fraction(0))), "knn")


def test_too_few_cases_say_how_many_more(clinic):
    add_history(clinic, 13)
    with pytest.raises(UserError, match="7 more clients"):
        publish_default(clinic)


def test_cases_of_one_outcome_are_not_published(clinic):
    add_history(clinic, 60, outcome=0)
    with pytest.raises(UserError, match="same outcome"):
        publish_default(clinic)


def test_publishing_takes_the_runs_settings_and_going_back_restores_the_old(clinic):
    cohort = add_history(clinic, 400)
    first = publish_default(clinic)
    kept = run_evaluation(clinic, Settings(k=7, threshold=Fraction(1, 3), start=date(2022, 1, 1)))
    proposal = propose(clinic, kept, "knn")
    assert current_reference(clinic).id == first.id

    publish(clinic, proposal, replacing=first.id)
    second = current_reference(clinic, first)
    assert (second.number, second.k, second.threshold) == (2, 7, Fraction(1, 3))
    assert len(second.cases) == (cohort.assessments.date >= np.datetime64("2022-01-01")).sum()

    go_back(clinic, load_version(clinic, versions(clinic)[1]), replacing=second.id)
    assert current_reference(clinic, second).id == first.id
    assert [version.number for version in versions(clinic)] == [1, 2]
    assert publish_default(clinic).number == 3


def test_a_reference_does_not_change_with_the_records(clinic):
    add_history(clinic, 100)
    publish_default(clinic)
    add_history(clinic, 50, seed=2)
    assert len(current_reference(clinic).cases) == 100


def test_cases_that_were_not_evaluated_are_not_published(clinic):
    add_history(clinic, 100)
    kept = run_evaluation(clinic, Settings())
    add_history(clinic, 1, seed=2)
    with pytest.raises(UserError, match="changed since this run"):
        propose(clinic, kept, "knn")


@pytest.mark.parametrize(
    ("change", "current"),
    [({"sex": "X"}, False), ({"birth_date": date(2001, 1, 1)}, False), ({"name": "Placeholder"}, True)],
)
def test_a_run_is_outdated_by_a_correction_that_changes_its_tables(clinic, change, current):
    add_history(clinic, 100, date="2021-01-01")
    client = next(client for client in search_clients(clinic, "SYN") if client.birth_date.year < 1950)
    kept = run_evaluation(clinic, Settings())
    edit_client(clinic, client, replace(client, **change))
    assert (evaluated_study(clinic, kept) is not None) == current


def test_a_client_without_an_outcome_does_not_hold_up_publishing(clinic):
    add_history(clinic, 100)
    kept = run_evaluation(clinic, Settings())
    add_history(clinic, 5, seed=2, outcome=-1)
    assert len(propose(clinic, kept, "knn").cases) == 100


@pytest.mark.parametrize(
    ("settings", "method", "cause"),
    [(Settings(sample=50, repeats=2), "knn", "paper protocol"), (Settings(), "cap", "no similar clients")],
)
def test_only_what_the_form_would_do_is_published(clinic, settings, method, cause):
    add_history(clinic, 100)
    with pytest.raises(UserError, match=cause):
        propose(clinic, run_evaluation(clinic, settings), method)


def test_two_supervisors_do_not_overwrite_each_other(clinic):
    add_history(clinic, 100)
    proposal = propose(clinic, run_evaluation(clinic, Settings(k=5)), "knn")
    other = publish_default(clinic)
    with pytest.raises(ChangedElsewhereError):
        publish(clinic, proposal, replacing=None)
    assert current_reference(clinic).id == other.id


def test_another_clinics_publications_and_runs_are_not_ours(clinic):
    add_history(clinic, 100)
    publish_default(clinic)
    other = replace(clinic, id=clinic.user.id)
    assert (current_reference(other), versions(other), past_runs(other)) == (None, [], [])


def test_a_clinician_uses_the_reference_and_no_more(clinic, clinician):
    add_history(clinic, 100)
    reference = publish_default(clinic)
    assert current_reference(clinician).id == reference.id
    for action in (
        lambda: publish_default(clinician),
        lambda: publish(clinician, reference, replacing=reference.id),
        lambda: go_back(clinician, reference, replacing=reference.id),
        lambda: run_evaluation(clinician, Settings()),
        lambda: open_run(clinician, reference.run),
        lambda: past_runs(clinician),
    ):
        with pytest.raises(NotAllowedError):
            action()


def test_a_past_run_reopens_unchanged(clinic):
    add_history(clinic, 200)
    settings = Settings(costs=Costs(Fraction(2), Fraction(5)), sample=90, repeats=3)
    kept = run_evaluation(clinic, settings)
    add_history(clinic, 50, seed=2)
    later = run_evaluation(clinic, Settings())
    assert [past.id for past in past_runs(clinic)] == [later.id, kept.id]
    assert open_run(clinic, kept.id) == kept


def test_a_cancelled_run_is_not_kept(clinic):
    def cancel_at_the_end(share):
        if share >= 1:
            raise CancelledError

    add_history(clinic, 100)
    with pytest.raises(CancelledError):
        run_evaluation(clinic, Settings(), cancel_at_the_end)
    assert past_runs(clinic) == []
