"""Locking the window, when asked to and when idle. Everything stays as it was, out of sight."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget
from shiboken6 import isValid

from app.gui.screens.access.pages import FormCard
from app.gui.widgets.basics import Button, application, column, form, row
from app.gui.widgets.clipboard import forget_clipboard
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Job, Work, task
from app.gui.workspace import Workspace
from app.text.access import entrance as words
from core.errors import UserError
from db.access.accounts import DEFAULT_IDLE_MINUTES, idle_minutes, unlock_window
from db.access.keyring import clinic_keys
from db.clinic import Clinic, NotAllowedError

_ACTIVITY = {QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel}


class Lock(QObject):
    locking = Signal()
    password_ended = Signal()  # at each check, for as long as it has not been given anew

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._cover: _Cover | None = None
        # By the wall clock, which runs on while the computer sleeps.
        self._last_used, self._minutes = time.time(), DEFAULT_IDLE_MINUTES
        self._asking = Job(self)
        if workspace.clinic.key is not None:
            application().focusWindowChanged.connect(self._watch)
            timer = QTimer(self, interval=10_000)
            timer.timeout.connect(self.check)
            timer.start()

    @property
    def locked(self) -> bool:
        return self._cover is not None

    def lock(self) -> None:
        window = self.parent()
        assert isinstance(window, QMainWindow)
        if self.locked or self._workspace.clinic.key is None:
            return
        self.locking.emit()
        self._cover = _Cover(window, self._workspace)
        self._cover.lifted.connect(self._unlocked)
        forget_clipboard()

    def check(self) -> None:
        """Lock if idle. Also learn of a new time limit, or that the account has been disabled."""
        if self._idle():
            self.lock()
        if not self._asking.running:
            self._asking.start(task(_minutes_allowed, self._workspace.clinic, self._minutes), self._allow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _ACTIVITY or self.locked:
            return False
        # A dialog keeps keys from the window's own shortcut.
        if self._idle() or (
            isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == "Ctrl+L"
        ):
            self.lock()
            return True
        self._last_used = time.time()
        return False

    def _watch(self, window: QWindow | None) -> None:
        # Each window is watched by itself: a filter on the application would slow down every event.
        if window:
            window.installEventFilter(self)

    def _idle(self) -> bool:
        return abs(time.time() - self._last_used) >= self._minutes * 60

    def _allow(self, minutes: int | None) -> None:
        if minutes is None:
            self.lock()
            self.password_ended.emit()
        else:
            self._minutes = minutes

    def _unlocked(self) -> None:
        self._cover, self._last_used = None, time.time()


class _Cover(QWidget):
    """Stands in for the window's content, and keeps every dialog hidden, until the password is given."""

    lifted = Signal()

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        content = window.centralWidget()
        assert content
        self._content, self._focus = content, QApplication.focusWidget()
        self._workspace = workspace
        self._hidden: list[QWidget] = []
        self._newest: QWidget | None = None  # the last dialog to open behind the cover
        self._let_through: QWidget | None = None
        while popup := QApplication.activePopupWidget():
            popup.close()
        for other in QApplication.topLevelWidgets():
            if other is not window and other.isVisible():
                self._hide(other)
        self._content.hide()
        page = _UnlockPage(workspace.clinic, self._leave)
        page.unlocked.connect(self._lift)
        self.setLayout(column(None, row(None, page, None), None))
        self.setGeometry(window.rect())
        self.show()
        window.activateWindow()
        page.setFocus()
        application().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self.parent():
            self.setGeometry(self.window().rect())
        elif (
            event.type() == QEvent.Type.Show
            and isinstance(watched, QWidget)
            and watched.isWindow()
            and watched.parent() is not None
            and watched is not self._let_through
        ):
            # Work that ends while the window is locked may open a dialog. It must not appear even briefly.
            watched.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            QTimer.singleShot(0, self, partial(self._hide, watched))
            self._newest = watched
        return False

    def _hide(self, other: QWidget) -> None:
        if isValid(other) and other.isVisible() and other is not self._let_through:
            other.hide()
            other.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen, False)
            if other.windowType() not in (Qt.WindowType.ToolTip, Qt.WindowType.Popup):
                self._hidden.append(other)

    def _leave(self) -> None:
        self._newest = None
        self._workspace.leave.emit(None)
        # A window that stays has just asked whether unsaved answers may be lost. Were the question hidden,
        # the window of a disabled account could be neither unlocked nor left.
        if self.isVisible() and (question := self._newest):
            self._hide(question)
            self._hidden.remove(question)
            self._let_through = question
            question.show()

    def _lift(self) -> None:
        application().removeEventFilter(self)
        self.hide()
        self._content.show()
        # Parents first, so that a dialog's own dialog ends up on top.
        for other in sorted(filter(isValid, self._hidden), key=_depth):
            other.show()
        if self._focus and isValid(self._focus):
            self._focus.setFocus()
        self.lifted.emit()
        self.deleteLater()


class _UnlockPage(FormCard):
    unlocked = Signal()

    def __init__(self, clinic: Clinic, leave: Callable[[], None]) -> None:
        self._clinic, self._password = clinic, TextInput("Password", secret=True)
        text = words.LOCKED.format(name=clinic.user.name)
        other = Button("Sign in as someone else", leave, "link")
        super().__init__("RehabLens is locked", text, form(self._password), "Unlock", other)

    def work(self) -> Work[None]:
        clinic, password = self._clinic, self._password.text()
        self._password.clear()
        return task(unlock_window, clinic, password)

    def succeeded(self, result: None) -> None:
        self.unlocked.emit()


def _minutes_allowed(clinic: Clinic, known: int) -> int | None:
    """None if the account is disabled, or its password has been changed elsewhere."""
    try:
        clinic_keys(clinic)
        return idle_minutes(clinic)
    except NotAllowedError:
        return None
    except UserError:
        return known


def _depth(widget: QWidget | None) -> int:
    return 1 + _depth(widget.parentWidget()) if widget else 0
