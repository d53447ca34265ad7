"""Natural frequencies as an icon array. Shape tells cases from non-cases, and fill tells the result."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPen, QTransform

from app.ui.theme import Colors, font
from core.confusion import Confusion
from core.numbers import counted

MOST_ICONS = 10_000
_LINE = 18
_KEY_WIDTH = 190


@dataclass(frozen=True)
class IconArray:
    crowd: Confusion

    @property
    def title(self) -> str:
        return f"Natural frequencies: {self.crowd.total:,} people"

    def paint(self, painter: QPainter, rect: QRectF, theme: Colors) -> None:
        crowd = self.crowd
        # In this order the cases stand together, and so do those who test positive.
        groups = [
            (crowd.fn, True, False),
            (crowd.tp, True, True),
            (crowd.fp, False, True),
            (crowd.tn, False, False),
        ]
        wide = rect.width() > 2.2 * _KEY_WIDTH
        key = QRectF(0, 0, _KEY_WIDTH, len(groups) * _LINE)
        if wide:
            area = rect.adjusted(0, 2, -_KEY_WIDTH - 12, -4)
            key.moveTopRight(QPointF(rect.right(), rect.center().y() - key.height() / 2))
        else:
            area = rect.adjusted(0, 2, 0, -key.height() - 8)
            key.moveBottomLeft(rect.bottomLeft())
        across = max(
            (n for n in (5, 10, 20, 25, 40, 50, 80, 100, 125, 200, 250) if crowd.total % n == 0),
            key=lambda n: min(area.width() / n, area.height() / (crowd.total // n)),
        )
        # One icon is drawn and then tiled, so its size is whole pixels of the device.
        scale = painter.deviceTransform().m11()
        pixels = max(
            1, math.floor(min(area.width() / across, area.height() / (crowd.total // across)) * scale)
        )
        size = pixels / scale
        painter.save()
        corner = area.center() - QPointF(across, crowd.total // across) * size / 2
        painter.translate(corner.toPoint())
        start = 0
        for count, case, positive in groups:
            brush = QBrush(_icon(pixels, case, positive, theme))
            brush.setTransform(QTransform.fromScale(1 / scale, 1 / scale))
            for line in range(start // across, math.ceil((start + count) / across)):
                first, last = max(start - line * across, 0), min(start + count - line * across, across)
                painter.fillRect(QRectF(first * size, line * size, (last - first) * size, size), brush)
            start += count
        painter.restore()
        painter.setFont(font(11))
        painter.setPen(theme.qt("text"))
        for n, (count, case, positive) in enumerate(groups):
            top = key.top() + n * _LINE
            painter.drawImage(
                QRectF(key.left(), top + 2, 14, 14), _icon(round(14 * scale), case, positive, theme)
            )
            who = counted(count, "case" if case else "non-case")
            kind = f"{'true' if case == positive else 'false'} {'positive' if positive else 'negative'}"
            text = f"{who}: {kind}"
            painter.drawText(
                QRectF(key.left() + 20, top, key.width() - 20, _LINE), Qt.AlignmentFlag.AlignVCenter, text
            )


def _icon(pixels: int, case: bool, positive: bool, theme: Colors) -> QImage:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    color = theme.qt("second" if case else "accent", 1 if case or positive else 0.4)
    if pixels < 5:  # too small for a shape
        color.setAlphaF(1 if positive else 0.45 if case else 0.12)
        image.fill(color)
        return image
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color, max(1, pixels / 14)))
        painter.setBrush(QBrush(color) if positive else QBrush())
        if case:
            painter.drawEllipse(QPointF(pixels / 2, pixels / 2), pixels * 0.36, pixels * 0.36)
        else:
            inset = pixels * 0.19
            painter.drawRoundedRect(
                QRectF(image.rect()).adjusted(inset, inset, -inset, -inset), inset / 2, inset / 2
            )
    return image
