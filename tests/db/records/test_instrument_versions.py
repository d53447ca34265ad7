"""Correcting a clinic's instrument, and what then becomes of its records, references and workstations."""

import csv
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from app.text.instruments.names import version_of
from core.errors import UserError
from core.evaluation.settings import Settings
from core.instruments.answers import derive, split
from core.prediction.result import assess
from core.progress import quiet
from core.records.impact import Shift, read_by
from db import schema
from db.analysis.references import current_reference, propose, publish_default
from db.analysis.runs import evaluate_and_keep, load_study
from db.backup.write import back_up
from db.clinic import ChangedElsewhereError, NotAllowedError
from db.records.assessments import reread
from db.records.drafts import save_draft
from db.records.instrument_versions import (
    correct_instrument,
    instrument_toml,
    instrument_versions,
    propose_correction,
    refreshed,
)
from db.transfer.imports import import_cohort
from db.transfer.merge.merging import merge
from db.transfer.reference_file import receive_reference, send_reference
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.cohorts import answers, cohort_of
from tests.evaluations import add_history, sample_cohort
from tests.records import live_rows
from tests.visits import complete_draft, new_client, search_clients, sign_draft, visit

P6 = 'present = ["2"]', 'present = ["1", "2"]'
H3 = '[[items]]\nid = "h3"'


def added(name):
    return (
        H3,
        f'[[items]]\nid = "{name}"\nlabel = "{name}"\ncodes = {{0 = "No", 1 = "Yes"}}\npresent = [1]\n\n{H3}',
    )


def proposal(clinic, old, new):
    assert old in instrument_toml(clinic)
    return propose_correction(clinic, instrument_toml(clinic).replace(old, new, 1), date.today())


def corrected(clinic, old, new, **options):
    return correct_instrument(clinic, proposal(clinic, old, new), **options)


def test_the_preview_counts_what_would_change_and_changes_nothing(make_clinic, clinic):
    needy = {"h2a": 3, "h2b": 3}
    visits = [
        (0, 0, answers(**needy, p6=1), None),  # the CAP would fire
        (0, 480, answers(), None),  # and this would be a follow-up, of one who improved
        (1, 0, answers(**needy, p6=1, h3=1), None),  # it fires already
        (1, 300, answers(**needy), None),
    ]
    import_cohort(clinic, cohort_of(visits).ending(date(2023, 1, 1)), "past.csv")
    cut, window = proposal(clinic, *P6).impact, proposal(clinic, "latest = 460", "latest = 500").impact
    assert (cut.calls, cut.outcomes.total, cut.patterns) == (Shift(1, 0, 0), 0, 2)
    assert (window.calls.total, window.outcomes, window.patterns) == (0, Shift(1, 0, 0), 0)
    assert [(each.cases, each.positive) for each in (window.before, window.after)] == [(1, 0), (2, 1)]
    assert proposal(clinic, "# Assumed", "# Checked") is None
    assert make_clinic.open(clinic).instrument == clinic.instrument


def test_a_signed_record_keeps_what_was_shown_and_names_its_version(make_clinic, clinic):
    client = new_client(clinic)
    before = visit(clinic, client, ago=9, h2a=3, h2b=3, p6=1)
    corrected(corrected(clinic, *P6), "3 = 2,", "3 = 3,")
    clinic = make_clinic.open(clinic)
    after, again = visit(clinic, client, h2a=3, h2b=3, p6=1), reread(clinic, before)
    assert [(r.result.cap.fires, r.result.cap.version) for r in (again, after)] == [(False, 1), (True, 3)]
    assert (again.result, before.score, again.score) == (before.result, 4, 6)
    assert [(v.before.version, v.after.version) for v in instrument_versions(clinic)] == [(2, 3), (1, 2)]
    assert "interRAI holds the copyright" in instrument_toml(clinic)


def test_only_a_supervisor_corrects_and_only_what_they_saw(clinic, clinician):
    with pytest.raises(NotAllowedError):
        proposal(clinician, *P6)
    first, second = proposal(clinic, *P6), proposal(clinic, "latest = 460", "latest = 500")
    with pytest.raises(NotAllowedError):
        correct_instrument(clinician, first)
    now = correct_instrument(clinic, first)
    with pytest.raises(ChangedElsewhereError):
        correct_instrument(now, second)


