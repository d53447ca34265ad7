import re

from PySide6.QtWidgets import QLineEdit

from app.gui.screens.access.entrance import Entrance
from app.gui.screens.access.restoring import RestoreWanted
from app.gui.screens.access.upkeep import Upkeep
from app.gui.window import Window
from db import schema
from db.access import opening
from db.backup.write import back_up, choose_backup_folder, list_backups
from db.engine.folders import default_location
from tests.clinics import PASSWORD, SUPERVISOR
from tests.records import actions, client_ids, damage
from tests.screens import (
    click,
    named,
    open_dialog,
    pick_file,
    press,
    settle,
    text_of,
    type_in,
    unnamed_inputs,
)
from tests.visits import new_client

SIGN_IN = f"{SUPERVISOR.name}\t{PASSWORD}\n"


def test_first_run_from_nothing_to_a_clinic_and_back_in_by_the_recovery_key(start, checks):
    desk = start()
    assert unnamed_inputs(desk.window) == []
    type_in(f"Example <b>clinic\tUser A\t{PASSWORD}\tmistyped\n")
    assert "passwords differ" in text_of(desk.window)
    named(desk.window, "The same again").setText(PASSWORD)
    click(desk.window, "From a file…")
    pick_file(desk.window, checks / "ist.toml")
    click(desk.window, "Create the clinic")
    (code,) = re.findall(r"(?:\w{4}-){7}\w{4}", text_of(desk.window))
    press("Escape")
    assert "cannot be shown again" in text_of(open_dialog(desk.window))
    click(desk.window, "I have printed it or written it down")
    click(desk.window, "Continue")
    clinic = desk.window.workspace.clinic
    assert (clinic.name, clinic.user.name, clinic.instrument.id) == ("Example <b>clinic", "User A", "ist")

    desk.window.workspace.leave.emit(None)
    settle()
    type_in("User A\tforgotten\n")
    assert "password is wrong" in text_of(desk.window)
    click(desk.window, "Forgot your password?")
    type_in(f"{code}\t\tanother placeholder\tanother placeholder\n")
    assert desk.window.workspace.clinic.user == clinic.user


def test_a_damaged_clinic_is_offered_its_latest_backup(start, clinic):
    new_client(clinic)
    back_up(clinic)
    clinic.close()
    damage(clinic.folder / "clinic.db")
    desk = start(clinic.folder)
    type_in(SIGN_IN)
    assert "damaged" in text_of(open_dialog(desk.window))
    click(open_dialog(desk.window), "Restore")
    assert "Restored Example clinic" in text_of(desk.window)
    type_in(SIGN_IN)
    assert client_ids(desk.window.workspace.clinic) == ["1"]


def test_a_new_computer_restores_from_a_file(start, make_clinic, clinic, tmp_path):
    backup, desk = back_up(clinic, tmp_path / "carried.rlbackup"), start()
    click(desk.window, "Restore a backup…")
    click(desk.window, "Choose a file…")
    pick_file(desk.window, backup)
    named(desk.window, "Password, or the key").setText(make_clinic.recovery_keys[clinic.id])
    click(desk.window, "Restore")
    type_in(SIGN_IN)
    assert desk.window.workspace.clinic.id == clinic.id


def test_another_clinic_is_remembered_but_never_a_password(start, clinic):
    desk = start()
    click(desk.window, "Another clinic…")
    # Nothing connects: the address is refused as it is read.
    type_in("postgresql://role:SECRET@/db\n")
    assert "password out of the URL" in text_of(desk.window)
    assert "SECRET" not in default_location()
    named(desk.window, "Folder or server", QLineEdit).setText(f'"{clinic.folder}"')  # as Windows copies it
    click(desk.window, "Use it")
    assert default_location() == str(clinic.folder)
    assert "Sign in" in text_of(desk.window)


def test_an_empty_server_leads_on_to_setting_up(start, new_server_location):
    desk = start(new_server_location())
    type_in(SIGN_IN)
    assert "kept on the server" in text_of(desk.window)


def test_upkeep_backs_up_and_tells_of_an_unplugged_drive_once(start, clinic, tmp_path):
    (tmp_path / "drive").mkdir()
    choose_backup_folder(clinic, tmp_path / "drive")
    (tmp_path / "drive").rmdir()
    desk, said = start(clinic.folder), []
    type_in(SIGN_IN)
    desk.window.workspace.failed.connect(said.append)
    for _ in range(2):
        desk.window.findChild(Upkeep).run()
        settle()
    assert ["instead" in message for message in said] == [True]
    assert [backup.kind for backup in list_backups(clinic)[1]] == ["daily"]


def test_upkeep_finds_damage_and_leads_to_a_restore(start, clinic, monkeypatch):
    back_up(clinic)
    with clinic.changing("client_edited") as change:
        change.add(schema.runs, title="", body=bytes(1_000_000))
    clinic.close()
    damage(clinic.folder / "clinic.db", 0.9)
    monkeypatch.setattr(opening, "CHECKED_AT_ONCE", 0)
    desk = start(clinic.folder)
    type_in(SIGN_IN)
    assert isinstance(desk.window, Window)
    desk.window.findChild(Upkeep).run()
    settle()
    click(desk.window, "Close it and restore…")
    assert isinstance(desk.window, Entrance)
    type_in(f"{PASSWORD}\n")
    assert "Restored Example clinic" in text_of(desk.window)


def test_a_restore_goes_to_the_clinic_that_asked_for_it(start, make_clinic, clinic):
    first = make_clinic(name="The one started with")
    new_client(first)
    first.close()
    backup, desk = back_up(clinic), start(first.folder)
    desk.show_clinic(clinic)
    desk.window.workspace.leave.emit(RestoreWanted(clinic.folder, backup, SUPERVISOR.name))
    settle()
    type_in(f"{PASSWORD}\n")
    assert "backup_restored" in actions(make_clinic.open(clinic))
    assert client_ids(make_clinic.open(first)) == ["1"]
