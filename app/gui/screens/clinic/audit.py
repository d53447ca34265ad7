"""The Audit log tab: who did what, and when."""

from datetime import date
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer

from app.gui.screens.tab import Tab
from app.gui.widgets.basics import Button, Card, Label, column, row
from app.gui.widgets.dialogs import choose_target
from app.gui.widgets.inputs import Choice, Field, TextInput
from app.gui.widgets.jobs import task
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.clinic import audit as words
from core.dates import local_time, parse_date
from core.errors import UserError
from db.access.audit import AuditFilter, AuditPage, Event, export_audit, read_audit
from db.actions import Action

_COLUMNS: list[Column[Event]] = [
    Column("When", lambda event: local_time(event.at)),
    Column("User", words.who),
    Column("Action", lambda event: words.ACTIONS[event.action]),
    Column("Client", lambda event: event.client_id),
    Column("Detail", lambda event: words.detail_of(event.action, event.detail), stretch=True),
]
_ALL_USERS = {"": "All users"}
_ALL_ACTIONS: dict[Action | None, str] = {None: "All actions"}
_Option = TypeVar("_Option")


def _offer(choice: Choice[_Option], options: dict[_Option, str]) -> None:
    if len(options) != choice.count():  # the log only grows
        chosen = choice.value()
        choice.set_options(options)
        choice.set_value(chosen)


class AuditTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._user, self._action = Choice("User", _ALL_USERS), Choice("Action", _ALL_ACTIONS)
        self._client = TextInput("Client", hint="Client's id or name")
        self._first = Field("From", parse_date, hint="From yyyy-mm-dd", width=140)
        self._last = Field("To", parse_date, hint="To yyyy-mm-dd", width=140)
        self._table = Table("Audit log", _COLUMNS, empty=words.NO_MATCH, copyable=False)
        self._count = Label("", "small", "muted")
        inputs = self._user, self._action, self._client, self._first, self._last
        filters = row(*inputs[:2], (self._client, 1), *inputs[3:])
        for each in inputs:
            filters.setAlignment(each, Qt.AlignmentFlag.AlignTop)
        export = Button("Export…", self._choose_export)
        self.setLayout(
            column(
                self.notice, Card("Audit log", filters, self._table, extras=(self._count, export)), spacing=10
            )
        )

        self._pause = QTimer(self, interval=200, singleShot=True)
        self._pause.timeout.connect(self.load)
        self._client.textChanged.connect(self._load_after_typing)
        for field in (self._first, self._last):
            field.changed.connect(self.load)
        for choice, width in ((self._user, 180), (self._action, 240)):
            choice.setFixedWidth(width)
            choice.activated.connect(self.load)

    def load(self) -> None:
        try:
            clinic, wanted = self.clinic, self._wanted()
        except UserError:  # the field says why
            self.loading.abandon()
            self._table.show_rows([])
            self._count.setText("")
        else:
            self.loading.start(task(read_audit, clinic, wanted), self._show)

    def _load_after_typing(self) -> None:
        self._pause.start()

    def _wanted(self) -> AuditFilter:
        days = self._first.optional(), self._last.optional()
        return AuditFilter(self._user.value(), self._action.value(), self._client.text(), *days)

    def _show(self, page: AuditPage) -> None:
        self._table.show_rows(page.events)
        self._count.setText(words.shown(page))
        _offer(self._user, _ALL_USERS | {name: name for name in page.users})
        actions = sorted(page.actions, key=words.ACTIONS.__getitem__)
        _offer(self._action, _ALL_ACTIONS | {action: words.ACTIONS[action] for action in actions})

    def _choose_export(self) -> None:
        name = f"Audit log {date.today()} synthetic" if self.clinic.synthetic else f"Audit log {date.today()}"
        choose_target(self, name, {"csv": "CSV", "xlsx": "Excel"}, self._export)

    def _export(self, path: Path) -> None:
        def said(count: int) -> None:
            self.report(words.exported(count, path))

        try:
            clinic, wanted = self.clinic, self._wanted()
        except UserError as error:
            self.fail(str(error))
        else:
            self.saving.start(task(export_audit, clinic, wanted, path, words.as_sheet), said)
