"""What the dialogs of a client's page share, and the two simplest."""

from uuid import UUID

from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label, Notice, Piece, form
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Job, Work, task
from app.gui.workspace import Workspace
from app.text.clients import records as words
from app.text.slips import questions
from core.errors import UserError
from core.records.slips import Doubt
from db.records.assessments import Record, strike_out
from db.records.assignments import Colleague, assign_client, colleagues
from db.records.discharges import Discharge, strike_out_discharge
from db.records.referrals import Referral, strike_out_referral
from db.records.timeline import Timeline


class RecordingDialog(Dialog):
    """A dialog whose work changes the records."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, title: str, *pieces: Piece, action: str, width: int = 440
    ) -> None:
        super().__init__(parent, title, *pieces, action=action, width=width)
        self.clinic = workspace.clinic
        self.accepted.connect(workspace.records_changed)


class StrikeOutDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, record: Record | Discharge | Referral) -> None:
        self._record, self._reason = record, TextInput("Reason")
        pieces = Label(words.STRIKING_OUT, wrap=True), form(self._reason)
        super().__init__(
            parent, workspace, f"Strike out {words.record_name(record)}?", *pieces, action="Strike out"
        )
        self._reason.setFocus()

    def work(self) -> Work[None]:
        clinic, record, reason = self.clinic, self._record, self._reason.text().strip()
        if not reason:
            raise UserError("Say why it is being struck out.")
        if isinstance(record, Record):
            return task(strike_out, clinic, record, reason)
        if isinstance(record, Referral):
            return task(strike_out_referral, clinic, record, reason)
        return task(strike_out_discharge, clinic, record, reason)


class AssignDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, timeline: Timeline) -> None:
        self._client, clinic = timeline.client.id, workspace.clinic
        self._clinician = Choice[UUID | None]("Clinician", {clinic.user.id: clinic.user.name})
        super().__init__(
            parent, workspace, f"Assign {timeline.client.title}", form(self._clinician), action="Assign"
        )
        Job(self).start(task(colleagues, clinic), self._offer)
        self._clinician.setFocus()

    def work(self) -> Work[None]:
        return task(assign_client, self.clinic, self._client, self._clinician.value())

    def _offer(self, everyone: list[Colleague]) -> None:
        self._clinician.set_options(words.clinician_options(everyone))
        self._clinician.set_value(self.clinic.user.id)


class Doubts(Notice):
    """Asks about a likely slip, once."""

    def __init__(self) -> None:
        super().__init__(tone="warn")
        self._asked: list[Doubt] = []

    def ask(self, doubts: list[Doubt], button: str) -> None:
        """Within a dialog's `work`, which it stops unless these doubts were shown the last time too."""
        new, self._asked = any(doubt not in self._asked for doubt in doubts), doubts
        self.say(questions(doubts, button) if new else "")
        if new:
            raise UserError("")  # this notice says it all
