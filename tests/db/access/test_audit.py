import csv
from datetime import date, timedelta
from typing import get_args

import pytest

from app.text.clinic.audit import ACTIONS, as_sheet
from db.access import audit
from db.access.audit import AuditFilter, export_audit, read_audit
from db.actions import Action
from db.engine.folders import home_of
from db.engine.keys import Login, WrongPasswordError
from db.migrations import format_1_actions
from db.records.timeline import view_client
from tests.clinics import CLINICIAN, SUPERVISOR
from tests.records import actions
from tests.visits import new_client, visit


def test_the_event_and_the_work_are_one_transaction(clinic):
    def fail():
        with clinic.changing("Never done"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert actions(clinic) == ["clinic_created"]


def test_each_filter_narrows_the_log(clinic, clinician):
    first, second = new_client(clinic, "A1", "Exämple One"), new_client(clinician, "B_2")
    view_client(clinician, first.id, date.today())
    visit(clinician, second)

    def found(**wanted):
        return [(e.user[0], e.action, e.client_id) for e in read_audit(clinic, AuditFilter(**wanted)).events]

    assert found(client="one example") == [("C", "client_viewed", "A1"), ("S", "client_added", "A1")]
    assert found(client="_", action="client_added") == [("C", "client_added", "B_2")]
    assert found(user=clinic.user.name, action="assessment_signed") == []
    today = date.today()
    assert len(found(first_day=today, last_day=today)) == len(actions(clinic))
    assert found(first_day=today + timedelta(1)) == found(last_day=date(1900, 1, 1)) == []


def test_the_export_holds_all_that_match_and_is_itself_logged(clinic, tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "SHOWN_AT_MOST", 2)
    for client_id in ("1", "2", "=3"):
        new_client(clinic, client_id)
    wanted = AuditFilter(action="client_added")
    page = read_audit(clinic, wanted)
    assert (len(page.events), page.matching) == (2, 3)
    assert export_audit(clinic, wanted, tmp_path / "log.csv", as_sheet) == 3
    rows = csv.DictReader((tmp_path / "log.csv").read_text().splitlines())
    assert [(row["action"], row["client_id"]) for row in rows] == [
        ("Added a client", client_id) for client_id in ("'=3", "2", "1")
    ]
    assert actions(clinic)[-1] == "audit_exported"


def test_failed_sign_ins_are_logged_at_the_next_good_one(make_clinic, clinic, clinician):
    for name in (CLINICIAN.name, CLINICIAN.name.upper(), "a password in the wrong place"):
        with pytest.raises(WrongPasswordError):
            make_clinic.open(clinic, Login(name, "wrong"))
    waiting = home_of(clinic.id, clinic.folder) / "failed-sign-ins.txt"
    assert "clinician" not in waiting.read_text().lower()
    waiting.write_bytes(waiting.read_bytes() + b"\n\xff damaged")
    for _ in range(2):
        make_clinic.open(clinic)
    latest = [(event.user, event.action) for event in read_audit(clinic, AuditFilter()).events[:5]]
    assert latest == [
        *[(SUPERVISOR.name, "signed_in")] * 2,
        *[(CLINICIAN.name, "sign_in_failed")] * 2,
        (CLINICIAN.name, "signed_in"),
    ]


def test_every_action_has_wording_of_its_own():
    assert set(ACTIONS) == set(get_args(Action)) >= set(format_1_actions.CODES.values())
    assert len(set(ACTIONS.values())) == len(ACTIONS)
