"""The worklists with their counts, and the filters that apply to them all."""

from functools import partial
from typing import NamedTuple
from uuid import UUID

from PySide6.QtCore import Qt, Signal

from app.gui.widgets.basics import Card, Label
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Job
from app.gui.widgets.tables import Column, Table
from app.text.clients.worklists import CLIENTS, WORKLISTS, Calendar, Worklist
from app.text.phrases import dotted
from db.caseload.worklists import NOBODY, Filter, Overview, count_clients
from db.clinic import Clinic


class _Row(NamedTuple):
    worklist: Worklist
    clients: int | None


class Chooser(Card):
    chosen = Signal(object)  # a Worklist
    filtered = Signal()

    def __init__(self, clinic: Clinic) -> None:
        self._clinic, self._worklist = clinic, CLIENTS
        self._filter_chosen, self._listed = False, True
        self._clinician = Choice[UUID | None]("Clinician", {None: "Everyone"})
        self._region = Choice[str | None]("Region", {None: "All regions"})
        count: Column[_Row] = Column(
            "",
            lambda row: "" if row.clients is None else f"{row.clients:,}",
            number=True,
            tone=lambda row: "accent" if row.clients else "muted",
            strong=lambda row: bool(row.clients),
        )
        self.table = Table[_Row](
            "Lists of clients",
            [Column("List", lambda row: row.worklist.title, stretch=True), count],
            one_row=True,
        )
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setMinimumSectionSize(1)
        self.table.verticalHeader().setDefaultSectionSize(30)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the search box
        self.table.setToolTip("Alt+1 to Alt+9 go to a list")
        filters = [
            each
            for choice in (self._clinician, self._region)
            for each in (Label(choice.accessibleName(), "small", "muted"), choice)
        ]
        super().__init__("", *filters, (self.table, 1))
        self.body.setSpacing(3)
        self.body.insertSpacing(4, 8)
        self.body.insertSpacing(2, 3)
        self.body.setContentsMargins(8, 8, 8, 8)
        self.setFixedWidth(236)
        self._counting = Job(self)
        self.table.selected.connect(self._select)
        self.table.clicked.connect(self._choose_again)
        for choice in (self._clinician, self._region):
            choice.activated.connect(self._filter)

    @property
    def within(self) -> Filter:
        return Filter(self._region.value(), self._clinician.value())

    @property
    def filters(self) -> str:
        """In words, for a printed list."""
        return dotted(self._clinician.currentText(), self._region.currentText())

    def offer(self, overview: Overview) -> None:
        me, within = self._clinic.user.id, self.within
        clinicians: dict[UUID | None, str] = {me: f"{self._clinic.user.name} (me)", None: "Everyone"}
        clinicians[NOBODY] = "Not assigned"
        clinicians |= {each.id: each.name for each in overview.clinicians if each.id != me}
        regions: dict[str | None, str] = {None: "All regions"}
        regions |= {region: region for region in overview.regions}
        if not self._filter_chosen and overview.has_clients and not overview.has_own_clients:
            # They see everyone's, and go on doing so when they take their first.
            within, self._filter_chosen = Filter(within.region), True
        self._clinician.set_options(clinicians)
        self._clinician.set_value(
            within.clinician if self._filter_chosen and within.clinician in clinicians else me
        )
        self._region.set_options(regions)
        self._region.set_value(within.region if within.region in regions else None)

    def count(self, now: Calendar) -> None:
        clinic, within = self._clinic, self.within
        offered = {worklist: selection for worklist in WORKLISTS if (selection := worklist.select(now))}
        if not self.table.rows:
            self._show([_Row(worklist, None) for worklist in offered])
        self._counting.start(
            partial(count_clients, clinic, list(offered.values()), within),
            lambda counts: self._show(list(map(_Row, offered, counts))),
        )

    def go_to(self, place: int) -> None:
        if place < len(self.table.rows):
            self._worklist = self.table.rows[place].worklist
            self.mark(listed=True)
            self._choose_again()

    def mark(self, *, listed: bool) -> None:
        """No list is highlighted while a search is shown in its place."""
        self._listed = listed
        places = [place for place, row in enumerate(self.table.rows) if row.worklist is self._worklist]
        self.table.selectRow(places[0]) if listed and places else self.table.clearSelection()

    def _show(self, rows: list[_Row]) -> None:
        self.table.show_rows(
            [
                row
                for row in rows
                if row.clients or not row.worklist.only_if_any or row.worklist is self._worklist
            ]
        )
        self.mark(listed=self._listed)

    def _select(self, row: _Row | None) -> None:
        if row and (row.worklist is not self._worklist or not self._listed):
            self._worklist = row.worklist
            self._choose_again()

    def _choose_again(self) -> None:
        self.chosen.emit(self._worklist)

    def _filter(self) -> None:
        self._filter_chosen = True
        self.filtered.emit()
