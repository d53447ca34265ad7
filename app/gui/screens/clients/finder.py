"""A list of clients, and the search box that can take its place."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.gui.widgets.basics import Label, column, row, small_print
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Job
from app.gui.widgets.tables import Column, Table
from app.text.clients.worklists import CLIENTS, CLINICIAN, Calendar, ListColumn, Worklist, search_for
from core.numbers import counted
from db.caseload.worklists import (
    DEFAULT_REASSESSMENT_DAYS,
    PAGE,
    CaseloadRow,
    Filter,
    Listing,
    Order,
    list_clients,
)
from db.clinic import Clinic


class Finder(QWidget):
    """The arrow keys and Enter work on the list while the typing goes on in `box`, which its owner places."""

    chosen = Signal(object)  # a CaseloadRow
    turned = Signal()  # to another list, search or order, or back to this one
    settled = Signal()  # the list has been filled, or could not be

    def __init__(self, clinic: Clinic, keys: str = "") -> None:
        super().__init__()
        self._clinic = clinic
        self.now = Calendar(clinic.instrument, date.today(), DEFAULT_REASSESSMENT_DAYS)
        self.within, self.order = Filter(), CLIENTS.order
        self._worklist, self._total = CLIENTS, 0
        self._fields: list[ListColumn] = []  # those in view
        self._searching = False  # the rows are still those of the letters before
        self.choosing = False  # Enter was pressed, and waits for the search
        self.box = TextInput("Search clients", hint="Search by name, id or birth date")
        self.table = Table[CaseloadRow]("Clients", empty="Looking…", copyable=False, one_row=True)
        self.table.spreads = True
        self._summary = small_print()
        self.setLayout(column((self.table, 1), row((self._summary, 1), Label(keys, "small", "muted"))))
        self._job = Job(self, self._fail)
        self.box.installEventFilter(self)
        self.box.textEdited.connect(self.search)
        self.table.opened.connect(self.chosen)
        self.table.clicked.connect(self._click)
        self.table.horizontalHeader().sectionClicked.connect(self._sort_by_column)
        self.table.verticalScrollBar().valueChanged.connect(self._fetch_more)

    @property
    def worklist(self) -> Worklist:
        """What is listed: the search, while there is one."""
        return search_for(text) if (text := self.box.text().strip()) else self._worklist

    def turn_to(self, worklist: Worklist) -> None:
        self._worklist, self.order = worklist, worklist.order
        self.box.clear()
        self.start_over()

    def leave_search(self) -> None:
        if self.box.text():
            self.box.clear()
            self.order = self._worklist.order

    def start_over(self) -> None:
        """The rows go at once, so that no key can act on a client of the list before."""
        self._searching = self.choosing = False
        self.table.empty = "Looking…"
        self.table.show_rows([])
        self._summary.setText("")
        self.turned.emit()
        self.refresh()

    def search(self) -> None:
        self.order, self._searching, self.choosing = self.worklist.order, True, False
        self.turned.emit()
        self._load(PAGE)

    def sort(self, order: Order) -> None:
        self.order = order
        self.start_over()

    def refresh(self) -> None:
        self._load(max(PAGE, len(self.table.rows)))

    def choose(self) -> None:
        self.choosing = self._searching
        if not self._searching and (entry := self.table.current()):
            self.chosen.emit(entry)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.isVisible():
                self.choose()
            return True
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.turned.emit()
            return QApplication.sendEvent(self.table, event)
        return False

    def _load(self, most: int) -> None:
        self.now = replace(self.now, today=date.today())
        clinic, worklist, within, order = self._clinic, self.worklist, self.within, self.order
        if selection := worklist.select(self.now):
            self._job.start(
                partial(list_clients, clinic, selection, within, order, most), partial(self._show, worklist)
            )

    def _show(self, worklist: Worklist, listing: Listing) -> None:
        table, entries, self._total = self.table, listing.entries, listing.total
        before, scrolled = None if self._searching else table.current(), table.verticalScrollBar().value()
        table.empty = worklist.empty
        one_clinician = self.within.clinician and not self.box.text().strip()
        self._fields = [field for field in worklist.fields if field is not CLINICIAN or not one_clinician]
        table.show_rows(entries, list(map(self._column, self._fields)))
        table.selectRow(_place(before, entries))
        if before:
            table.verticalScrollBar().setValue(scrolled)
        self._summary.say(f"{counted(listing.total, 'client')}. {worklist.about(self.now)}", "muted")
        choosing, self._searching, self.choosing = self.choosing, False, False
        if choosing and entries:
            self.chosen.emit(entries[0])
        self.settled.emit()

    def _column(self, field: ListColumn) -> Column[CaseloadRow]:
        sorted_by = bool(field.order.keys) and field.order.keys == self.order.keys
        title = f"{field.title} {'▼' if self.order.descending else '▲'}" if sorted_by else field.title
        now = self.now
        return Column(title, lambda entry: field.text(entry, now), field.number, tone=field.tone)

    def _sort_by_column(self, place: int) -> None:
        if (order := self._fields[place].order).keys:
            self.sort(replace(order, descending=not order.descending) if order == self.order else order)

    def _fetch_more(self, scrolled: int) -> None:
        shown = len(self.table.rows)
        if (
            0 < shown < self._total
            and scrolled >= self.table.verticalScrollBar().maximum() > 0
            and not self._job.running
        ):
            self._load(2 * shown)

    def _click(self, index: QModelIndex) -> None:
        self.chosen.emit(self.table.rows[index.row()])

    def _fail(self, why: str) -> None:
        self.table.empty = ""
        self.table.show_rows([])
        self._summary.say(why, "bad")
        self._searching = self.choosing = False
        self.settled.emit()


def _place(entry: CaseloadRow | None, entries: Sequence[CaseloadRow]) -> int:
    """Where it now is, so that the highlight stays on the same client; otherwise the top."""

    def identity(each: CaseloadRow) -> object:
        return each.draft.id if each.draft else each.client

    return next(
        (place for place, each in enumerate(entries) if entry and identity(each) == identity(entry)), 0
    )
