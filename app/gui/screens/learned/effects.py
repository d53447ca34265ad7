"""What each answer counts for: a card for each item's chart."""

from PySide6.QtWidgets import QGridLayout, QWidget

from app.charts.learned import effect_charts
from app.charts.spec import Chart
from app.gui.widgets.basics import Card, ElidedLabel, column, scrolling, tooltip
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.result_table import ResultCard
from app.text.prediction.learned import combinations
from core.instruments.instrument import Instrument
from core.prediction.points.model import Points

_ACROSS = 4


def effects_panel(instrument: Instrument, points: Points, *, intervals: bool) -> QWidget:
    grid = QGridLayout()
    for place, chart in enumerate(effect_charts(instrument, points, intervals=intervals)):
        grid.addWidget(_card(chart), *divmod(place, _ACROSS))
    for place in range(_ACROSS):
        grid.setColumnStretch(place, 1)
    page = column(grid)
    if table := combinations(instrument, points):
        page.addWidget(ResultCard(table))
    page.addStretch(1)
    return scrolling(page, "What each answer counts for")


def _card(chart: Chart) -> Card:
    view = ChartView(chart, height=112)
    view.setToolTip(tooltip(chart.title))
    card = Card("", ElidedLabel(chart.heading, "strong"), view)
    card.body.setContentsMargins(8, 6, 4, 2)
    card.body.setSpacing(0)
    return card
