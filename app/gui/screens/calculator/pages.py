"""The topics' pages."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLayout, QWidget

from app.charts import calculator as plots
from app.charts.painting import Picture
from app.gui.screens.calculator.forms import CuttingForm, DecisionForm, PairForm, SeriesForm, SingleForm
from app.gui.screens.calculator.page import GAP, TopicPage
from app.gui.screens.calculator.table import TableCard
from app.gui.widgets.basics import Button, Label, Piece, column, panel, row
from app.text.calculator import cutting, decision, pair, prefill, series, single
from app.text.calculator.findings import Findings
from core.bayes.cutting import Cutting
from core.bayes.decision import Decision
from core.bayes.entries import share_entry
from core.bayes.inputs import CuttingInputs, DecisionInputs, Inputs, PairInputs, SeriesInputs, SingleInputs
from core.bayes.pair import Pair
from core.bayes.scenario import Scenario
from core.bayes.series import Series
from core.bayes.single import Accuracy, OneTest
from core.stats.measured import MeasuredScores
from core.stats.undefined import Undefined, Value

_Presented = tuple[Findings, list[Picture | str]]


def _beside(*cards: tuple[QWidget | QLayout, int]) -> tuple[QLayout, int]:
    return row(*cards, spacing=GAP), 1


def _stacked(*cards: Piece) -> QLayout:
    return column(*cards, spacing=GAP)


def _dragged(share: float) -> Fraction:
    """In steps of half a percent, and finer where the state is rare."""
    steps = 200 if share > 0.1 else 1000 if share > 0.02 else 10_000
    return Fraction(round(share * steps), steps)


class _OneTestPage(TopicPage[SingleInputs, OneTest]):
    def read(self, inputs: SingleInputs) -> OneTest:
        return inputs.read()

    def drag_base_rate(self, share: float) -> None:
        inputs = self.form.inputs
        entry = inputs.base_rate if inputs.start.value == "rates" else inputs.other_base_rate
        self.form.type_in([(entry, share_entry(_dragged(share)))])

    def test_first(self, test: OneTest) -> Scenario[Inputs] | None:
        if isinstance(test.accuracy, Undefined):
            return None
        return prefill.as_decision(self.scenario, test.cells.base_rate, test.accuracy)


class SinglePage(_OneTestPage):
    topic = "single"

    def __init__(self) -> None:
        super().__init__(SingleForm(), [TableCard(), TableCard()], 3)
        nomogram, icons, curves = self.pictures
        curves.invite_dragging("Drag the base rate", self.drag_base_rate)
        links = [
            self.link("Add more tests ›", self._more_tests),
            self.link("Decide whether to test ›", self.test_first),
        ]
        self.arrange(300, links, self.tables, _beside((nomogram, 3), (_stacked((icons, 4), (curves, 5)), 5)))

    def present(self, result: OneTest) -> _Presented:
        return single.describe(result), plots.of_single(result)

    def _more_tests(self, test: OneTest) -> Scenario[Inputs] | None:
        if not isinstance(test.accuracy, Accuracy):
            return None
        return prefill.as_first_test(self.scenario, test.cells.base_rate, test.accuracy)


class BettingPage(_OneTestPage):
    topic = "betting"

    def __init__(self) -> None:
        super().__init__(SingleForm(), [TableCard(snug=False)], 1)
        chart = self.pictures[0]
        chart.invite_dragging("Drag the base rate", self.drag_base_rate)
        links = [self.link("Decide whether to test ›", self.test_first)]
        self.arrange(430, links, [(self.tables[0], 100)], (chart, 1))

    def present(self, result: OneTest) -> _Presented:
        return single.describe_betting(result), plots.of_betting(result)


class SeriesPage(TopicPage[SeriesInputs, Series]):
    topic = "series"

    def __init__(self) -> None:
        super().__init__(SeriesForm(), [TableCard(), TableCard(), TableCard(snug=False)], 1)
        links = [self.link("Decide at this probability ›", self._decide)]
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._grid.setRowStretch(0, 1)
        self._grid.setRowMinimumHeight(1, 156)  # for the four patterns of two tests
        for place in range(2):
            self._grid.setColumnStretch(place, 1)
        self._long: bool | None = None
        self.form.changed.connect(self._make_room)
        self.arrange(440, links, [self.tables[1]], (self._grid, 1))

    def read(self, inputs: SeriesInputs) -> Series:
        return series.named(inputs.read())

    def present(self, result: Series) -> _Presented:
        return series.describe(result), plots.of_series(result)

    def _make_room(self) -> None:
        """The patterns get the full height once they are many."""
        long = len(self.form.inputs.tests) > 2
        if long != self._long:
            self._long, (steps, _, patterns) = long, self.tables
            self._grid.addWidget(self.pictures[0], 0, 0, 1, 1 if long else 2)
            self._grid.addWidget(steps, 1, 0)
            self._grid.addWidget(patterns, 0 if long else 1, 1, 2 if long else 1, 1)

    def _decide(self, result: Series) -> Scenario[Inputs] | None:
        after = result.probability
        return None if isinstance(after, Undefined) else prefill.as_decision(self.scenario, after)


class PairPage(TopicPage[PairInputs, Pair]):
    topic = "pair"

    def __init__(self) -> None:
        super().__init__(PairForm(), [TableCard(), TableCard()], 2)
        patterns, correlations = self.tables
        self.arrange(350, [], [correlations], _beside(*((card, 1) for card in self.pictures)), patterns)

    def read(self, inputs: PairInputs) -> Pair:
        return pair.named(inputs.read())

    def present(self, result: Pair) -> _Presented:
        return pair.describe(result), plots.of_pair(result)


class CuttingPage(TopicPage[CuttingInputs, Cutting]):
    topic = "cutting"

    def __init__(self) -> None:
        super().__init__(CuttingForm(), [TableCard()], 3)
        self._offered: MeasuredScores | None = None
        shapes, roc, rates = self.pictures
        for card in (shapes, rates):
            card.invite_dragging("Drag the cut", self._drag)
        self._movers = [
            Button(text, partial(self._move, n), "link")
            for n, text in enumerate(("Best hit rate", "Least cost"))
        ]
        self.updated.connect(self._enable_movers)
        links = [
            row(Label("Move to", tone="muted"), *self._movers, None, spacing=4),
            self.link("Use this cut as a test ›", self._as_test),
        ]
        left, right = _stacked((shapes, 1), self.tables[0]), _stacked((roc, 6), (rates, 5))
        self.arrange(300, links, [], _beside((left, 5), (right, 3)))

    def offer(self, scores: MeasuredScores | None) -> None:
        """The clinic's estimates, for a scenario that did not come with any."""
        if self.scenario.scores == self._offered:
            self.scenario = replace(self.scenario, scores=None)
        self._offered = scores
        self.refresh()

    def read(self, inputs: CuttingInputs) -> Cutting:
        return inputs.read(self.scenario.scores)

    def present(self, result: Cutting) -> _Presented:
        return cutting.describe(result), plots.of_cutting(result)

    def refresh(self) -> None:
        cutting_them = self.form.inputs.kind.value == "clinic"
        self.scenario = replace(
            self.scenario, scores=(self.scenario.scores or self._offered) if cutting_them else None
        )
        super().refresh()

    def _best(self, place: int) -> Value:
        return (self.result.best_for_hits, self.result.best_for_cost)[place] if self.result else math.inf

    def _enable_movers(self) -> None:
        for place, button in enumerate(self._movers):
            best = self._best(place)
            button.setEnabled(not isinstance(best, Undefined) and math.isfinite(best))

    def _move(self, place: int, _checked: bool = False) -> None:
        best = self._best(place)
        if self.result and not isinstance(best, Undefined):
            self.form.type_in([(self.form.inputs.cut.cut, self.result.entry(best))])

    def _drag(self, score: float) -> None:
        if self.result:
            self.form.type_in([(self.form.inputs.cut.cut, self.result.pointed_at(score))])

    def _as_test(self, result: Cutting) -> Scenario[Inputs]:
        return prefill.as_one_test(self.scenario, result.base_rate, result.accuracy)


