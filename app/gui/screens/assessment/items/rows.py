"""The two kinds of line: one for codes, and one for a number."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleValueChangeEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import QAccessibleWidget

from app.gui.screens.assessment.items.grid import GAP, NUMBER_WIDTH, Grid, chip_widths
from app.gui.screens.assessment.items.row import ItemRow
from app.gui.widgets.basics import restyle
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.theme import colors, font
from app.text.instruments import items as words
from core.errors import UserError
from core.instruments.item import Item
from core.numbers import plain

FRAMELESS = "border-color: transparent; background: transparent"  # of an input that is only to be read


class CodeRow(ItemRow):
    """Typing a code answers and moves on. For a long code, its first letters and Enter will do."""

    def __init__(self, item: Item, grid: Grid, *, spelt_out: bool = False) -> None:
        super().__init__(item, grid)
        self._typed, self._spelt_out = "", spelt_out
        self._chips = [f"  {code}  {m}  " if spelt_out else code for code, m in item.codes.items()]
        self._widths = chip_widths(self._chips)
        self.setAccessibleName(f"{item.id} {item.label}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # and by a press, but not by a stray second click

    @property
    def legend(self) -> str:
        return "" if self._spelt_out else super().legend

    @property
    def value(self) -> str:
        """What a screen reader says of the answer."""
        if self.code is None:
            return words.SKIPPED if self.skipped else words.UNANSWERED
        return f"{self.code} {self.item.meaning(self.code)}"

    def set_code(self, code: str | None) -> None:
        changed = code != self.code
        super().set_code(code)
        if changed and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleValueChangeEvent(self, self.value))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._navigate(event):
            return
        key, codes = event.key(), list(self.item.codes)
        chord = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        # A key held down would otherwise answer, or clear, one item after another.
        if self.read_only or chord or event.isAutoRepeat():
            event.ignore()
        elif key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            if key == Qt.Key.Key_Backspace and self.code is None and not self._typed and not self._refused:
                self.moved.emit(-1)
            else:
                self._choose(None)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            place = codes.index(self.code) if self.code in codes else -1
            place += 1 if key == Qt.Key.Key_Right else -1
            if 0 <= place < len(codes):
                self._choose(codes[place])
        elif event.text().strip() and event.text().isprintable():
            self._type(self._typed + event.text())
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus(Qt.FocusReason.MouseFocusReason)
        if self.read_only or event.button() != Qt.MouseButton.LeftButton:
            return
        for code, box in zip(self.item.codes, self._boxes(), strict=True):
            if box.left() <= event.position().x() <= box.right():
                self._choose(code)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Not a press: the first click may have opened this draft from a list, and would change an answer."""

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._begin_afresh(self.legend)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._begin_afresh("")

    def _begin_afresh(self, hint: str) -> None:
        self._typed = ""
        self.set_code(self.code)
        self.hinted.emit(hint, False)

    def _type(self, typed: str) -> None:
        known = (*self.item.codes, *self.item.missing)
        matches = [code for code in known if code.casefold().startswith(typed.casefold())]
        if not matches:
            self._typed = ""
            self._refuse(words.no_such_code(typed, self.item))
            return
        whole = [code for code in matches if len(code) == len(typed)]
        meant = whole or matches
        self._choose(self.item.read(meant[0]) if len(meant) == 1 else None)
        # Moving on any sooner would send the rest of the code to the next item.
        if whole == matches:
            self.moved.emit(1)
        else:
            self._typed = typed

    def _choose(self, code: str | None) -> None:
        if self._refused:
            self.hinted.emit(self.legend, False)
        self._typed, changed = "", code != self.code
        self.set_code(code)
        if changed:
            self.answered.emit()

    def _status(self) -> str:
        if self._spelt_out:
            return ""
        return f"{self._typed.upper()}…" if self._typed and self.code is None else super()._status()

    def _boxes(self) -> list[QRectF]:
        height, left, boxes = min(self.height() - 3, 24), self.grid.codes, []
        for width in self._widths:
            boxes.append(QRectF(left, (self.height() - height) // 2, width - 2, height))
            left += width
        return boxes

    def _answer_width(self) -> int:
        return max(self._widths)

    def _paint_codes(self, painter: QPainter) -> None:
        theme = colors()
        if self.signed or self.skipped:
            painter.setFont(font(bold=True))
            answer = self.item.meaning(self.code) if self.code and self._spelt_out else self.code or ""
            self._text(painter, answer, self.grid.codes + GAP, self.width(), "text")
            return
        for code, text, box in zip(self.item.codes, self._chips, self._boxes(), strict=True):
            chosen = code == self.code
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.qt("accent" if chosen else "card" if self.hasFocus() else "sunken"))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(theme.qt("on_accent" if chosen else "muted"))
            painter.setFont(font(bold=chosen))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


class NumberRow(ItemRow):
    """A number, then Enter. While the text is refused, the item is unanswered."""

    def __init__(self, item: Item, grid: Grid) -> None:
        super().__init__(item, grid)
        self._edit = TextInput(f"{item.id} {item.label}", hint="–".join(map(plain, item.range or ())))
        self._edit.setParent(self)
        self._edit.setProperty("compact", True)
        self._edit.installEventFilter(self)
        self._edit.textEdited.connect(self._read)
        self.setFocusProxy(self._edit)

    def set_code(self, code: str | None) -> None:
        super().set_code(code)
        self._edit.setText(code or "")
        restyle(self._edit, "invalid", False)

    def set_read_only(self, read_only: bool) -> None:
        super().set_read_only(read_only)
        self._edit.setReadOnly(read_only)

    def set_signed(self, signed: bool) -> None:
        super().set_signed(signed)
        self._edit.setStyleSheet(FRAMELESS if signed else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._edit.setGeometry(self.grid.codes, 1, NUMBER_WIDTH, self.height() - 2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._refused &= self.code is None
            self.hinted.emit(self.legend if event.type() == QEvent.Type.FocusIn else "", False)
            self.update()
        return isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._navigate(event)

    def _read(self, text: str) -> None:
        try:
            super().set_code(self.item.read(text))
            self.hinted.emit(self.legend, False)
        except UserError as error:
            self.code = None
            self._refuse(str(error))
        restyle(self._edit, "invalid", self._refused)
        self.answered.emit()


class _SpokenRow(QAccessibleWidget):
    """A row paints its own answer, so a screen reader must be told of it."""

    def text(self, kind: QAccessible.Text) -> str:
        row = self.object()
        return (
            row.value if kind == QAccessible.Text.Value and isinstance(row, CodeRow) else super().text(kind)
        )

    def state(self) -> QAccessible.State:
        state, row = super().state(), self.object()
        state.readOnly = isinstance(row, CodeRow) and row.read_only
        return state


def _spoken(kind: str, widget: QObject) -> QAccessibleWidget | None:
    return _SpokenRow(widget, QAccessible.Role.ComboBox) if isinstance(widget, CodeRow) else None


QAccessible.installFactory(_spoken)


def item_row(item: Item, grid: Grid) -> ItemRow:
    return CodeRow(item, grid) if item.codes else NumberRow(item, grid)
