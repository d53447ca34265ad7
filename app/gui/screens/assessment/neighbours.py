"""The list of the past clients who vote."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import colors
from app.text.marks import MARKS
from app.text.outcomes import outcome_label
from core.instruments.instrument import Instrument, Item
from core.prediction.result import LISTED, Neighbour


class NeighbourTable(Table[Neighbour]):
    def __init__(self, instrument: Instrument) -> None:
        self.items = list(instrument.predictors)
        self.answered = 0
        super().__init__(
            "Similar clients",
            [
                Column("#", lambda n: f"{n.rank:,}", tone=lambda n: "muted"),
                Column("Match", self._match),
                Column("Items (■ differs)", self._differences, draw=self._paint_strip),
                Column(
                    "Outcome",
                    lambda n: f"{MARKS[n.outcome]} {outcome_label(instrument, n.outcome, n.reason)}",
                    tone=lambda n: "good" if n.outcome else "text",
                ),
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

    def show_neighbours(self, neighbours: Sequence[Neighbour]) -> None:
        # The widths stay, since measuring them again would cost more than all else in a key press.
        self.source.replace(neighbours, self.source.columns)
        self.setColumnWidth(0, 36 if len(neighbours) < 1_000 else 68)
        self.selected.emit(None)

    def differing(self, neighbour: Neighbour) -> list[Item]:
        return [item for bit, item in enumerate(self.items) if neighbour.differs >> bit & 1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.verticalHeader().setDefaultSectionSize(max(19, min(32, self.viewport().height() // LISTED)))
        super().resizeEvent(event)

    def _paint_strip(self, painter: QPainter, cell: QRect, neighbour: Neighbour) -> None:
        left, middle, pitch = cell.left(), cell.center().y(), self.pitch
        agreeing, differing = colors().qt("outline"), colors().qt("second")
        for bit in range(len(self.items)):
            if neighbour.differs >> bit & 1:
                painter.fillRect(left + bit * pitch, middle - 4, pitch - 1, 8, differing)
            elif self.answered >> bit & 1:
                painter.fillRect(left + bit * pitch + pitch // 2 - 1, middle - 1, 2, 2, agreeing)

    def _match(self, neighbour: Neighbour) -> str:
        count = self.answered.bit_count()
        return f"{count - neighbour.differs.bit_count()}/{count}"

    def _differences(self, neighbour: Neighbour) -> str:
        labels = [item.label for item in self.differing(neighbour)]
        return f"Differs on: {', '.join(labels)}" if labels else "No item differs"
