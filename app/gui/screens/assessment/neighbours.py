"""The list of the past clients who vote."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QStaticText
from PySide6.QtWidgets import QHeaderView

from app.gui.screens.assessment.cards import MARKS
from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import colors, font
from core.instruments.instrument import Instrument
from core.prediction.result import LISTED, Neighbour
from core.records.outcomes import outcome_label

_STRIP, _OUTCOME = 2, 3


class NeighbourTable(Table[Neighbour]):
    def __init__(self, instrument: Instrument) -> None:
        self.items = instrument.items
        self.answered = 0
        super().__init__(
            "Similar clients",
            [
                Column("#", lambda n: f"{n.rank:,}"),
                Column("Match", self._match),
                Column("Items (■ differs)", self._differences),
                Column("Outcome", lambda n: f"{MARKS[n.outcome]} {outcome_label(n.outcome, n.reason)}"),
                Column("Region", lambda n: n.region, stretch=True),
            ],
            empty="Past clients appear here, without name or id.",
        )
        self.copyable = False
        self.pitch = max(3, min(8, 190 // len(self.items)))
        self.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for place, width in enumerate((36, 56, max(110, self.pitch * len(self.items) + 16), 130)):
            self.setColumnWidth(place, width)

    def show_neighbours(self, neighbours: Sequence[Neighbour], answered: int) -> None:
        self.answered = answered
        # The widths stay, since measuring them again would cost more than all else in a key press.
        self.source.replace(neighbours, self.source.columns)
        self.setColumnWidth(0, 36 if len(neighbours) < 1_000 else 68)
        self.selected.emit(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.verticalHeader().setDefaultSectionSize(max(19, min(32, self.viewport().height() // LISTED)))
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """All rows in one pass. A call from Qt for each cell would take half of a frame."""
        if not len(self.rows):
            super().paintEvent(event)
            return
        theme, height, first = colors(), self.rowHeight(0), max(0, self.rowAt(0))
        last = min(len(self.rows), first + self.viewport().height() // height + 2)
        shown = [(self.rowViewportPosition(row), self.rows[row]) for row in range(first, last)]
        with QPainter(self.viewport()) as painter:
            for index in self.selectionModel().selectedRows():
                top = self.rowViewportPosition(index.row())
                painter.fillRect(0, top, self.width(), height, theme.qt("accent_soft"))
            drop = (height - painter.fontMetrics().height()) // 2
            pens = {tone: theme.qt(tone) for tone in ("good", "text", "muted")}
            for place, column in enumerate(self.source.columns):
                left, width = self.columnViewportPosition(place) + 8, self.columnWidth(place) - 8
                for top, neighbour in shown if place != _STRIP else ():
                    good = place == _OUTCOME and neighbour.outcome
                    painter.setPen(pens["good" if good else "text" if place else "muted"])
                    painter.drawStaticText(left, top + drop, _laid_out(column.text(neighbour), width))
            self._paint_strips(painter, [(top + height // 2, neighbour.differs) for top, neighbour in shown])

    def _paint_strips(self, painter: QPainter, strips: list[tuple[int, int]]) -> None:
        """Each strip is its middle's height and the bits that differ."""
        left, pitch = self.columnViewportPosition(_STRIP) + 8, self.pitch
        answered = [
            (1 << bit, left + bit * pitch) for bit in range(len(self.items)) if self.answered >> bit & 1
        ]
        agreeing, differing = colors().qt("outline"), colors().qt("second")
        for middle, differs in strips:
            for bit, x in answered:
                if differs & bit:
                    painter.fillRect(x, middle - 4, pitch - 1, 8, differing)
                else:
                    painter.fillRect(x + pitch // 2 - 1, middle - 1, 2, 2, agreeing)

    def _match(self, neighbour: Neighbour) -> str:
        count = self.answered.bit_count()
        return f"{count - neighbour.differs.bit_count()}/{count}"

    def _differences(self, neighbour: Neighbour) -> str:
        labels = [item.label for bit, item in enumerate(self.items) if neighbour.differs >> bit & 1]
        return f"Differs on: {', '.join(labels)}" if labels else "No item differs"


@lru_cache(maxsize=512)
def _laid_out(text: str, width: int) -> QStaticText:
    """The same few words fill most cells, and laying them out is most of the cost of drawing them."""
    laid_out = QStaticText(QFontMetrics(font()).elidedText(text, Qt.TextElideMode.ElideRight, width))
    laid_out.setTextFormat(Qt.TextFormat.PlainText)
    return laid_out
