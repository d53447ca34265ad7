"""The import dialog's page of columns: what each is read as, and what its codes mean."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from app.gui.widgets.basics import (
    Card,
    ElidedLabel,
    Label,
    column,
    fill_scrolling,
    panel,
    row,
    scrolling,
    small_print,
)
from app.gui.widgets.inputs import Choice
from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import Tone
from app.text.files import columns as words
from core.files.choices import Choices
from core.files.overview import FileColumn, FileValue, with_code, with_order, with_target
from core.files.parts import Part
from core.files.values.date_parsing import ORDER_LABELS, DateOrder
from core.instruments.instrument import Instrument
from core.numbers import counted

_UNCHOSEN = "Choose…"


class ColumnsPage(QWidget):
    changed = Signal(object)  # the new Choices

    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        labels = words.target_labels(instrument)
        self._choices = Choices()
        self._table = Table[FileColumn](
            "Columns of the file",
            [
                Column("In the file", lambda c: c.name[:32], tip=lambda c: c.name),
                Column("Read as", lambda c: labels[c.target], tone=lambda c: "text" if c.target else "muted"),
                Column("Check", words.check, tone=_tone),
                Column("Values", lambda c: ", ".join(c.examples), stretch=True, tone=lambda c: "muted"),
            ],
            copyable=False,
        )
        self._name = ElidedLabel("", "heading")
        self._target = Choice(
            "Read as", {t: label for t, label in labels.items() if t not in (Part.SYNTHETIC, Part.AS_WRITTEN)}
        )
        self._target.setMaxVisibleItems(20)
        self._target.setPlaceholderText(_UNCHOSEN)
        self._order = Choice[DateOrder]("Order of dates", ORDER_LABELS)
        self._order.setPlaceholderText(_UNCHOSEN)
        self._order_row = panel(row(Label("Order"), (self._order, 1)))
        self._hint = small_print()
        self._codes = scrolling(column())
        self._meanings: dict[str, Choice[str]] = {}
        self._shown: FileColumn | None = None

        read_as = row(Label("Read as"), (self._target, 1))
        detail = Card("", self._name, read_as, self._order_row, self._hint, (self._codes, 1))
        detail.setFixedWidth(390)
        self.setLayout(row((Card("", self._table), 1), detail, spacing=10))
        self._table.selected.connect(self._show_column)
        self._target.currentIndexChanged.connect(self._choose_target)
        self._order.currentIndexChanged.connect(self._choose_order)

    def show_columns(self, columns: Sequence[FileColumn], choices: Choices) -> None:
        """The selection stays where it is; at first it is on the column that most needs attention."""
        self._choices = choices
        names, scroll = [c.name for c in columns], self._table.verticalScrollBar().value()
        first = max(range(len(columns)), key=lambda place: columns[place].urgency)
        self._table.show_rows(columns)
        self._table.setColumnWidth(1, min(190, self._table.columnWidth(1)))
        self._table.verticalScrollBar().setValue(scroll)
        self._table.selectRow(
            names.index(self._shown.name) if self._shown and self._shown.name in names else first
        )

    def _show_column(self, chosen: FileColumn | None) -> None:
        if chosen is None:
            return
        before, self._shown = self._shown, chosen
        self._name.setText(chosen.name)
        with QSignalBlocker(self._target), QSignalBlocker(self._order):
            self._target.set_value("" if chosen.fixed else chosen.target)
            if chosen.asked and not chosen.target:  # so that Ignored can be the answer
                self._target.setCurrentIndex(-1)
            self._order.setCurrentIndex(list(ORDER_LABELS).index(chosen.order) if chosen.order else -1)
        self._target.setEnabled(not chosen.fixed)
        self._order_row.setVisible(chosen.needs_order)
        self._hint.say(words.hint(chosen))
        # The same inputs stay while their column does, so that the keyboard keeps its place.
        if before is None or _layout_key(before) != _layout_key(chosen):
            self._build_codes(chosen)
        for value in chosen.values:
            with QSignalBlocker(meaning := self._meanings[value.text]):
                meaning.setCurrentIndex(-1) if value.code is None else meaning.set_value(value.code)

    def _build_codes(self, chosen: FileColumn) -> None:
        grid = QGridLayout()
        grid.setSpacing(6)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setColumnStretch(0, 1)
        self._meanings = {}
        for place, value in enumerate(sorted(chosen.values, key=lambda v: (v.code is not None, v.text))):
            self._meanings[value.text] = meaning = Choice(f"Meaning of {value.text}", words.meanings(chosen))
            meaning.setPlaceholderText(_UNCHOSEN)
            meaning.setFixedWidth(190)
            meaning.currentIndexChanged.connect(partial(self._choose_code, value.text))
            grid.addWidget(ElidedLabel(f"{value.text} {value.label}".strip(), "strong"), place, 0)
            grid.addWidget(
                Label(counted(value.rows, "row"), "small", "muted"), place, 1, Qt.AlignmentFlag.AlignRight
            )
            grid.addWidget(meaning, place, 2)
        fill_scrolling(self._codes, column(grid, None))

    def _choose_target(self) -> None:
        assert self._shown
        self._choose(with_target(self._choices, self._shown, self._target.value()))

    def _choose_order(self) -> None:
        assert self._shown
        self._choose(with_order(self._choices, self._shown, self._order.value()))

    def _choose_code(self, text: str, index: int) -> None:
        assert self._shown
        value: FileValue = next(value for value in self._shown.values if value.text == text)
        code = self._meanings[text].value()
        self._choose(with_code(self._choices, self._table.rows, self._shown, value, code))

    def _choose(self, choices: Choices) -> None:
        self._choices = choices
        self.changed.emit(choices)


def _tone(column: FileColumn) -> Tone:
    return "bad" if column.urgency else "good"


def _layout_key(column: FileColumn) -> tuple[str, str, set[str]]:
    return column.name, column.target, {value.text for value in column.values}
