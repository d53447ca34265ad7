"""Wrapped text that follows every key press."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent

from app.gui.widgets.basics import Label, TextKind
from app.gui.widgets.theme import Tone

_WRAPPED = Qt.TextFlag.TextWordWrap.value


class LiveLabel(Label):
    """QLabel measures a new text some ten times, and has all around it laid out again.

    This measures it once, and asks for a layout only if it takes another number of lines.
    """

    def __init__(self, kind: TextKind = "body", tone: Tone = "text") -> None:
        self._text, self._heights = "", dict[int, int]()
        super().__init__("", kind, tone)
        policy = self.sizePolicy()
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            before = self.heightForWidth(self.width())
            self._text, self._heights = text, {}
            self.setAccessibleName(text)
            if self.heightForWidth(self.width()) != before:
                self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self.ensurePolished()
            box = self.fontMetrics().boundingRect(0, 0, width, 0, _WRAPPED, self._text)
            self._heights[width] = box.height() if self._text else 0
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()  # the layout may remember an earlier text's height at this width

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), _WRAPPED, self._text)


class SelectableLabel(LiveLabel):
    """QLabel keeps the text too, and draws it, so that the mouse can select it."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def setText(self, text: str) -> None:
        super().setText(text)
        Label.setText(self, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        Label.paintEvent(self, event)
