"""How signed assessments turned out. It follows the records as they are now, and needs no run."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.screens.evaluation.exhibits import ExhibitCard
from app.gui.widgets.basics import Notice, column
from app.gui.widgets.inputs import Check
from app.gui.widgets.jobs import Job
from app.gui.workspace import Workspace
from core.evaluation.practice import Practice, practice_decisions, practice_record, practice_summary
from db.analysis.practice import load_practice

_WAITING = (
    " Once a reassessment or a discharge decides an outcome, this page shows how the predictions and the"
    " clinicians' own decisions turned out."
)


class PracticePage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._clinic, self._practice = workspace.clinic, Practice()
        self._summary, self._closed_only = Notice(), Check("Only closed follow-up windows")
        synthetic = workspace.clinic.synthetic
        self._record = ExhibitCard(
            practice_record(self._practice, ""), self._closed_only, synthetic=synthetic
        )
        self._decisions = ExhibitCard(practice_decisions(self._practice), synthetic=synthetic)
        layout = column(self._summary, self._record, (self._decisions, 100), None)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)
        self._job = Job(self)
        self._job.failed.connect(self._summary.say)
        self._closed_only.toggled.connect(self._fill)
        workspace.records_changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        if self.isVisible():
            self._summary.say("Reading the signed assessments…")
            self._record.hide()
            self._decisions.hide()
            self._job.start(partial(load_practice, self._clinic), self._take)

    def _take(self, practice: Practice) -> None:
        self._practice, known = practice, practice.known.size > 0
        self._summary.say(practice_summary(practice) + _WAITING * (not known))
        self._record.setVisible(known)
        self._decisions.setVisible(known)
        self._fill()

    def _fill(self) -> None:
        practice = self._practice
        if self._closed_only.isChecked():
            practice = practice.where(lambda kind: not kind.early)
        self._record.show_exhibit(practice_record(practice, self._clinic.instrument.protocol.name))
        self._record.table.fit_height()
        self._decisions.show_exhibit(practice_decisions(practice))
