"""One client: how they stand, their referrals, their trends and their timeline."""

from datetime import date
from functools import partial
from uuid import UUID

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget

from app.charts.course import estimate_chart, score_chart
from app.gui.screens.clients.actions import ACTIONS, Action
from app.gui.screens.clients.dialogs.corrections import move
from app.gui.screens.clients.dialogs.recording import StrikeOutDialog
from app.gui.screens.clients.events import Event, Events
from app.gui.screens.clients.referrals import ReferralsCard
from app.gui.widgets.basics import (
    Button,
    Card,
    ElidedLabel,
    Label,
    Notice,
    Viewport,
    caption,
    column,
    panel,
    row,
    scrolling,
    shortcut,
)
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.jobs import Job, task
from app.gui.widgets.tables import Table
from app.gui.workspace import Workspace
from app.text.clients import records as words
from app.text.clients.worklists import STATUS_TONES
from app.text.outcomes import correction_warning, status_line
from app.text.prediction.methods import in_full
from app.text.prediction.result import estimate_heading
from db.records.assessments import Record
from db.records.discharges import Discharge
from db.records.drafts import Draft
from db.records.timeline import Timeline, view_client


class ClientPage(QStackedWidget):
    settled = Signal()  # the client has been shown, or could not be
    closed = Signal()  # the user wants the list again

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.timeline: Timeline | None = None
        self._workspace = workspace
        self.client: UUID | None = None
        self._events: Events | None = None

        self._message = Label(tone="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._flawed, self._referrals = Notice(tone="bad"), ReferralsCard(workspace)
        instrument, scale = workspace.clinic.instrument, workspace.clinic.instrument.scale
        self._scores, self._estimates = ChartView(height=120), ChartView(height=120)
        scores = Card(f"{scale.label} ({scale.better} is better)" if scale else "", self._scores)
        trends = row((scores, 1), (Card(estimate_heading(instrument), self._estimates), 1))
        if not scale:
            scores.hide()
        below, spelt = Viewport(), ElidedLabel(in_full(instrument), "small", "muted")
        below.hold(
            panel(column(self._flawed, self._referrals, (trends, 2), (self._timeline_card(), 3), spelt))
        )
        self.addWidget(Card("", self._message))
        self.addWidget(panel(column(self._head(), (below, 1))))

        self._job = Job(self, self._say)
        self._job.failed.connect(self.settled)

    @property
    def loading(self) -> bool:
        return self._job.running

    def open_client(self, client: UUID | None) -> None:
        # Cleared at once, so that a quick key cannot act on the client before.
        self.client = client
        self._job.abandon()
        self.menu.close()
        self._say("")
        self.refresh()

    def refresh(self) -> None:
        if self.client:
            self._job.start(task(view_client, self._workspace.clinic, self.client, date.today()), self._show)

    def assess(self) -> None:
        if self.timeline:
            self._workspace.show_assessment.emit(self.timeline.next_draft())

    def _head(self) -> Card:
        self._name = ElidedLabel("", "title")
        self._about = ElidedLabel(tone="muted")
        self._status = Label("", "strong")
        self._assess = Button("Assess", self.assess, "primary")
        self._assess.setToolTip("Begin or continue an assessment (Ctrl+N)")
        allowed = [
            action for action in ACTIONS if self._workspace.clinic.user.role in (action.role, "supervisor")
        ]
        self._buttons = {
            action: shortcut(Button(action.caption, partial(self._run, action)), action.keys)
            for action in allowed
            if action.keys
        }
        self._more, self.menu = shortcut(Button("More", self._show_menu), "Ctrl+M"), QMenu(self)
        self._items = {
            action: self.menu.addAction(caption(action.caption), partial(self._run, action))
            for action in allowed
            if not action.keys
        }
        back = Button("‹ List", self.closed.emit, "link")
        back.setAccessibleName("Back to the list")
        back.setToolTip("Back to the list (Esc)")
        first = row(back, (self._name, 1), *self._buttons.values(), self._more, self._assess, spacing=6)
        head = Card("", first, row(self._status, (self._about, 1)))
        head.body.setSpacing(4)
        return head

    def _timeline_card(self) -> Card:
        self.table = Table[Event]("Timeline", empty=words.NO_ASSESSMENTS, copyable=False, one_row=True)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selected.connect(self._explain)
        self.table.opened.connect(self._open_selected)
        self._detail = Label(wrap=True)
        self._open = Button("Open", self._open_selected, "link")
        self._move = Button("Move to another client", self._move_selected, "link")
        self._strike = Button("Strike out", self._strike_out, "link")
        detail = scrolling(column(self._detail, None, margin=8))
        return Card("Timeline", self.table, (detail, 1), extras=(self._open, self._move, self._strike))

    def _say(self, message: str) -> None:
        self.timeline = None
        self._message.setText(message)
        self.setCurrentIndex(0)

    def _show(self, timeline: Timeline) -> None:
        self.timeline, standing, instrument = timeline, timeline.standing, self._workspace.clinic.instrument
        self._events = events = Events(instrument, timeline, self._workspace.reference)
        self._name.setText(timeline.client.title)
        self._status.say(status_line(standing), STATUS_TONES[standing.status])
        self._about.setText(words.about_person(timeline))
        self._flawed.say(correction_warning(timeline.contradictions))
        self._assess.rename("Continue draft" if timeline.next_draft().revision else "Assess")
        for action, control in (self._buttons | self._items).items():
            control.setVisible(action.offered(self._workspace, timeline))
        self._referrals.show_client(timeline)
        self._scores.show_chart(score_chart(instrument, timeline, events.votes), words.NO_SCORE)
        self._estimates.show_chart(estimate_chart(instrument, events.votes), words.NO_ESTIMATE)
        self.setCurrentIndex(1)
        self.table.show_rows(events.rows, events.columns)
        self.table.fit_height(most=4 if timeline.referrals else 6)
        self.table.selectRow(0)
        self.settled.emit()

    def _explain(self, event: Event | None) -> None:
        self._detail.setText(self._events.explain(event) if event and self._events else "")
        self._open.setEnabled(isinstance(event, Record | Draft))
        for link in (self._move, self._strike):
            link.setEnabled(isinstance(event, Record | Discharge) and event.ending is None)

    def _open_selected(self) -> None:
        if isinstance(event := self.table.current(), Record | Draft):
            self._workspace.show_assessment.emit(event)

    def _move_selected(self) -> None:
        if isinstance(event := self.table.current(), Record | Discharge):
            move(self, self._workspace, event)

    def _strike_out(self) -> None:
        if isinstance(event := self.table.current(), Record | Discharge):
            StrikeOutDialog(self, self._workspace, event).open()

    def _show_menu(self) -> None:
        self.menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def _run(self, action: Action) -> None:
        if self.timeline:
            action.run(self, self._workspace, self.timeline)
