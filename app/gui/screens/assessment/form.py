"""The items, the clinician's decision and the note, drawn from the instrument."""

from itertools import groupby

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.gui.screens.assessment.rows import CodeRow, Grid, ItemRow, item_row
from app.gui.widgets.basics import Card, ElidedLabel, Label, Piece, column, scrolling
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.theme import font
from app.text.clients.records import (
    DECISIONS,
)
from core.instruments.answers import split
from core.instruments.instrument import Answers, Instrument, Item
from core.prediction.result import Neighbour
from db.records.drafts import Content

_KEYS = "Type a code to answer and move on  ·  ↑ ↓ move  ·  Backspace clears  ·  Ctrl+Enter signs"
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
        self._footnote = ""
        grid = Grid.fitting(instrument.items)
        self.rows = [item_row(item, grid) for item in instrument.items]
        label_end = 16 + QFontMetrics(font()).horizontalAdvance(_DECISION.label)
        self.decision = CodeRow(_DECISION, Grid(8, label_end, 0, 0), spelt_out=True)
        self.decision.setFixedHeight(28)
        self.note = QPlainTextEdit(placeholderText="Note", tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setFixedHeight(48)
        self.reason = TextInput("Reason for amending", hint="Reason for amending (required)")
        self._hint = Label(_KEYS, "small", "muted", wrap=True)
        self._hint.setFixedHeight(2 * QFontMetrics(font()).lineSpacing())
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._hint.setContentsMargins(8, 0, 0, 0)

        self._scroll = scrolling(column(*self._sections(), spacing=0))
        self._scroll.setMinimumWidth(min(grid.within(0).width, 600) + 10)
        self.setMaximumWidth(grid.width + 160)
        self.body.setContentsMargins(10, 4, 10, 10)
        self.body.setSpacing(4)
        self.body.addWidget(self._scroll, 1)
        for widget in (self._hint, self.decision, self.note, self.reason):
            self.body.addWidget(widget)

        for row in (*self.rows, self.decision):
            row.answered.connect(self.changed)
            row.moved.connect(self._move)
            row.hinted.connect(self._show_hint)
        self.note.textChanged.connect(self.changed)
        self.reason.textEdited.connect(self.changed)

    def read_into(self, content: Content) -> Content:
        return replace(
            content,
            answers={row.item.id: row.code for row in self.rows if row.code is not None},
            decision=_DECISION_CODES.get(self.decision.code or ""),
            note=self.note.toPlainText(),
            reason=self.reason.text(),
        )

    def show_content(self, content: Content, footnote: str = "") -> None:
        """A footnote takes the place of the hints on typing."""
        self._footnote = footnote
        self._show_hint("", False)
        self.blockSignals(True)
        for row in self.rows:
            row.set_code(content.answers.get(row.item.id))
        self.decision.set_code(next((c for c, d in _DECISION_CODES.items() if d == content.decision), None))
        self.note.setPlainText(content.note)
        self.reason.setText(content.reason)
        self.reason.setVisible(content.amends is not None)
        self.blockSignals(False)
        self.show_previous({})

    def set_read_only(self, read_only: bool) -> None:
        for row in (*self.rows, self.decision):
            row.set_read_only(read_only)
        self.note.setReadOnly(read_only)
        self.reason.setReadOnly(read_only)

    def show_previous(self, answers: Answers) -> None:
        self._previous = answers
        self.compare_with(None)

    def compare_with(self, neighbour: Neighbour | None) -> None:
        """Set a neighbour's answers beside these; or, with None, the previous assessment's."""
        theirs = split(self._instrument, neighbour.answers) if neighbour else self._previous
        for bit, row in enumerate(self.rows):
            code = theirs.get(row.item.id)
            if neighbour:
                differs = bool(neighbour.differs >> bit & 1)
                row.set_beside(f"{'≠ ' * differs}theirs {code}", stands_out=differs)
            else:
                row.set_beside(f"was {code}" if code else "", stands_out=row.code not in (None, code))

    def focus_first_gap(self) -> None:
        """Never an item that is answered, where a stray key would change it."""
        gaps = (row for row in (*self.rows, self.decision) if row.code is None)
        amending = self.reason.isVisible() and not self.reason.text().strip()
        self._focus(next(gaps, self.reason if amending else self.note))

    def _sections(self) -> list[Piece]:
        pieces: list[Piece] = []
        for section, rows in groupby(self.rows, lambda row: row.item.section):
            if section:
                pieces.append(heading := ElidedLabel(section, "strong"))
                heading.setFixedHeight(23)
                heading.setAlignment(Qt.AlignmentFlag.AlignBottom)
                heading.setContentsMargins(8, 0, 0, 1)
            pieces += [(row, 100) for row in rows]
        return [*pieces, None]

    def _move(self, step: int) -> None:
        stops = [*self.rows, self.decision, self.note]
        place = next((n for n, stop in enumerate(stops) if stop is self.sender()), 0)
        self._focus(stops[max(place + step, 0)])

    def _focus(self, widget: QWidget) -> None:
        widget.setFocus(Qt.FocusReason.TabFocusReason)
        if isinstance(widget, ItemRow) and widget is not self.decision:
            self._scroll.ensureWidgetVisible(widget, 0, 48)

    def _show_hint(self, text: str, refused: bool) -> None:
        self._hint.say(self._footnote or text or _KEYS, "bad" if refused else "muted")
