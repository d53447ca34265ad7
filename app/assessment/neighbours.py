"""The list of the past clients who vote."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.assessment.cards import MARKS
from app.ui.tables import Column, Index, Table
from app.ui.theme import colors
from core.instrument import Instrument
from core.outcomes import outcome_label
from core.result import LISTED, Neighbour

_STRIP, _OUTCOME = 2, 3
_TEXT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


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
        self.pitch = max(3, min(9, 190 // len(self.items)))
        self.setItemDelegate(_Painter(self))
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

    def _match(self, neighbour: Neighbour) -> str:
        count = self.answered.bit_count()
        return f"{count - neighbour.differs.bit_count()}/{count}"

    def _differences(self, neighbour: Neighbour) -> str:
        labels = [item.label for bit, item in enumerate(self.items) if neighbour.differs >> bit & 1]
        return f"Differs on: {', '.join(labels)}" if labels else "No item differs"


class _Painter(QStyledItemDelegate):
    """Paints each cell directly. Going through the style would ask the model seven questions for each."""

    def __init__(self, table: NeighbourTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, theme, rect, place = self._table, colors(), option.rect, index.column()
        neighbour = table.rows[index.row()]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.qt("accent_soft"))
        rect = rect.adjusted(8, 0, 0, 0)
        if place == _STRIP:
            self._strip(painter, rect, neighbour.differs)
            return
        tone = "good" if place == _OUTCOME and neighbour.outcome else "text" if place else "muted"
        painter.setPen(theme.qt(tone))
        text = table.source.columns[place].text(neighbour)
        painter.drawText(
            rect, _TEXT, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        )

    def _strip(self, painter: QPainter, rect: QRect, differs: int) -> None:
        table, theme = self._table, colors()
        left, middle, pitch = rect.left(), rect.center().y(), table.pitch
        agreeing, differing = theme.qt("outline"), theme.qt("second")
        for bit in range(len(table.items)):
            if differs >> bit & 1:
                painter.fillRect(left + bit * pitch, middle - 3, pitch - 1, 8, differing)
            elif table.answered >> bit & 1:
                painter.fillRect(left + bit * pitch + pitch // 2 - 1, middle, 2, 2, agreeing)
