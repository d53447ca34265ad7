"""Each topic's inputs."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from app.gui.screens.calculator.form import NUMBER_WIDTH, REMOVER_WIDTH, TopicForm, grid, labelled, section
from app.gui.widgets.basics import ElidedLabel, Label, Piece, panel, row, small_print
from app.text.calculator import hints as words
from app.text.calculator.pair import GROUPS, pattern_name
from core.bayes.entries import Text
from core.bayes.inputs import (
    MOST_ACTIONS,
    MOST_STAKEHOLDERS,
    MOST_STATES,
    CuttingInputs,
    DecisionInputs,
    NamedTest,
    PairInputs,
    Rates,
    ScoreKind,
    SeriesInputs,
    Side,
    SingleInputs,
    Start,
    TestResult,
    View,
)
from core.bayes.pair import RESULTS
from core.bayes.series import MOST_TESTS

_COUNT_WIDTH = 78
_Line = list[QWidget | str | None]


def _other_base_rate(form: TopicForm[Any], entry: Text) -> QLayout:
    return labelled(form.share(entry, "Base rate", hint="the sample's"))


def _rates(form: TopicForm[Any], rates: Rates) -> list[QWidget]:
    return [form.share(rates.sensitivity, "Sensitivity"), form.share(rates.specificity, "Specificity")]


def _test(form: TopicForm[Any], test: NamedTest, number: int) -> _Line:
    return [
        form.name(test.name, f"Test {number} name", f"Test {number}"),
        form.share(test.rates.sensitivity, f"Test {number} sensitivity", width=NUMBER_WIDTH - 10),
        form.share(test.rates.specificity, f"Test {number} specificity", width=NUMBER_WIDTH - 10),
    ]


class SingleForm(TopicForm[SingleInputs]):
    def build(self) -> list[Piece]:
        inputs = self.inputs
        starts: dict[Start, str] = {"rates": "From rates", "counts": "From 2×2 counts"}
        start = self.choice(inputs.start, "Start from", starts, rebuilds=True)
        if inputs.start.value == "rates":
            base_rate = self.share(inputs.base_rate, "Base rate")
            return [start, labelled(base_rate, *_rates(self, inputs.rates)), small_print(words.TERMS)]
        names = "True positives", "False positives", "False negatives", "True negatives"
        tp, fp, fn, tn = map(partial(self.number, width=_COUNT_WIDTH), inputs.counts, names)
        counts = grid(["Positive", tp, fp], ["Negative", fn, tn], heads=("Result", "Cases", "Non-cases"))
        return [start, counts, _other_base_rate(self, inputs.other_base_rate)]


class SeriesForm(TopicForm[SeriesInputs]):
    def build(self) -> list[Piece]:
        tests, base_rate = self.inputs.tests, labelled(self.share(self.inputs.base_rate, "Base rate"))
        results: dict[TestResult, str] = {
            "positive": "Positive",
            "negative": "Negative",
            "not done": "Not done",
        }
        lines = [
            [
                *_test(self, test, number),
                self.choice(test.result, f"Test {number} result", results),
                self.remover(tests, f"test {number}", 1, partial(tests.pop, number - 1)),
            ]
            for number, test in enumerate(tests, start=1)
        ]
        return [
            base_rate,
            grid(*lines, heads=("Test", "Sensitivity", "Specificity", "Result")),
            row(self.adder(tests, "Add a test", MOST_TESTS, self.inputs.add_test), None),
            small_print(words.INDEPENDENT),
        ]


class PairForm(TopicForm[PairInputs]):
    def build(self) -> list[Piece]:
        starts: dict[Start, str] = {
            "rates": "From rates and correlations",
            "counts": "From an observed joint table",
        }
        start = self.choice(self.inputs.start, "Start from", starts, rebuilds=True)
        return [start, *(self._rates() if self.inputs.start.value == "rates" else self._counts())]

    def _rates(self) -> list[Piece]:
        first, second = self.inputs.tests
        correlations = (
            (f"Among {name}", self.number(group.correlation, f"Correlation among {name}"))
            for name, group in zip(GROUPS, self.inputs.groups, strict=True)
        )
        return [
            labelled(self.share(self.inputs.base_rate, "Base rate")),
            grid(_test(self, first, 1), _test(self, second, 2), heads=("Test", "Sensitivity", "Specificity")),
            section("Correlation of the two results"),
            grid(*correlations),
            small_print(words.PHI),
        ]

    def _counts(self) -> list[Piece]:
        tests = enumerate(self.inputs.tests, start=1)
        first, second = (self.name(test.name, f"Test {n} name", f"Test {n}") for n, test in tests)
        lines: list[_Line] = []
        for place, results in enumerate(RESULTS):
            pattern = pattern_name(("first", "second"), results)
            counts = (
                self.number(group.counts[place], f"{pattern}, {name}", width=_COUNT_WIDTH)
                for name, group in zip(GROUPS, self.inputs.groups, strict=True)
            )
            lines.append([pattern, *counts])
        return [
            grid(["First test", first], ["Second test", second]),
            grid(*lines, heads=("Results", "Cases", "Non-cases")),
            _other_base_rate(self, self.inputs.other_base_rate),
        ]


class CuttingForm(TopicForm[CuttingInputs]):
    def build(self) -> list[Piece]:
        inputs, clinic = self.inputs, self.inputs.kind.value == "clinic"
        kinds: dict[ScoreKind, str] = {
            "normal": "Normal scores",
            "binomial": "Binomial scores",
            "clinic": "This clinic's estimates",
        }
        sides: dict[Side, str] = {
            "above": "Positive at or above the cut",
            "below": "Positive at or below the cut",
        }
        score = self.share if clinic else self.number
        return [
            self.choice(inputs.kind, "Scores", kinds, rebuilds=True),
            *self._scores(),
            self.check(inputs.scaled, "Draw the groups to scale"),
            section("The cut"),
            *([] if clinic else [self.choice(inputs.positive, "Positive side", sides)]),
            labelled(score(inputs.cut.cut, "Cut"), score(inputs.cut.score, "Exact score", hint="the cut")),
            section("Costs"),
            grid(
                ["A false positive", self.number(inputs.false_positive, "Cost of a false positive")],
                ["A false negative", self.number(inputs.false_negative, "Cost of a false negative")],
            ),
        ]

    def _scores(self) -> list[Piece]:
        inputs, groups = self.inputs, zip(GROUPS, self.inputs.groups, strict=True)
        if inputs.kind.value == "clinic":
            return [
                _other_base_rate(self, inputs.other_base_rate),
                small_print(words.CLINIC_CASE),
            ]
        base_rate = self.share(inputs.base_rate, "Base rate")
        if inputs.kind.value == "binomial":
            chances = (self.share(group.chance, f"Each, in {name}") for name, group in groups)
            return [labelled(base_rate, self.number(inputs.items, "Items"), *chances)]
        lines: list[_Line] = [
            [
                name.capitalize(),
                self.number(group.mean, f"Mean of {name}"),
                self.number(group.sd, f"SD of {name}"),
            ]
            for name, group in groups
        ]
        return [labelled(base_rate), grid(*lines, heads=("", "Mean", "SD"))]


class DecisionForm(TopicForm[DecisionInputs]):
    def __init__(self) -> None:
        super().__init__()
        # Each repeats a name typed elsewhere, or its stand-in.
        self._echoes: list[tuple[Label, Text, str]] = []
        self.changed.connect(self._echo_names)

    def build(self) -> list[Piece]:
        inputs, several, self._echoes = self.inputs, len(self.inputs.views) > 1, []
        pieces = self._states()
        pieces.append(
            section(
                "Disutilities", self.adder(inputs.actions, "Add an action", MOST_ACTIONS, inputs.add_action)
            )
        )
        for number, view in enumerate(inputs.views, start=1):
            if several:
                pieces.append(self._stakeholder(view, number))
            pieces.append(self._matrix(view, f"Stakeholder {number}, action" if several else "Action"))
        pieces += [
            row(self.adder(inputs.views, "Add a stakeholder", MOST_STAKEHOLDERS, inputs.add_view), None),
            small_print(words.DISUTILITIES),
            self.check(inputs.testing, "Consider testing for the first state", rebuilds=True),
        ]
        if inputs.testing.value:
            pieces.append(
                labelled(*_rates(self, inputs.rates), self.number(inputs.test_cost, "Cost of the test"))
            )
            pieces.append(small_print(words.NEW_TEST))
        return pieces

    def _states(self) -> list[Piece]:
        inputs, states = self.inputs, self.inputs.states
        head = section(
            "States and their probabilities", self.adder(states, "Add a state", MOST_STATES, inputs.add_state)
        )
        lines: list[_Line] = [
            [
                self.name(state.name, f"State {n} name", f"State {n}"),
                self.share(state.probability, f"State {n} probability")
                if n < len(states)
                else Label("the rest", tone="muted"),
                self.remover(states, f"state {n}", 2, partial(inputs.remove_state, n - 1)) if n > 1 else None,
            ]
            for n, state in enumerate(states, start=1)
        ]
        return [head, grid(*lines)]

    def _stakeholder(self, view: View, number: int) -> QLayout:
        name = self.name(view.name, f"Stakeholder {number} name", f"Stakeholder {number}")
        views = self.inputs.views
        name.edit.setStyleSheet("font-weight: 600")
        weight = self.number(view.weight, f"Stakeholder {number} weight")
        remover = self.remover(views, f"stakeholder {number}", 1, partial(views.pop, number - 1))
        layout = grid([name, "weight", weight, remover])
        layout.setContentsMargins(0, 6 if number > 1 else 0, 0, 0)
        return layout

    def _matrix(self, view: View, whose: str) -> QLayout:
        """The first matrix names the actions, and the others repeat those names."""
        inputs, states, actions = self.inputs, self.inputs.states, self.inputs.actions
        width = 84 if len(states) == 2 else 54
        heads = [
            self._echo(ElidedLabel("", "small", "muted"), state.name, f"State {n}")
            for n, state in enumerate(states, start=1)
        ]
        for head in heads:
            head.setFixedWidth(width)
        lines: list[_Line] = [[None, *heads]]
        for n, (action, losses) in enumerate(zip(actions, view.losses, strict=True), start=1):
            cells = [
                self.number(loss, f"{whose} {n}, state {m} disutility", width=width)
                for m, loss in enumerate(losses, start=1)
            ]
            if view is inputs.views[0]:
                remover = self.remover(actions, f"action {n}", 2, partial(inputs.remove_action, n - 1))
                lines.append([self.name(action, f"Action {n} name", f"Action {n}"), *cells, remover])
            else:
                lines.append([self._echo(ElidedLabel(), action, f"Action {n}"), *cells])
        layout = grid(*lines)
        if len(lines) > 3:  # keep the columns under those of the first matrix, which has buttons to remove
            layout.addWidget(panel(row()), 0, len(states) + 1)
            layout.setColumnMinimumWidth(len(states) + 1, REMOVER_WIDTH)
        return layout

    def _echo(self, label: Label, name: Text, stand_in: str) -> Label:
        self._echoes.append((label, name, stand_in))
        return label

    def _echo_names(self) -> None:
        for label, name, stand_in in self._echoes:
            label.setText(name.value.strip() or stand_in)
