"""What an open clinic does for itself in the background: a check for damage, and the daily backup."""

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from app.gui.screens.access.key_watch import KeyWatch
from app.gui.screens.access.restoring import RestoreWanted
from app.gui.widgets.dialogs import ask
from app.gui.widgets.jobs import Job, catching
from app.gui.workspace import Workspace
from app.text.clinic.backups import daily_problem
from core.progress import Progress
from db.backup.write import back_up_daily
from db.clinic import Clinic
from db.engine.connections import check_integrity
from db.engine.errors import DamagedError

_FIRST_AFTER, _THEN_EVERY = 3_000, 3_600_000  # milliseconds; the window and its reference load first


class Upkeep(QObject):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._checked, self._last_failure = workspace, False, ""
        self._job, self._timer = Job(self, self._report), QTimer(self)
        self._timer.timeout.connect(self.run)
        KeyWatch(workspace, self)
        if workspace.clinic.key is not None:
            self._timer.start(_FIRST_AFTER)

    def run(self) -> None:
        self._timer.start(_THEN_EVERY)
        if not self._job.running:
            work = partial(_look_after, self._workspace.clinic, self._checked)
            self._job.start(catching(work, DamagedError), self._finish)
            self._checked = True

    def _finish(self, damage: DamagedError | None) -> None:
        if damage:
            window = self.parent()
            assert isinstance(window, QWidget)
            ask(window, "The clinic needs restoring", str(damage), "Close it and restore…", self._restore)

    def _restore(self) -> None:
        clinic = self._workspace.clinic
        assert clinic.folder, "a server looks after its own files"
        user = clinic.user.name if clinic.user.role == "supervisor" else ""
        self._workspace.leave.emit(RestoreWanted(clinic.folder, user=user))

    def _report(self, message: str) -> None:
        if message != self._last_failure:  # once is enough, though it is tried every hour
            self._last_failure = message
            self._workspace.failed.emit(daily_problem(message))


def _look_after(clinic: Clinic, checked: bool, progress: Progress) -> None:
    if not checked:
        check_integrity(clinic.engine, progress)
    back_up_daily(clinic, progress)
