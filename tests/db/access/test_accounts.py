from dataclasses import replace

import pytest

from app.text.clinic.audit import as_sheet
from core.errors import UserError
from db import schema
from db.access import accounts
from db.access.audit import AuditFilter, export_audit, read_audit
from db.access.keyring import change_key
from db.access.opening import recover_clinic
from db.analysis.references import publish_default
from db.backup.write import back_up, choose_backup_folder, list_backups
from db.clinic import NotAllowedError
from db.engine.key_file import stored_keys
from db.engine.keys import Login, WrongPasswordError
from db.transfer.exports import export_cohort
from db.transfer.merge.conflicts import list_conflicts
from db.transfer.merge.merging import merge
from db.transfer.reference_file import send_reference
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.records import actions, fill, rows_of
from tests.visits import new_client

NEW = "another placeholder"


def refused(make_clinic, clinic, login):
    try:
        make_clinic.open(clinic, login)
    except WrongPasswordError:
        return True
    return False


def test_only_the_right_name_and_password_sign_in(make_clinic, clinic):
    assert refused(make_clinic, clinic, replace(SUPERVISOR, password=PASSWORD.upper()))
    assert refused(make_clinic, clinic, Login("Nobody", PASSWORD))
    assert make_clinic.open(clinic, Login("  supervisor  a", PASSWORD)).user == clinic.user
    assert actions(clinic) == ["clinic_created", "sign_in_failed", "signed_in"]


def test_an_accented_password_works_however_the_keyboard_spells_it(make_clinic, clinic):
    user = accounts.add_account(clinic, "User É", "clinician", "mot de pass\u00e9")
    assert make_clinic.open(clinic, Login("user e", "mot de passe\u0301")).user == user


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("SUPERVISOR A", NEW, "already an account"), (" ", NEW, "user name"), ("User C", "short", "at least")],
)
def test_a_bad_new_account_is_refused_and_leaves_no_trace(make_clinic, clinic, name, password, cause):
    with pytest.raises(UserError, match=cause):
        accounts.add_account(clinic, name, "clinician", password)
    assert actions(clinic) == ["clinic_created"]
    assert len(rows_of(clinic, schema.keys)) == 2


def test_a_clinician_is_refused_every_supervisors_action(clinic, clinician, tmp_path):
    backup, target = back_up(clinic, tmp_path / "b"), tmp_path / "out.csv"
    before = actions(clinic)
    for action, *args in [
        (accounts.list_accounts,),
        (accounts.add_account, "User C", "supervisor", NEW),
        (accounts.reset_password, clinic.user, NEW),
        (accounts.disable_account, clinic.user),
        (accounts.set_role, clinician.user, "supervisor"),
        (accounts.replace_recovery_key, PASSWORD),
        (accounts.recover_account, Login(SUPERVISOR.name, NEW)),
        (accounts.set_idle_minutes, 60),
        (accounts.pending_keys,),
        (change_key,),
        (read_audit, AuditFilter()),
        (export_audit, AuditFilter(), target, as_sheet),
        (back_up, target),
        (list_backups,),
        (choose_backup_folder, tmp_path),
        (merge, backup, SUPERVISOR),
        (list_conflicts,),
        (send_reference, target),
        (fill,),
        (export_cohort, target),
        (publish_default,),
    ]:
        # Claiming the role is not having it.
        with pytest.raises(NotAllowedError):
            action(replace(clinician, user=replace(clinician.user, role="supervisor")), *args)
    assert actions(clinic) == before
    assert not target.exists()


def test_a_disabled_account_loses_its_key_and_its_open_window(make_clinic, clinic, clinician):
    accounts.disable_account(clinic, clinician.user)
    with pytest.raises(NotAllowedError, match="disabled"):
        new_client(clinician)
    assert refused(make_clinic, clinic, CLINICIAN)
    with clinic.reading() as connection:
        assert clinician.user.id not in {slot.owner for slot in stored_keys(connection).slots}

    accounts.reset_password(clinic, clinician.user, NEW)
    assert refused(make_clinic, clinic, CLINICIAN)
    assert make_clinic.open(clinic, Login(CLINICIAN.name, NEW)).user == clinician.user


def test_the_last_supervisor_cannot_be_removed(clinic, clinician):
    with pytest.raises(UserError, match="last supervisor"):
        accounts.disable_account(clinic, clinic.user)
    with pytest.raises(UserError, match="last supervisor"):
        accounts.set_role(clinic, clinic.user, "clinician")
    accounts.set_role(clinic, clinician.user, "supervisor")
    accounts.disable_account(clinic, clinic.user)
    assert [(a.name, a.disabled) for a in accounts.list_accounts(clinician)] == [
        (CLINICIAN.name, False),
        (SUPERVISOR.name, True),
    ]


def test_changing_a_password_needs_the_present_one(make_clinic, clinic, clinician):
    with pytest.raises(WrongPasswordError):
        accounts.change_password(clinician, "not the password", NEW)
    with pytest.raises(UserError, match="your own password"):
        accounts.reset_password(clinic, clinic.user, NEW)
    accounts.change_password(clinician, PASSWORD, NEW)
    assert actions(clinic)[-2:] == ["wrong_password", "password_changed"]
    assert refused(make_clinic, clinic, CLINICIAN)
    assert not refused(make_clinic, clinic, Login(CLINICIAN.name, NEW))
    assert not refused(make_clinic, clinic, SUPERVISOR)


def test_the_recovery_key_sets_a_password_however_it_is_typed(make_clinic, clinic):
    location, code = make_clinic.locations[clinic.id], make_clinic.recovery_keys[clinic.id]
    sloppy = Login("", code.lower().replace("-", " ").replace("o", "0"))
    with pytest.raises(UserError, match="The supervisors are: Supervisor A"):
        recover_clinic(location, sloppy, Login("Nobody", NEW))
    with pytest.raises(UserError, match="user name"):
        make_clinic.open(clinic, sloppy)
    recover_clinic(location, sloppy, Login(SUPERVISOR.name, NEW)).close()
    assert "password_recovered" in actions(clinic)
    assert refused(make_clinic, clinic, SUPERVISOR)
    assert not refused(make_clinic, clinic, Login(SUPERVISOR.name, NEW))


def test_a_replaced_recovery_key_stops_working(make_clinic, clinic):
    location, old = make_clinic.locations[clinic.id], make_clinic.recovery_keys[clinic.id]
    new = accounts.replace_recovery_key(clinic, PASSWORD)
    with pytest.raises(WrongPasswordError, match="recovery key"):
        recover_clinic(location, Login("", old), SUPERVISOR)
    recover_clinic(location, Login("", new), SUPERVISOR).close()
