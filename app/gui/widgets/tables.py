"""A read-only table over any sequence. Cells are made only as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from app.gui.widgets.basics import tooltip
from app.gui.widgets.theme import Tone, colors
from core.sheets import Sheet, as_csv

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 26
_ROOT = QModelIndex()
# As plain numbers: Qt asks for seven roles of every cell at each paint, and enums are slow to compare.
_TEXT, _ALIGN, _COLOR, _TIP = (
    int(role)
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.TextAlignmentRole,
        Qt.ItemDataRole.ForegroundRole,
        Qt.ItemDataRole.ToolTipRole,
    )
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    text: Callable[[T], str]
    number: bool = False  # aligned to the right
    stretch: bool = False  # takes spare width; otherwise it fits its content
    tone: Callable[[T], Tone] | None = None
    tip: Callable[[T], str] | None = None


class RowsModel(QAbstractTableModel, Generic[T]):
    def __init__(self, columns: Sequence[Column[T]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: Sequence[T] = ()

    def replace(self, rows: Sequence[T], columns: Sequence[Column[T]]) -> None:
        self.beginResetModel()
        self.rows, self.columns = rows, columns
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _ALIGN, _COLOR, _TIP) or not index.isValid():
            return None
        column = self.columns[index.column()]
        if role == _ALIGN:
            return _RIGHT if column.number else _LEFT
        if role == _COLOR:
            return colors().qt(column.tone(self.rows[index.row()])) if column.tone else None
        row = self.rows[index.row()]
        return column.text(row) if role == _TEXT else tooltip((column.tip or column.text)(row))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _ALIGN) or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        return column.title if role == _TEXT else (_RIGHT if column.number else _LEFT)


class Table(QTableView, Generic[T]):
    """Ctrl+C copies the selected rows, or else all, ready to paste into a spreadsheet."""

    opened = Signal(object)  # a row, by Enter or a double click
    selected = Signal(object)  # a row, or None

    def __init__(self, name: str, columns: Sequence[Column[T]] = (), *, empty: str = "") -> None:
        super().__init__()
        self.empty = empty
        self.copyable = True  # but no list of clients, or copying would be an export that nobody audits
        self.source = RowsModel(columns, self)
        self.setModel(self.source)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.doubleClicked.connect(self._open)
        self.selectionModel().selectionChanged.connect(self._select)
        self._fit_columns()

    @property
    def rows(self) -> Sequence[T]:
        return self.source.rows

    def show_rows(self, rows: Sequence[T], columns: Sequence[Column[T]] | None = None) -> None:
        self.source.replace(rows, self.source.columns if columns is None else columns)
        self._fit_columns()
        self._select()

    def current(self) -> T | None:
        index = self.currentIndex()
        return self.rows[index.row()] if self.selectionModel().isSelected(index) else None

    def fit_height(self, most: int = 1_000) -> None:
        """Be just as tall as the rows, for a short table on a page that scrolls."""
        rows = max(1, min(most, len(self.rows)))
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows * ROW_HEIGHT + 12)

    def sheet(self, rows: Sequence[T] | None = None) -> Sheet:
        """The table as shown."""
        columns = self.source.columns
        cells = [[column.text(row) for column in columns] for row in (self.rows if rows is None else rows)]
        return Sheet(self.accessibleName(), [column.title for column in columns], cells)

    def copy(self) -> None:
        if not self.copyable:
            return
        chosen = sorted({index.row() for index in self.selectedIndexes()})
        QApplication.clipboard().setText(as_csv(self.sheet([self.rows[n] for n in chosen] or None), "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.rows):
            with QPainter(self.viewport()) as painter:
                painter.setPen(colors().qt("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), flags, self.empty)

    def _fit_columns(self) -> None:
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        for place, column in enumerate(self.source.columns):
            header.setSectionResizeMode(place, mode.Stretch if column.stretch else mode.Interactive)
            if not column.stretch:
                self.resizeColumnToContents(place)

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self.rows[index.row()])

    def _select(self) -> None:
        self.selected.emit(self.current())
