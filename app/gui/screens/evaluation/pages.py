"""The pages of a run that take few choices or none."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from app.charts.spec import Chart
from app.gui.screens.evaluation.exhibits import ExhibitCard
from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.basics import Card, Label, Notice, Piece, column, panel, row, scrolling
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.inputs import Choice
from app.reports import evaluation_charts as plots
from core.evaluation import comparison, details, paper
from core.evaluation.account import Facts, data_facts, learned_from, limits, method_facts
from core.evaluation.findings import findings, headline, introduction
from core.evaluation.run import Run


def findings_page(run: Run) -> QWidget:
    verdict = Notice(headline(run))
    verdict.setProperty("kind", "heading")
    said = Card(
        "Findings", Label(introduction(run), tone="muted", wrap=True), verdict, _facts(findings(run), 9), None
    )
    basis = Card("Data and method", _facts([*data_facts(run), *method_facts(run)], 5, small=True), None)
    cautions = Card("Limits", *(Label(text, wrap=True) for text in limits(run)))
    overall = ExhibitCard(comparison.all_methods(run), synthetic=run.synthetic)
    overall.table.fit_height()
    return scrolling(column(row((said, 3), (basis, 2)), overall, cautions, None))


def paper_page(run: Run) -> QWidget:
    cards = [
        ExhibitCard(each, synthetic=run.synthetic)
        for each in (paper.beside_the_paper(run), paper.published())
    ]
    for card in cards:
        card.table.fit_height()
    return scrolling(column(*cards, None))


def samples_page(run: Run) -> QWidget:
    table = ExhibitCard(details.spread(run), synthetic=run.synthetic)
    return panel(row((table, 3), (_ChartCard("Each sample", plots.samples_chart(run)), 2)))


class EstimatesPage(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self._method = Choice("Method whose estimates are shown", {m: run.label(m) for m in run.scores})
        self._spread = _ChartCard("Estimates by outcome", None, self._method)
        self._method.setVisible(len(run.scores) > 1)
        roc = _ChartCard("ROC", plots.roc_chart(run))
        benefit = _ChartCard("Net benefit", plots.benefit_chart(run))
        calibration = _ChartCard("Calibration", plots.calibration_chart(run))
        self.setLayout(row((roc, 4), (column((calibration, 1), (self._spread, 1)), 3), (benefit, 3)))
        self._method.currentIndexChanged.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        self._spread.show_chart(plots.distribution_chart(self._run, self._method.value()))


class KPage(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        sets: dict[int | None, str] = {
            n: plots.training_set_name(curve) for n, curve in enumerate(run.k_curves)
        }
        self._chosen: Choice[int | None] = Choice("Training set", {None: "Mean of all training sets", **sets})
        self._cards = {
            True: _ChartCard("By majority", None),
            False: _ChartCard("At the threshold", None, self._chosen),
        }
        self._chosen.setVisible(len(sets) > 1)
        for card in self._cards.values():
            card.heading.setMinimumHeight(self._chosen.sizeHint().height())
        self.setLayout(row(*((card, 1) for card in self._cards.values())))
        self._chosen.currentIndexChanged.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        place = self._chosen.value()
        chosen = None if place is None else self._run.k_curves[place]
        for majority, card in self._cards.items():
            card.show_chart(plots.k_chart(self._run, majority=majority, chosen=chosen))


class LearnedPage(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._view = run, LearnedView()
        self._method = Choice("Method", {method: run.label(method) for method in run.learned})
        source = Label(learned_from(run), "small", "muted", wrap=True)
        self.setLayout(column(row(Label("Method"), self._method, (source, 1)), (self._view, 1)))
        self._method.currentIndexChanged.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        run = self._run
        self._view.show_learned(run.instrument, run.learned[self._method.value()], synthetic=run.synthetic)


class _ChartCard(Card):
    def __init__(self, title: str, chart: Chart | None, *extras: Piece) -> None:
        view, caption = ChartView(height=120), Label("", "small", "muted", wrap=True)
        super().__init__(title, (view, 1), caption, extras=extras)
        self.body.setContentsMargins(12, 8, 12, 6)
        self.body.setSpacing(2)
        self._view, self._caption = view, caption
        self.show_chart(chart)

    def show_chart(self, chart: Chart | None) -> None:
        self._view.show_chart(chart, "" if chart else "Not defined: everyone had the same outcome.")
        self._caption.setText(chart.title if chart else "")


def _facts(facts: Facts, spacing: int, *, small: bool = False) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(spacing)
    grid.setColumnStretch(1, 1)
    for place, (topic, text) in enumerate(facts):
        topic_label = Label(topic, "small", "muted") if small else Label(topic, "strong")
        text_label = Label(text, "small" if small else "body", wrap=True)
        text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for side, label in enumerate((topic_label, text_label)):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label, place, side)
    return grid
