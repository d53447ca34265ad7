"""A ResultTable on the screen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from PySide6.QtWidgets import QApplication

from app.gui.widgets.basics import Button, Card, Piece, small_print
from app.gui.widgets.synthetic import is_synthetic
from app.gui.widgets.tables import TALL_ROW, Column, Table
from app.text.table import Heading, Mark, ResultTable, Value
from core.sheets import as_csv

_Row = Sequence[Value]
_MOST_ROWS = 40  # of a card, before its table scrolls on its own


class ResultTableView(Table[_Row]):
    """It copies in full precision. If `stacked`, an interval or a second mark goes beneath the first line."""

    def __init__(self, name: str, *, stacked: bool = False) -> None:
        super().__init__(name)
        self._stacked, self.spreads = stacked, True
        self.shown = ResultTable(name, (), ())
        if stacked:
            self.verticalHeader().setDefaultSectionSize(TALL_ROW)

    def show_table(self, table: ResultTable) -> None:
        self.shown = table
        total = table.rows[0] if table.total and table.rows else None
        self.show_rows(table.rows, [self._column(h, place, total) for place, h in enumerate(table.headings)])

    def copy(self) -> None:
        """The selected rows if there are several, or else all."""
        sheet = self.shown.sheet(synthetic=is_synthetic(self))
        if len(chosen := self._selected_places()) > 1:
            rows = list(sheet.rows)
            sheet = replace(sheet, rows=[rows[n] for n in chosen])
        QApplication.clipboard().setText(as_csv(sheet, "\t"))

    def _column(self, heading: Heading, place: int, total: _Row | None) -> Column[_Row]:
        # A cell is asked for its text and its tone, for each line, to be measured and to be painted.
        lines = lru_cache(typed=True)(heading.lines)

        def line(row: _Row, number: int = 0) -> Mark:
            return (*lines(row[place]), Mark(""))[number]

        beneath: Column[_Row] = Column("", lambda row: line(row, 1).text, tone=lambda row: line(row, 1).tone)
        return Column(
            f"{heading.group}\n{heading.title}" if heading.group else heading.title,
            (lambda row: line(row).text) if self._stacked else (lambda row: heading.text(row[place])),
            number=heading.style is not None,
            wraps=self._stacked and heading.style is None and place > 0,
            tone=lambda row: "text" if isinstance(row[place], str) else line(row).tone,
            strong=lambda row: row is total,
            beneath=beneath if self._stacked else None,
        )


class ResultCard(Card):
    """The table under its title, with its note and a button to copy it.

    If `stacked`, it takes the room that it is given; otherwise it is as tall as its rows.
    """

    def __init__(self, table: ResultTable, *extras: Piece, stacked: bool = False) -> None:
        view = ResultTableView(table.title, stacked=stacked)
        note = small_print()
        copy = Button("Copy", view.copy, "link")
        copy.setToolTip("Copy the table, to paste into a spreadsheet")
        super().__init__(table.title, (view, 1), note, extras=(*extras, copy))
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.setSpacing(4)
        self.view, self.note, self._stacked = view, note, stacked
        self.show_table(table)

    def show_table(self, table: ResultTable) -> None:
        self.heading.setText(table.title)
        self.view.show_table(table)
        if not self._stacked:
            self.view.fit_height(_MOST_ROWS)
        self.note.setText(table.footnote)
        self.note.setHidden(not table.footnote)