def test_a_window_on_the_old_version_keeps_its_draft_but_signs_nothing(clinic, clinician):
    draft = complete_draft(new_client(clinician), h2a=3, h2b=3, p6=1)
    corrected(clinic, *P6)
    draft = save_draft(clinician, draft)
    with pytest.raises(ChangedElsewhereError, match="version 2"):
        sign_draft(clinician, draft)
    assert sign_draft(refreshed(clinician), draft).result.cap.fires


def test_a_window_on_the_old_version_imports_nothing(clinic):
    search_clients(corrected(clinic, *P6), "")  # so that no list is left to bring up to date
    with pytest.raises(ChangedElsewhereError, match="version 2"):
        import_cohort(clinic, cohort_of([(0, 0, answers(), None)]), "newcomer.csv")


def test_a_reference_reads_answers_as_it_did_until_another_is_published(clinic):
    add_history(clinic, 300)
    reference, form = publish_default(clinic), answers(h2a=3, h2b=3, p6=1)
    run = evaluate_and_keep(clinic, load_study(clinic, Settings(), quiet)[0], quiet)
    before = assess(clinic.instrument, form, reference)
    clinic = corrected(corrected(clinic, *P6), *added("pain"))
    after = assess(clinic.instrument, form | {"pain": "1"}, current_reference(clinic))
    assert after.similar == before.similar
    assert (before.cap.fires, after.cap.fires, after.similar.basis.version) == (False, True, 1)
    with pytest.raises(UserError, match="Run the evaluation again"):
        propose(clinic, run, "knn")


def test_a_run_is_not_published_under_a_rule_that_it_never_measured(clinic):
    add_history(clinic, 300)
    run = evaluate_and_keep(clinic, load_study(clinic, Settings(), quiet)[0], quiet)
    clinic = corrected(clinic, "Bed mobility", "Moving in bed", same_meaning=True)
    assert propose(clinic, run, "knn").instrument.version == 2
    with pytest.raises(UserError, match="Run the evaluation again"):
        propose(corrected(clinic, "at_least = 2", "at_least = 3"), run, "knn")


def test_a_reference_file_carries_its_own_version(make_clinic, clinic, tmp_path):
    add_history(clinic, 300)
    clinic = corrected(clinic, 'present = ["2", "3", "4", "5", "6", "8"]', "present = [4, 5, 6, 8]")
    reference, form = publish_default(clinic), answers(h2a=3, h2b=3, h3=1)
    code = send_reference(corrected(clinic, *P6), tmp_path / "r")
    laptop = make_clinic(name="Laptop")
    receive_reference(laptop, tmp_path / "r", code)
    received = current_reference(laptop)
    assert (received.instrument, refreshed(laptop).instrument.version) == (clinic.instrument, 1)
    here, there = assess(clinic.instrument, form, reference), assess(laptop.instrument, form, received)
    assert (there.similar.nearest, there.similar.voters) == (here.similar.nearest, here.similar.voters)
    assert (here.cap.fires, there.cap.fires) == (False, True)


def test_workstations_on_different_versions_merge_and_lose_no_answer(make_clinic, clinic, tmp_path):
    laptop = make_clinic(name="Laptop", location=tmp_path / "laptop")
    shared = cohort_of([(0, 0, answers(h2a=3), 1)])
    import_cohort(clinic, shared, "past.csv")
    import_cohort(laptop, shared, "past.csv")
    clinic, laptop = corrected(clinic, *added("pain")), corrected(corrected(laptop, *P6), *added("pulse"))
    ours = visit(clinic, new_client(clinic, "ours"), pain=1)
    theirs = visit(laptop, new_client(laptop, "theirs"), pulse=1)
    backup = back_up(laptop, tmp_path / "b")

    assert merge(clinic, backup, SUPERVISOR, preview=True).widened
    assert refreshed(clinic).instrument == clinic.instrument
    merged, clinic = merge(clinic, backup, SUPERVISOR), refreshed(clinic)
    assert (merged.assessments, merged.conflicts) == (1, 0)
    assert [reread(clinic, each).answers for each in (ours, theirs)] == [answers(pain=1), answers(pulse=1)]
    assert reread(clinic, theirs).result == theirs.result
    assert (clinic.instrument.item("p6").present, clinic.instrument.predictors[-1].id) == (("2",), "pain")
    assert [v.here for v in instrument_versions(clinic)].count(False) == 2
    again = merge(clinic, backup, SUPERVISOR)
    assert (again.rows, again.widened) == (0, False)


@pytest.fixture
def diverged(make_clinic, clinic, tmp_path):
    """A clinic and a laptop that have each added an item of their own."""
    laptop = make_clinic(name="Laptop", location=tmp_path / "laptop")
    return corrected(clinic, *added("pain")), corrected(laptop, *added("pulse"))


