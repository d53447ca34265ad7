from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.charts.painting import Frame, Picture, paint_picture
from app.charts.spec import Chart, Readout, readings
from app.gui.widgets.theme import colors

_REACH = 24  # pixels, from the mouse to a point


class ChartView(QWidget):
    """A chart on the screen, or a few words in its place. The mouse or ← → read its points."""

    dragged = Signal(float)  # the x value under the mouse, while its button is down

    def __init__(self, chart: Chart | None = None, *, height: int = 180) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.frame: Frame | None = None
        self._instead = ""
        self._readings: list[Readout] | None = None  # worked out when first wanted
        self.reading: Readout | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(180, height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_chart(chart)

    @property
    def chart(self) -> Chart | None:
        return self.picture if isinstance(self.picture, Chart) else None

    def show_chart(self, picture: Picture | None, instead: str = "") -> None:
        self.picture, self._instead = picture, instead
        self.setAccessibleName(picture.title if picture else instead)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self.chart else Qt.FocusPolicy.NoFocus)
        self._readings = None
        self._read(None)
        self.update()

    @property
    def readings(self) -> list[Readout]:
        if self._readings is None:
            self._readings = readings(self.chart) if self.chart else []
        return self._readings

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.picture:
                self.frame = paint_picture(painter, QRectF(self.rect()), self.picture, colors())
                if self.frame and self.reading:
                    self._paint_reading(painter, self.frame, self.reading)
            else:
                painter.setPen(colors().qt("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._instead)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.chart or not (frame := self.frame):
            return
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(frame.x_value(event.position().x()))
            return

        def distance(reading: Readout) -> float:
            return (frame.at(reading.x, reading.y) - event.position()).manhattanLength()

        nearest = min(self.readings, key=distance, default=None)
        self._read(nearest if nearest and distance(nearest) <= _REACH else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._read(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._read(self.readings[-1] if self.readings else None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._read(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.readings and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            distinct, step = list(dict.fromkeys(self.readings)), 1 if event.key() == Qt.Key.Key_Right else -1
            self._read(distinct[(distinct.index(self.reading) + step) % len(distinct) if self.reading else 0])
        else:
            super().keyPressEvent(event)

    def _read(self, reading: Readout | None) -> None:
        if reading != self.reading:
            self.reading = reading
            self.setAccessibleDescription(reading.text if reading else "")
            self.update()

    def _paint_reading(self, painter: QPainter, frame: Frame, reading: Readout) -> None:
        theme, point = colors(), frame.at(reading.x, reading.y)
        painter.setPen(QPen(theme.qt("text"), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(point, 7, 7)
        box = painter.boundingRect(QRectF(self.rect()), 0, reading.text) + QMarginsF(7, 4, 7, 4)
        left = point.x() + 12 if point.x() + 12 + box.width() < self.width() else point.x() - 12 - box.width()
        top = min(point.y() - box.height() / 2, self.height() - box.height() - 1)
        box.moveTopLeft(QPointF(max(1, left), max(1, top)))
        painter.setPen(theme.qt("outline"))
        painter.setBrush(theme.qt("card"))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(theme.qt("text"))
        painter.drawText(box - QMarginsF(7, 4, 0, 0), 0, reading.text)
