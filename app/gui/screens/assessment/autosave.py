"""Keeps the form's draft stored, off the window's thread."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from app.gui.widgets.jobs import Job, task
from db.clinic import Clinic
from db.records.drafts import Draft, save_draft

_SOON = 20  # ms: just after the window has repainted
_SLOW, _RETRY = 300, 3_000


class Autosave(QObject):
    saved = Signal(bool)  # True if it became a second draft, because another window had changed the first
    slow = Signal()  # a save is taking long enough to tell of
    failed = Signal(str)

    def __init__(self, clinic: Clinic, parent: QObject) -> None:
        super().__init__(parent)
        self.draft = Draft()
        self._clinic = clinic
        self._unsaved = False
        self._next: Callable[[], None] | None = None
        self._job = Job(self, self._fail)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save_now)
        self._patience = QTimer(self, singleShot=True, interval=_SLOW)
        self._patience.timeout.connect(self.slow)

    @property
    def safe(self) -> bool:
        """Whether all that was entered is stored."""
        return not self._unsaved and not self._job.running

    def change(self, draft: Draft) -> None:
        self.draft, self._unsaved = draft, True
        if not self._timer.isActive():
            self._timer.start(_SOON)

    def when_safe(self, action: Callable[[], None]) -> None:
        """Do this once the draft is stored. If it cannot be stored, the action is dropped."""
        if self.safe:
            action()
        else:
            self._next = action
            self._patience.start()
            self.save_now()

    def save_now(self) -> None:
        if self._unsaved and not self._job.running:
            clinic, draft, self._unsaved = self._clinic, self.draft, False
            self._patience.start()
            self._job.start(task(save_draft, clinic, draft), self._stored)

    def give_up(self) -> None:
        """Let go of what could not be stored. A try that is under way must not bring it back by failing."""
        self._job.abandon()
        self._timer.stop()
        self._unsaved = False

    def _stored(self, stored: Draft) -> None:
        self._patience.stop()
        forked = stored.id != self.draft.id
        self.draft = replace(self.draft, id=stored.id, revision=stored.revision, saved_at=stored.saved_at)
        self.saved.emit(forked)
        self.save_now()
        if self.safe and self._next:
            action, self._next = self._next, None
            action()

    def _fail(self, message: str) -> None:
        self._patience.stop()
        self._unsaved, self._next = True, None
        self._timer.start(_RETRY)
        self.failed.emit(message)
