from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.charts.painting import Frame, paint_chart
from app.charts.spec import Chart
from app.gui.widgets.theme import colors


class ChartView(QWidget):
    """A chart on the screen, or a few words in its place."""

    dragged = Signal(float)  # the x value under the mouse, while its button is down

    def __init__(self, *, height: int = 180) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.frame: Frame | None = None
        self._instead = ""
        self.setMinimumSize(180, height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_chart(self, chart: Chart | None, instead: str = "") -> None:
        self.chart, self._instead = chart, instead
        self.setAccessibleName(chart.title if chart else instead)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.chart:
                self.frame = paint_chart(painter, QRectF(self.rect()), self.chart, colors())
            else:
                painter.setPen(colors().qt("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._instead)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart and self.frame and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self.frame.x_value(event.position().x()))
