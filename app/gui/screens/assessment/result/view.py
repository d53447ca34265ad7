"""The right-hand side of the form: both predictions, the cautions, and who voted."""

from uuid import UUID

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QBoxLayout, QTabWidget, QWidget

from app.gui.screens.assessment.result.cap_card import CapCard
from app.gui.screens.assessment.result.cards import EstimateCard
from app.gui.screens.assessment.result.neighbours import BRIEF_KEY, KEY, NeighbourTable
from app.gui.screens.assessment.result.outlook import OutcomeBar
from app.gui.screens.assessment.result.readiness import ReadinessCard
from app.gui.widgets.basics import (
    Button,
    Card,
    ElidedLabel,
    Lazy,
    Notice,
    Viewport,
    column,
    panel,
    row,
    shortcut,
    small_print,
)
from app.gui.widgets.jobs import Job, task
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.prediction import result as words
from app.text.prediction.methods import in_full
from core.columns import UNKNOWN
from core.instruments.instrument import Answers
from core.numbers import percent
from core.prediction.reference import Reference
from core.prediction.result import Result, Similar, Voters, assess
from core.prediction.what_ifs import WhatIf, what_ifs
from core.stats.measured import ClientEstimate

_WHAT_IF_COLUMNS: list[Column[WhatIf]] = [
    Column("If this item were", lambda w: w.item.label, stretch=True, beneath=Column("", words.other_answer)),
    Column(
        "Estimate",
        lambda w: percent(w.positive / w.voters, 0),
        number=True,
        beneath=Column("", lambda w: f"of {w.voters:,}"),
    ),
    Column("Points", words.change, number=True),
]
# Where there is little room, the item's name has all of it.
_NARROW_WHAT_IF_COLUMNS: list[Column[WhatIf]] = [
    Column(
        "Item, and the estimate", lambda w: w.item.label, stretch=True, beneath=Column("", words.in_a_line)
    )
]


