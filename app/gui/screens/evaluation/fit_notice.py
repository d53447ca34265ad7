"""Tells a supervisor who signs in that the reference in use no longer fits."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Button, Notice, row
from app.gui.widgets.jobs import Job
from app.gui.workspace import Workspace
from app.text.evaluation.over_time.monitoring import LATER, MEND, drift_said, outdated_said
from db.analysis.monitoring import Misfit, check_fit

_AFTER = 1_500  # milliseconds, so that the first screen fills first


class FitNotice(QWidget):
    """A strip above the screens. A dialog would arrive in the middle of typing, and be dismissed unread."""

    run_wanted = Signal(object)  # its Settings

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._text = workspace, Notice(tone="warn")
        self._misfit: Misfit | None = None
        layout = row((self._text, 1), Button(MEND, self._mend, "primary"), Button(LATER, self.hide))
        layout.setContentsMargins(12, 8, 12, 0)
        self.setLayout(layout)
        self.hide()
        self._job, self._timer = Job(self, workspace.failed), QTimer(self, singleShot=True, interval=_AFTER)
        self._timer.timeout.connect(self._check)
        workspace.reference_changed.connect(self._start_over)

    def _start_over(self) -> None:
        self._job.abandon()
        self.hide()
        self._timer.start()

    def _check(self) -> None:
        clinic, reference = self._workspace.clinic, self._workspace.reference
        if reference and clinic.user.role == "supervisor":
            self._job.start(partial(check_fit, clinic, reference), self._show)

    def _show(self, misfit: Misfit | None) -> None:
        self._misfit = misfit
        if misfit:
            reference, drift = misfit.reference, misfit.drift
            self._text.say(
                drift_said(reference, drift)
                if drift
                else outdated_said(reference, misfit.outdated, sampled=misfit.sampled)
            )
            self.show()

    def _mend(self) -> None:
        if self._misfit:
            self.hide()
            self.run_wanted.emit(self._misfit.remedy)
