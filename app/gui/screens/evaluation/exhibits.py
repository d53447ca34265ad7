"""A ResultTable on the screen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.gui.widgets.basics import Button, Card, Label, Piece
from app.gui.widgets.tables import Column, Index, Table
from app.gui.widgets.theme import Tone, colors, font
from core.evaluation.comparison import TOO_SMALL, UNINFORMATIVE
from core.evaluation.exhibit import Heading, ResultTable, Value
from core.numbers import UNDEFINED
from core.sheets import as_csv

_Row = Sequence[Value]
_TALL_ROW = 34


class ExhibitTable(Table[_Row]):
    """It copies in full precision, with each end of an interval in a column of its own."""

    def __init__(self, name: str, *, synthetic: bool, stacked: bool = False) -> None:
        super().__init__(name)
        self._synthetic = synthetic
        self._natural: list[int] = []
        self.exhibit = ResultTable(name, (), ())
        self.horizontalHeader().setResizeContentsPrecision(60)
        if stacked:
            self.setItemDelegate(_Stacked(self))
            self.verticalHeader().setDefaultSectionSize(_TALL_ROW)

    def show_exhibit(self, exhibit: ResultTable) -> None:
        self.exhibit = exhibit
        columns = [
            Column(heading.title, partial(_text, heading, place), number=heading.style is not None)
            for place, heading in enumerate(exhibit.headings)
        ]
        self.show_rows(exhibit.rows, columns)
        self._natural = [self.columnWidth(place) for place in range(len(columns))]
        self._spread()

    def copy(self) -> None:
        """The selected rows if there are several, or else all."""
        sheet = self.exhibit.sheet(synthetic=self._synthetic)
        chosen = sorted({index.row() for index in self.selectedIndexes()})
        if len(chosen) > 1:
            sheet = replace(sheet, rows=[sheet.rows[n] for n in chosen])
        QApplication.clipboard().setText(as_csv(sheet, "\t"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        """Share spare width among the columns, so that the table fills its card."""
        spare = max(0, self.viewport().width() - sum(self._natural))
        for place, width in enumerate(self._natural):
            self.setColumnWidth(place, width + (spare + place) // len(self._natural))


class ExhibitCard(Card):
    def __init__(self, exhibit: ResultTable, *extras: Piece, synthetic: bool, stacked: bool = False) -> None:
        table = ExhibitTable(exhibit.title, synthetic=synthetic, stacked=stacked)
        note = Label("", "small", "muted", wrap=True)
        copy = Button("Copy", table.copy, "link")
        copy.setToolTip("Copy the table, to paste into a spreadsheet")
        super().__init__(exhibit.title, (table, 1), note, extras=(*extras, copy))
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.setSpacing(4)
        self.table, self.note = table, note
        self.show_exhibit(exhibit)

    def show_exhibit(self, exhibit: ResultTable) -> None:
        self.heading.setText(exhibit.title)
        self.table.show_exhibit(exhibit)
        self.note.setText(exhibit.footnote)
        self.note.setHidden(not exhibit.footnote)


class _Stacked(QStyledItemDelegate):
    """Puts an interval beneath its number, and a second mark beneath the first."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        top, beneath = self._lines(index)
        rect, align = option.rect.adjusted(8, 1, -8, -2), Qt.AlignmentFlag
        side = index.data(Qt.ItemDataRole.TextAlignmentRole) & align.AlignHorizontal_Mask
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected and option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colors().qt("accent"))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -2))
        painter.setPen(colors().qt(_tone(top, "text") if index.column() else "text"))
        painter.setFont(font(bold=index.row() == 0))
        painter.drawText(rect, side | (align.AlignTop if beneath else align.AlignVCenter), top)
        painter.setPen(colors().qt(_tone(beneath, "muted")))
        painter.setFont(font(11))
        painter.drawText(rect, side | align.AlignBottom, beneath)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        top, beneath = self._lines(index)
        widths = (
            QFontMetrics(font(bold=index.row() == 0)).horizontalAdvance(top),
            QFontMetrics(font(11)).horizontalAdvance(beneath),
        )
        return QSize(max(widths) + 18, _TALL_ROW)

    def _lines(self, index: Index) -> tuple[str, str]:
        text = index.data()
        if index.column() == 0:  # a group's name, in the user's own words
            return text, ""
        top, _, beneath = text.replace("; ", " (").partition(" (")
        return top, beneath.removesuffix(")")


def _tone(text: str, usual: Tone) -> Tone:
    return "warn" if text.endswith(UNINFORMATIVE) else "muted" if text in (TOO_SMALL, UNDEFINED) else usual


def _text(heading: Heading, place: int, row: _Row) -> str:
    return heading.text(row[place])
