"""Nothing is saved, printed or left lying about behind the lock."""

import os
import re

import pytest
from PySide6.QtCore import QEvent, QLocale, QSettings, QTimer
from PySide6.QtGui import QClipboard
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from app.gui.screens.access.lock import Lock
from app.gui.screens.access.prompts import recovery_key_dialog
from app.gui.widgets import printing
from app.gui.widgets.dialogs import choose_target
from app.reports.document import Document
from tests.clinics import PASSWORD, SUPERVISOR
from tests.screens import click, open_dialog, pick_file, press, settle, text_of, type_in

NAME = "Zzmarkername"


@pytest.fixture
def window(start, clinic):
    desk = start(clinic.folder)
    type_in(f"{SUPERVISOR.name}\t{PASSWORD}\n")
    return desk.window


def lock(window):
    window.findChild(Lock).lock()
    settle()


def test_a_save_dialog_saves_nothing_until_it_is_confirmed_after_unlocking(window, tmp_path):
    saved = []
    choose_target(window, "Export", {"csv": "CSV"}, saved.append)
    dialog = open_dialog(window)
    assert dialog.testOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setDirectory(str(tmp_path))
    lock(window)
    assert not dialog.isVisible()
    dialog.accept()
    type_in(f"{PASSWORD}\n")
    assert saved == []
    dialog.accept()
    assert saved == [tmp_path / "Export.csv"]


def test_locking_answers_no_to_replacing_a_file(window, tmp_path):
    saved = []
    (tmp_path / "Export.csv").touch()
    choose_target(window, "Export", {"csv": "CSV"}, saved.append)
    QTimer.singleShot(0, window.findChild(Lock).lock)  # while the question is up
    open_dialog(window).findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "Export.csv"))
    open_dialog(window).accept()
    type_in(f"{PASSWORD}\n")
    assert (saved, isinstance(open_dialog(window), QFileDialog)) == ([], True)


def test_a_print_dialog_prints_nothing_until_it_is_confirmed_after_unlocking(window, monkeypatch):
    printed = []
    monkeypatch.setattr(printing, "_printers", lambda: ["Ward", "Office"])
    monkeypatch.setattr(printing, "_print", lambda document, *how: printed.append(how))
    printing.print_document(window, Document("Summary", NAME, synthetic=False))
    settle()
    lock(window)
    assert [top for top in QApplication.topLevelWidgets() if top.isVisible()] == [window]
    press("Return")
    type_in(f"{PASSWORD}\n")
    assert printed == []
    click(open_dialog(window), "Print")
    assert printed == [("Ward", 1)]


def test_without_a_printer_print_says_so_and_offers_a_pdf(window, monkeypatch, tmp_path):
    monkeypatch.setattr(printing, "_printers", list)
    recovery_key_dialog(window, "Clinic", "ABCD-EFGH").open()
    click(open_dialog(window), "Print…")
    assert "No printer is set up" in text_of(window)
    click(open_dialog(window), "Save as PDF…")
    pick_file(window, tmp_path / "key.pdf")
    assert (tmp_path / "key.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture
def qt_settings(tmp_path):
    """Let Qt save its settings, as it does on Windows whatever path it is given."""
    native = QSettings.Format.NativeFormat, QSettings.Scope.UserScope
    QSettings.setPath(*native, str(tmp_path / "settings"))
    yield
    QSettings.setPath(*native, os.devnull)


@pytest.mark.parametrize("ending", ["accept", "reject"])
def test_visited_folders_are_not_remembered_outside_the_program(window, qt_settings, tmp_path, ending):
    (tmp_path / NAME / "more").mkdir(parents=True)
    choose_target(window, "Export", {"csv": "CSV"}, lambda path: None)
    dialog = open_dialog(window)
    for folder in (tmp_path / NAME / "more", tmp_path / NAME):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
        dialog.accept()
    assert dialog.directory().dirName() == NAME
    dialog.findChild(QLineEdit, "fileNameEdit").setText("Export")
    getattr(dialog, ending)()
    assert not dialog.isVisible()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settings = QSettings(QSettings.Scope.UserScope, "QtProject")
    kept = {key: str(settings.value(key)) for key in settings.allKeys()}
    assert "FileDialog/lastVisited" in kept
    assert NAME not in str(kept)
    choose_target(window, "Export", {"csv": "CSV"}, lambda path: None)
    assert open_dialog(window).directory().dirName() == NAME
    open_dialog(window).reject()


def test_locking_clears_what_was_copied_even_where_the_clipboard_has_no_owner(window, monkeypatch):
    monkeypatch.setattr(QClipboard, "ownsClipboard", lambda self: False)  # as on macOS
    press("Ctrl+K")
    QApplication.clipboard().setText(NAME)
    settle()
    lock(window)
    assert QApplication.clipboard().text() == ""


@pytest.mark.parametrize(
    ("locale", "points"), [("en_CA", (612, 792)), ("es_MX", (612, 792)), ("en_GB", (595, 842))]
)
def test_paper_follows_the_locale(tmp_path, locale, points):
    QLocale.setDefault(QLocale(locale))
    try:
        Document("Summary", "", synthetic=False).save_pdf(tmp_path / "one.pdf")
    finally:
        QLocale.setDefault(QLocale.system())
    assert re.search(rb"MediaBox \[0 0 %d\.0* %d\.0*\]" % points, (tmp_path / "one.pdf").read_bytes())
