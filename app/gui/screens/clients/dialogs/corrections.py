"""One person entered twice, and a record entered for the wrong person."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs.picker import ClientPicker
from app.gui.screens.clients.dialogs.recording import RecordingDialog
from app.gui.widgets.basics import Label, Notice, form
from app.gui.widgets.dialogs import opening
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.clients import records as words
from core.errors import UserError
from db.records.assessments import Record
from db.records.clients import Client
from db.records.corrections import merge_clients, move_record, unmerge_client
from db.records.discharges import Discharge
from db.records.timeline import Timeline


def merge(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    client = timeline.client
    picker = ClientPicker(page, workspace, f"Who else is {words.identified(client)}?", can_add=False)
    picker.chosen.connect(partial(opening(_MergeDialog), page, workspace, client))
    picker.open()


def move(page: QWidget, workspace: Workspace, record: Record | Discharge) -> None:
    picker = ClientPicker(page, workspace, f"Whose is {words.record_name(record)}?")
    picker.chosen.connect(partial(opening(_MoveDialog), page, workspace, record))
    picker.open()


class _MergeDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, client: Client, other: Client) -> None:
        self._kept = Choice(
            "Keep the details of",
            {
                (client, other): f"The first, {client.client_id}",
                (other, client): f"The second, {other.client_id}",
            },
        )
        doubt = Notice(words.merge_doubt(client, other), "warn")
        pieces = _clients_table(client, other), doubt, Label(words.MERGING, wrap=True), form(self._kept)
        super().__init__(parent, workspace, "Are these one person?", *pieces, action="Merge", width=620)
        self.cancel.setFocus()  # so that the Enter which chose the client cannot also merge them

    def work(self) -> Work[None]:
        clinic, (survivor, duplicate) = self.clinic, self._kept.value()
        return task(merge_clients, clinic, survivor, duplicate)


class UnmergeDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, timeline: Timeline) -> None:
        self._entry = Choice("Entry", {each: words.identified(each.client) for each in timeline.merged})
        pieces = form(self._entry), Label(words.UNMERGING, wrap=True)
        super().__init__(
            parent, workspace, f"Unmerge from {timeline.client.title}", *pieces, action="Unmerge"
        )

    def work(self) -> Work[None]:
        return task(unmerge_client, self.clinic, self._entry.value())


class _MoveDialog(RecordingDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, record: Record | Discharge, to: Client) -> None:
        self._record, self._to, self._reason = record, to, TextInput("Reason")
        title = f"Move {words.record_name(record)} to {to.title}?"
        pieces = _clients_table(record.client, to), Label(words.MOVING, wrap=True), form(self._reason)
        super().__init__(parent, workspace, title, *pieces, action="Move", width=620)
        self._reason.setFocus()

    def work(self) -> Work[None]:
        clinic, record, to, reason = self.clinic, self._record, self._to, self._reason.text().strip()
        if not reason:
            raise UserError("Say why it is being moved.")
        return task(move_record, clinic, record, to, reason)


def _clients_table(*clients: Client) -> Table[Client]:
    columns: list[Column[Client]] = [
        Column("Id", lambda client: client.client_id),
        Column("Name", lambda client: client.name, stretch=True),
        Column("Born", lambda client: str(client.birth_date or "")),
        Column("Sex", lambda client: client.sex),
        Column("Region", lambda client: client.region),
    ]
    table = Table("The two clients", columns, copyable=False)
    table.show_rows(clients)
    table.fit_height()
    return table
