"""The pages that set two methods beside each other: the tables, the paired tests and the forest plot."""

from dataclasses import dataclass
from itertools import combinations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.evaluation.exhibits import ExhibitCard
from app.gui.screens.evaluation.matrix import MatrixPanel
from app.gui.widgets.basics import Card, Label, column, panel, row, scrolling
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.inputs import Choice
from app.reports.evaluation_charts import forests
from core.evaluation import comparison
from core.evaluation.exhibit import AUC, MEASURES, ResultTable
from core.evaluation.groups import GROUPINGS, Grouping
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS

_FOREST_ROWS = 15  # so that an axis is always in view


@dataclass
class View:
    """What the supervisor is looking at. It carries over from page to page, and from run to run."""

    grouping: Grouping = "region"
    methods: tuple[str, str] = DEFAULT_METHODS

    def fit(self, run: Run) -> None:
        if self.grouping not in run.tables:
            self.grouping = "region"
        if self.methods not in combinations(run.settings.methods, 2):
            self.methods = DEFAULT_METHODS


class _Selector(QWidget):
    changed = Signal()

    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._view = view
        self._grouping = Choice("Group by", {grouping: GROUPINGS[grouping] for grouping in run.tables})
        self._grouping.set_value(view.grouping)
        pairs = {pair: " and ".join(map(run.label, pair)) for pair in combinations(run.settings.methods, 2)}
        self._methods = Choice("Methods to compare", pairs)
        self._methods.set_value(view.methods)
        self.setLayout(row(self._methods, Label("by", tone="muted"), self._grouping))
        self._methods.setVisible(len(pairs) > 1)
        self._grouping.currentIndexChanged.connect(self._choose)
        self._methods.currentIndexChanged.connect(self._choose)

    def _choose(self) -> None:
        self._view.grouping, self._view.methods = self._grouping.value(), self._methods.value()
        self.changed.emit()


class TablesPage(QWidget):
    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._run, self._view, self.matrix = run, view, MatrixPanel(run)
        selector = _Selector(run, view)
        self._card = ExhibitCard(self._exhibit(), selector, synthetic=run.synthetic, stacked=True)
        self.setLayout(column((self._card, 1), self.matrix))
        self._card.table.selectionModel().currentChanged.connect(self._open_cell)
        selector.changed.connect(self._fill)
        self._fill()

    def _exhibit(self) -> ResultTable:
        run, view = self._run, self._view
        title = "Error rates and likelihood ratios, with 95% intervals"
        table = comparison.side_by_side(
            run, view.grouping, view.methods, [*MEASURES, AUC], title, comparison.RATIOS_NOTE
        )
        return comparison.with_verdicts(table, run, view.grouping, *view.methods)

    def _fill(self) -> None:
        self._card.show_exhibit(self._exhibit())
        self._card.table.selectRow(0)

    def _open_cell(self) -> None:
        table, (first, second) = self._card.table, self._view.methods
        cell = table.currentIndex()
        if cell.isValid():
            key = table.exhibit.headings[cell.column()].key
            group = comparison.rows_by(self._run, self._view.grouping)[cell.row()]
            self.matrix.show_row(group, first if key.startswith(f"{first}_") else second, (first, second))


class PairedPage(QWidget):
    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._run, self._view = run, view
        selector = _Selector(run, view)
        self._card = ExhibitCard(self._exhibit(), selector, synthetic=run.synthetic, stacked=True)
        self.setLayout(column(self._card))
        selector.changed.connect(self._fill)

    def _exhibit(self) -> ResultTable:
        return comparison.paired(self._run, self._view.grouping, *self._view.methods)

    def _fill(self) -> None:
        self._card.show_exhibit(self._exhibit())


class ForestPage(QWidget):
    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._run, self._view = run, view
        selector, self._plots = _Selector(run, view), scrolling(column())
        note = Label(f"{comparison.RATIOS_NOTE} It is marked †.", "small", "muted", wrap=True)
        self.setLayout(column(Card("Likelihood ratios", (self._plots, 1), note, extras=(selector,))))
        selector.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        pairs = column(spacing=16)
        for charts, height in forests(self._run, self._view.grouping, self._view.methods, _FOREST_ROWS):
            views = [ChartView(height=height) for _ in charts]
            for view, chart in zip(views, charts, strict=True):
                view.show_chart(chart)
            pairs.addLayout(row(*views, spacing=24))
        content = panel(pairs)
        content.setObjectName("content")
        self._plots.setWidget(content)
