"""Recording what became of a client: a discharge or a hospital stay, or an outcome by hand."""

from datetime import date

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs.recording import Doubts, RecordingDialog
from app.gui.widgets.basics import Label, form
from app.gui.widgets.dates import DateField
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.workspace import Workspace
from app.text.instruments.names import outcome_name
from app.text.outcomes import DISPOSITIONS, EFFECTS, THE_OUTCOME_IS, status_line
from core.errors import UserError
from core.instruments.instrument import Disposition
from core.records.slips import doubt_discharge
from db.records.course.given_outcomes import give_outcome
from db.records.discharges import record_discharge
from db.records.timeline import Timeline


class DischargeDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, timeline: Timeline) -> None:
        self._timeline = timeline
        self._where = Choice[Disposition | None](
            "Disposition", dict([(None, "Choose…"), *DISPOSITIONS.items()])
        )
        self._day = DateField("Date of discharge", date.today())
        self._effect, self._doubts = Label(f"{status_line(timeline.standing)}.", tone="muted"), Doubts()
        pieces = form(self._where, self._day), self._effect, self._doubts
        super().__init__(parent, workspace, f"Discharge {timeline.client.title}", *pieces, action="Record")
        self._where.currentIndexChanged.connect(self._explain)
        self._where.setFocus()

    def work(self) -> Work[None]:
        clinic, timeline, day, where = self.clinic, self._timeline, self._day.value(), self._where.value()
        if where is None:
            raise UserError("Choose where the client went.")
        began = min((record.date for record in timeline.live_records if record.date), default=None)
        self._doubts.ask(doubt_discharge(day, where, timeline.standing, began), self.confirm.text())
        return task(record_discharge, clinic, timeline.client.id, day, where)

    def _explain(self) -> None:
        if where := self._where.value():
            self._effect.setText(EFFECTS[where])


class OutcomeDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, timeline: Timeline) -> None:
        instrument = workspace.clinic.instrument
        self._assessment = Choice(
            "Assessment", {r.id: str(r.date or "No date") for r in timeline.live_records}
        )
        options: dict[bool | None, str] = {None: "Not known"}
        options |= {positive: outcome_name(instrument, positive) for positive in (True, False)}
        self._outcome = Choice("Outcome", options)
        self._reason = TextInput("Reason", hint="How it is known, such as a call or a letter")
        self._given = bool(timeline.given)
        self._outcome.set_value(timeline.given[-1].positive if timeline.given else None)
        meaning = Label(THE_OUTCOME_IS.format(label=instrument.outcome.label), wrap=True)
        fields = form(self._assessment, self._outcome, self._reason)
        super().__init__(
            parent, workspace, f"Outcome of {timeline.client.title}", meaning, fields, action="Record"
        )
        self._outcome.setFocus()

    def work(self) -> Work[None]:
        clinic, assessment, positive = self.clinic, self._assessment.value(), self._outcome.value()
        if positive is None and not self._given:
            raise UserError("Choose the outcome.")
        return task(give_outcome, clinic, assessment, positive, self._reason.text())
