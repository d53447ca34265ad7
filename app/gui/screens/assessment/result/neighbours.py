"""The list of the past clients who vote."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QPainter, QPaintEvent, QResizeEvent, QStaticText
from PySide6.QtWidgets import QHeaderView, QToolTip

from app.gui.widgets.basics import tooltip
from app.gui.widgets.tables import PADDING, Column, Table
from app.gui.widgets.theme import colors, font
from app.text.instruments.names import positive_tone
from app.text.outcomes import outcome_label
from app.text.phrases import MARKS
from app.text.prediction.result import NO_NEIGHBOURS_YET, region_of
from core.instruments.instrument import Instrument, Item
from core.instruments.item import SEPARATOR
from core.prediction.result import LISTED, Neighbour, Result

_RANK, _OUTCOME, _STRIP, _REGION = range(4)
_PITCH = 10
_Likeness = Literal["same", "alike", "differs"]
KEY = "· the same   ▪ differs in degree   ■ present in one, absent in the other"
BRIEF_KEY = "· same   ▪ differs in degree   ■ in one only"


class NeighbourTable(Table[Neighbour]):
    def __init__(self, instrument: Instrument) -> None:
        self._instrument = instrument
        self._items = list(instrument.predictors)
        self._compared: list[tuple[int, int, str]] = []  # each item's bit, place and answer
        self._looks: dict[_Likeness, tuple[int, QColor]] = {}  # half a mark's side, and its colour
        super().__init__(
            "Similar clients",
            [
                Column("#", lambda n: f"{n.rank:,}", tone=lambda n: "muted"),
                Column(
                    "Outcome",
                    lambda n: f"{MARKS[n.outcome]} {outcome_label(instrument, n.outcome, n.reason)}",
                    tone=lambda n: positive_tone(instrument) if n.outcome else "text",
                ),
                Column("Items", self._differences, draw=self._paint_strip),
                Column("Region", region_of),
            ],
            empty=NO_NEIGHBOURS_YET,
        )
        self.copyable = False
        self.setHorizontalHeader(_ItemHeader(self, self._items))
        self.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fit_columns()

    def show_result(self, result: Result | None) -> None:
        items, answered = result.compared(self._instrument) if result else (self._items, 0)
        if items != self._items:
            self._items[:] = items
            self._fit_columns()
        answers, place = result.answers if result else {}, self._instrument.position
        self._compared = [
            (bit, place[item.id], answers.get(item.id, ""))
            for bit, item in enumerate(items)
            if answered >> bit & 1
        ]
        self.show_neighbours(result.similar.nearest if result and result.similar else ())

    def show_neighbours(self, neighbours: Sequence[Neighbour]) -> None:
        # Measuring the widths again, or even repainting the heading, is too much for a key press.
        if len(neighbours) == len(self.rows):
            self.selectionModel().clear()
            self.scrollToTop()
            self.source.swap(neighbours)
        else:
            self.source.replace(neighbours, self.source.columns)
            self._fit_columns()
            self.doItemsLayout()  # now, or Qt would do it while painting, and paint again
        self.selected.emit(None)

    def differing(self, neighbour: Neighbour) -> list[Item]:
        return [self._items[bit] for bit, likeness in self._likeness(neighbour) if likeness != "same"]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.verticalHeader().setDefaultSectionSize(max(17, min(32, self.viewport().height() // LISTED)))
        self._fit_columns()
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        faint, strong = colors().qt("outline"), colors().qt("second")
        self._looks = {"same": (1, faint), "alike": (2, strong), "differs": (4, strong)}
        super().paintEvent(event)

    def _fit_columns(self) -> None:
        """Where there is little room, the outcome and the items have it first."""
        strip = _PITCH * len(self._items)
        left = self.viewport().width() - strip
        self.setColumnWidth(_STRIP, strip)
        self.setColumnWidth(_OUTCOME, max(120, min(152, left)))
        left -= self.columnWidth(_OUTCOME)
        for place, width in {_RANK: 34 if len(self.rows) < 100 else 68, _REGION: 60}.items():
            left -= width
            self.setColumnHidden(place, left < 0)
            self.setColumnWidth(place, width)

    def _likeness(self, neighbour: Neighbour) -> list[tuple[int, _Likeness]]:
        # The answers stop short of an added item that was skipped.
        codes, differs = dict(enumerate(neighbour.answers.split(SEPARATOR))), neighbour.differs
        return [
            (bit, "differs" if differs >> bit & 1 else "same" if codes.get(place, "") == answer else "alike")
            for bit, place, answer in self._compared
        ]

    def _paint_strip(self, painter: QPainter, cell: QRect, neighbour: Neighbour) -> None:
        left, middle, looks = cell.left() - PADDING + _PITCH // 2, cell.center().y(), self._looks
        for bit, likeness in self._likeness(neighbour):
            half, color = looks[likeness]
            painter.fillRect(left + bit * _PITCH - half, middle - half, 2 * half, 2 * half, color)

    def _differences(self, neighbour: Neighbour) -> str:
        labels = [item.label for item in self.differing(neighbour)]
        count = f"{len(labels)} of {len(self._compared)}"
        return f"Differs on {count}: {', '.join(labels)}" if labels else "No item differs"


class _ItemHeader(QHeaderView):
    """Each item's id, on its side above its marks, with its label as a tooltip."""

    def __init__(self, table: NeighbourTable, items: list[Item]) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._items = items
        self.setHighlightSections(False)
        self.setStretchLastSection(True)

    def sizeHint(self) -> QSize:
        longest = max(len(item.id) for item in self._items)
        return QSize(0, min(64, max(26, 6 * longest + 8)))

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        if place != _STRIP:
            super().paintSection(painter, rect, place)
            return
        painter.save()
        painter.fillRect(rect, colors().qt("card"))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, colors().qt("border"))
        painter.setFont(font(9))
        painter.setPen(colors().qt("muted"))
        painter.translate(rect.left(), rect.bottom() - 3)
        painter.rotate(-90)
        top = _PITCH - 2 - painter.fontMetrics().ascent()
        for bit, item in enumerate(self._items):
            painter.drawStaticText(0, top + bit * _PITCH, _shortened(item.id, rect.height() - 4))
        painter.restore()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        bit = (event.x() - self.sectionViewportPosition(_STRIP)) // _PITCH
        text = f"{self._items[bit].id}  {self._items[bit].label}" if 0 <= bit < len(self._items) else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True


@cache
def _shortened(item_id: str, room: int) -> QStaticText:
    text = QStaticText(QFontMetrics(font(9)).elidedText(item_id, Qt.TextElideMode.ElideMiddle, room))
    text.setTextFormat(Qt.TextFormat.PlainText)
    return text
