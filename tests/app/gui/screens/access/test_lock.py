import json
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication

from app.gui.navigation import Screen
from app.gui.screens.access.entrance import Entrance
from app.gui.screens.access.lock import Lock
from app.gui.widgets.dialogs import tell
from db import schema
from db.access import accounts
from db.access.keyring import finish_key_change
from db.records.drafts import Draft
from tests.clinics import CLINICIAN, PASSWORD
from tests.records import actions, rows_of
from tests.screens import named, open_dialog, press, settle, text_of, type_in
from tests.visits import new_client

NAME = "Zzmarkername"


@pytest.fixture
def desk(start, clinic, clinician):
    """A clinician is in the middle of an assessment."""
    desk = start(clinic.folder)
    type_in(f"{CLINICIAN.name}\t{PASSWORD}\n")
    desk.window.workspace.show_assessment.emit(Draft(new_client(clinic, "1", NAME)))
    settle()
    type_in("34")
    assert NAME in text_of(desk.window)
    return desk


def later(monkeypatch, seconds):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_locking_hides_everything_and_unlocking_brings_it_back(desk, clinic):
    window = desk.window
    tell(window, NAME, "Opened before")
    settle()
    # Through the window system, as a real key press would come.
    QTest.keyClick(open_dialog(window).windowHandle(), Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    tell(window, NAME, "Opened while locked")
    press("Ctrl+1", "Ctrl+K", "Ctrl+N", "F1")
    assert [top for top in QApplication.topLevelWidgets() if top.isVisible()] == [window]
    assert NAME not in text_of(window)
    assert not any(view.isVisible() for view in window.findChildren(QAbstractItemView))
    assert '"h2b":"4"' in rows_of(clinic, schema.drafts)[0].body

    type_in("wrong\n")
    assert "password is wrong" in text_of(window)
    type_in(f"{PASSWORD}\n")
    assert all(text in text_of(window) for text in (NAME, "Opened before", "Opened while locked"))
    assert actions(clinic)[-3:] == ["wrong_password", "window_unlocked", "client_viewed"]
    assert open_dialog(window).isModal()
    press("Escape", "Escape")
    assert "Opened" not in text_of(window)


def test_typing_goes_on_where_it_stopped(desk, clinic):
    press("Ctrl+L")
    type_in(f"{PASSWORD}\n5")
    press("Ctrl+L")
    assert '"h2c":"5"' in rows_of(clinic, schema.drafts)[0].body


def test_it_locks_after_the_clinics_idle_time_and_not_while_in_use(desk, clinic, monkeypatch):
    lock = desk.window.findChild(Lock)
    accounts.set_idle_minutes(clinic, 2)
    for seconds, used, locked in (
        (0, False, False),
        (100, True, False),
        (100, False, False),
        (30, False, True),
    ):
        later(monkeypatch, seconds)
        if used:
            QTest.keyClick(desk.window.windowHandle(), Qt.Key.Key_Shift)
        lock.check()
        settle()
        assert lock.locked == locked


def test_after_sleep_the_first_key_locks_and_is_not_typed(desk, clinic, monkeypatch):
    later(monkeypatch, 3_600)
    QTest.keyClick(desk.window.windowHandle(), Qt.Key.Key_5)
    settle()
    assert desk.window.findChild(Lock).locked
    assert "h2c" not in rows_of(clinic, schema.drafts)[0].body


@pytest.mark.parametrize("locked", [False, True])
def test_a_disabled_users_window_signs_out_so_that_the_key_can_change(desk, clinic, clinician, locked):
    desk.window.go_to(Screen.ASSESSMENT).autosave.save_now()
    if locked:
        desk.window.findChild(Lock).lock()
    settle()
    clinician.close()
    accounts.disable_account(clinic, clinician.user)
    assert not finish_key_change(clinic)
    desk.window.findChild(Lock).check()
    settle()
    assert isinstance(desk.window, Entrance)
    assert finish_key_change(clinic)


def test_a_locked_window_that_cannot_save_can_still_be_left(desk, clinic, clinician):
    accounts.disable_account(clinic, clinician.user)
    type_in("5")
    tell(desk.window, NAME, "Opened before")
    desk.window.findChild(Lock).check()
    settle()
    type_in(f"{PASSWORD}\n")
    assert "disabled" in text_of(desk.window)
    for answer in ("Cancel", "Leave anyway"):
        named(desk.window, "Sign in as someone else", QAbstractButton).click()
        settle()
        assert NAME not in text_of(desk.window)
        named(open_dialog(desk.window), answer, QAbstractButton).click()
        settle()
    assert isinstance(desk.window, Entrance)


def test_a_window_whose_password_is_reset_saves_its_draft_and_signs_out(desk, clinic, clinician):
    accounts.reset_password(clinic, clinician.user, "another placeholder")
    type_in("5")
    answers = desk.window.go_to(Screen.ASSESSMENT).autosave.draft.content.answers
    for _ in range(2):
        if lock := desk.window.findChild(Lock):
            lock.check()
            settle()
    assert isinstance(desk.window, Entrance)
    (draft,) = rows_of(clinic, schema.drafts)
    assert len(answers) == 3
    assert json.dumps(answers, separators=(",", ":")) in repr(draft)
