import re
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QComboBox, QLineEdit, QTableView

from app.gui.screens.clinic.screen import ClinicScreen
from app.gui.workspace import Workspace
from db.access import accounts
from db.analysis.references import publish_default
from db.backup.write import back_up
from db.engine.keys import Login
from db.records.clients import edit_client
from tests.clinics import CLINICIAN, PASSWORD
from tests.records import fill
from tests.screens import click, named, open_dialog, pick_file, settle, text_of, type_in, unnamed_inputs
from tests.visits import new_client, search_clients

NEW = "another placeholder"


@pytest.fixture
def show(qtbot):
    def show(clinic, tab):
        workspace = Workspace(clinic)
        workspace.reload_reference()
        screen = ClinicScreen(workspace)
        qtbot.addWidget(screen)
        screen.tabs.setCurrentIndex([screen.tabs.tabText(n) for n in range(screen.tabs.count())].index(tab))
        screen.show()
        settle()
        assert unnamed_inputs(screen) == []
        return screen, workspace

    return show


def choose(parent, name, text):
    choice = named(parent, name, QComboBox)
    choice.setCurrentIndex(next(n for n in range(choice.count()) if choice.itemText(n).startswith(text)))
    choice.activated.emit(choice.currentIndex())
    settle()


def test_a_clinician_can_only_change_their_password(show, make_clinic, clinic, clinician):
    screen, _ = show(clinician, "My password")
    assert screen.tabs.count() == 2
    named(screen, "Present password").setFocus()
    type_in(f"{PASSWORD}\t{NEW}\t{NEW}\n")
    assert "is changed" in text_of(screen)
    assert not any(field.text() for field in screen.findChildren(QLineEdit))
    assert make_clinic.open(clinic, Login(CLINICIAN.name, NEW)).user == clinician.user


def test_an_account_from_adding_to_disabling(show, make_clinic, clinic):
    screen, _ = show(clinic, "Accounts")
    table = named(screen, "Accounts", QTableView)
    table.selectRow(0)
    click(screen, "Disable…")
    click(screen, "Disable")
    assert "last supervisor" in text_of(open_dialog(screen))
    click(screen, "Cancel")
    click(screen, "Add an account…")
    type_in(f"User C\t\t{PASSWORD}\t{PASSWORD}\n")
    for button, confirm, after in (
        ("Change role…", "Change the role", ("supervisor", False)),
        ("Disable…", "Disable", ("supervisor", True)),
    ):
        table.selectRow(1)
        click(screen, button)
        click(screen, confirm)
        assert (table.rows[1].role, table.rows[1].disabled) == after
    table.selectRow(1)
    click(screen, "Set a password…")
    type_in(f"{NEW}\t{NEW}\n")
    assert make_clinic.open(clinic, Login("User C", NEW)).user.role == "supervisor"
    choose(screen, "Lock when idle for", "5")
    assert accounts.idle_minutes(clinic) == 5
    click(screen, "Replace the recovery key…")
    type_in(f"{PASSWORD}\n")
    assert re.search(r"(\w{4}-){7}", text_of(open_dialog(screen)))
    click(screen, "I have printed it or written it down")
    click(screen, "Continue")


def test_the_audit_log_is_filtered_and_exported(show, clinic, clinician, tmp_path):
    new_client(clinician)
    screen, _ = show(clinic, "Audit log")
    table = named(screen, "Audit log", QTableView)
    choose(screen, "User", CLINICIAN.name)
    assert [event.action for event in table.rows] == ["client_added", "signed_in"]
    click(screen, "Export…")
    pick_file(screen, tmp_path / "log.csv")
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 3
    named(screen, "From", QLineEdit).setText("yesterday")
    settle()
    assert (table.rows, "year-month-day" in text_of(screen)) == ([], True)


def test_choosing_a_folder_backs_up_to_it_and_restoring_leaves_the_clinic(show, clinic, tmp_path):
    (tmp_path / "drive").mkdir()
    (screen, workspace), asked = show(clinic, "Backups"), []
    workspace.leave.connect(asked.append)
    click(screen, "Choose their folder…")
    pick_file(screen, tmp_path / "drive")
    named(screen, "Backups", QTableView).selectRow(0)
    click(screen, "Restore…")
    click(screen, "Close the clinic")
    assert [wanted.backup for wanted in asked] == list((tmp_path / "drive").iterdir())


def test_a_merge_is_previewed_and_two_edits_are_shown_for_a_choice(show, make_clinic, clinic, tmp_path):
    other = make_clinic(name="Workstation")
    for each, name in ((clinic, "Example one"), (other, "Example two")):
        client = new_client(each)
        edit_client(each, client, replace(client, name=name))
    new_client(other, "2")
    accounts.change_password(other, PASSWORD, NEW)
    screen, _ = show(clinic, "Workstations")
    click(screen, "Merge a backup…")
    pick_file(screen, back_up(other, tmp_path / "w.rlbackup"))
    type_in(f"{PASSWORD}\n")
    assert "do not open this backup" in text_of(screen)
    type_in(f"{other.user.name}\t{NEW}\n")
    assert "+1 client" in text_of(screen)
    assert search_clients(clinic, "2") == []
    click(screen, "Merge")

    table = named(screen, "Records with differing versions", QTableView)
    table.selectRow(0)
    click(screen, "Compare and choose…")
    assert named(screen, "Differences").sheet().rows == [["Name", "Example one", "Example two"]]
    choose(screen, "Keep", "Version 2")
    click(screen, "Keep it")
    assert ([client.name for client in search_clients(clinic, "example")], table.rows) == (
        ["Example two"],
        [],
    )


def test_a_reference_is_sent_and_received(unproven, show, make_clinic, clinic, tmp_path):
    fill(clinic)
    publish_default(clinic)
    screen, _ = show(clinic, "Workstations")
    click(screen, "Send the reference…")
    pick_file(screen, tmp_path / "r.rlreference")
    (code,) = re.findall(r"(?:\w{4}-){7}\w{4}", text_of(screen))
    click(screen, "I have printed it or written it down")
    click(screen, "Continue")
    screen.hide()

    screen, workspace = show(make_clinic(), "Workstations")
    click(screen, "Receive one…")
    pick_file(screen, tmp_path / "r.rlreference")
    type_in(f"{code}\n")
    assert len(workspace.reference.cases) == 60