def with_pulse(laptop, cohort):
    revised, table = read_by(laptop.instrument, cohort), cohort.assessments
    packed = derive(laptop.instrument, np.strings.add(table.answers, b"|1"))
    return replace(revised, assessments=replace(table, **vars(packed)))


def test_a_merged_record_keeps_its_neighbours_answers_and_its_own_version(diverged, tmp_path, unproven):
    clinic, laptop = diverged
    import_cohort(laptop, with_pulse(laptop, replace(sample_cohort(60), synthetic=False)), "past.csv")
    theirs = sign_draft(laptop, complete_draft(new_client(laptop), pulse=1), publish_default(laptop))
    ours = visit(clinic, new_client(clinic, "ours"), pain=1)
    merge(clinic, back_up(laptop, tmp_path / "b"), SUPERVISOR)
    clinic = refreshed(clinic)
    merged = reread(clinic, theirs)
    shown = [split(laptop.instrument, each.answers) for each in theirs.result.similar.nearest]
    assert [split(clinic.instrument, each.answers) for each in merged.result.similar.nearest] == shown
    assert {each["pulse"] for each in shown} == {"1"}
    assert merged.result.cap.version == ours.result.cap.version == 2
    assert version_of(merged.result.cap) == version_of(laptop.instrument) != version_of(ours.result.cap)


def test_a_merged_import_still_holds_its_rows_when_another_is_withdrawn(diverged, tmp_path):
    clinic, laptop = diverged
    rows = [(0, 0, answers(h2a=3), 1), (1, 0, answers(h2b=3), 0)]
    import_cohort(laptop, with_pulse(laptop, cohort_of(rows[:1])), "first.csv")
    import_cohort(laptop, with_pulse(laptop, cohort_of(rows)), "second.csv")
    merge(clinic, back_up(laptop, tmp_path / "b"), SUPERVISOR)
    clinic = refreshed(clinic)
    first = next(each for each in past_imports(clinic) if each.file_name == "first.csv")
    assert withdraw_import(clinic, first).in_other_imports == 1
    assert sorted(row.outcome for row in live_rows(clinic, schema.assessments)) == [0, 1]


def test_one_name_given_to_two_things_does_not_merge(diverged, tmp_path):
    clinic, laptop = diverged
    place, text = added("pain")
    laptop = corrected(laptop, place, text.replace('"Yes"', '"Mild", 2 = "Severe"'))
    with pytest.raises(UserError, match="Code 1 of pain is “Mild” there and “Yes” here"):
        merge(clinic, back_up(laptop, tmp_path / "b"), SUPERVISOR)
    laptop = corrected(laptop, '"Mild"', '"Yes"', same_meaning=True)
    clinic = corrected(clinic, "Bed mobility", "Moving in bed", same_meaning=True)
    assert merge(clinic, back_up(laptop, tmp_path / "c"), SUPERVISOR).widened


@pytest.mark.parametrize(
    "change",
    [
        ('0 = "No", 1 = "Yes"', '0 = "Declined", 1 = "Did not decline"'),
        ("Bed mobility", "Pain"),
        ("ADL function improved", "Died"),
    ],
)
def test_new_wording_is_refused_until_a_person_says_that_it_means_the_same(clinic, change):
    with pytest.raises(UserError, match="confirm that the new wording means the same"):
        corrected(clinic, *change)
    assert corrected(clinic, *change, same_meaning=True).instrument.version == 2


def test_files_from_before_and_after_an_item_was_added_still_come_and_go(cli, make_clinic, clinic, tmp_path):
    signed_in = make_clinic.options(clinic)
    import_cohort(clinic, cohort_of([(0, 0, answers(h2a=3), 1)]), "past.csv")
    assert cli("export", tmp_path / "old.csv", "--identified", *signed_in)[0] == 0
    clinic = corrected(clinic, *added("pain"))
    visit(clinic, new_client(clinic), pain=1)
    assert cli("export", tmp_path / "new.csv", "--identified", *signed_in)[0] == 0
    rows = csv.DictReader((tmp_path / "new.csv").read_text("utf-8-sig").splitlines())
    assert sorted((row["h2a"], row["h7c"], row["pain"]) for row in rows) == [("0", "0", "1"), ("3", "0", "")]
    for name in ("old.csv", "new.csv"):
        assert cli("import", tmp_path / name, *signed_in)[0] == 0
    assert len(live_rows(clinic, schema.assessments)) == 2
