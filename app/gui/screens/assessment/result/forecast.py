"""The score to expect, and what became of the voters."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.charts.course import forecast_chart
from app.gui.widgets.basics import Label, column, panel, scrolling, small_print
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.result_table import ResultTableView
from app.text.prediction import forecast as words
from app.text.prediction.learned import bulleted
from core.instruments.instrument import Instrument
from core.prediction.result import Similar


class ForecastPanel(QWidget):
    def __init__(self, instrument: Instrument, similar: Similar | None) -> None:
        super().__init__()
        self._instrument, self._similar = instrument, similar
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
        self._similar = similar
        if self.isVisible():
            self._fill(similar)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill(self._similar)

    def _fill(self, similar: Similar | None) -> None:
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
