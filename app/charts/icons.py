"""People as an array of icons. Shape and fill tell the groups apart, so that it prints in grey too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPen

from app.charts.palette import Colors, Tone, font

MOST_ICONS = 10_000
_LINE = 18
_KEY_WIDTH = 190
_SHARPEST = 4  # pixels to one of the page, in print
_SMALLEST_SHAPE = 5  # in pixels; below this a group is a block of colour


class IconGroup(NamedTuple):
    size: int
    label: str
    tone: Tone
    round: bool  # a disc, or else a square
    filled: bool
    fades: bool = True  # if it is an empty square, as the many who are of least interest are


@dataclass(frozen=True)
class IconArray:
    """The groups' sizes add up to a multiple of five."""

    title: str
    groups: Sequence[IconGroup]
    heading: str = ""  # drawn above it

    def paint(self, painter: QPainter, rect: QRectF, theme: Colors) -> None:
        if self.heading:
            painter.setFont(font())
            painter.setPen(theme.qt("text"))
            painter.drawText(rect, Qt.AlignmentFlag.AlignHCenter, self.heading)
            rect = rect.adjusted(0, _LINE, 0, 0)
        key = QRectF(0, 0, _KEY_WIDTH, len(self.groups) * _LINE)
        if rect.width() > 2.2 * _KEY_WIDTH:
            area = rect.adjusted(0, 2, -_KEY_WIDTH - 12, -4)
            key.moveTopRight(QPointF(rect.right(), rect.center().y() - key.height() / 2))
        else:
            area = rect.adjusted(0, 2, 0, -key.height() - 8)
            key.moveTopLeft(QPointF(rect.center().x() - _KEY_WIDTH / 2, rect.bottom() - key.height()))
        self._paint_people(painter, area, theme)
        painter.setFont(font(11))
        painter.setPen(theme.qt("text"))
        for n, group in enumerate(self.groups):
            line = QRectF(key.left(), key.top() + n * _LINE, key.width(), _LINE)
            icon = _icon(round(14 * painter.deviceTransform().m11()), group, theme)
            painter.drawImage(QRectF(line.left(), line.top() + 2, 14, 14), icon)
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, group.label)

    def _paint_people(self, painter: QPainter, area: QRectF, theme: Colors) -> None:
        """One icon of each kind is tiled into an image, since a PDF would shift the tiles."""
        total = sum(group.size for group in self.groups)
        scale = min(painter.deviceTransform().m11(), _SHARPEST)
        size, across = max(
            (min(area.width() / n, area.height() / (total // n)), n)
            for n in range(5, 251, 5)
            if total % n == 0
        )
        pixels = max(1, math.floor(size * scale))
        shaped = pixels >= _SMALLEST_SHAPE
        image = _clear_image(across * pixels, total // across * pixels)
        with QPainter(image) as tiler:
            start = 0
            for group in self.groups:
                color = theme.qt(group.tone, 1 if group.filled else 0.5 if group.round else 0.12)
                brush = QBrush(_icon(pixels, group, theme)) if shaped else QBrush(color)
                end = start + group.size
                for line in range(start // across, math.ceil(end / across)):
                    first, last = max(start - line * across, 0), min(end - line * across, across)
                    tiler.fillRect(first * pixels, line * pixels, (last - first) * pixels, pixels, brush)
                start = end
        # Shapes are sharp only at a whole number of the device's pixels.
        extent = QSizeF(across, total // across) * (pixels / scale if shaped else size)
        corner = area.center() - QPointF(extent.width(), extent.height()) / 2
        painter.drawImage(QRectF(corner.toPoint(), extent), image)


def _clear_image(width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return image


def _icon(pixels: int, group: IconGroup, theme: Colors) -> QImage:
    image = _clear_image(pixels, pixels)
    color = theme.qt(group.tone, 1 if group.round or group.filled or not group.fades else 0.4)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color, max(1, pixels / 14)))
        painter.setBrush(QBrush(color) if group.filled else QBrush())
        if group.round:
            painter.drawEllipse(QPointF(pixels / 2, pixels / 2), pixels * 0.36, pixels * 0.36)
        else:
            inset = pixels * 0.19
            square = QRectF(image.rect()).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(square, inset / 2, inset / 2)
    return image
