"""Adding or editing a client."""

from datetime import date
from functools import partial
from uuid import UUID

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.gui.screens.clients.dialogs.recording import Doubts, RecordingDialog
from app.gui.widgets.basics import Button, Label, Notice, column, form, panel, row
from app.gui.widgets.dates import DateField
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Job, Work, task
from app.gui.workspace import Workspace
from app.text.clients import records as words
from app.text.sexes import SEXES
from core.progress import Progress
from core.records.matching.identity import fold
from core.records.slips import doubt_birth, doubt_region
from db.caseload.lookalikes import likely_duplicates
from db.caseload.worklists import Overview, read_overview
from db.records.clients import Client, Details, add_client, edit_client

_MATCHES, _SUGGESTIONS = 5, 4


class ClientDialog(RecordingDialog):
    chosen = Signal(object)  # the Client as stored, or the one already on file whom the user meant
    preferred = Signal(object)  # the UUID of that one

    def __init__(self, parent: QWidget, workspace: Workspace, client: Client | None = None) -> None:
        shown, clinic = client or Details("", "", None, "", ""), workspace.clinic
        self._client = client
        self._warned_of: Details | None = None
        self._alike: list[Client] = []
        self._id = TextInput("Client id", shown.client_id)
        self._name = TextInput("Name", shown.name)
        self._born = DateField("Date of birth", shown.birth_date)
        self._sex = Choice("Sex", {shown.sex: shown.sex} | SEXES)
        self._region = _RegionField(shown.region)
        self._clinician = Choice[UUID | None]("Clinician", {clinic.user.id: clinic.user.name})
        self._duplicates, self._doubts = Notice(tone="warn"), Doubts()
        self._matches = [Button("", partial(self._open_match, place), "link") for place in range(_MATCHES)]
        inputs = self._id, self._name, self._born, self._sex, self._region, self._clinician
        fields = form(*inputs, required=(self._id, self._region))
        matches = column(*(row(link, None) for link in self._matches), spacing=0)
        title, action = ("Edit client", "Save") if client else ("New client", "Add")
        pieces = fields, self._doubts, self._duplicates, matches
        super().__init__(parent, workspace, title, *pieces, action=action, width=520)
        fields.setRowVisible(self._clinician, client is None)
        for link in self._matches:
            link.hide()
        Job(self).start(task(read_overview, clinic, former_too=True), self._offer)
        self._id.setFocus()

    def work(self) -> Work[Client | list[Client]]:
        name, region = (" ".join(field.text().split()) for field in (self._name, self._region.edit))
        details = Details(self._id.text().strip(), name, self._born.optional(), self._sex.value(), region)
        clinic, client, clinician = self.clinic, self._client, self._clinician.value()
        doubts = doubt_region(region, self._region.known)
        if details.birth_date and not (client and client.birth_date == details.birth_date):
            doubts += doubt_birth(details.birth_date, date.today())
        self._doubts.ask(doubts, self.confirm.text())
        same_person = client and (client.client_id, client.name) == (details.client_id, details.name)
        check = details != self._warned_of and not same_person
        self._warned_of = details

        def store(progress: Progress) -> Client | list[Client]:
            if check and (alike := likely_duplicates(clinic, details, client.id if client else None)):
                return alike
            return edit_client(clinic, client, details) if client else add_client(clinic, details, clinician)

        return store

    def succeeded(self, result: Client | list[Client]) -> None:
        if isinstance(result, Client):
            self.accept()
            self.chosen.emit(result)
            return
        self._alike = result
        self._duplicates.say(words.MAY_BE_ON_FILE.format(button=self.confirm.text()))
        for place, link in enumerate(self._matches):
            link.setVisible(place < len(result))
            if place < len(result):
                link.rename(f"Open {words.identified(result[place])}")

    def _open_match(self, place: int) -> None:
        self.reject()
        self.chosen.emit(self._alike[place])
        self.preferred.emit(self._alike[place].id)

    def _offer(self, overview: Overview) -> None:
        self._region.offer(overview.regions)
        self._clinician.set_options(words.clinician_options(overview.clinicians))
        self._clinician.set_value(self.clinic.user.id)


class _RegionField(QWidget):
    """Its suggestions stand beneath it, where they hide nothing. ↓ takes the first."""

    def __init__(self, region: str) -> None:
        super().__init__()
        self.known: list[str] = []
        self._suggested: list[str] = []
        self.edit = TextInput("Region", region)
        self._links = [Button("", partial(self._take, place), "link") for place in range(_SUGGESTIONS)]
        self._hint = Label("", "small", "muted")
        suggestions = panel(row(self._hint, *self._links, None, spacing=2))
        suggestions.setFixedHeight(22)
        suggestions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.edit, suggestions, spacing=2))
        self.setAccessibleName(self.edit.accessibleName())
        self.setFocusProxy(self.edit)
        for link in self._links:
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        QShortcut(
            QKeySequence("Down"), self.edit, self._links[0].click, context=Qt.ShortcutContext.WidgetShortcut
        )
        self.edit.textChanged.connect(self._suggest)
        self._suggest()

    def offer(self, regions: list[str]) -> None:
        self.known = regions
        if len(regions) == 1 and not self.edit.text() and not self.edit.hasFocus():
            self.edit.setText(regions[0])
        self._suggest()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._suggest()

    def _suggest(self) -> None:
        typed = fold(self.edit.text().strip())
        holding = (region for region in self.known if typed in fold(region) and region != self.edit.text())
        self._suggested = sorted(holding, key=lambda region: not fold(region).startswith(typed))
        self._hint.setText("↓" if self._suggested else "")
        room = self.width() - 20
        for link, region in zip(self._links, [*self._suggested, *[""] * _SUGGESTIONS], strict=False):
            link.rename(region)
            room -= link.sizeHint().width() + 2
            link.setVisible(bool(region) and (room >= 0 or link is self._links[0]))

    def _take(self, place: int) -> None:
        if place < len(self._suggested):
            self.edit.setText(self._suggested[place])
