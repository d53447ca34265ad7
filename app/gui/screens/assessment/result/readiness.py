"""In place of the similar clients, while the clinic has no reference: what it needs, and how to get there."""

from datetime import date

from PySide6.QtCore import Signal

from app.gui.widgets.basics import Button, Card, Label, row
from app.gui.widgets.jobs import Job
from app.gui.workspace import Workspace
from app.text.clients import readiness as words
from db.analysis.readiness import Readiness, read_readiness


class ReadinessCard(Card):
    counted = Signal(int)  # the clinic's cases

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._needs = workspace, Label(wrap=True)
        self._ways = [(Label("", "strong"), Label(tone="muted", wrap=True)) for _ in range(3)]
        self._import = Button("Import history", workspace.show_import.emit)
        self._import.hide()
        ways = (label for way in self._ways for label in way)
        super().__init__(words.TITLE, self._needs, *ways, row(self._import, None), None)
        self.body.setSpacing(5)
        self._job = Job(self, self._needs.say)
        workspace.records_changed.connect(self.count)

    def count(self) -> None:
        clinic = self._workspace.clinic
        if self._workspace.reference_loaded and self._workspace.reference is None:
            self._job.start(lambda progress: read_readiness(clinic, date.today(), progress), self._show)

    def _show(self, readiness: Readiness) -> None:
        clinic = self._workspace.clinic
        self._needs.setText(words.what_it_needs(readiness))
        ways = list(words.ways(clinic.instrument, readiness, date.today()).items())
        for labels, texts in zip(self._ways, [*ways, ("", ""), ("", "")], strict=False):
            for label, text in zip(labels, texts, strict=True):
                label.setText(text)
        self._import.setVisible(bool(readiness.needed) and clinic.user.role == "supervisor")
        self.counted.emit(readiness.cases)
