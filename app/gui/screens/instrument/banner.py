"""Tells a window that its clinic's instrument was corrected elsewhere."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Button, Notice, row
from app.gui.widgets.jobs import Job, task
from app.gui.workspace import Workspace
from app.text.instruments import corrections as words
from db.clinic import Clinic
from db.records.instrument_versions import refreshed

_EVERY = 10_000  # milliseconds


class CorrectionBanner(QWidget):
    """The user reloads, since a form must not change under their hands. Until then they cannot sign."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._latest, self._job = workspace, workspace.clinic, Job(self)
        self.setLayout(row((Notice(words.OUT_OF_DATE, "warn"), 1), Button("Reload", self._reload, "primary")))
        self.setContentsMargins(12, 10, 12, 0)
        self.hide()
        timer = QTimer(self, interval=_EVERY)
        timer.timeout.connect(self.check)
        timer.start()
        # A merge or a received reference can add items.
        workspace.records_changed.connect(self.check)
        workspace.reference_changed.connect(self.check)

    def check(self) -> None:
        if not self._job.running:
            self._job.start(task(refreshed, self._workspace.clinic), self._compare)

    def _compare(self, latest: Clinic) -> None:
        self._latest = latest
        self.setVisible(latest.instrument.version != self._workspace.clinic.instrument.version)

    def _reload(self) -> None:
        self._workspace.reopen.emit(self._latest)
