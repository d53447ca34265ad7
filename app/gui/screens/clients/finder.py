"""A search box over a list of clients."""

from collections.abc import Callable, Sequence
from uuid import UUID

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.gui.widgets.basics import Label, column
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Job
from app.gui.widgets.tables import Column, Table
from core.numbers import counted
from core.progress import Progress
from db.clinic import Clinic
from db.records.clients import FOUND_AT_MOST, recent_clients, search_clients
from db.records.worklists import Entry


class Finder(QWidget):
    """The arrow keys and Enter work on the list while the typing goes on in the box."""

    chosen = Signal(object)  # an Entry
    highlighted = Signal(object)  # an Entry
    settled = Signal()  # the list has been filled, or could not be

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic = clinic
        self._kept: UUID | None = None
        self.choosing = False  # Enter was pressed, and waits for the list
        self.box = TextInput("Search clients", hint="Search by id or name")
        self.table = Table[Entry]("Clients")
        self.table.copyable = False
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self._summary = Label("", "small", "muted", wrap=True)
        self.setLayout(column(self.box, (self.table, 1), self._summary))
        self._job = Job(self)
        self._job.failed.connect(self._fail)
        self.box.installEventFilter(self)
        self.box.textEdited.connect(self.search)
        self.table.opened.connect(self.chosen)
        self.table.clicked.connect(self._click)
        self.table.selected.connect(self._highlight)

    def keep_on(self, client: UUID | None) -> None:
        """While a client's page is open, nobody else is highlighted."""
        self._kept = client
        if client and (entry := self.table.current()) and entry.client != client:
            self.table.clearSelection()

    def choose(self) -> None:
        # The list may still be that of the letters before, and its first row somebody else.
        self.choosing = self._job.running
        if not self._job.running and (entry := self.table.current()):
            self.chosen.emit(entry)

    def search(self) -> None:
        clinic, text = self._clinic, self.box.text().strip()

        def find(progress: Progress) -> list[Entry]:
            found = search_clients(clinic, text) if text else recent_clients(clinic)
            return [Entry.of(client, str(client.birth_date or "")) for client in found]

        def summary(count: int) -> str:
            if not text:
                return "Type to search all clients." * bool(count)
            return (
                f"The first {count} found. Type more to narrow it."
                if count == FOUND_AT_MOST
                else f"{count} found"
            )

        self._load(find, "Born", summary, "Nobody has that id or name." if text else "No clients yet.")

    def list_entries(self, work: Callable[[Progress], Sequence[Entry]], detail: str, about: str) -> None:
        """Show a worklist. `detail` is the title of its last column."""
        self.box.clear()
        self.table.empty = "Looking…"
        self.table.show_rows([])
        self._summary.setText(about)
        self._load(
            work, detail, lambda count: f"{counted(count, 'entry', 'entries')}. {about}", "Nothing here."
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose()
            return True
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            return QApplication.sendEvent(self.table, event)
        return False

    def _load(
        self,
        work: Callable[[Progress], Sequence[Entry]],
        detail: str,
        summary: Callable[[int], str],
        empty: str,
    ) -> None:
        def show(entries: Sequence[Entry]) -> None:
            columns: list[Column[Entry]] = [
                Column("Id", lambda entry: entry.client_id),
                Column("Name", lambda entry: entry.name, stretch=True),
                Column(detail, lambda entry: entry.detail),
            ]
            self.table.empty = empty
            self.table.show_rows(entries, columns)
            if entries and self._kept in (None, entries[0].client):
                self.table.selectRow(0)
            self._summary.say(summary(len(entries)), "muted")
            if self.choosing and entries:
                self.chosen.emit(entries[0])
            self.choosing = False
            self.settled.emit()

        self.choosing = False
        self._job.start(work, show)

    def _highlight(self, entry: Entry | None) -> None:
        if entry:
            self.highlighted.emit(entry)

    def _click(self, index: QModelIndex) -> None:
        self.chosen.emit(self.table.rows[index.row()])

    def _fail(self, why: str) -> None:
        self.table.empty = ""
        self.table.show_rows([])
        self._summary.say(why, "bad")
        self.choosing = False
        self.settled.emit()
