"""A read-only table over any sequence. Cells are made only as they come into view."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QStaticText,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from app.gui.widgets.basics import Button, ButtonKind, tooltip
from app.gui.widgets.synthetic import is_synthetic
from app.gui.widgets.theme import Tone, colors, font
from app.text.synthetic import as_synthetic
from core.sheets import Sheet, as_csv

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT, TALL_ROW = 26, 34  # for one line, and for two
PADDING = 8  # at each side of a cell
_MEASURED = 30  # rows, to fit a column's width
_SMALL = 11  # pixels, of a cell's second line
_HEADING = 12  # pixels, as the style sheet has it
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WRAPPED = Qt.TextFlag.TextWordWrap.value


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    text: Callable[[T], str]
    number: bool = False  # aligned to the right
    stretch: bool = False  # takes spare width; otherwise it fits its content
    wraps: bool = False  # in a tall row with nothing beneath, it takes two lines for want of room
    tone: Callable[[T], Tone] | None = None
    tip: Callable[[T], str] | None = None
    strong: Callable[[T], bool] | None = None
    beneath: "Column[T] | None" = None  # a second, smaller line, such as an interval
    draw: Callable[[QPainter, QRect, T], None] | None = None  # in place of the text, which is still read out

    def whole(self, row: T) -> str:
        """Both lines as one."""
        more = self.beneath.text(row) if self.beneath else ""
        return f"{self.text(row)} ({more})" if more else self.text(row)


class RowsModel(QAbstractTableModel, Generic[T]):
    def __init__(self, columns: Sequence[Column[T]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: Sequence[T] = ()
        self.wraps = False  # whether a heading may take more lines

    def replace(self, rows: Sequence[T], columns: Sequence[Column[T]]) -> None:
        self.beginResetModel()
        self.rows, self.columns = rows, columns
        self.endResetModel()

    def swap(self, rows: Sequence[T]) -> None:
        """For as many other rows. It is quicker than `replace`."""
        self.rows = rows
        if rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self.columns) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        """For screen readers and tooltips. The view paints from the rows themselves."""
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or not index.isValid():
            return None
        column, row = self.columns[index.column()], self.rows[index.row()]
        return column.whole(row) if role == _Role.DisplayRole else tooltip((column.tip or column.whole)(row))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _Role.TextAlignmentRole:
            return (_RIGHT if column.number else _LEFT).value | (_WRAPPED if self.wraps else 0)
        return column.title if role == _Role.DisplayRole else None


class Table(QTableView, Generic[T]):
    """Ctrl+C copies the selected rows, or else all, ready to paste into a spreadsheet.

    No list of clients is `copyable`, or copying would be an export that nobody audits.
    """

    opened = Signal(object)  # a row, by Enter or a double click
    selected = Signal(object)  # a row, or None

    def __init__(
        self,
        name: str,
        columns: Sequence[Column[T]] = (),
        *,
        empty: str = "",
        copyable: bool = True,
        one_row: bool = False,
    ) -> None:
        super().__init__()
        self.empty, self.copyable = empty, copyable
        self.spreads = False  # whether all columns share any spare width, and headings wrap for want of it
        self.source = RowsModel(columns, self)
        self._widths: list[tuple[int, int]] = []  # of each column, wrapped and unwrapped
        self._fitted: tuple[int, int] | None = None  # the rows to be as tall as, and the room beneath them
        # The same few words fill most cells, and laying them out is most of the cost of drawing them.
        self._laid_out = lru_cache(maxsize=2048)(_lay_out)
        self.setModel(self.source)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        if one_row:
            self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.source.modelAboutToBeReset.connect(self._forget_widths)
        self.doubleClicked.connect(self._open)
        self.selectionModel().selectionChanged.connect(self._select)
        self._fit_columns()

    @property
    def rows(self) -> Sequence[T]:
        return self.source.rows

    @property
    def row_height(self) -> int:
        return self.verticalHeader().defaultSectionSize()

    def show_rows(self, rows: Sequence[T], columns: Sequence[Column[T]] | None = None) -> None:
        self.source.replace(rows, self.source.columns if columns is None else columns)
        self._fit_columns()
        self._select()

    def selectRow(self, row: int) -> None:
        """Qt's own takes a Shift or Ctrl that is held, as after a shortcut, for part of a click."""
        if (index := self.source.index(row, max(0, self.columnAt(0)))).isValid():
            way = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(index, way.ClearAndSelect | way.Rows)

    def current(self) -> T | None:
        index = self.currentIndex()
        return self.rows[index.row()] if self.selectionModel().isSelected(index) else None

    def fit_height(self, most: int = 1_000, *, foot: int = 12) -> None:
        """Be just as tall as the rows, for a short table on a page that scrolls."""
        self._fitted = max(1, min(most, len(self.rows))), foot
        self._fit_height()

    def sheet(self, rows: Sequence[T] | None = None) -> Sheet:
        """The table as shown."""
        columns = self.source.columns
        cells = [[column.whole(row) for column in columns] for row in (self.rows if rows is None else rows)]
        return Sheet(self.accessibleName(), [column.title for column in columns], cells)

    def copy(self) -> None:
        chosen = [self.rows[place] for place in self._selected_places()]
        sheet = self.sheet(chosen or None)
        QApplication.clipboard().setText(as_csv(as_synthetic(sheet) if is_synthetic(self) else sheet, "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            if self.copyable:
                self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def sizeHintForColumn(self, place: int) -> int:
        return self._cells_width(self.source.columns[place], wrapped=False)

    def paintEvent(self, event: QPaintEvent) -> None:
        """All cells in one pass. Qt would ask Python for seven roles of each, and miss the frame."""
        theme, height, area = colors(), self.row_height, self.viewport().rect()
        first = max(0, self.rowAt(0))
        numbers = range(first, min(len(self.rows), first + area.height() // height + 2))
        shown = [(self.rowViewportPosition(number), self.rows[number]) for number in numbers]
        with QPainter(self.viewport()) as painter:
            for chosen in self.selectionModel().selection().toList():
                cells = self.visualRect(chosen.topLeft()).united(self.visualRect(chosen.bottomRight()))
                painter.fillRect(cells & area, theme.qt("accent_soft"))
            rule = theme.qt("sunken")
            for top, _ in shown:
                painter.fillRect(0, top + height - 1, area.width(), 1, rule)
            for place, column in enumerate(self.source.columns):
                left, width = self.columnViewportPosition(place), self.columnWidth(place)
                if width and -width < left < area.width():
                    self._paint_column(painter, column, left + PADDING, width - 2 * PADDING, shown)
            if not shown:
                painter.setPen(theme.qt("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(16, 0, -16, 0), flags, self.empty)

    def _paint_column(
        self, painter: QPainter, column: Column[T], left: int, room: int, shown: Sequence[tuple[int, T]]
    ) -> None:
        height, theme, line_height = self.row_height, colors(), self.fontMetrics().height()
        pen: tuple[Tone, bool, bool] | None = None

        def choose_pen(line: Column[T], row: T, small: bool) -> bool:
            nonlocal pen
            tone: Tone = line.tone(row) if line.tone else "muted" if small else "text"
            bold = _strong(line, row)
            if pen != (tone, small, bold):
                pen = tone, small, bold
                painter.setPen(theme.qt(tone))
                painter.setFont(font(_SMALL) if small else font(bold=bold))
            return bold

        def write(line: Column[T], row: T, top: int, small: bool) -> None:
            text, width = self._laid_out(line.text(row), small, choose_pen(line, row, small), room)
            painter.drawStaticText(left + room - width if column.number else left, top, text)

        for top, row in shown:
            if column.draw:
                column.draw(painter, QRect(left, top, room, height), row)
            elif column.beneath and column.beneath.text(row):
                write(column, row, top + height // 2 - line_height + 1, False)
                write(column.beneath, row, top + height // 2 + 1, True)
            elif column.wraps:
                choose_pen(column, row, False)
                painter.drawText(QRect(left, top, room, height), _LEFT.value | _WRAPPED, column.text(row))
            else:
                write(column, row, top + (height - line_height) // 2, False)

    def _cells_width(self, column: Column[T], *, wrapped: bool) -> int:
        def width(text: str, small: bool, bold: bool, halved: bool) -> int:
            words = text.split() if halved else ()
            halves = ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words)))
            ways = (text,), *halves
            return min(max(self._laid_out(line, small, bold, None)[1] for line in way) for way in ways)

        texts = set()
        for row in map(self.rows.__getitem__, range(min(_MEASURED, len(self.rows)))):
            if column.beneath and (more := column.beneath.text(row)):
                texts.add((more, True, _strong(column.beneath, row), False))
                texts.add((column.text(row), False, _strong(column, row), False))
            else:
                texts.add((column.text(row), False, _strong(column, row), wrapped))
        return max((width(*text) for text in texts), default=0) + 2 * PADDING + 1

    def _forget_widths(self) -> None:
        """Qt resizes the view in the midst of a reset, when the columns that were measured are gone."""
        self._widths = []

    def _fit_columns(self) -> None:
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        widths = []
        for place, column in enumerate(self.source.columns):
            header.setSectionResizeMode(place, mode.Stretch if column.stretch else mode.Interactive)
            if self.spreads:
                most = self._cells_width(column, wrapped=False)
                least = self._cells_width(column, wrapped=True) if column.wraps else most
                wrapped, whole = (_heading_size(column.title, room).width() for room in (0, 10_000))
                widths.append((max(least, wrapped), max(most, whole)))
            elif not column.stretch:
                self.resizeColumnToContents(place)
        self._widths = widths
        self._spread()

    def _spread(self) -> None:
        """Short of room, each column gives up the same share of what wrapping could save."""
        if not self._widths:
            return
        room, (least, most) = self.viewport().width(), map(sum, zip(*self._widths, strict=True))
        share = min(1, max(0, room - least) / max(1, most - least))
        widths = [wrapped + int(share * (whole - wrapped)) for wrapped, whole in self._widths]
        spare, heights = max(0, room - sum(widths)), []
        for place, column in enumerate(self.source.columns):
            self.setColumnWidth(place, width := widths[place] + (spare + place) // len(widths))
            heights.append(_heading_size(column.title, width).height())
        self.source.wraps = True
        self.horizontalHeader().setMinimumHeight(max(heights))
        self.updateGeometries()
        self._fit_height()

    def _fit_height(self) -> None:
        if self._fitted:
            (rows, foot), header = self._fitted, self.horizontalHeader()
            if header.length() > self.viewport().width():
                foot = max(foot, self.horizontalScrollBar().sizeHint().height())
            top = max(header.minimumHeight(), header.sizeHint().height())
            self.setFixedHeight(top + rows * self.row_height + foot)

    def _selected_places(self) -> list[int]:
        return sorted({index.row() for index in self.selectedIndexes()})

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self.rows[index.row()])

    def _select(self) -> None:
        self.selected.emit(self.current())


class RowButton(Button, Generic[T]):
    """It acts on a table's selected row, and is off unless there is one that it `applies` to."""

    def __init__(
        self,
        text: str,
        table: Table[T],
        act: Callable[[T], object],
        kind: ButtonKind = "plain",
        applies: Callable[[T], object] = lambda row: True,
    ) -> None:
        super().__init__(text, self._run, kind)
        self._table, self._act, self._applies = table, act, applies
        self.setEnabled(False)
        table.selected.connect(self._follow)

    def _follow(self, row: T | None) -> None:
        self.setEnabled(row is not None and bool(self._applies(row)))

    def _run(self) -> None:
        if (row := self._table.current()) is not None and self._applies(row):
            self._act(row)


def _strong(column: Column[T], row: T) -> bool:
    return bool(column.strong and column.strong(row))


def _heading_size(title: str, width: int) -> QSize:
    """With its padding, and wider than `width` only if one of its words is."""
    room = max(1, width - 2 * PADDING)
    box = QFontMetrics(font(_HEADING)).boundingRect(0, 0, room, 0, _WRAPPED, title)
    return box.size() + QSize(2 * PADDING + 2, PADDING + 1)


def _lay_out(text: str, small: bool, bold: bool, room: int | None) -> tuple[QStaticText, int]:
    """One line, cut short to fit the room, and its width."""
    face = font(_SMALL) if small else font(bold=bold)
    laid_out = QStaticText(text := " ".join(text.splitlines()))
    laid_out.setTextFormat(Qt.TextFormat.PlainText)
    laid_out.prepare(font=face)
    if room is not None and laid_out.size().width() > room:
        laid_out.setText(QFontMetrics(face).elidedText(text, Qt.TextElideMode.ElideRight, room))
        laid_out.prepare(font=face)
    return laid_out, math.ceil(laid_out.size().width())
