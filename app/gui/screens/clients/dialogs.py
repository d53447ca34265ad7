"""Adding or editing a client, recording a discharge, and striking out a record."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCompleter, QWidget

from app.gui.widgets.basics import Label, Notice, Piece, form
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.doubts import Doubts
from app.gui.widgets.inputs import Choice, Field, TextInput
from app.gui.widgets.jobs import Job
from app.gui.workspace import Workspace
from app.text.clients.records import (
    about_client,
)
from core.dates import parse_past_date
from core.errors import UserError
from core.progress import Progress
from core.records.cohort import SEXES
from core.records.slips import doubt_birth, doubt_region
from db.records.assessments import Record, strike_out
from db.records.clients import Client, Details, add_client, edit_client, known_regions, likely_duplicates
from db.records.discharges import Discharge, strike_out_discharge


class RecordingDialog(Dialog):
    """A dialog whose work changes the records."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, title: str, *pieces: Piece, action: str
    ) -> None:
        super().__init__(parent, title, *pieces, action=action)
        self.clinic = workspace.clinic
        self.accepted.connect(workspace.records_changed)


class ClientDialog(RecordingDialog):
    stored = Signal(object)  # a Client

    def __init__(self, parent: QWidget, workspace: Workspace, client: Client | None = None) -> None:
        shown = client or Details("", "", None, "", "")
        self._client = client
        self._warned_of: Details | None = None
        self._id, self._name = TextInput("Client id", shown.client_id), TextInput("Name", shown.name)
        self._born = Field("Date of birth", parse_past_date, str(shown.birth_date or ""), hint="YYYY-MM-DD")
        self._sex = Choice("Sex", {shown.sex: shown.sex} | SEXES)
        self._region = TextInput("Region", shown.region)
        self._duplicates, self._doubts = Notice(tone="warn"), Doubts()
        self._regions: list[str] = []
        fields = form(self._id, self._name, self._born, self._sex, self._region)
        title, action = ("Edit client", "Save") if client else ("New client", "Add")
        super().__init__(parent, workspace, title, fields, self._doubts, self._duplicates, action=action)
        clinic = self.clinic
        Job(self).start(lambda progress: known_regions(clinic), self._offer_regions)
        self._id.setFocus()

    def work(self) -> Callable[[Progress], Client | list[Client]]:
        name = " ".join(self._name.text().split())
        region = " ".join(self._region.text().split())
        details = Details(self._id.text().strip(), name, self._born.optional(), self._sex.value(), region)
        clinic, client = self.clinic, self._client
        doubts = doubt_region(region, self._regions)
        if details.birth_date and not (client and client.birth_date == details.birth_date):
            doubts += doubt_birth(details.birth_date, date.today())
        self._doubts.ask(doubts, self.confirm.text())
        same_person = client and (client.client_id, client.name) == (details.client_id, details.name)
        check = details != self._warned_of and not same_person
        self._warned_of = details

        def store(progress: Progress) -> Client | list[Client]:
            if check and (alike := likely_duplicates(clinic, details, client.id if client else None)):
                return alike
            return edit_client(clinic, client, details) if client else add_client(clinic, details)

        return store

    def succeeded(self, result: Client | list[Client]) -> None:
        if isinstance(result, Client):
            self.accept()
            self.stored.emit(result)
            return
        lines = [f"• {client.title} · {about_client(client)}" for client in result[:5]]
        advice = f"If this is someone else, press {self.confirm.text()} again."
        self._duplicates.say("\n".join(["This may be a client who is already on file:", *lines, advice]))

    def _offer_regions(self, regions: list[str]) -> None:
        self._regions = regions
        completer = QCompleter(regions, self._region)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self._region.setCompleter(completer)
        self._region.setPlaceholderText(", ".join(regions))
        if len(regions) == 1 and not self._region.text() and not self._region.hasFocus():
            self._region.setText(regions[0])


class StrikeOutDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, record: Record | Discharge) -> None:
        self._record = record
        self._reason = TextInput("Reason")
        kind = "assessment" if isinstance(record, Record) else "discharge"
        effect = Label("It stays on the timeline, marked as made in error, and no longer counts.", wrap=True)
        title = f"Strike out the {kind} of {record.date or 'unknown date'}?"
        super().__init__(parent, workspace, title, effect, form(self._reason), action="Strike out")
        self._reason.setFocus()

    def work(self) -> Callable[[Progress], None]:
        clinic, record, reason = self.clinic, self._record, self._reason.text().strip()
        if not reason:
            raise UserError("Say why it is being struck out.")
        if isinstance(record, Record):
            return lambda progress: strike_out(clinic, record, reason)
        return lambda progress: strike_out_discharge(clinic, record, reason)
