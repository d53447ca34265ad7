"""Draws a Chart with QPainter: quick enough to follow typing, and needing no display."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF

from app.charts.icons import IconArray
from app.charts.nomogram import Nomogram
from app.charts.palette import Color, Colors, Tone, font
from app.charts.spec import Axis, Band, Bars, Chart, Dash, Guide, Layer, Line, Marker, Points, Shade

_DASHES: dict[Dash, list[float]] = {
    "solid": [],
    "dash": [4, 2],
    "dot": [1, 2],
    "dash-dot": [4, 1.5, 1, 1.5],
    "dash-dot-dot": [3, 1, 1, 1, 1, 1],
    "long-dash": [7, 2],
}
_SHAPES: dict[Marker, list[tuple[float, float]]] = {
    "square": [(-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)],
    "diamond": [(0, -5), (5, 0), (0, 5), (-5, 0)],
    "triangle": [(0, -5), (4.5, 3.5), (-4.5, 3.5)],
    "down": [(0, 5), (4.5, -3.5), (-4.5, -3.5)],
    "cross": [(-5, -5), (0, -2), (5, -5), (2, 0), (5, 5), (0, 2), (-5, 5), (-2, 0)],
}
_LINE = 17  # the height of a line of text
_SWATCH = 22
_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
Picture = Chart | Nomogram | IconArray


@dataclass(frozen=True)
class Frame:
    """Where the data lie on the page."""

    rect: QRectF
    x: Axis
    y: Axis

    def at(self, x: float, y: float, *, slack: float = 0) -> QPointF:
        """The place of a value, held within `slack` axis lengths of the frame."""
        rect, most = self.rect, 1 + slack
        across, up = min(max(self.x.share(x), -slack), most), min(max(self.y.share(y), -slack), most)
        return QPointF(rect.left() + across * rect.width(), rect.bottom() - up * rect.height())

    def x_value(self, pixel: float) -> float:
        return self.x.value(min(max((pixel - self.rect.left()) / self.rect.width(), 0), 1))


def paint_picture(painter: QPainter, rect: QRectF, picture: Picture, theme: Colors) -> Frame | None:
    if isinstance(picture, Chart):
        return paint_chart(painter, rect, picture, theme)
    picture.paint(painter, rect, theme)
    return None


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart, theme: Colors) -> Frame:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font(11))
    drawing = _ChartPainter(painter, theme, QFontMetricsF(painter.font()))
    frame = drawing.axes(rect.adjusted(0, drawing.legend(rect, chart), 0, 0), chart)
    for layer in chart.layers:
        painter.save()
        margin = 6 if isinstance(layer, Points) else 1
        painter.setClipRect(frame.rect.adjusted(-margin, -margin, margin, margin))
        drawing.layer(frame, layer)
        painter.restore()
    return frame


@dataclass(frozen=True)
class _ChartPainter:
    painter: QPainter
    theme: Colors
    metrics: QFontMetricsF

    def legend(self, rect: QRectF, chart: Chart) -> float:
        """Returns the height that it took."""
        entries = [layer for layer in chart.layers if layer.label and not isinstance(layer, Guide)]
        x, y = rect.left() + 4, rect.top()
        for layer in entries:
            width = _SWATCH + self.metrics.horizontalAdvance(layer.label) + 14
            if x + width - 14 > rect.right() and x > rect.left() + 4:
                x, y = rect.left() + 4, y + _LINE
            self._swatch(layer, QRectF(x, y + 3, _SWATCH - 5, _LINE - 6))
            self._pen("text")
            self.painter.drawText(
                QRectF(x + _SWATCH, y, width, _LINE), Qt.AlignmentFlag.AlignVCenter, layer.label
            )
            x += width
        return y - rect.top() + _LINE if entries else 0

    def axes(self, rect: QRectF, chart: Chart) -> Frame:
        painter = self.painter
        y_marks = chart.y.marks(max(2, int(rect.height() / 40)))
        gutter = min(
            max(map(self.metrics.horizontalAdvance, y_marks.values()), default=0) + 1, rect.width() / 3
        )
        left = gutter + 8 + _LINE * bool(chart.y.label)
        inner = rect.adjusted(left, 8, -18, -_LINE - 3 - _LINE * bool(chart.x.label))
        if chart.square:
            wide, tall = (max(0, sign * (inner.width() - inner.height())) for sign in (1, -1))
            rect, inner = (each.adjusted(wide / 2, 0, -wide / 2, -tall) for each in (rect, inner))
        frame = Frame(inner, chart.x, chart.y)
        for value, text in y_marks.items():
            y = frame.at(chart.x.low, value).y()
            self._pen("sunken")
            painter.drawLine(QPointF(inner.left(), y), QPointF(inner.right(), y))
            self._pen("muted")
            text = self.metrics.elidedText(text, Qt.TextElideMode.ElideRight, gutter)
            painter.drawText(QRectF(inner.left() - gutter - 6, y - 8, gutter, 16), _RIGHT, text)
        for value, text in chart.x.marks(max(2, int(inner.width() / (34 if chart.square else 50)))).items():
            x = frame.at(value, chart.y.low).x()
            self._pen("outline")
            painter.drawLine(QPointF(x, inner.bottom()), QPointF(x, inner.bottom() + 3))
            self._pen("muted")
            half = self.metrics.horizontalAdvance(text) / 2 + 1
            painter.drawText(
                QRectF(min(x, rect.right() - half) - half, inner.bottom() + 3, 2 * half, _LINE), text
            )
        self._pen("outline")
        painter.drawLine(inner.bottomLeft(), inner.bottomRight())
        self._pen("muted")
        painter.drawText(
            QRectF(inner.left(), rect.bottom() - _LINE, inner.width(), _LINE), _CENTRE, chart.x.label
        )
        painter.save()
        painter.translate(rect.left(), inner.center().y())
        painter.rotate(-90)
        painter.drawText(QRectF(-rect.height() / 2, 0, rect.height(), _LINE), _CENTRE, chart.y.label)
        painter.restore()
        return frame

    def layer(self, frame: Frame, layer: Layer) -> None:
        match layer:
            case Line():
                self._line(frame, layer)
            case Points():
                self._points(frame, layer)
            case Bars():
                for x, y in zip(layer.x, layer.y, strict=True):
                    half = layer.width / 2
                    self._box(layer, QRectF(frame.at(x - half, y), frame.at(x + half, 0)))
            case Band():
                ends = [
                    *zip(layer.x, layer.low, strict=True),
                    *reversed([*zip(layer.x, layer.high, strict=True)]),
                ]
                self.painter.setPen(Qt.PenStyle.NoPen)
                self.painter.setBrush(self.theme.qt(layer.tone, 0.16))
                self.painter.drawPolygon(QPolygonF([frame.at(*end, slack=100) for end in ends]))
            case Guide():
                self._guide(frame, layer)
            case Shade():
                self._box(layer, QRectF(frame.at(layer.low, frame.y.high), frame.at(layer.high, frame.y.low)))

    def _line(self, frame: Frame, line: Line) -> None:
        for run in _runs(frame, line):
            if line.fill:
                base = frame.at(frame.x.low, 0).y()
                self.painter.setPen(Qt.PenStyle.NoPen)
                self.painter.setBrush(self.theme.qt(line.tone, 0.16))
                self.painter.drawPolygon(
                    QPolygonF([QPointF(run[0].x(), base), *run, QPointF(run[-1].x(), base)])
                )
            self._pen(line.tone, line.width, line.dash)
            self.painter.drawPolyline(QPolygonF(run))

    def _points(self, frame: Frame, points: Points) -> None:
        for n, (x, y) in enumerate(zip(points.x, points.y, strict=True)):
            if math.isnan(x) or math.isnan(y):
                continue
            self._pen(points.tone, 1.4)
            ends = [(side[n], y) for side in points.x_range or ()] + [
                (x, side[n]) for side in points.y_range or ()
            ]
            for end in ends:
                if not math.isnan(end[0]) and not math.isnan(end[1]):
                    self.painter.drawLine(frame.at(x, y), frame.at(*end))
                    self._arrow_if_beyond(frame, *end)
            if not self._arrow_if_beyond(frame, x, y):
                self._marker(points.marker, points.tone, frame.at(x, y))

    def _arrow_if_beyond(self, frame: Frame, x: float, y: float) -> bool:
        tip = frame.at(x, y)
        beyond = frame.at(x, y, slack=0.01) - tip
        if beyond.manhattanLength() < 0.01:
            return False
        back = beyond * (-5 / beyond.manhattanLength())
        side = QPointF(back.y(), -back.x()) * 0.7
        self.painter.drawPolyline(QPolygonF([tip + back + side, tip, tip + back - side]))
        return True

    def _guide(self, frame: Frame, guide: Guide) -> None:
        rect, width = frame.rect, self.metrics.horizontalAdvance(guide.label)
        self._pen(guide.tone, 1.2, guide.dash)
        if guide.x is not None:
            x = frame.at(guide.x, frame.y.low, slack=1).x()
            self.painter.drawLine(QPointF(x, rect.top()), QPointF(x, rect.bottom()))
            place = QPointF(x + 5 if x + 5 + width < rect.right() else x - 5 - width, rect.top() + 11)
        else:
            y = frame.at(frame.x.low, guide.y or 0, slack=1).y()
            self.painter.drawLine(QPointF(rect.left(), y), QPointF(rect.right(), y))
            place = QPointF(rect.right() - width - 2, y - 4 if y - _LINE > rect.top() else y + 13)
        self.painter.drawText(place, guide.label)

    def _swatch(self, layer: Layer, rect: QRectF) -> None:
        match layer:
            case Line():
                self._pen(layer.tone, layer.width, layer.dash)
                self.painter.drawLine(
                    QPointF(rect.left(), rect.center().y()), QPointF(rect.right(), rect.center().y())
                )
            case Points():
                self._marker(layer.marker, layer.tone, rect.center())
            case Bars() | Band() | Shade():
                self._box(layer, rect)

    def _box(self, layer: Bars | Band | Shade, rect: QRectF) -> None:
        hollow = isinstance(layer, Bars) and layer.hollow
        self.painter.fillRect(
            rect, self.theme.qt(layer.tone, 0.8 if isinstance(layer, Bars) and not hollow else 0.12)
        )
        if hollow:
            self._pen(layer.tone)
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawRect(rect)

    def _marker(self, marker: Marker, tone: Tone, centre: QPointF) -> None:
        self._pen("card")
        self.painter.setBrush(self.theme.qt(tone))
        if marker == "circle":
            self.painter.drawEllipse(centre, 4.2, 4.2)
        else:
            self.painter.drawPolygon(QPolygonF([centre + QPointF(x, y) for x, y in _SHAPES[marker]]))

    def _pen(self, color: Color, width: float = 1, dash: Dash = "solid") -> None:
        pen = QPen(self.theme.qt(color), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        pen.setDashPattern(_DASHES[dash])
        self.painter.setPen(pen)


def _runs(frame: Frame, line: Line) -> Iterator[list[QPointF]]:
    run: list[QPointF] = []
    for x, y in np.column_stack([line.x, line.y]).tolist():
        if not math.isnan(x) and not math.isnan(y):
            run.append(frame.at(x, y, slack=100))
        elif run:
            yield run
            run = []
    if run:
        yield run
