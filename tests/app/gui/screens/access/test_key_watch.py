import shutil

from app.gui.navigation import Screen
from app.gui.screens.access.key_watch import KeyWatch
from db.access.accounts import disable_account, pending_keys
from tests.clinics import PASSWORD, SUPERVISOR
from tests.formats.test_format_1 import CODES, FROZEN
from tests.screens import click, settle, text_of, type_in


def accounts_tab(start, folder):
    desk = start(folder)
    type_in(f"{SUPERVISOR.name}\t{PASSWORD}\n")
    tabs = desk.window.go_to(Screen.CLINIC).tabs
    tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index("Accounts"))
    settle()
    return desk.window


def test_the_last_window_changes_the_key_by_itself(start, clinic, clinician):
    disable_account(clinic, clinician.user)
    window = accounts_tab(start, clinic.folder)
    assert "still under a former key" in text_of(window)
    for other in (clinic, clinician):
        window.findChild(KeyWatch).check()
        settle()
        assert pending_keys(window.workspace.clinic).file
        other.close()
    window.findChild(KeyWatch).check()
    settle()
    assert not pending_keys(window.workspace.clinic).file
    click(window, "Change the key now")
    assert "has a new key" in text_of(window)
    assert "former key" not in text_of(window)


def test_a_supervisor_is_told_what_an_upgraded_clinic_waits_for(start, tmp_path):
    window = accounts_tab(start, shutil.copytree(FROZEN / "clinic", tmp_path / "clinic"))
    assert "See Clinic › Accounts" in text_of(window)
    click(window, "Close")
    click(window, "Confirm the recovery key…")
    type_in(f"{CODES['recovery']}\n")
    assert "To end that, have Clinician B sign in" in text_of(window)
