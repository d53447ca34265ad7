"""A password that has ended, with every file of its time, opens nothing that is written afterwards."""

import shutil
import threading
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
import sqlcipher3
from cryptography.exceptions import InvalidTag

from core.errors import UserError
from db.access import accounts, keyring
from db.access.accounts import PendingKeys, pending_keys
from db.access.opening import recover_clinic, unlock_clinic
from db.backup.read import BackupLoginError
from db.backup.restore import restore
from db.backup.write import back_up
from db.clinic import NotAllowedError
from db.engine import encryption
from db.engine.key_file import parse_keys
from db.engine.keys import Login
from db.transfer.merge.merging import merge
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.formats.test_format_1 import CODES, FROZEN
from tests.records import actions, client_ids, fill
from tests.visits import new_client

LEAVER, NEW = Login("Supervisor L", "the leaver's placeholder"), "another placeholder"
NOTHING = PendingKeys(False, [], False)
on_disk = pytest.mark.parametrize("database", ["sqlite"])


def files_of(place, scratch):
    """The key file's bytes and a copy of the database, from a folder or a backup."""
    if place.is_dir():
        return (place / "keys.json").read_bytes(), shutil.copy(place / "clinic.db", scratch)
    with zipfile.ZipFile(place) as archive:
        return archive.read("keys.json"), archive.extract("clinic.db", scratch)


def opens(login, old, new, scratch):
    """Whether any key that the login gets from `old`, or through that from `new`, reads `new`'s database."""
    had = parse_keys(files_of(old, scratch)[0]).unlock(login)
    key_file, database = files_of(new, scratch)
    known = {had.secret, *had.ring}
    for slot in parse_keys(key_file).slots:
        for secret in list(known):
            with suppress(InvalidTag):
                known.update(slot.ring(secret))
    for key in known:
        with suppress(sqlcipher3.DatabaseError), closing(sqlcipher3.connect(database)) as plain:
            plain.execute("PRAGMA cipher_log_level = NONE")
            plain.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
            plain.execute("PRAGMA cipher_page_size = 16384")
            return bool(plain.execute("SELECT count(*) FROM clients"))
    return False


@pytest.fixture
def leaver(clinic):
    accounts.add_account(clinic, CLINICIAN.name, "clinician", PASSWORD)
    new_client(clinic, "before")
    return accounts.add_account(clinic, LEAVER.name, "supervisor", LEAVER.password)


@pytest.mark.parametrize("ending", ["disabled", "reset", "changed", "recovered", "recovery key"])
def test_an_ended_password_opens_nothing_later(make_clinic, clinic, leaver, tmp_path, ending):
    location, code = make_clinic.locations[clinic.id], make_clinic.recovery_keys[clinic.id]
    old, login = back_up(clinic, tmp_path / "old"), LEAVER
    assert opens(login, old, back_up(clinic, tmp_path / "new"), tmp_path)
    if ending == "disabled":
        accounts.disable_account(clinic, leaver)
    elif ending == "reset":
        accounts.reset_password(clinic, leaver, NEW)
    elif ending == "recovery key":
        login, code = Login("", code), accounts.replace_recovery_key(clinic, PASSWORD)
    else:
        clinic.close()
        if ending == "changed":
            with closing(make_clinic.open(clinic, LEAVER)) as theirs:
                accounts.change_password(theirs, LEAVER.password, NEW)
        else:
            recover_clinic(location, Login("", code), Login(LEAVER.name, NEW)).close()
        clinic = make_clinic.open(clinic)
    new_client(clinic, "after")
    new = back_up(clinic, tmp_path / "new")
    assert pending_keys(clinic) == NOTHING
    clinic.close()
    assert not any(opens(login, old, later, tmp_path) for later in filter(None, (new, clinic.folder)))

    # Their own backup restores, but is no way into the next.
    theirs = str(tmp_path / "theirs")
    restore(old, theirs, login)
    with pytest.raises(BackupLoginError):
        restore(new, theirs, login)
    assert client_ids(make_clinic.open(theirs, LEAVER)) == ["before"]
    for other in (SUPERVISOR, CLINICIAN, Login("", code)):
        with closing(unlock_clinic(location, other)) as now:
            assert client_ids(now) == ["after", "before"]


def test_a_former_supervisors_backup_is_no_way_back_to_the_role(clinic, leaver, tmp_path):
    old, theirs = back_up(clinic, tmp_path / "old"), str(tmp_path / "theirs")
    accounts.set_role(clinic, leaver, "clinician")
    assert pending_keys(clinic) == NOTHING
    restore(old, theirs, LEAVER)
    with pytest.raises(BackupLoginError):
        restore(back_up(clinic, tmp_path / "new"), theirs, LEAVER)


@on_disk
def test_the_file_waits_for_other_windows_but_backups_do_not(make_clinic, clinic, leaver, tmp_path):
    old, other = back_up(clinic, tmp_path / "old"), make_clinic.open(clinic, CLINICIAN)
    accounts.disable_account(clinic, leaver)
    assert pending_keys(clinic).file
    new_client(other, "meanwhile")
    assert not opens(LEAVER, old, back_up(clinic, tmp_path / "new"), tmp_path)
    assert not keyring.finish_key_change(other)
    clinic.close()
    assert keyring.finish_key_change(other)  # in a clinician's window, which stays open
    new_client(other, "after")
    other.close()
    assert not opens(LEAVER, old, clinic.folder, tmp_path)
    assert client_ids(make_clinic.open(clinic)) == ["after", "before", "meanwhile"]


