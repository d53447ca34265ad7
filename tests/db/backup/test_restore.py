from pathlib import Path

import pytest

from core.errors import UserError
from db.access import accounts
from db.access.opening import recover_clinic
from db.backup.read import BackupLoginError
from db.backup.restore import KeyFileRebuilt, restore
from db.backup.write import back_up
from db.clinic import NotAllowedError
from db.engine.keys import Login, WrongPasswordError
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.records import actions, client_ids, damage
from tests.visits import new_client

LATER = Login(SUPERVISOR.name, "a later placeholder")


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def backup(clinic, clinician, tmp_path):
    """Of client 1. Client 2 came afterwards."""
    new_client(clinic, "1")
    path = back_up(clinic, tmp_path / "monday.rlbackup")
    new_client(clinic, "2")
    clinician.close()
    return path


def test_restoring_keeps_what_it_replaces(make_clinic, clinic, backup):
    clinic.close()
    restored = restore(backup, str(clinic.folder), SUPERVISOR)
    assert client_ids(now := make_clinic.open(clinic)) == ["1"]
    assert actions(now)[-2:] == ["backup_restored", "signed_in"]
    assert client_ids(make_clinic.open(restored.replaced)) == ["1", "2"]


def test_restoring_revives_no_account_and_no_old_password(make_clinic, clinic, clinician, backup):
    accounts.disable_account(clinic, clinician.user)
    accounts.change_password(clinic, PASSWORD, LATER.password)
    accounts.add_account(clinic, "User C", "supervisor", PASSWORD)
    clinic.close()
    restore(backup, str(clinic.folder), Login("User C", PASSWORD))
    for login in (SUPERVISOR, CLINICIAN):
        with pytest.raises(WrongPasswordError):
            make_clinic.open(clinic, login)
    assert client_ids(make_clinic.open(clinic, LATER)) == ["1"]


def test_restoring_over_a_damaged_clinic(make_clinic, clinic, clinician, backup):
    accounts.disable_account(clinic, clinician.user)
    accounts.change_password(clinic, PASSWORD, LATER.password)
    clinic.close()
    damage(clinic.folder / "clinic.db", 0)
    restored = restore(backup, str(clinic.folder), LATER)
    assert (restored.replaced / "clinic.db").read_bytes().startswith(b"damaged!")
    assert client_ids(make_clinic.open(clinic, LATER)) == ["1"]
    for login in (SUPERVISOR, CLINICIAN):
        with pytest.raises(WrongPasswordError):
            make_clinic.open(clinic, login)


def test_a_damaged_clinic_keeps_its_present_recovery_key(make_clinic, clinic, backup):
    old, new = (
        Login("", make_clinic.recovery_keys[clinic.id]),
        accounts.replace_recovery_key(clinic, PASSWORD),
    )
    clinic.close()
    damage(clinic.folder / "clinic.db", 0)
    restore(backup, str(clinic.folder), Login("", new))
    with pytest.raises(WrongPasswordError):
        recover_clinic(str(clinic.folder), old, LATER)
    recover_clinic(str(clinic.folder), Login("", new), LATER).close()


def test_over_a_damaged_clinic_the_backup_must_know_the_supervisor(make_clinic, clinic, backup):
    newcomer = Login("User C", PASSWORD)
    accounts.add_account(clinic, newcomer.name, "supervisor", PASSWORD)
    clinic.close()
    damage(clinic.folder / "clinic.db", 0)
    for login in (CLINICIAN, newcomer):
        with pytest.raises(BackupLoginError):
            restore(backup, str(clinic.folder), login)
    restore(backup, str(clinic.folder), newcomer, SUPERVISOR)
    assert client_ids(make_clinic.open(clinic, CLINICIAN)) == ["1"]


@pytest.mark.parametrize(("harm", "login"), [(damage, LATER), (Path.unlink, LATER), (damage, SUPERVISOR)])
def test_a_lost_key_file_costs_no_work(make_clinic, clinic, backup, harm, login):
    accounts.change_password(clinic, PASSWORD, LATER.password)
    clinic.close()
    harm(clinic.folder / "keys.json")
    assert isinstance(restore(backup, str(clinic.folder), login), KeyFileRebuilt)
    assert client_ids(now := make_clinic.open(clinic, LATER)) == ["1", "2"]
    assert ("key_file_rebuilt" in actions(now)) == (login is LATER)


def test_another_clinics_backup_rebuilds_no_key_file(make_clinic, clinic, backup):
    other = make_clinic()
    other.close()
    for path in other.folder.glob("keys.*"):
        path.unlink()
    before = (other.folder / "clinic.db").read_bytes()
    assert (restore(backup, str(other.folder), SUPERVISOR).replaced / "clinic.db").read_bytes() == before


def test_with_both_files_damaged_the_backup_takes_their_place(make_clinic, clinic, backup):
    clinic.close()
    for name in ("keys.json", "clinic.db"):
        damage(clinic.folder / name)
    assert restore(backup, str(clinic.folder), SUPERVISOR).replaced
    assert client_ids(make_clinic.open(clinic)) == ["1"]


def test_a_backup_whose_only_supervisor_has_since_left_still_gets_one(make_clinic, clinic, backup):
    accounts.add_account(clinic, "User C", "supervisor", PASSWORD)
    accounts.disable_account(clinic, clinic.user)
    clinic.close()
    damage(clinic.folder / "clinic.db", 0)
    recovery = Login("", make_clinic.recovery_keys[clinic.id])
    restore(backup, str(clinic.folder), recovery)
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic)  # the leaver's password stays ended
    recover_clinic(str(clinic.folder), recovery, LATER).close()
    assert "backup_recovered" in actions(make_clinic.open(clinic, LATER))


def test_the_recovery_key_restores_on_another_machine(make_clinic, clinic, backup, tmp_path):
    restored = restore(backup, str(tmp_path / "new"), Login("", make_clinic.recovery_keys[clinic.id]))
    assert restored.replaced is None
    assert client_ids(make_clinic.open(tmp_path / "new", CLINICIAN)) == ["1"]


def test_only_a_supervisor_restores_and_only_a_closed_clinic(make_clinic, clinic, backup, tmp_path):
    with pytest.raises(UserError, match="Another window"):
        restore(backup, str(clinic.folder), SUPERVISOR)
    clinic.close()
    with pytest.raises(NotAllowedError):
        restore(backup, str(clinic.folder), CLINICIAN, SUPERVISOR)
    with pytest.raises(WrongPasswordError):
        restore(backup, str(clinic.folder), LATER, SUPERVISOR)
    with pytest.raises(BackupLoginError):
        restore(backup, str(tmp_path / "new"), CLINICIAN)
    assert client_ids(make_clinic.open(clinic)) == ["1", "2"]


@pytest.mark.parametrize(
    "harm",
    [
        *(lambda path, at=at: damage(path, at) for at in (0, 0.0005, 0.5, 0.9998, 0.99999)),
        lambda path: path.write_bytes(path.read_bytes()[:-500]),
        lambda path: path.write_text("client_id,region"),
        lambda path: path.unlink(),
    ],
)
def test_a_bad_backup_changes_nothing(make_clinic, clinic, backup, harm):
    clinic.close()
    harm(backup)
    before = set(clinic.folder.iterdir())
    with pytest.raises(UserError, match="monday"):
        restore(backup, str(clinic.folder), SUPERVISOR)
    assert set(clinic.folder.iterdir()) == before
    assert client_ids(make_clinic.open(clinic)) == ["1", "2"]
