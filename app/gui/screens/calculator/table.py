"""A table of findings, which follows every keystroke."""

import textwrap
from dataclasses import replace
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from app.gui.widgets.basics import Card, ElidedLabel
from app.gui.widgets.result_table import ResultTableView
from app.text.table import Heading, ResultTable

_ROW_HEIGHT = 22
_SLACK = 3  # characters


class _FindingsTable(ResultTableView):
    def __init__(self, snug: bool) -> None:
        super().__init__("Table")
        self._snug, self._whole = snug, self.shown
        self._shape: object = None
        self._lengths: list[int] = []  # of each column's longest text, when it was measured
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        if snug:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_findings(self, table: ResultTable) -> None:
        """Columns are measured again only if a text has grown, or shrunk much, or it would miss the frame."""
        self._whole = table
        self.setAccessibleName(table.title)
        lengths = [
            max(len(str(cell)) for cell in cells) for cells in zip(*islice(table.rows, 16), strict=True)
        ]
        shape = table.headings, len(table.rows), self.viewport().width()
        spare = (before - now for before, now in zip(self._lengths, lengths, strict=True))
        if shape == self._shape and self.rows and all(0 <= each <= _SLACK for each in spare):
            self.shown, self.source.rows = replace(self.shown, rows=table.rows), table.rows
            self.viewport().update()
        else:
            self._shape, self._lengths = shape, lengths
            self._fit(table)

    def _fit(self, table: ResultTable) -> None:
        """Where there is too little room, the headings take two lines. It stays scrolled as it was."""
        scrolled = self.verticalScrollBar().value()
        self.show_table(table)
        if self._too_wide:
            self.show_table(replace(table, headings=list(map(_on_two_lines, table.headings))))
        self.verticalScrollBar().setValue(scrolled)
        if self._snug:
            bar = self.horizontalScrollBar().sizeHint().height() if self._too_wide else 0
            self.setFixedHeight(
                self.horizontalHeader().sizeHint().height() + len(table.rows) * _ROW_HEIGHT + bar
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.rows and event.size().width() != event.oldSize().width():
            self.show_findings(self._whole)

    @property
    def _too_wide(self) -> bool:
        return self.horizontalHeader().length() > self.viewport().width()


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


def _on_two_lines(heading: Heading) -> Heading:
    title = heading.title
    lines = textwrap.wrap(title, max(8, len(title) // 2), break_long_words=False, break_on_hyphens=False)
    return replace(heading, key=title, title=f"{lines[0]}\n{' '.join(lines[1:])}".strip() if lines else "")