@on_disk
def test_a_window_whose_password_has_ended_never_gets_the_new_key(make_clinic, clinic, leaver, tmp_path):
    theirs = make_clinic.open(clinic, LEAVER)
    accounts.reset_password(clinic, leaver, NEW)
    clinic.close()
    for work in (keyring.finish_key_change, back_up):
        with pytest.raises(NotAllowedError, match="Sign in again"):
            work(theirs)
    accounts.unlock_window(theirs, NEW)
    assert keyring.finish_key_change(theirs)
    assert "clinic_reencrypted" in actions(theirs)


@on_disk
def test_saving_goes_on_while_the_key_changes(make_clinic, clinic):
    fill(clinic, 200)
    saver = threading.Thread(target=lambda: [new_client(clinic, f"new {n}") for n in range(40)])
    saver.start()
    for _ in range(4):
        keyring.change_key(clinic)
    saver.join()
    assert keyring.finish_key_change(clinic)
    clinic.close()
    assert len(client_ids(make_clinic.open(clinic))) == 240


@on_disk
def test_a_change_that_fails_loses_nothing_and_is_finished_later(make_clinic, clinic, leaver, monkeypatch):
    def full(*args):
        raise UserError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(encryption, "check_integrity", full)
        accounts.disable_account(clinic, leaver)
    assert pending_keys(clinic).file
    assert not list(clinic.folder.glob(".*"))
    clinic.close()
    assert pending_keys(make_clinic.open(clinic)) == NOTHING


def test_todays_supervisor_still_opens_older_backups(clinic, leaver, tmp_path):
    old = back_up(clinic, tmp_path / "old")
    accounts.change_password(clinic, PASSWORD, NEW)
    keyring.change_key(clinic)
    assert merge(clinic, old, Login(SUPERVISOR.name, NEW)).rows == 0


@on_disk
def test_restoring_does_not_go_back_to_the_old_key(make_clinic, clinic, leaver, tmp_path):
    old = back_up(clinic, tmp_path / "old")
    accounts.disable_account(clinic, leaver)
    new = back_up(clinic, tmp_path / "new")
    clinic.close()
    restore(old, str(clinic.folder), SUPERVISOR)
    assert not opens(LEAVER, old, clinic.folder, tmp_path)
    assert merge(make_clinic.open(clinic), new, Login("Nobody", NEW)).clients == 0


@on_disk
def test_a_format_1_clinic_comes_along_as_each_password_is_given(make_clinic, tmp_path, cli, monkeypatch):
    folder, old = Path(shutil.copytree(FROZEN / "clinic", tmp_path / "clinic")), FROZEN / "clinic.rlbackup"
    code, _, said = cli("rekey", "--clinic", folder, "--user", SUPERVISOR.name)
    assert code == 0
    assert "confirm the recovery key or replace it, and have Clinician B sign in" in said
    (upgrade,) = (folder / "backups").glob("*upgrade*")
    assert files_of(upgrade, tmp_path)[0] == (FROZEN / "clinic" / "keys.json").read_bytes()

    make_clinic.open(folder, CLINICIAN).close()
    with closing(make_clinic.open(folder)) as clinic:
        assert pending_keys(clinic) == PendingKeys(False, [], True)
        accounts.change_password(clinic, PASSWORD, NEW)
    assert opens(SUPERVISOR, old, folder, tmp_path)  # as the supervisor has been told

    monkeypatch.setenv("REHABLENS_PASSWORD", NEW)
    monkeypatch.setenv("REHABLENS_RECOVERY_KEY", CODES["recovery"])
    assert "To end that" not in cli("rekey", "--clinic", folder, "--user", SUPERVISOR.name)[2]
    assert not opens(SUPERVISOR, old, folder, tmp_path)
    for login in (CLINICIAN, Login("", CODES["recovery"])):
        unlock_clinic(str(folder), login).close()


@on_disk
def test_a_supervisor_alone_can_shut_a_leaver_out_of_a_format_1_clinic(make_clinic, tmp_path):
    folder, old = Path(shutil.copytree(FROZEN / "clinic", tmp_path / "clinic")), FROZEN / "clinic.rlbackup"
    with closing(make_clinic.open(folder)) as clinic:
        first, manager = clinic.user, Login("Manager", NEW)
        accounts.add_account(clinic, manager.name, "supervisor", NEW)
    with closing(make_clinic.open(folder, manager)) as clinic:
        accounts.disable_account(clinic, first)
        # The program itself is no way in from now on, though the shared key still is.
        restore(old, theirs := str(tmp_path / "theirs"), SUPERVISOR)
        with pytest.raises(BackupLoginError):
            restore(back_up(clinic, tmp_path / "new"), theirs, SUPERVISOR)
        (absent,) = (each for each in accounts.list_accounts(clinic) if each.name == CLINICIAN.name)
        accounts.reset_password(clinic, absent, NEW)
        accounts.replace_recovery_key(clinic, NEW)
        assert pending_keys(clinic) == NOTHING
    for login in (SUPERVISOR, CLINICIAN, Login("", CODES["recovery"])):
        assert not opens(login, old, folder, tmp_path)


@on_disk
def test_the_same_password_given_again_survives_a_kill(make_clinic, clinic, monkeypatch):
    """The key file is left with two slots that it opens, of which the first is no longer in force."""
    with monkeypatch.context() as patch:
        patch.setattr(keyring, "refresh_key_file", lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            accounts.change_password(clinic, PASSWORD, PASSWORD)
    assert make_clinic.open(clinic).user == clinic.user


@on_disk
def test_the_command_says_when_it_must_wait(make_clinic, clinic, cli):
    code, _, said = cli("rekey", *make_clinic.options(clinic))
    assert (code, "once every other window" in said) == (1, True)
    clinic.close()
    assert cli("rekey", *make_clinic.options(clinic))[0] == 0
