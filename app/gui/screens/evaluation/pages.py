"""The pages of a run that take few choices or none."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from app.charts.evaluation import k_charts, plots
from app.charts.spec import Chart
from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.basics import Card, Label, Notice, column, row, scrolling, small_print
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.inputs import Choice
from app.gui.widgets.result_table import ResultCard
from app.gui.workspace import Workspace
from app.text.evaluation import captions, comparison
from app.text.evaluation.findings import choice_of_k, findings, headline, introduction
from app.text.evaluation.methodology import data_facts, learned_from, limits, method_facts
from app.text.evaluation.pages import Page
from app.text.evaluation.terms import Facts, label
from core.evaluation.run import Run

_CHART_HEIGHT, _SQUARE_HEIGHT = 250, 330


def plain_page(run: Run, page: Page) -> QWidget:
    """Its sentences, then its plots, then its tables."""
    charts, grid = plots(run, page), QGridLayout()
    grid.setSpacing(8)
    across = 2 if len(charts) in (2, 4) else 3
    for place, chart in enumerate(charts):
        grid.addWidget(_ChartCard(chart), *divmod(place, across))
        grid.setColumnStretch(place % across, 1)
    cards = [ResultCard(table) for table in page.shown(run)]
    return scrolling(column(Notice(" ".join(page.says(run))), grid, *cards, None))


def findings_page(run: Run) -> QWidget:
    verdict = Notice(headline(run))
    verdict.setProperty("kind", "heading")
    said = Card(
        "Findings", Label(introduction(run), tone="muted", wrap=True), verdict, _facts(findings(run), 9), None
    )
    basis = Card("Data and method", _facts([*data_facts(run), *method_facts(run)], 5, small=True), None)
    cautions = Card(captions.LIMITS, *(Label(text, wrap=True) for text in limits(run)))
    overall = ResultCard(comparison.all_methods(run))
    return scrolling(column(row((said, 3), (basis, 2)), overall, cautions, None))


class KPage(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        sets: dict[int | None, str] = {n: captions.training_set(run, c) for n, c in enumerate(run.k_curves)}
        self._chosen: Choice[int | None] = Choice("Training set", {None: "Mean of all training sets", **sets})
        self._cards = [_ChartCard(chart) for chart in k_charts(run)]
        said = Notice(" ".join(choice_of_k(run)))
        self.setLayout(column(row((said, 1), self._chosen), (row(*((card, 1) for card in self._cards)), 1)))
        self._chosen.setVisible(len(sets) > 1)
        self._chosen.currentIndexChanged.connect(self._fill)

    def _fill(self) -> None:
        for card, chart in zip(self._cards, k_charts(self._run, self._chosen.value()), strict=True):
            card.view.show_chart(chart)


class LearnedPage(QWidget):
    def __init__(self, run: Run, workspace: Workspace) -> None:
        super().__init__()
        self._run, self._view = run, LearnedView(workspace)
        self._method = Choice("Method", {method: label(run, method) for method in run.learned})
        source = small_print(learned_from(run))
        self.setLayout(column(row(Label("Method"), self._method, (source, 1)), (self._view, 1)))
        self._method.currentIndexChanged.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        run = self._run
        self._view.show_learned(run.instrument, run.learned[self._method.value()])


class _ChartCard(Card):
    def __init__(self, chart: Chart) -> None:
        self.view = view = ChartView(chart, height=_SQUARE_HEIGHT if chart.square else _CHART_HEIGHT)
        super().__init__(chart.heading, (view, 1), small_print(chart.title))
        self.body.setContentsMargins(12, 8, 12, 6)
        self.body.setSpacing(2)


def _facts(facts: Facts, spacing: int, *, small: bool = False) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(spacing)
    grid.setColumnStretch(1, 1)
    for place, (topic, text) in enumerate(facts):
        topic_label = Label(topic, "small", "muted") if small else Label(topic, "strong")
        text_label = Label(text, "small" if small else "body", wrap=True)
        text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for side, each in enumerate((topic_label, text_label)):
            each.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(each, place, side)
    return grid
