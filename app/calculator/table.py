"""A table of findings. It changes at every keystroke, so it measures its own text instead of asking Qt to."""

import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.ui.tables import Column, Index, Table
from app.ui.theme import colors, font
from app.ui.widgets import Card, ElidedLabel
from core.bayes.findings import MARK
from core.bayes.scenario import SYNTHETIC
from core.sheets import Cell, Sheet

_Row = Sequence[Cell]
_ROW_HEIGHT = 22
_PADDING = 19  # of a cell, left and right together
_WIDEST = 170  # beyond this, a user's long name is cut short before the table scrolls
_WIDEST_LETTER = 10  # text that fits even so is not measured
_SAMPLE = 16  # rows measured
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class _Cells(QStyledItemDelegate):
    """Qt's own would ask Python for seven roles of every cell, and a long table would miss the frame."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, place, rect = self.parent(), index.column(), option.rect
        assert isinstance(table, _SheetTable)
        line, theme = table.rows[index.row()], colors()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.accent_soft)
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme.sunken)
        painter.setPen(theme.accent if _cell(0, line).endswith(MARK) else theme.text)
        text = _cell(place, line)
        if len(text) * _WIDEST_LETTER > rect.width():
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width() - 16)
        painter.drawText(rect.adjusted(8, 0, -8, 0), _RIGHT if place else _LEFT, text)


class _SheetTable(Table[_Row]):
    def __init__(self, snug: bool) -> None:
        super().__init__("Table")
        self._snug, self._synthetic = snug, False
        self._titles: Sequence[str] = ()
        self.setItemDelegate(_Cells(self))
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.rows and event.size().width() != event.oldSize().width():
            self._fit(self.rows)

    def _fit(self, rows: Sequence[_Row]) -> None:
        """Share spare width evenly. Where there is too little, the headings take two lines."""
        room, titles = self.viewport().width(), list(self._titles)
        widths = self._widths(titles, rows)
        if sum(widths) > room:
            titles = [_two_lines(title) for title in titles]
            widths = self._widths(titles, rows)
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

    def _widths(self, titles: Sequence[str], rows: Sequence[_Row]) -> list[int]:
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
