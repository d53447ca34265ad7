"""What became of all of the voters, and the score to expect."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.charts.course import forecast_chart
from app.gui.widgets.basics import Label, column, panel, scrolling, small_print
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.result_table import ResultTableView
from app.gui.widgets.theme import colors, font
from app.text.prediction import forecast as words
from app.text.prediction.learned import bulleted
from core.instruments.instrument import Instrument
from core.numbers import percent
from core.prediction.result import Similar

_BAR, _LINE, _SWATCH = 8, 15, 11


class OutcomeBar(QWidget):
    """All of the voters at a glance, since the few who are listed may be quite unlike the rest."""

    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument, self._shares = instrument, list[words.Share]()
        # Each kind of outcome met so far has room in the key, so that the list below stays still.
        self._widths: dict[str, int] = {}
        self._columns = 1

    def show_vote(self, similar: Similar | None) -> None:
        self._shares = words.shares(self._instrument, similar) if similar else []
        self.setAccessibleName(words.shares_line(self._instrument, similar) if similar else "")
        for label in {share.label for share in self._shares} - self._widths.keys():
            self._widths[label] = _SWATCH + QFontMetrics(font(11)).horizontalAdvance(f"{label} 100% ")
            self._fit_key()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_key()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, total, left = colors(), sum(share.voters for share in self._shares), 0.0
        with QPainter(self) as painter:
            painter.setFont(font(11))
            painter.setPen(theme.qt("text"))
            for place, share in enumerate(self._shares):
                color = theme.qt(share.tone, 1 if share.positive else 0.55)
                width = self.width() * share.voters / total
                painter.fillRect(QRectF(left, 4, max(1, width - 1), _BAR), color)
                left += width
                down, across = divmod(place, self._columns)
                x, y = self.width() * across // self._columns, _BAR + 6 + _LINE * down
                painter.fillRect(x, y + 4, 8, 8, color)
                painter.drawText(x + _SWATCH, y + 12, f"{share.label} {percent(share.voters / total, 0)}")

    def _fit_key(self) -> None:
        """In equal columns, and lines that are equally full."""
        kinds, widest = max(1, len(self._widths)), max(self._widths.values(), default=1)
        lines = math.ceil(kinds / max(1, self.width() // widest))
        self._columns = math.ceil(kinds / lines)
        self.setFixedHeight(_BAR + 8 + _LINE * lines)


class ForecastPanel(QWidget):
    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument = instrument
        self._expected, self._whose = Label("", "strong", wrap=True), small_print()
        self._chart, self._regained = ChartView(height=130), Label(wrap=True)
        self._activities = panel(
            column(
                Label(words.REGAINED, "strong"),
                self._regained,
                small_print(words.REGAINED_OF),
                spacing=2,
            )
        )
        self._fates = ResultTableView("What became of the similar clients")
        self._fates.verticalHeader().setDefaultSectionSize(20)
        self._fates.copyable = False
        pieces = self._expected, self._chart, self._whose, self._activities, self._fates
        self.setLayout(column(scrolling(column(*pieces, None, spacing=4, margin=2))))

    def show_vote(self, similar: Similar | None) -> None:
        instrument, forecast = self._instrument, similar and similar.forecast
        self._fates.setVisible(similar is not None)
        self._chart.setVisible(forecast is not None)
        self._activities.setVisible(bool(forecast and forecast.regained))
        if similar:
            self._fates.show_table(words.shares_table(instrument, similar))
            self._fates.fit_height()
        if similar and forecast:
            self._expected.say(words.expected(instrument, forecast), "text")
            self._chart.show_chart(forecast_chart(instrument, forecast))
            self._whose.setText(words.whose_score(similar, forecast))
            self._regained.setText(bulleted(words.regained(instrument, forecast)))
        else:
            self._expected.say(words.why_no_forecast(instrument, similar), "muted")
            self._whose.clear()
