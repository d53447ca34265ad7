"""Finding things in a window as a user would: by what they are called."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from app.gui.widgets.jobs import finish_jobs


def settle():
    """Let background work finish and the window catch up."""
    for _ in range(3):
        QApplication.processEvents()
        finish_jobs()


def focused():
    # With no window manager, nothing gives the focus back when a dialog closes.
    if QApplication.focusWidget() is None:
        shown = [window for window in QApplication.topLevelWidgets() if window.isVisible()]
        (QApplication.activeModalWidget() or shown[-1]).activateWindow()
        QApplication.processEvents()
    assert QApplication.focusWidget() is not None
    return QApplication.focusWidget()


def press(*chords):
    """Press keys such as "Ctrl+N", wherever the focus is."""
    for chord in chords:
        settle()
        keys = QKeySequence(chord)[0]
        QTest.keyClick(focused(), keys.key(), keys.keyboardModifiers())
    settle()


def type_in(text):
    for letter in text:
        if letter in "\t\n":
            press("Tab" if letter == "\t" else "Return")
        else:
            QApplication.processEvents()
            QTest.sendKeyEvent(QTest.KeyAction.Click, focused(), Qt.Key.Key_A, letter, Qt.NoModifier)
    settle()


def named(parent, name, kind=QWidget):
    """The one visible input with this accessible name."""
    found = [w for w in parent.findChildren(kind) if w.accessibleName() == name and w.isVisible()]
    found = [widget for widget in found if widget.focusProxy() not in found]
    assert len(found) == 1, f"{len(found)} inputs are called {name!r}"
    return found[0]


def click(parent, name):
    named(parent, name, QAbstractButton).click()
    settle()


def text_of(parent):
    """All that the visible labels say."""
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


def open_dialog(parent):
    return [dialog for dialog in parent.findChildren(QDialog) if dialog.isVisible()][-1]


def pick_file(parent, path):
    """Answer the open file dialog."""
    dialog = open_dialog(parent)
    assert isinstance(dialog, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    settle()


def unnamed_inputs(parent):
    """Visible inputs that a screen reader could not announce."""
    kinds = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit)
    return [
        widget
        for widget in parent.findChildren(QWidget)
        if isinstance(widget, kinds)
        and not isinstance(widget, QHeaderView)
        and not isinstance(widget.parent(), QComboBox | QLineEdit)
        and widget.isVisible()
        and not widget.accessibleName()
    ]
