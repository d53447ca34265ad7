"""One line of the form for each item, made for the keyboard."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import restyle, tooltip
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.theme import colors, font
from core.errors import UserError
from core.instruments.instrument import Item
from core.numbers import plain

_GAP, _CHIP, _NUMBER_WIDTH, _BESIDE = 8, 22, 72, 50
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Grid:
    """Where the columns begin, the same in every row."""

    label: int
    codes: int
    meaning: int
    width: int

    @classmethod
    def fitting(cls, items: Sequence[Item]) -> "Grid":
        small, normal = QFontMetrics(font(11)), QFontMetrics(font())
        label = min(70, max(small.horizontalAdvance(item.id) for item in items)) + 2 * _GAP
        codes = label + min(220, max(normal.horizontalAdvance(item.label) for item in items)) + _GAP
        meaning = codes + max(map(_codes_width, items)) + _GAP
        longest = max((normal.horizontalAdvance(m) for item in items for m in item.codes.values()), default=0)
        return cls(label, codes, meaning, meaning + min(120, max(70, longest)) + _BESIDE)

    def within(self, width: int, codes_width: int = 0) -> "Grid":
        """In a narrow window the labels give way, as far as a row's own codes need it."""
        short = max(0, min(self.width - width, self.codes - self.label - 130))
        codes = max(self.codes - short, min(self.codes, self.meaning - short - codes_width - _GAP))
        return Grid(self.label, codes, self.meaning - short, self.width - short)


def _codes_width(item: Item) -> int:
    return sum(_chip_widths(list(item.codes))) or _NUMBER_WIDTH


def _chip_widths(texts: Sequence[str]) -> list[int]:
    metrics = QFontMetrics(font(bold=True))
    return [max(_CHIP, metrics.horizontalAdvance(text) + 12) for text in texts]


class ItemRow(QWidget):
    """An item's id, label and answer, and beside them another assessment's answer."""

    answered = Signal()  # by the user, clearing included
    moved = Signal(int)  # a request to go this many rows down
    hinted = Signal(str, bool)  # what may be typed here, and whether something has just been refused

    def __init__(self, item: Item, grid: Grid) -> None:
        super().__init__()
        self.item, self._widest = item, grid
        self._codes_width = _codes_width(item)
        self.code: str | None = None
        self.read_only = False
        self._refused = False
        self._beside, self._stands_out = "", False
        self.setMinimumSize(grid.within(0).width, 23)
        self.setMaximumHeight(42)

    @property
    def grid(self) -> Grid:
        return self._widest.within(self.width(), self._codes_width)

    def set_code(self, code: str | None) -> None:
        self.code, self._refused = code, False
        self.setAccessibleDescription("Unanswered" if code is None else self.item.meaning(code))
        self.update()

    def set_read_only(self, read_only: bool) -> None:
        self.read_only = read_only

    def set_beside(self, text: str, *, stands_out: bool = False) -> None:
        if (text, stands_out) != (self._beside, self._stands_out):
            self._beside, self._stands_out = text, stands_out
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, grid = colors(), self.grid
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus() or self._refused:
                painter.fillRect(self.rect(), theme.qt("bad_soft" if self._refused else "accent_soft"))
                painter.fillRect(0, 0, 3, self.height(), theme.qt("bad" if self._refused else "accent"))
            self._text(painter, self.item.label, grid.label, grid.codes, "text")
            self._paint_codes(painter)
            painter.setFont(font(11, bold=self._stands_out))
            end = self.width() - painter.fontMetrics().horizontalAdvance(self._beside) - 4
            self._text(painter, self._beside, end, self.width(), "second" if self._stands_out else "muted")
            painter.setFont(font())
            self._text(painter, self._status(), grid.meaning, end - 2, "bad" if self._refused else "text")
            painter.setFont(font(11))
            self._text(painter, self.item.id, _GAP, grid.label, "muted")

    def _paint_codes(self, painter: QPainter) -> None:
        pass

    def _status(self) -> str:
        return "Not valid" if self._refused else self.item.codes.get(self.code or "", "")

    def _text(self, painter: QPainter, text: str, left: int, right: int, color: str) -> None:
        if text:
            painter.setPen(colors().qt(color))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, right - left)
            painter.drawText(QRect(left, 0, right - left, self.height()), _LEFT, shown)

    def _refuse(self, why: str) -> None:
        self._refused = True
        self.setAccessibleDescription(why)
        self.hinted.emit(why, True)
        self.update()

    def _navigate(self, event: QKeyEvent) -> bool:
        """Whether the key was one that moves to another row."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        steps = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1}
        if step := steps.get(Qt.Key(event.key()), 0):
            self.moved.emit(step)
        return bool(step)


class CodeRow(ItemRow):
    """Typing a code answers and moves on. For a long code, its first letters and Enter will do."""

    def __init__(self, item: Item, grid: Grid, *, spelt_out: bool = False) -> None:
        super().__init__(item, grid)
        self._typed, self._spelt_out = "", spelt_out
        self._chips = [f"  {code}  {m}  " if spelt_out else code for code, m in item.codes.items()]
        self._widths = _chip_widths(self._chips)
        self.setAccessibleName(f"{item.id} {item.label}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        lines = (f"{code}  {meaning}" for code, meaning in item.codes.items())
        self.setToolTip(tooltip("\n".join([item.label, *lines])))

    @property
    def legend(self) -> str:
        if self._spelt_out:
            return ""
        return "  ·  ".join(
            f"{code} {m}".replace(" ", "\N{NO-BREAK SPACE}") for code, m in self.item.codes.items()
        )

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
            place = (
                0 if self.code is None else codes.index(self.code) + (1 if key == Qt.Key.Key_Right else -1)
            )
            self._choose(codes[min(max(place, 0), len(codes) - 1)])
        elif event.text().strip() and event.text().isprintable():
            self._type(self._typed + event.text())
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.read_only or event.button() != Qt.MouseButton.LeftButton:
            return
        for code, box in zip(self.item.codes, self._boxes(), strict=True):
            if box.left() <= event.position().x() <= box.right():
                self._choose(code)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._typed = ""
            self.set_code(self.code)
            self.hinted.emit(self.legend if event.type() == QEvent.Type.FocusIn else "", False)
        return super().event(event)

    def _type(self, typed: str) -> None:
        known = (*self.item.codes, *self.item.missing)
        matches = [code for code in known if code.casefold().startswith(typed.casefold())]
        if not matches:
            self._typed = ""
            self._refuse(f"There is no code “{typed}” here.  {self.legend}")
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
        height, left, boxes = min(self.height() - 4, 24), self.grid.codes, []
        for width in self._widths:
            boxes.append(QRectF(left, (self.height() - height) // 2, width - 2, height))
            left += width
        return boxes

    def _paint_codes(self, painter: QPainter) -> None:
        theme = colors()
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

    @property
    def legend(self) -> str:
        return f"A number from {' to '.join(map(plain, self.item.range or ()))}, then Enter"

    def set_code(self, code: str | None) -> None:
        super().set_code(code)
        self._edit.setText(code or "")
        restyle(self._edit, "invalid", False)

    def set_read_only(self, read_only: bool) -> None:
        self._edit.setReadOnly(read_only)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._edit.setGeometry(self.grid.codes, 1, _NUMBER_WIDTH, self.height() - 2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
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


def item_row(item: Item, grid: Grid) -> ItemRow:
    return CodeRow(item, grid) if item.codes else NumberRow(item, grid)
