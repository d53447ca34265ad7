"""The items, the clinician's decision and the note, drawn from the instrument."""

from collections.abc import Collection

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.gui.screens.assessment.items.grid import Grid
from app.gui.screens.assessment.items.guidance import Guidance
from app.gui.screens.assessment.items.row import ItemRow
from app.gui.screens.assessment.items.rows import FRAMELESS, CodeRow
from app.gui.screens.assessment.items.scales import ScaleStrip
from app.gui.screens.assessment.items.sheet import ItemSheet
from app.gui.screens.assessment.plan import PlanFields
from app.gui.widgets.basics import Card
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.theme import font
from app.text.clients.records import DECISIONS
from app.text.instruments import items as words
from core.instruments.answers import is_skipped, split
from core.instruments.instrument import Answers, Instrument, Item
from core.prediction.result import Neighbour
from db.records.drafts import Content

_DECISION_CODES = {str(number): decision for number, decision in enumerate(DECISIONS, start=1)}
_DECISION = Item(
    id="",
    label="Your decision",
    codes={code: DECISIONS[d] for code, d in _DECISION_CODES.items()},
    present=("1",),
)


class Form(Card):
    changed = Signal()

    def __init__(self, instrument: Instrument) -> None:
        super().__init__("")
        self._instrument = instrument
        self._previous: Answers = {}
        self.sheet = ItemSheet(instrument.items)
        self.scales = ScaleStrip(instrument)
        self._guidance = Guidance(instrument.items)
        self.rows = self.sheet.rows
        label_end = 16 + QFontMetrics(font()).horizontalAdvance(_DECISION.label)
        self.decision = CodeRow(_DECISION, Grid(8, label_end, 0, 0), spelt_out=True)
        self.decision.setFixedHeight(28)
        self.note = QPlainTextEdit(placeholderText="Note", tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setFixedHeight(48)
        self.plan = PlanFields()
        self._referred = False
        self.reason = TextInput("Reason for amending", hint="Reason for amending (required)")

        self.setMaximumWidth(self.sheet.sizeHint().width() + 160)
        self.body.setContentsMargins(10, 4, 10, 10)
        self.body.setSpacing(4)
        self.body.addWidget(self.sheet, 1)
        for widget in (self.scales, self._guidance, self.decision, self.note, self.plan, self.reason):
            self.body.addWidget(widget)
        self.scales.setVisible(bool(instrument.all_scales))

        for row in self.rows:
            row.answered.connect(self._follow_answers)
        for row in (*self.rows, self.decision):
            row.answered.connect(self.changed)
            row.moved.connect(self._move)
            row.hinted.connect(self._show_hint)
        self.decision.answered.connect(self._follow_decision)
        self.plan.changed.connect(self.changed)
        self.note.textChanged.connect(self.changed)
        self.reason.textEdited.connect(self.changed)

    @property
    def answers(self) -> dict[str, str]:
        return {row.item.id: row.code for row in self.rows if row.code is not None}

    @property
    def progress(self) -> str:
        return words.progress(self._instrument, self.answers)

    def read_into(self, content: Content) -> Content:
        return replace(
            self.plan.read_into(content),
            answers=self.answers,
            decision=_DECISION_CODES.get(self.decision.code or ""),
            note=self.note.toPlainText(),
            reason=self.reason.text(),
        )

    def show_content(self, content: Content, footnote: str = "") -> None:
        """A record comes with a footnote, which takes the place of the hints on typing."""
        self._guidance.set_footnote(footnote)
        for row in (*self.rows, self.decision):
            row.set_signed(bool(footnote))
        for field in (self.note, self.reason, self.plan.review.edit):
            field.setStyleSheet(FRAMELESS if footnote else "")
        self.note.setPlaceholderText("No note" if footnote else "Note")
        self.blockSignals(True)
        for row in self.rows:
            row.set_code(content.answers.get(row.item.id))
        self.decision.set_code(next((c for c, d in _DECISION_CODES.items() if d == content.decision), None))
        self.note.setPlainText(content.note)
        self.reason.setText(content.reason)
        self.reason.setVisible(content.amends is not None)
        self.plan.show_content(content)
        self.set_referred(bool(footnote or content.amends))
        self.blockSignals(False)
        self.show_previous({})

    def set_read_only(self, read_only: bool) -> None:
        for row in (*self.rows, self.decision):
            row.set_read_only(read_only)
        self.note.setReadOnly(read_only)
        self.reason.setReadOnly(read_only)
        self.plan.set_read_only(read_only)

    def set_referred(self, referred: bool) -> None:
        """Whether this assessment has already made its referral."""
        self._referred = referred
        self._follow_decision()

    def show_previous(self, answers: Answers) -> None:
        self._previous = answers
        self._follow_answers()
        self.compare_with(None)

    def compare_with(self, neighbour: Neighbour | None, differing: Collection[str] = ()) -> None:
        """Set a neighbour's answers beside these; or, with None, the previous assessment's."""
        theirs = split(self._instrument, neighbour.answers) if neighbour else self._previous
        for row in self.rows:
            code = theirs.get(row.item.id)
            if neighbour:
                differs = row.item.id in differing
                row.set_beside(words.neighbours_code(code, differs=differs), stands_out=differs)
            else:
                row.set_beside(words.previous_code(code), stands_out=row.code not in (None, code))

    def focus_first_gap(self) -> None:
        """Never an item that is answered, where a stray key would change it."""
        gaps = (row for row in (*self.rows, self.decision) if row.code is None and not row.skipped)
        amending = self.reason.isVisible() and not self.reason.text().strip()
        self._focus(next(gaps, self.reason if amending else self.note))

    def _follow_decision(self) -> None:
        self.plan.show_for(_DECISION_CODES.get(self.decision.code or ""), referred=self._referred)

    def _follow_answers(self) -> None:
        answers = self.answers
        for row in self.rows:
            row.set_skipped(is_skipped(row.item, answers))
        self.scales.show_scores(answers, self._previous)

    def _move(self, step: int) -> None:
        asked = (row for row in self.rows if not row.skipped or row is self.sender())
        stops = [*asked, self.decision, self.note]
        place = next((n for n, stop in enumerate(stops) if stop is self.sender()), 0)
        self._focus(stops[max(place + step, 0)])

    def _focus(self, widget: QWidget) -> None:
        widget.setFocus(Qt.FocusReason.TabFocusReason)
        if isinstance(widget, ItemRow) and widget is not self.decision:
            self._guidance.show_item(widget.item, widget.legend)  # it may have had the focus already
            self.sheet.ensureWidgetVisible(widget, 0, 48)

    def _show_hint(self, text: str, refused: bool) -> None:
        row = self.sender()
        item = row.item if text and isinstance(row, ItemRow) else None
        self._guidance.show_item(item, text, refused=refused)
