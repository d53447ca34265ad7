"""What every line of the form does: show an item and its answer, and move on by the keyboard."""

import sys
from dataclasses import replace

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.gui.screens.assessment.items.grid import GAP, LINE, Grid, codes_width
from app.gui.widgets.basics import tooltip
from app.gui.widgets.theme import Tone, colors, font
from app.text.instruments import items as words
from core.instruments.item import Item

_ROOM_FOR_BOTH = 140  # pixels, for an answer's meaning and another answer on one line
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def _num_lock_is_off(event: QKeyEvent) -> bool:
    """The keypad's digits then arrive as arrows and the like. A Mac flags even its true arrows so."""
    keypad = bool(event.modifiers() & Qt.KeyboardModifier.KeypadModifier) and sys.platform != "darwin"
    return keypad and Qt.Key.Key_Insert <= event.key() <= Qt.Key.Key_PageDown


class ItemRow(QWidget):
    """An item's id, label and answer, and beside them another assessment's answer."""

    answered = Signal()  # by the user, clearing included
    moved = Signal(int)  # a request to go this many rows down
    hinted = Signal(str, bool)  # what may be typed here, and whether something has just been refused

    def __init__(self, item: Item, grid: Grid) -> None:
        super().__init__()
        self.item, self._codes_width = item, codes_width(item)
        self.code: str | None = None
        self.read_only = self.signed = self.skipped = self._refused = False
        self._beside, self._stands_out = "", False
        self.setToolTip(tooltip(words.item_tooltip(item)))
        self.set_grid(grid)

    @property
    def grid(self) -> Grid:
        if not self.signed:
            return self._widest.within(self.width(), self._codes_width)
        grid = self._widest.within(self.width())
        return replace(grid, meaning=grid.codes + self._answer_width() + GAP)

    @property
    def legend(self) -> str:
        return words.legend(self.item)

    def set_grid(self, grid: Grid, *, tallest: int = 42) -> None:
        self._widest = grid
        self.setMinimumSize(grid.within(0).width, LINE)
        self.setMaximumHeight(tallest)

    def set_code(self, code: str | None) -> None:
        self.code, self._refused = code, False
        self._describe("")

    def set_skipped(self, skipped: bool) -> None:
        if skipped != self.skipped:
            self.skipped = skipped
            self._describe("")

    def set_read_only(self, read_only: bool) -> None:
        self.read_only = read_only

    def set_signed(self, signed: bool) -> None:
        """A record shows its answers, and not the choices that it can no longer take."""
        self.signed = signed
        self.update()

    def set_beside(self, text: str, *, stands_out: bool = False) -> None:
        if (text, stands_out) != (self._beside, self._stands_out):
            self._beside, self._stands_out = text, stands_out
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, grid = colors(), self.grid
        ink: Tone = "muted" if self.skipped else "text"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus() and self.signed:
                painter.fillRect(0, 0, 3, self.height(), theme.qt("outline"))
            elif self.hasFocus() or self._refused:
                painter.fillRect(self.rect(), theme.qt("bad_soft" if self._refused else "accent_soft"))
                painter.fillRect(0, 0, 3, self.height(), theme.qt("bad" if self._refused else "accent"))
            self._text(painter, self.item.label, grid.label, grid.codes - GAP // 2, ink)
            self._paint_codes(painter)
            self._paint_remarks(painter, grid.meaning, ink)
            painter.setFont(font(11))
            self._text(painter, self.item.id, GAP, grid.label, "muted")

    def _answer_width(self) -> int:
        return self._codes_width

    def _paint_codes(self, painter: QPainter) -> None:
        pass

    def _paint_remarks(self, painter: QPainter, left: int, ink: Tone) -> None:
        """The answer's meaning and the other answer: side by side, or one above the other if need be."""
        small = font(11, bold=self._stands_out)
        stacked = bool(self._beside) and self.width() - left < _ROOM_FOR_BOTH and self.height() >= 25
        start = left if stacked else self.width() - QFontMetrics(small).horizontalAdvance(self._beside) - 4
        shift, end = (6, self.width()) if stacked else (0, start)
        painter.setFont(small)
        self._text(
            painter, self._beside, start, self.width(), "second" if self._stands_out else "muted", shift
        )
        painter.setFont(font(12))
        self._text(painter, self._status(), left, end, "bad" if self._refused else ink, -shift)

    def _status(self) -> str:
        if self._refused or self.skipped:
            return words.NOT_VALID if self._refused else words.SKIPPED
        return self.item.codes.get(self.code or "", "")

    def _text(self, painter: QPainter, text: str, left: int, right: int, color: Tone, down: int = 0) -> None:
        if text and right > left:
            painter.setPen(colors().qt(color))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, right - left)
            painter.drawText(QRect(left, down, right - left, self.height()), _LEFT, shown)

    def _refuse(self, why: str) -> None:
        self._refused = True
        self._describe(why)
        self.hinted.emit(why, True)
        # Whoever types from a paper form is not looking, and the next code would land on this item.
        QApplication.beep()

    def _describe(self, refusal: str) -> None:
        self.setAccessibleDescription(refusal or words.guidance(self.item))
        self.update()

    def _navigate(self, event: QKeyEvent) -> bool:
        """Whether the key was one that moves to another row, or else must do nothing."""
        if _num_lock_is_off(event) and not self.read_only:
            self._refuse(words.NUM_LOCK)
            return True
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        steps = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1}
        if step := steps.get(Qt.Key(event.key()), 0):
            self.moved.emit(step)
        return bool(step)
