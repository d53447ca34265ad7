"""The pages that set two methods beside each other: the tables, the paired tests and the forest plot."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.charts.evaluation import forests
from app.gui.screens.evaluation.matrix import MatrixPanel
from app.gui.widgets.basics import Card, column, fill_scrolling, row, scrolling, small_print
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.inputs import Choice
from app.gui.widgets.result_table import ResultCard
from app.text.evaluation import comparison
from app.text.evaluation.terms import AUC, GROUPINGS, MEASURES, label
from app.text.table import ResultTable
from core.evaluation.groups import Grouping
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

    def __init__(self, run: Run, view: View, groupings: Iterable[Grouping]) -> None:
        super().__init__()
        self._view = view
        options = {grouping: GROUPINGS[grouping] for grouping in groupings}
        self.grouping = Choice("Group by", options)
        if view.grouping in options:
            self.grouping.set_value(view.grouping)
        pairs = {
            (a, b): f"{label(run, a)} and {label(run, b)}" for a, b in combinations(run.settings.methods, 2)
        }
        self._methods = Choice("Methods to compare", pairs)
        self._methods.set_value(view.methods)
        self.setLayout(row(self._methods, self.grouping))
        self._methods.setVisible(len(pairs) > 1)
        self.grouping.setVisible(len(options) > 1)
        self.grouping.currentIndexChanged.connect(self._choose)
        self._methods.currentIndexChanged.connect(self._choose)

    def _choose(self) -> None:
        self._view.grouping, self._view.methods = self.grouping.value(), self._methods.value()
        self.changed.emit()


class TablesPage(QWidget):
    def __init__(self, run: Run, view: View, *, by_region: bool) -> None:
        super().__init__()
        self._run, self._view, self.matrix = run, view, MatrixPanel(run)
        selector = _Selector(run, view, [each for each in run.tables if (each == "region") == by_region])
        self._grouping = selector.grouping
        self._card = ResultCard(self._table(), selector, stacked=True)
        self.setLayout(column((self._card, 1), self.matrix))
        self._card.view.selectionModel().currentChanged.connect(self._open_cell)
        selector.changed.connect(self._fill)
        self._card.view.selectRow(0)

    def _table(self) -> ResultTable:
        return comparison.rates_and_ratios(self._run, self._grouping.value(), self._view.methods)

    def _fill(self) -> None:
        self._card.show_table(self._table())
        self._card.view.selectRow(0)

    def _open_cell(self) -> None:
        cell, pair = self._card.view.currentIndex(), self._view.methods
        if cell.isValid():
            # The measures follow the group's name and its size.
            methods = dict(
                enumerate((m for _, m in comparison.columns_of(self._run, pair, [*MEASURES, AUC])), 2)
            )
            group = self._run.rows_by(self._grouping.value())[cell.row()]
            self.matrix.show_row(group, methods.get(cell.column(), pair[1]), pair)


class PairedPage(QWidget):
    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._run, self._view = run, view
        selector = _Selector(run, view, run.tables)
        self._card = ResultCard(self._table(), selector, stacked=True)
        self.setLayout(column(self._card))
        selector.changed.connect(self._fill)

    def _table(self) -> ResultTable:
        return comparison.paired(self._run, self._view.grouping, *self._view.methods)

    def _fill(self) -> None:
        self._card.show_table(self._table())


class ForestPage(QWidget):
    def __init__(self, run: Run, view: View) -> None:
        super().__init__()
        self._run, self._view = run, view
        selector, self._plots = _Selector(run, view, run.tables), scrolling(column())
        note = small_print(f"{comparison.RATIOS_NOTE} It is marked †.")
        self.setLayout(column(Card("Likelihood ratios", (self._plots, 1), note, extras=(selector,))))
        selector.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        pairs = column(spacing=16)
        for charts, height in forests(self._run, self._view.grouping, self._view.methods, _FOREST_ROWS):
            pairs.addLayout(row(*(ChartView(chart, height=height) for chart in charts), spacing=24))
        fill_scrolling(self._plots, pairs)
