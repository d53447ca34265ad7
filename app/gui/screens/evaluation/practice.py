"""How signed assessments turned out. It follows the records as they are now, and needs no run."""

from datetime import date

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Notice, column, scrolling
from app.gui.widgets.inputs import Check
from app.gui.widgets.jobs import Job
from app.gui.widgets.result_table import ResultCard
from app.gui.workspace import Workspace
from app.text.evaluation.over_time.practice import (
    WAITING,
    practice_decisions,
    practice_record,
    practice_summary,
)
from app.text.evaluation.over_time.uptake import uptake_table
from core.evaluation.practice import Practice, Uptake
from db.analysis.practice import load_practice, load_uptake


class PracticePage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._clinic, self._practice = workspace.clinic, Practice()
        self._summary, self._closed_only = Notice(), Check("Only closed follow-up windows")
        self._record = ResultCard(practice_record(self._clinic, self._practice), self._closed_only)
        self._decisions = ResultCard(practice_decisions(self._clinic, self._practice))
        self._uptake = ResultCard(uptake_table({}))
        cards = column(self._summary, self._uptake, self._record, self._decisions, None)
        self.setLayout(column(scrolling(cards)))
        self._job = Job(self, self._summary.say)
        self._closed_only.toggled.connect(self._fill)
        workspace.records_changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        if self.isVisible():
            self._summary.say("Reading the signed assessments…")
            for card in (self._uptake, self._record, self._decisions):
                card.hide()
            clinic = self._clinic
            self._job.start(
                lambda progress: (load_practice(clinic, progress), load_uptake(clinic, date.today())),
                self._take,
            )

    def _take(self, loaded: tuple[Practice, dict[bool, Uptake]]) -> None:
        practice, uptake = loaded
        self._uptake.show_table(uptake_table(uptake))
        self._uptake.setVisible(bool(practice.size))
        self._practice, known = practice, practice.known.size > 0
        self._summary.say(practice_summary(practice) if known else f"{practice_summary(practice)} {WAITING}")
        self._record.setVisible(known)
        self._decisions.setVisible(known)
        self._fill()

    def _fill(self) -> None:
        practice = self._practice
        if self._closed_only.isChecked():
            practice = practice.where(lambda kind: not kind.early)
        self._record.show_table(practice_record(self._clinic, practice))
        self._decisions.show_table(practice_decisions(self._clinic, practice))
