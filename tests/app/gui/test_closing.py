"""Closing the window while a server does not answer."""

from dataclasses import replace
from threading import Event

from PySide6.QtWidgets import QAbstractButton

from app.gui.navigation import Screen
from db.records.drafts import Draft
from tests.screens import named, open_dialog, settle, text_of
from tests.visits import new_client


def test_the_window_asks_and_closes_without_waiting_for_the_save(open_window, clinic, monkeypatch):
    window, thawed, ended = open_window(replace(clinic, folder=None)), Event(), []
    window.go_to(Screen.ASSESSMENT).open(Draft(new_client(clinic)))
    settle()
    monkeypatch.setattr("app.gui.window._SERVER_PATIENCE", 0.1)
    monkeypatch.setattr(
        "app.gui.screens.assessment.autosave.save_draft", lambda *_: ended.append(thawed.wait(10))
    )
    form = window.go_to(Screen.ASSESSMENT)
    form.autosave.change(form.autosave.draft)
    assert not window.close()
    assert "is not saved" in text_of(open_dialog(window))
    named(open_dialog(window), "Leave anyway", QAbstractButton).click()
    assert not window.isVisible()
    assert not ended
    thawed.set()
