"""Finishing a change of key from an open window, as soon as it is the only one."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.gui.widgets.jobs import Job, task
from app.gui.workspace import Workspace
from app.text.access import keys as words
from core.errors import UserError
from core.progress import Progress
from db.access.accounts import PendingKeys, pending_keys
from db.access.keyring import finish_key_change
from db.clinic import Clinic, NotAllowedError

_EVERY, _AFTER_FAILURE = 10_000, 3_600_000  # milliseconds


class KeyWatch(QObject):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._job, self._timer = workspace, Job(self, self._report), QTimer(self)
        self._timer.timeout.connect(self.check)
        clinic = workspace.clinic
        if clinic.key and clinic.folder:
            self._timer.start(_EVERY)
        if clinic.key and clinic.user.role == "supervisor":
            Job(self).start(task(pending_keys, clinic), self._remind)

    def check(self) -> None:
        self._timer.start(_EVERY)
        if not self._job.running:
            self._job.start(partial(_finish, self._workspace.clinic), lambda _: None)

    def _remind(self, pending: PendingKeys) -> None:
        """Only of what needs a person."""
        if pending.accounts or pending.recovery_key:
            self._workspace.failed.emit(" ".join([*words.still_pending(pending), words.SEE_ACCOUNTS]))

    def _report(self, message: str) -> None:
        self._timer.start(_AFTER_FAILURE)
        self._workspace.failed.emit(message)


def _finish(clinic: Clinic, progress: Progress) -> None:
    try:
        finish_key_change(clinic, progress)
    except NotAllowedError:
        pass  # the lock sees to this window
    except UserError as error:
        raise UserError(words.NOT_CHANGED.format(why=error)) from None
