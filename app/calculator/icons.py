"""Natural frequencies as an icon array. Shape tells cases from non-cases, and fill tells the result."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPen, QTransform

from app.ui.theme import Colors, font
from core.confusion import Confusion
from core.numbers import counted

MOST_ICONS = 10_000
_LINE = 18
_KEY_WIDTH = 190
_SMALLEST_SHAPE = 5  # in pixels; below this a group is a block of colour


class _Group(NamedTuple):
    size: int
    case: bool
    positive: bool

    @property
    def tone(self) -> str:
        return "second" if self.case else "accent"

    @property
    def text(self) -> str:
        truth, result = (
            "true" if self.case == self.positive else "false",
            "positive" if self.positive else "negative",
        )
        return f"{counted(self.size, 'case' if self.case else 'non-case')}: {truth} {result}"


@dataclass(frozen=True)
class IconArray:
    crowd: Confusion

    @property
    def title(self) -> str:
        return f"Natural frequencies: {self.crowd.total:,} people"

    @property
    def _groups(self) -> list[_Group]:
        """In this order the cases stand together, and so do those who test positive."""
        crowd = self.crowd
        cases = [_Group(crowd.fn, True, False), _Group(crowd.tp, True, True)]
        return [*cases, _Group(crowd.fp, False, True), _Group(crowd.tn, False, False)]

    def paint(self, painter: QPainter, rect: QRectF, theme: Colors) -> None:
        key = QRectF(0, 0, _KEY_WIDTH, len(self._groups) * _LINE)
        if rect.width() > 2.2 * _KEY_WIDTH:
            area = rect.adjusted(0, 2, -_KEY_WIDTH - 12, -4)
            key.moveTopRight(QPointF(rect.right(), rect.center().y() - key.height() / 2))
        else:
            area = rect.adjusted(0, 2, 0, -key.height() - 8)
            key.moveTopLeft(QPointF(rect.center().x() - _KEY_WIDTH / 2, rect.bottom() - key.height()))
        self._paint_people(painter, area, theme)
        painter.setFont(font(11))
        painter.setPen(theme.qt("text"))
        for n, group in enumerate(self._groups):
            line = QRectF(key.left(), key.top() + n * _LINE, key.width(), _LINE)
            icon = _icon(round(14 * painter.deviceTransform().m11()), group, theme)
            painter.drawImage(QRectF(line.left(), line.top() + 2, 14, 14), icon)
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, group.text)

    def _paint_people(self, painter: QPainter, area: QRectF, theme: Colors) -> None:
        total, scale = self.crowd.total, painter.deviceTransform().m11()
        size, across = max(
            (min(area.width() / n, area.height() / (total // n)), n)
            for n in range(5, 251, 5)
            if total % n == 0
        )
        # One icon is drawn and then tiled, which needs a size in whole pixels of the device.
        pixels = math.floor(size * scale)
        shaped = pixels >= _SMALLEST_SHAPE
        size = pixels / scale if shaped else size
        painter.save()
        painter.translate((area.center() - QPointF(across, total // across) * size / 2).toPoint())
        start = 0
        for group in self._groups:
            if shaped:
                brush = QBrush(_icon(pixels, group, theme))
                brush.setTransform(QTransform.fromScale(1 / scale, 1 / scale))
            else:
                brush = QBrush(theme.qt(group.tone, 1 if group.positive else 0.5 if group.case else 0.12))
            for line in range(start // across, math.ceil((start + group.size) / across)):
                first, last = max(start - line * across, 0), min(start + group.size - line * across, across)
                painter.fillRect(QRectF(first * size, line * size, (last - first) * size, size), brush)
            start += group.size
        painter.restore()


def _icon(pixels: int, group: _Group, theme: Colors) -> QImage:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    color = theme.qt(group.tone, 1 if group.case or group.positive else 0.4)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color, max(1, pixels / 14)))
        painter.setBrush(QBrush(color) if group.positive else QBrush())
        if group.case:
            painter.drawEllipse(QPointF(pixels / 2, pixels / 2), pixels * 0.36, pixels * 0.36)
        else:
            inset = pixels * 0.19
            square = QRectF(image.rect()).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(square, inset / 2, inset / 2)
    return image
