"""A table of findings. It changes at every keystroke, so it measures its own text instead of asking Qt to."""

import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from app.gui.widgets.basics import Card, ElidedLabel
from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import colors, font
from core.bayes.findings import MARK
from core.bayes.scenario import SYNTHETIC
from core.sheets import Cell, Sheet

_Row = Sequence[Cell]
_ROW_HEIGHT = 22
_PADDING = 19  # of a cell, left and right together
_WIDEST = 170  # beyond this, a user's long name is cut short before the table scrolls
_SAMPLE = 16  # rows measured
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class _SheetTable(Table[_Row]):
    def __init__(self, snug: bool) -> None:
        super().__init__("Table")
        self._snug, self._synthetic = snug, False
        self._titles: Sequence[str] = ()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        if snug:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_sheet(self, sheet: Sheet, synthetic: bool) -> None:
        self.setAccessibleName(sheet.title)
        self._titles, self._synthetic = sheet.columns, synthetic
        self._fit(sheet.rows)

    def sheet(self, rows: Sequence[_Row] | None = None) -> Sheet:
        """What Ctrl+C copies."""
        shown = super().sheet(rows)
        return Sheet(shown.title, self._titles, [*shown.rows, *[[SYNTHETIC]] * self._synthetic])

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would ask Python for seven roles of every cell, and a long table would miss the frame."""
        theme, metrics, width = colors(), self.fontMetrics(), self.viewport().width()
        places = range(len(self.source.columns))
        cells = [(self.columnViewportPosition(n) + 8, self.columnWidth(n) - 16) for n in places]
        first = max(self.rowAt(0), 0)
        last = min(first + self.viewport().height() // _ROW_HEIGHT + 2, len(self.rows))
        with QPainter(self.viewport()) as painter:
            for number in range(first, last):
                line, top = self.rows[number], self.rowViewportPosition(number)
                if self.selectionModel().isRowSelected(number):
                    painter.fillRect(0, top, width, _ROW_HEIGHT, theme.qt("accent_soft"))
                painter.fillRect(0, top + _ROW_HEIGHT - 1, width, 1, theme.qt("sunken"))
                painter.setPen(theme.qt("accent" if _cell(0, line).endswith(MARK) else "text"))
                for place, (left, room) in enumerate(cells):
                    text = _cell(place, line)
                    if metrics.horizontalAdvance(text) > room:
                        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
                    painter.drawText(left, top, room, _ROW_HEIGHT, _RIGHT if place else _LEFT, text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.rows and event.size().width() != event.oldSize().width():
            self._fit(self.rows)

    def _fit(self, rows: Sequence[_Row]) -> None:
        """Share spare width evenly. Where there is too little, the headings take two lines."""
        room, titles = self.viewport().width(), list(self._titles)
        widths = self._measured(titles, rows)
        if sum(widths) > room:
            titles = [_two_lines(title) for title in titles]
            widths = self._measured(titles, rows)
        if len(rows) == len(self.rows) and titles == [column.title for column in self.source.columns]:
            self.source.rows = rows  # without a reset, which would lose the scroll position
            self.viewport().update()
        else:
            columns = [Column(title, partial(_cell, n), number=n > 0) for n, title in enumerate(titles)]
            self.source.replace(rows, columns)
        spare = room - sum(widths)
        if spare < 0:
            widths[0] = max(widths[0] + spare, min(widths[0], _WIDEST // 2))
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width + max(spare, 0) // len(widths))
        if self._snug:
            bar = self.horizontalScrollBar().sizeHint().height() * (sum(widths) > room)
            self.setFixedHeight(self.horizontalHeader().sizeHint().height() + len(rows) * _ROW_HEIGHT + bar)

    def _measured(self, titles: Sequence[str], rows: Sequence[_Row]) -> list[int]:
        cell, head = self.fontMetrics().horizontalAdvance, QFontMetrics(font(12)).horizontalAdvance
        sample = list(islice(rows, _SAMPLE))
        return [
            min(
                _WIDEST,
                _PADDING + max([*map(head, title.split("\n")), *(cell(_cell(n, row)) for row in sample)]),
            )
            for n, title in enumerate(titles)
        ]


class TableCard(Card):
    """A `snug` one asks for the height of all its rows; any other scrolls in the space that it is given."""

    def __init__(self, *, snug: bool = True) -> None:
        self.table, self._title = _SheetTable(snug), ElidedLabel("", "heading")
        super().__init__("", self._title, (self.table, 1), *[None] * snug)
        self.body.setSpacing(0)
        self.body.setContentsMargins(4, 9, 4, 6)
        self._title.setContentsMargins(8, 0, 8, 0)
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Ignored, policy.Minimum if snug else policy.Ignored)
        self.setMinimumHeight(0 if snug else 152)

    def show_sheet(self, sheet: Sheet, synthetic: bool) -> None:
        self._title.setText(sheet.title)
        self.table.show_sheet(sheet, synthetic)

    def clear(self) -> None:
        self.table.source.replace([], self.table.source.columns)


def _two_lines(title: str) -> str:
    lines = textwrap.wrap(title, max(8, len(title) // 2), break_long_words=False, break_on_hyphens=False)
    return f"{lines[0]}\n{' '.join(lines[1:])}".strip() if lines else ""


def _cell(place: int, line: _Row) -> str:
    return str(line[place])