class DecisionPage(TopicPage[DecisionInputs, Decision]):
    topic = "decision"

    def __init__(self) -> None:
        super().__init__(DecisionForm(), [TableCard(), TableCard()], 2)
        for card in self.pictures:
            card.invite_dragging("Drag the probability", self._drag)
        self._halves = [
            panel(_stacked((picture, 1), table))
            for picture, table in zip(self.pictures, self.tables, strict=True)
        ]
        self.updated.connect(self._make_room)
        self._results = row(*((half, 1) for half in self._halves), spacing=GAP)
        self.arrange(380, [], [], (self._results, 1))

    def read(self, inputs: DecisionInputs) -> Decision:
        return decision.named(inputs.read())

    def present(self, result: Decision) -> _Presented:
        return decision.describe(result), plots.of_decision(result)

    def _make_room(self) -> None:
        """Each further state widens both the form and the table of regrets."""
        states, direction = len(self.form.inputs.states), QBoxLayout.Direction
        self.side.setFixedWidth(300 + 40 * states)
        self._results.setDirection(direction.LeftToRight if states == 2 else direction.TopToBottom)
        self._halves[1].setHidden(self.tables[1].isHidden())

    def _drag(self, share: float) -> None:
        if self.result:
            # Short of certainty, where the other states would lose their proportions.
            moved = self.result.choice.chances_at(_dragged(min(share, 0.995)))
            typed = zip(self.form.inputs.states[:-1], moved, strict=False)
            self.form.type_in((state.probability, share_entry(each)) for state, each in typed)