class ResultView(QWidget):
    _voted = Signal(object)  # a Similar, or None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.result: Result | None = None
        self._workspace, self._instrument = workspace, workspace.clinic.instrument
        self._own, self._stored = UNKNOWN, False
        self._still_needed = ""
        self._age: int | None = None
        self._previous_score: int | None = None

        self._basis = shortcut(Button("Basis", self._show_basis, "link"), "Ctrl+B", "What it rests on")
        self._calculator = Button("Calculator", self._calculate, "link")
        self._cap = CapCard(self._instrument)
        self._estimate = EstimateCard(self._instrument, self._basis, self._calculator)
        self._cautions, self._recovery = Notice(tone="warn"), Notice(tone="good")
        self._outcomes = OutcomeBar(self._instrument)
        self.neighbours = NeighbourTable(self._instrument)
        self._count = ElidedLabel("", "small", "muted")
        self._show_all = Button("Show all", self._list_all, "link")
        self._what_ifs = Table("What would move the estimate", _WHAT_IF_COLUMNS)
        self._what_ifs.verticalHeader().setDefaultSectionSize(36)
        self._tabs = QTabWidget()
        self._tabs.tabBar().setAccessibleName("Details of the estimate")
        self._listing = panel(row((self._count, 1), self._show_all))
        self._key = ElidedLabel(KEY, "small", "muted")
        listed = self._listing, self._key
        self._tabs.addTab(panel(column(self._outcomes, self.neighbours, *listed, spacing=0)), "The nearest")
        self._tabs.addTab(Lazy(self._make_forecast), "Forecast")
        # In a viewport, or its wrapped note would have the tabs claim their full height from the cards.
        self._tabs.addTab(page := Viewport(), "What would move it")
        page.hold(panel(column(self._what_ifs, small_print(words.ASSOCIATION))))
        self._details = details = Card("", self._tabs)
        self._readiness = ReadinessCard(workspace)
        self._cards = row((self._cap, 4), (self._estimate, 5))
        abbreviations = small_print(in_full(self._instrument))
        above = self._cards, self._recovery, self._cautions
        self._layout = column(*above, (details, 1), (self._readiness, 1), abbreviations, spacing=6)
        self.setLayout(self._layout)

        self._exploring = Job(self)
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._explore)
        self._tabs.currentChanged.connect(self._explore)
        self._readiness.counted.connect(self._say_needed)

    def set_client(self, client: UUID | None) -> None:
        """Whose result this is, so that they do not vote on themselves. Call again for a new reference."""
        reference = self._workspace.reference
        self._own = reference.own_row(client) if reference and client else UNKNOWN
        if not self._still_needed:
            self._readiness.count()

    def set_previous(self, score: int | None) -> None:
        """The client's score at the assessment before."""
        self._previous_score = score
        self._show_recovery()

    def predict(self, answers: Answers, age: int | None) -> None:
        result, self._age = None, age
        try:
            result = assess(self._instrument, answers, self._workspace.reference, self._own, age)
        finally:  # whatever goes wrong, the last answers' result must not stay on the screen
            self.show_result(result, stored=False)

    def show_result(self, result: Result | None, *, stored: bool) -> None:
        self.result, self._stored = result, stored
        similar = self._similar
        if stored:
            self._age = similar.age if similar else None
        self._cap.show_cap(result.cap if result else None)
        self._estimate.show_estimate(result, self._why_no_estimate())
        self._cautions.say("\n".join(words.cautions(self._instrument, result)) if result else "")
        self._show_recovery()
        unready = self._workspace.reference_loaded and not self._workspace.reference and not similar
        self._readiness.setVisible(unready)
        self._details.setHidden(unready)
        self._outcomes.show_vote(similar)
        self._voted.emit(similar)
        self.neighbours.show_result(result)
        self._count.setText(words.listing(similar) if similar else "")
        self._show_all.setVisible(bool(similar and self._reference and similar.voters > len(similar.nearest)))
        self._basis.setEnabled(similar is not None)
        self._calculator.setEnabled(similar is not None and similar.call is not None)
        self._exploring.abandon()
        if self._what_ifs.isVisible():
            self._show_what_ifs([], "")
            self._pause.start()

    def fit(self, width: int) -> None:
        """Where there is no room side by side, one below another, to be scrolled."""
        wide, way = width >= 520, QBoxLayout.Direction
        self._cards.setDirection(way.LeftToRight if wide else way.BottomToTop)
        self._details.setMinimumHeight(120 if wide else 280)
        margin = 10 if wide else 6
        self._details.body.setContentsMargins(margin, 2, margin, 4)
        # Of a fixed size, or each new count would have the tabs laid out and painted afresh.
        self._listing.setFixedSize(max(1, width - 2 * margin - 16), self._show_all.sizeHint().height())
        self._key.setText(KEY if wide else BRIEF_KEY)
        self._tabs.setTabText(2, "What would move it" if wide else "What if")
        self._what_ifs.show_rows(self._what_ifs.rows, _WHAT_IF_COLUMNS if wide else _NARROW_WHAT_IF_COLUMNS)

    def minimumSizeHint(self) -> QSize:
        """With room for every wrapped line, which Qt would otherwise cut short and not scroll."""
        least, viewport = self._layout.minimumSize(), self.parentWidget()
        width = max(least.width(), (viewport or self).width())
        return QSize(least.width(), self._layout.minimumHeightForWidth(width))

    @property
    def _similar(self) -> Similar | None:
        return self.result.similar if self.result else None

    @property
    def _reference(self) -> Reference | None:
        """The reference behind the estimate on the screen, if it is the one in use."""
        reference, similar = self._workspace.reference, self._similar
        return reference if reference and similar and reference.id == similar.basis.reference else None

    def _show_recovery(self) -> None:
        result = self.result
        self._recovery.say(
            words.recovery_note(self._instrument, result, self._previous_score) if result else ""
        )

    def _make_forecast(self) -> QWidget:
        from app.gui.screens.assessment.result.forecast import ForecastPanel  # it brings in the charts

        forecast = ForecastPanel(self._instrument, self._similar)
        self._voted.connect(forecast.show_vote)
        return forecast

    def _why_no_estimate(self) -> str:
        if self.result is None:
            return ""
        if self._stored or self._workspace.reference:
            return words.why_no_estimate(self.result, stored=self._stored)
        if not self._workspace.reference_loaded:
            return "Loading the past clients…"
        return self._still_needed or words.why_no_estimate(self.result)

    def _say_needed(self, cases: int) -> None:
        self._still_needed = words.before_publishing(cases)
        self._estimate.show_estimate(self.result, self._why_no_estimate())

    def _list_all(self) -> None:
        if self.result and self._reference:
            voters = Voters.of(self._instrument, self.result.answers, self._reference, self._own, self._age)
            self.neighbours.show_neighbours(voters)
            self.neighbours.setFocus()
            self._count.setText(words.all_listed(len(voters)))
            self._show_all.hide()

    def _explore(self) -> None:
        result, reference, own, age = self.result, self._reference, self._own, self._age
        if not self._what_ifs.isVisible():
            return
        if result and reference:
            self._show_what_ifs([], "")
            self._exploring.start(task(what_ifs, result.answers, reference, own, age), self._show_what_ifs)
        else:
            self._show_what_ifs([], words.WHAT_IF_NEEDS_ESTIMATE)

    def _show_what_ifs(self, found: list[WhatIf], empty: str = words.NO_WHAT_IF) -> None:
        self._what_ifs.empty = empty
        self._what_ifs.show_rows(found)

    def _show_basis(self) -> None:
        from app.gui.screens.assessment.result.basis import show_basis  # it brings in the methods' views

        if self._similar:
            show_basis(self, self._workspace, self._similar.basis)

    def _calculate(self) -> None:
        if similar := self._similar:
            estimate = ClientEstimate(similar.positive, similar.voters, similar.basis.threshold)
            self._workspace.show_calculator.emit(estimate)
