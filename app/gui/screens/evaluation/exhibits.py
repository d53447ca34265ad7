"""A ResultTable on the screen."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from app.gui.widgets.basics import Button, Card, Label, Piece
from app.gui.widgets.tables import Column, Table
from core.evaluation.exhibit import Heading, ResultTable, Value
from core.sheets import as_csv

_Row = Sequence[Value]
_TALL_ROW = 34


class ExhibitTable(Table[_Row]):
    """It copies in full precision, with each end of an interval in a column of its own."""

    def __init__(self, name: str, *, synthetic: bool, stacked: bool = False) -> None:
        super().__init__(name)
        self._synthetic = synthetic
        self._stacked, self.spreads = stacked, True
        self.exhibit = ResultTable(name, (), ())
        if stacked:
            self.verticalHeader().setDefaultSectionSize(_TALL_ROW)

    def show_exhibit(self, exhibit: ResultTable) -> None:
        self.exhibit = exhibit
        total = exhibit.rows[0] if self._stacked and exhibit.rows else None
        self.show_rows(exhibit.rows, [_column(h, place, total) for place, h in enumerate(exhibit.headings)])

    def copy(self) -> None:
        """The selected rows if there are several, or else all."""
        sheet = self.exhibit.sheet(synthetic=self._synthetic)
        chosen = sorted({index.row() for index in self.selectedIndexes()})
        if len(chosen) > 1:
            sheet = replace(sheet, rows=[sheet.rows[n] for n in chosen])
        QApplication.clipboard().setText(as_csv(sheet, "\t"))


class ExhibitCard(Card):
    def __init__(self, exhibit: ResultTable, *extras: Piece, synthetic: bool, stacked: bool = False) -> None:
        table = ExhibitTable(exhibit.title, synthetic=synthetic, stacked=stacked)
        note = Label("", "small", "muted", wrap=True)
        copy = Button("Copy", table.copy, "link")
        copy.setToolTip("Copy the table, to paste into a spreadsheet")
        super().__init__(exhibit.title, (table, 1), note, extras=(*extras, copy))
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.setSpacing(4)
        self.table, self.note = table, note
        self.show_exhibit(exhibit)

    def show_exhibit(self, exhibit: ResultTable) -> None:
        self.heading.setText(exhibit.title)
        self.table.show_exhibit(exhibit)
        self.note.setText(exhibit.footnote)
        self.note.setHidden(not exhibit.footnote)


def _column(heading: Heading, place: int, total: _Row | None) -> Column[_Row]:
    """With a `total` row, that stands out, and each interval goes beneath its number."""
    number = heading.style is not None
    if total is None:
        return Column(heading.title, lambda row: heading.text(row[place]), number)
    return Column(
        heading.title,
        lambda row: heading.parts(row[place])[0],
        number,
        strong=lambda row: row is total,
        beneath=Column("", lambda row: heading.parts(row[place])[1]),
    )
