"""The caseload: worklists on the left, and beside them either a list or one client's page.

The two are never in view together, so a key can only mean the client who is on the screen.
"""

from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING
from uuid import UUID

from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from app.gui.screens.caseload.chooser import Chooser
from app.gui.screens.caseload.listing import ListCard
from app.gui.screens.clients.dialogs.details import ClientDialog
from app.gui.screens.clients.finder import Finder
from app.gui.widgets.basics import Button, Label, column, row, shortcut
from app.gui.widgets.jobs import Job
from app.gui.widgets.synthetic import synthetic_labels
from app.gui.workspace import Workspace
from app.text.clients.worklists import KEYS
from db.caseload.worklists import CaseloadRow, Overview, read_overview
from db.records.clients import Client

if TYPE_CHECKING:
    from app.gui.screens.clients.page import ClientPage

_NARROW = 1100


class CaseloadScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, clinic = workspace, workspace.clinic
        # Keys typed after Ctrl+N while the client is still being found. Losing one would shift every answer.
        self._typed_ahead: list[QKeyEvent] | None = None
        self.chooser, self.finder = Chooser(clinic), Finder(clinic, KEYS)
        self._stack = QStackedWidget()
        self._stack.addWidget(ListCard(clinic, self.finder, self.chooser))
        self._title = Label("Caseload", "title")
        self._title.setFixedWidth(self.chooser.maximumWidth())
        self.finder.box.setMaximumWidth(420)
        self._import = Button("Import history", workspace.show_import.emit)
        self._import.hide()
        add = shortcut(Button("New client", self._add), "Ctrl+Shift+N")
        labels = synthetic_labels(clinic.synthetic)
        head = row(self._title, (self.finder.box, 100), *labels, None, self._import, add)
        self.setLayout(column(head, (row(self.chooser, (self._stack, 1)), 1), margin=12))

        self._overview = Job(self)
        self._overview.failed.connect(self.finder.refresh)  # which fails in turn, and says why
        self.chooser.chosen.connect(self.finder.turn_to)
        self.chooser.filtered.connect(self._filter)
        self.finder.turned.connect(self._show_list)
        self.finder.chosen.connect(self._open)
        self._stack.currentChanged.connect(self._make_room)
        workspace.records_changed.connect(self._refresh)
        workspace.reference_changed.connect(self._use_reference)
        QShortcut(QKeySequence("Ctrl+N"), self, self._assess)
        QShortcut(QKeySequence("Escape"), self, self._go_back)
        for place in range(9):
            QShortcut(QKeySequence(f"Alt+{place + 1}"), self, partial(self.chooser.go_to, place))
        self.finder.settled.connect(self._assess_if_wanted)

    @cached_property
    def page(self) -> "ClientPage":
        """Built when first wanted, so that the launch does not wait for it or for its charts."""
        from app.gui.screens.clients.page import ClientPage

        self._stack.addWidget(page := ClientPage(self._workspace))
        page.closed.connect(self._go_back)
        page.settled.connect(self._assess_if_wanted)
        return page

    @property
    def _on_page(self) -> bool:
        return self._stack.currentIndex() > 0

    def open_client(self, client: UUID) -> None:
        self.page.open_client(client)
        if self._typed_ahead is None:
            self.take_focus()
        self._stack.setCurrentWidget(self.page)

    def take_focus(self) -> None:
        self._typed_ahead = None
        self.finder.box.setFocus()
        self.finder.box.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._typed_ahead is None:
            event.ignore()
        else:
            self._typed_ahead.append(event.clone())

    def _make_room(self) -> None:
        """In a narrow window a client's page takes the lists' place too, so that their name is never cut."""
        self.chooser.setHidden(self.width() < _NARROW and self._on_page)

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
            clinic = self._workspace.clinic
            self._overview.start(
                lambda progress: read_overview(clinic, progress=progress), self._use_overview
            )
            if self.finder.table.rows:  # otherwise the filters may not be known yet
                self.finder.refresh()
            self._refresh_page()

    def _refresh_page(self) -> None:
        if self.isVisible() and self._on_page:
            self.page.refresh()

    def _use_overview(self, overview: Overview) -> None:
        before = self.finder.within, self.finder.now
        self.chooser.offer(overview)
        self.finder.now = replace(self.finder.now, reassessment_days=overview.reassessment_days)
        self._apply_filters()
        if before != (self.finder.within, self.finder.now) or not self.finder.table.rows:
            self.finder.refresh()

    def _filter(self) -> None:
        self._apply_filters()
        self.finder.leave_search()
        self.finder.start_over()

    def _apply_filters(self) -> None:
        self.finder.within = within = self.chooser.within
        self._title.setText(
            "My caseload" if within.clinician == self._workspace.clinic.user.id else "Caseload"
        )
        self.chooser.count(replace(self.finder.now, today=date.today()))

    def _use_reference(self) -> None:
        supervisor = self._workspace.clinic.user.role == "supervisor"
        self._import.setVisible(self._workspace.reference is None and supervisor)
        self._refresh_page()

    def _show_list(self) -> None:
        if self._on_page:
            self.page.open_client(None)
        self._stack.setCurrentIndex(0)
        self.chooser.mark(listed=not self.finder.box.text().strip())

    def _go_back(self) -> None:
        """From a client's page to the list, and from a search to the worklist."""
        self.take_focus()
        if self._on_page:
            self._show_list()
        elif self.finder.box.text():
            self.finder.leave_search()
            self.finder.start_over()

    def _open(self, entry: CaseloadRow) -> None:
        if entry.draft:
            self._workspace.show_assessment.emit(entry.draft)
        elif entry.client:
            self.open_client(entry.client)

    def _add(self) -> None:
        dialog = ClientDialog(self, self._workspace)
        dialog.chosen.connect(self._added)
        dialog.open()

    def _added(self, client: Client) -> None:
        self.open_client(client.id)
