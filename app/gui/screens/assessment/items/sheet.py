"""All of the rows under their sections: in one column, or in two where one would not fit the screen."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QScrollArea

from app.gui.screens.assessment.items.grid import LINE, Grid
from app.gui.screens.assessment.items.row import ItemRow
from app.gui.screens.assessment.items.rows import item_row
from app.gui.widgets.basics import ElidedLabel, Piece, column, panel
from core.instruments.item import Item

# Rows and headings that one column has room for on a screen 768 pixels high.
_MOST_LINES = 22
_BETWEEN = 6


class ItemSheet(QScrollArea):
    def __init__(self, items: Sequence[Item]) -> None:
        super().__init__()
        items = _by_section(items)
        self._single = Grid.fitting(items)
        self.rows = [item_row(item, self._single) for item in items]
        cut = _second_column(items)
        self._halves = [half for half in (self.rows[:cut], self.rows[cut:]) if half]
        self._compact = [Grid.fitting([row.item for row in half], compact=True) for half in self._halves]
        self._columns = column(spacing=0)
        for half in self._halves:
            self._columns.addLayout(column(*_with_headings(half), None, spacing=0))
        self.setWidget(content := panel(self._columns))
        content.setObjectName("content")
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(min(self._single.within(0).width, 600) + 10)

    @property
    def long(self) -> bool:
        return len(self._halves) > 1

    def sizeHint(self) -> QSize:
        width = sum(grid.width + _BETWEEN for grid in self._compact) if self.long else self._single.width
        return QSize(width, super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Its own width, since the viewport's would change as the scroll bar came and went.
        least = sum(grid.within(0).width for grid in self._compact) + _BETWEEN
        beside, way = self.long and self.width() >= least, QBoxLayout.Direction
        self._columns.setDirection(way.LeftToRight if beside else way.TopToBottom)
        self._columns.setSpacing(_BETWEEN if beside else 0)
        for place, (half, compact) in enumerate(zip(self._halves, self._compact, strict=True)):
            self._columns.setStretch(place, compact.width if beside else len(half))
            for row in half:
                row.set_grid(compact if beside else self._single, tallest=28 if self.long else 42)
        super().resizeEvent(event)


def _by_section(items: Sequence[Item]) -> list[Item]:
    """An item added to a clinic's instrument comes last there, but is asked with the rest of its section."""
    ordered: list[Item] = []
    for item in items:
        alike = [place for place, other in enumerate(ordered, 1) if item.section == other.section != ""]
        ordered.insert(alike[-1] if alike else len(ordered), item)
    return ordered


def _second_column(items: Sequence[Item]) -> int:
    """Where it begins: at a section's start if one is near the middle, or at the end if none is needed."""
    starts = [
        n for n, item in enumerate(items) if item.section and (not n or item.section != items[n - 1].section)
    ]
    if len(items) + len(starts) <= _MOST_LINES:
        return len(items)
    middle = (len(items) + 1) // 2
    return min(
        (n for n in reversed(starts) if abs(n - middle) <= 3), key=lambda n: abs(n - middle), default=middle
    )


def _with_headings(rows: Sequence[ItemRow]) -> list[Piece]:
    pieces: list[Piece] = []
    for section, members in groupby(rows, lambda row: row.item.section):
        if section:
            pieces.append(heading := ElidedLabel(section, "strong"))
            heading.setFixedHeight(LINE)
            heading.setAlignment(Qt.AlignmentFlag.AlignBottom)
            heading.setContentsMargins(8, 0, 0, 1)
        pieces += [(row, 100) for row in members]
    return pieces
