"""The details that actions store as values, as the log words them."""

from datetime import date, datetime
from fractions import Fraction

import pytest

from app.text.clinic.audit import detail_of
from core.evaluation.settings import Settings
from db.access.accounts import add_account, set_idle_minutes
from db.access.audit import AuditFilter, read_audit
from db.analysis.references import publish_default
from db.analysis.runs import record_report, run_evaluation, study_for_export
from db.backup.write import back_up
from db.caseload.worklists import set_reassessment_days
from db.formats.details import Detail
from db.records.assessments import strike_out
from db.records.timeline import view_client
from db.rights.erasure import erase_client
from db.transfer.exports import export_cohort
from db.transfer.merge.merging import merge
from db.transfer.reference_file import receive_reference, send_reference
from tests.clinics import SUPERVISOR
from tests.evaluations import add_history
from tests.visits import new_client, visit


@pytest.fixture
def database():
    return "sqlite"


def logged(clinic):
    return {e.action: detail_of(e.action, e.detail) for e in read_audit(clinic, AuditFilter()).events}


def test_each_kind_of_detail_reads_in_words(make_clinic, tmp_path, unproven):
    clinic, other = make_clinic(synthetic=True, name="Main office"), make_clinic(synthetic=True)
    add_history(clinic, 100, outcome=[1, 0, 0, 0] * 25, date="2020-06-01")
    set_idle_minutes(clinic, 25)
    set_reassessment_days(clinic, 90)
    publish_default(clinic)
    settings = Settings(k=5, threshold=Fraction(0), start=date(2020, 1, 1), folds=2)
    record_report(clinic, run_evaluation(clinic, settings).run, "a.pdf")
    study_for_export(clinic, Settings())
    receive_reference(other, tmp_path / "r", send_reference(clinic, tmp_path / "r"))
    merge(other, back_up(clinic, tmp_path / "b"), SUPERVISOR)
    expected = {
        "idle_lock_set": "25 min",
        "reassessment_interval_set": "90 days",
        "reference_published": "Reference 1",
        "report_saved": "a.pdf: 100 clients · K = 5 · threshold 0.0% · from 2020-01-01 · cross-validated"
        " · 100 in 100 called: 25 found, 0 missed",
        "exported_identified": "Held-out predictions: 100 rows",
        "reference_sent": "Reference 1: r",
        "reference_received": "Reference 1 of Main office",
    }
    found = logged(other)
    assert {action: found[action] for action in expected} == expected
    assert found["backup_merged"].startswith(f"Main office (synthetic) as of {date.today()}")


def test_a_restored_backups_time_is_stored_whole_and_shown_in_local_time():
    stored = Detail("b.rlbackup", as_of=datetime(2024, 3, 5, 14, 30).astimezone()).columns()
    assert detail_of("backup_restored", Detail.read(*stored.values())) == "b.rlbackup, of 2024-03-05 14:30"


def test_an_erasure_takes_a_name_out_of_a_detail_and_leaves_its_number(clinic, tmp_path):
    client = new_client(clinic, name="Marker Name")
    export_cohort(clinic, tmp_path / "name, marker.csv", identified=True)
    assert logged(clinic)["exported_identified"] == "name, marker.csv: 1 client"
    erase_client(clinic, client.id, "At their request")
    assert logged(clinic)["exported_identified"] == "[erased]: 1 client"


def test_an_erasure_spares_a_namesakes_account_but_no_text_that_only_begins_with_one(clinic, tmp_path):
    add_account(clinic, "Marker Name", "clinician", SUPERVISOR.password)
    client, other = new_client(clinic, "1", "Marker Name"), new_client(clinic, "2")
    strike_out(clinic, visit(clinic, other), f"{SUPERVISOR.name}, this was Marker Name's")
    export_cohort(clinic, tmp_path / f"{SUPERVISOR.name}, Marker Name.csv", identified=True)
    erase_client(clinic, client.id, "At their request")
    assert view_client(clinic, other.id, date.today()).records[0].ending.reason == "[erased]"
    assert logged(clinic)["exported_identified"] == "[erased]: 2 clients"
    assert logged(clinic)["account_added"] == "Marker Name, clinician"


def test_a_list_is_logged_by_its_name_and_read_by_its_title():
    assert detail_of("list_printed", Detail("not_referred", 3)) == "Positive, not referred: 3 clients"
    assert detail_of("list_exported", Detail("search", 1)) == "Search: 1 client"
