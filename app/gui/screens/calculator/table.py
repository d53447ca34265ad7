"""A table of findings, which follows every keystroke."""

from dataclasses import replace
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from app.gui.widgets.basics import Card, ElidedLabel
from app.gui.widgets.result_table import ResultTableView
from app.text.table import ResultTable

_ROW_HEIGHT = 22
_SLACK = 3  # characters


class _FindingsTable(ResultTableView):
    def __init__(self, snug: bool) -> None:
        super().__init__("Table")
        self._snug = snug
        self._shape: object = None
        self._lengths: list[int] = []  # of each column's longest text, when it was measured
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        if snug:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_findings(self, table: ResultTable) -> None:
        """Columns are measured again only if a text has grown, or shrunk much, or it would miss the frame."""
        self.setAccessibleName(table.title)
        lengths = [
            max(len(str(cell)) for cell in cells) for cells in zip(*islice(table.rows, 16), strict=True)
        ]
        shape = table.headings, len(table.rows)
        spare = (before - now for before, now in zip(self._lengths, lengths, strict=True))
        if shape == self._shape and self.rows and all(0 <= each <= _SLACK for each in spare):
            self.shown, self.source.rows = replace(self.shown, rows=table.rows), table.rows
            self.viewport().update()
        else:
            self._shape, self._lengths = shape, lengths
            scrolled = self.verticalScrollBar().value()
            self.show_table(table)
            self.verticalScrollBar().setValue(scrolled)
            if self._snug:
                self.fit_height(foot=0)


class TableCard(Card):
    """A `snug` one asks for the height of all its rows; any other scrolls in the space that it is given."""

    def __init__(self, *, snug: bool = True) -> None:
        self.table, self._title = _FindingsTable(snug), ElidedLabel("", "heading")
        super().__init__("", self._title, (self.table, 1), *[None] * snug)
        self.body.setSpacing(0)
        self.body.setContentsMargins(4, 9, 4, 6)
        self._title.setContentsMargins(8, 0, 8, 0)
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Ignored, policy.Minimum if snug else policy.Ignored)
        self.setMinimumHeight(0 if snug else 152)

    def show_table(self, table: ResultTable) -> None:
        self._title.setText(table.title)
        self.table.show_findings(table)

    def clear(self) -> None:
        self.table.source.replace([], self.table.source.columns)
