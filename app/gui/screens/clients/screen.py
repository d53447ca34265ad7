"""Search and worklists on the left, the chosen client on the right."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple
from uuid import UUID

from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from app.gui.screens.clients.dialogs import ClientDialog
from app.gui.screens.clients.finder import Finder
from app.gui.screens.clients.page import ClientPage
from app.gui.widgets.basics import Button, Card, Label, column, row, shortcut
from app.gui.workspace import Workspace
from core.progress import Progress
from db.clinic import Clinic
from db.records import worklists
from db.records.clients import Client
from db.records.worklists import Entry


class _Worklist(NamedTuple):
    title: str
    load: Callable[[Clinic, date, Progress], Sequence[Entry]]
    detail: str
    about: str


_WORKLISTS = (
    _Worklist(
        "My drafts", worklists.my_drafts, "Answered", "Assessments that you have begun and not signed."
    ),
    _Worklist(
        "Follow-up due", worklists.due_for_follow_up, "Due by", "A reassessment now would decide the outcome."
    ),
    _Worklist(
        "Outcome missing",
        worklists.lacking_outcome,
        "Assessed",
        "The time for a follow-up has passed, and nothing on file decides the outcome.",
    ),
    _Worklist(
        "Likely, not referred",
        worklists.likely_but_not_referred,
        "Estimate",
        "Likely to do well at their latest assessment, and not referred.",
    ),
)


class ClientsScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        # Keys typed after Ctrl+N while the client is still being found. Losing one would shift every answer.
        self._typed_ahead: list[QKeyEvent] | None = None
        self.finder, self.page = Finder(workspace.clinic), ClientPage(workspace)
        self._tabs = QTabBar(expanding=False)
        self._tabs.setAccessibleName("Lists of clients")
        for title in ("Search", *(worklist.title for worklist in _WORKLISTS)):
            self._tabs.addTab(title)
        self._import = Button("Import history", workspace.show_import.emit)
        self._import.hide()
        add = shortcut(Button("New client", self._add), "Ctrl+Shift+N")
        head = row(Label("Clients", "title"), self._tabs, None, self._import, add, spacing=14)
        found = Card("", self.finder)
        found.setMinimumWidth(280)
        self.setLayout(column(head, (row((found, 34), (self.page, 66)), 1), margin=12))

        self._tabs.currentChanged.connect(self._turn)
        self.finder.box.textEdited.connect(self._back_to_search)
        self.finder.chosen.connect(self._open)
        self.finder.highlighted.connect(self._close_other)
        workspace.records_changed.connect(self._refresh)
        workspace.reference_changed.connect(self._use_reference)
        QShortcut(QKeySequence("Ctrl+N"), self, self._assess)
        self.finder.settled.connect(self._assess_if_wanted)
        self.page.settled.connect(self._assess_if_wanted)

    def open_client(self, client: UUID | None) -> None:
        self.page.open_client(client)
        self.finder.keep_on(client)

    def take_focus(self) -> None:
        self._typed_ahead = None
        self.finder.box.setFocus()
        self.finder.box.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._typed_ahead is None:
            event.ignore()
        else:
            self._typed_ahead.append(event.clone())

    def _assess(self) -> None:
        self._typed_ahead = []
        self.setFocus()
        if self.page.client is None:
            self.finder.choose()
        self._assess_if_wanted()

    def _assess_if_wanted(self) -> None:
        if self._typed_ahead is None or self.finder.choosing or self.page.loading:
            return
        keys, self._typed_ahead = self._typed_ahead, None
        if not self.isVisible() or self.window().focusWidget() is not self:
            return  # the user has turned to something else
        if self.page.timeline is None:
            self.take_focus()
            return
        self.page.assess()
        for key in keys:
            QApplication.sendEvent(self.window().focusWidget(), key)

    def _refresh(self) -> None:
        if self.isVisible():
            self._list()
            self.page.refresh()

    def _use_reference(self) -> None:
        self._import.setVisible(
            self._workspace.reference is None and self._workspace.clinic.user.role == "supervisor"
        )
        if self.isVisible():
            self.page.refresh()

    def _turn(self) -> None:
        self.open_client(None)
        self._list()

    def _close_other(self, entry: Entry) -> None:
        """A key must never act on one client while another is highlighted."""
        if entry.client != self.page.client:
            self.open_client(None)

    def _list(self) -> None:
        if self._tabs.currentIndex() == 0:
            self.finder.search()
        else:
            _, load, detail, about = _WORKLISTS[self._tabs.currentIndex() - 1]
            self.finder.list_entries(partial(load, self._workspace.clinic, date.today()), detail, about)

    def _back_to_search(self) -> None:
        self._tabs.setCurrentIndex(0)
        self.open_client(None)  # or Ctrl+N would go to whoever was open before

    def _open(self, entry: Entry) -> None:
        self.open_client(entry.client)
        if entry.draft:
            self._workspace.show_assessment.emit(entry.draft)

    def _add(self) -> None:
        dialog = ClientDialog(self, self._workspace)
        dialog.stored.connect(self._added)
        dialog.open()

    def _added(self, client: Client) -> None:
        self.open_client(client.id)
