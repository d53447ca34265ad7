"""Each topic's inputs."""

from PySide6.QtWidgets import QLayout, QWidget

from app.gui.screens.calculator.form import NUMBER_WIDTH, REMOVER_WIDTH, Form, grid, hint, labelled, section
from app.gui.widgets.basics import ElidedLabel, Label, Piece, panel, row
from core.bayes.entries import YES, rows
from core.bayes.pair import RESULTS as PATTERNS
from core.bayes.series import MOST_TESTS
from core.bayes.topics import decision, pair, series

_COUNT_WIDTH = 78
_TERMS = (
    "A case has what the test looks for. The base rate is the share who are cases, sensitivity the share of"
    " cases who test positive, and specificity the share of non-cases who test negative."
)
_Line = list[QWidget | str | None]


def _base_rate(form: Form) -> QWidget:
    return form.share("base_rate", "Base rate")


def _other_base_rate(form: Form) -> QLayout:
    return labelled(form.share("other_base_rate", "Base rate", hint="the sample's"))


def _test(form: Form, number: str, place: int) -> _Line:
    return [
        form.name(f"name.{number}", f"Test {place} name", f"Test {place}"),
        form.share(f"sensitivity.{number}", f"Test {place} sensitivity", width=NUMBER_WIDTH - 10),
        form.share(f"specificity.{number}", f"Test {place} specificity", width=NUMBER_WIDTH - 10),
    ]


class SingleForm(Form):
    def build(self) -> list[Piece]:
        start = self.choice(
            "from", "Start from", {"rates": "From rates", "counts": "From 2×2 counts"}, rebuilds=True
        )
        if self.entries["from"] == "rates":
            rates = self.share("sensitivity", "Sensitivity"), self.share("specificity", "Specificity")
            return [start, labelled(_base_rate(self), *rates), hint(_TERMS)]
        names = {
            "tp": "True positives",
            "fp": "False positives",
            "fn": "False negatives",
            "tn": "True negatives",
        }
        tp, fp, fn, tn = (self.number(key, name, width=_COUNT_WIDTH) for key, name in names.items())
        counts = grid(["Positive", tp, fp], ["Negative", fn, tn], heads=("Result", "Cases", "Non-cases"))
        return [start, counts, _other_base_rate(self)]


class SeriesForm(Form):
    def build(self) -> list[Piece]:
        base_rate, results = labelled(_base_rate(self)), {word: word.capitalize() for word in series.RESULTS}
        tests = [
            [
                *_test(self, number, place),
                self.choice(f"result.{number}", f"Test {place} result", results),
                self.remover("tests", number, f"test {place}", 1),
            ]
            for place, number in enumerate(rows(self.entries, "tests"), start=1)
        ]
        return [
            base_rate,
            grid(*tests, heads=("Test", "Sensitivity", "Specificity", "Result")),
            row(self.adder("tests", "Add a test", MOST_TESTS), None),
            hint(
                "For independent tests. The CAP and KNN read the same items: use Two related tests for them."
            ),
        ]

    def added(self, key: str, number: str) -> str:
        self.entries[f"result.{number}"] = "not done"
        return f"sensitivity.{number}"


class PairForm(Form):
    def build(self) -> list[Piece]:
        kinds = {"rates": "From rates and correlations", "counts": "From an observed joint table"}
        start = self.choice("from", "Start from", kinds, rebuilds=True)
        return [start, *(self._rates() if self.entries["from"] == "rates" else self._counts())]

    def _rates(self) -> list[Piece]:
        return [
            labelled(_base_rate(self)),
            grid(_test(self, "0", 1), _test(self, "1", 2), heads=("Test", "Sensitivity", "Specificity")),
            section("Correlation of the two results"),
            grid(
                *(
                    (f"Among {group}", self.number(f"correlation.{key}", f"Correlation among {group}"))
                    for key, group in pair.GROUPS.items()
                )
            ),
            hint("Phi, from −1 to 1. At 0 the tests are independent."),
        ]

    def _counts(self) -> list[Piece]:
        names = [self.name(f"name.{n}", f"Test {n + 1} name", f"Test {n + 1}") for n in range(2)]
        lines: list[_Line] = []
        for cell, results in zip(pair.CELLS, PATTERNS, strict=True):
            name = pair.pattern_name(("first", "second"), results)
            counts = (
                self.number(f"{cell}.{key}", f"{name}, {group}", width=_COUNT_WIDTH)
                for key, group in pair.GROUPS.items()
            )
            lines.append([name, *counts])
        return [
            grid(["First test", names[0]], ["Second test", names[1]]),
            grid(*lines, heads=("Results", "Cases", "Non-cases")),
            _other_base_rate(self),
        ]


class CuttingForm(Form):
    def build(self) -> list[Piece]:
        kinds = {
            "normal": "Normal scores",
            "binomial": "Binomial scores",
            "clinic": "This clinic's estimates",
        }
        start, kind = self.choice("kind", "Scores", kinds, rebuilds=True), self.entries["kind"]
        if kind == "clinic":
            scores: list[Piece] = [_other_base_rate(self), hint("A case is a client who did well.")]
            cut = [self.share("clinic.cut", "Cut"), self.share("clinic.score", "Exact score", hint="the cut")]
        else:
            scores = self._normal() if kind == "normal" else self._binomial()
            cut = [
                self.number(f"{kind}.cut", "Cut"),
                self.number(f"{kind}.score", "Exact score", hint="the cut"),
            ]
        sides = {"above": "Positive at or above the cut", "below": "Positive at or below the cut"}
        side = [] if kind == "clinic" else [self.choice("positive", "Positive side", sides)]
        costs = (
            (f"A false {kind}", self.number(f"false_{kind}", f"Cost of a false {kind}"))
            for kind in ("positive", "negative")
        )
        return [
            start,
            *scores,
            self.check("scaled", "Draw the groups to scale"),
            section("The cut"),
            *side,
            labelled(*cut),
            section("Costs"),
            grid(*costs),
        ]

    def _normal(self) -> list[Piece]:
        base_rate = labelled(_base_rate(self))
        groups: list[_Line] = [
            [
                group.capitalize(),
                self.number(f"mean.{key}", f"Mean of {group}"),
                self.number(f"sd.{key}", f"SD of {group}"),
            ]
            for key, group in pair.GROUPS.items()
        ]
        return [base_rate, grid(*groups, heads=("", "Mean", "SD"))]

    def _binomial(self) -> list[Piece]:
        chances = (self.share(f"chance.{key}", f"Each, in {group}") for key, group in pair.GROUPS.items())
        return [labelled(_base_rate(self), self.number("items", "Items"), *chances)]


class DecisionForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self._echoes: list[tuple[str, int, Label]] = []  # labels that repeat a name typed elsewhere
        self.changed.connect(self._echo_names)

    def build(self) -> list[Piece]:
        self._echoes = []
        pieces: list[Piece] = [*self._states()]
        pieces.append(section("Disutilities", self.adder("actions", "Add an action", decision.MOST_ACTIONS)))
        people = rows(self.entries, "stakeholders")
        for place, who in enumerate(people, start=1):
            if len(people) > 1:
                pieces.append(self._stakeholder(who, place))
            pieces.append(self._matrix(who, place, len(people) > 1))
        pieces.append(row(self.adder("stakeholders", "Add a stakeholder", decision.MOST_STAKEHOLDERS), None))
        scale = "How bad each outcome is: higher is worse." + " Use one scale for everyone." * (
            len(people) > 1
        )
        pieces += [hint(scale), self.check("testing", "Consider testing for the first state", rebuilds=True)]
        if self.entries.get("testing") == YES:
            rates = self.share("sensitivity", "Sensitivity"), self.share("specificity", "Specificity")
            pieces.append(labelled(*rates, self.number("test_cost", "Cost of the test")))
            pieces.append(hint("A new test, independent of whatever gave the probability above."))
        return pieces

    def added(self, key: str, number: str) -> str:
        if key == "stakeholders":
            first = f"loss.{rows(self.entries, key)[0]}."
            matrix = {k: text for k, text in self.entries.items() if k.startswith(first)}
            self.entries |= {k.replace(first, f"loss.{number}.", 1): text for k, text in matrix.items()}
            self.entries[f"weight.{number}"] = "1"
        return f"{key.removesuffix('s')}.{number}"

    def _states(self) -> list[Piece]:
        states = rows(self.entries, "states")
        head = section(
            "States and their probabilities", self.adder("states", "Add a state", decision.MOST_STATES)
        )
        lines: list[_Line] = [
            [
                self.name(f"state.{number}", f"State {place} name", f"State {place}"),
                self.share(f"probability.{number}", f"State {place} probability")
                if number != states[-1]
                else Label("the rest", tone="muted"),
                self.remover("states", number, f"state {place}", 2) if place > 1 else None,
            ]
            for place, number in enumerate(states, start=1)
        ]
        return [head, grid(*lines)]

    def _stakeholder(self, who: str, place: int) -> QLayout:
        name = self.name(f"stakeholder.{who}", f"Stakeholder {place} name", f"Stakeholder {place}")
        name.edit.setStyleSheet("font-weight: 600")
        weight = self.number(f"weight.{who}", f"Stakeholder {place} weight")
        layout = grid([name, "weight", weight, self.remover("stakeholders", who, f"stakeholder {place}", 1)])
        layout.setContentsMargins(0, 6 * (place > 1), 0, 0)
        return layout

    def _matrix(self, who: str, place: int, several: bool) -> QLayout:
        """The first matrix names the actions, and the others repeat those names."""
        states, whose = rows(self.entries, "states"), f"Stakeholder {place}, action" if several else "Action"
        width = 84 if len(states) == 2 else 54
        heads = [self._echo("state", n) for n in range(len(states))]
        for head in heads:
            head.setFixedWidth(width)
        lines: list[_Line] = [[None, *heads]]
        for n, action in enumerate(rows(self.entries, "actions"), start=1):
            cells = [
                self.number(f"loss.{who}.{action}.{state}", f"{whose} {n}, state {m} disutility", width=width)
                for m, state in enumerate(states, start=1)
            ]
            if place == 1:
                name = self.name(f"action.{action}", f"Action {n} name", f"Action {n}")
                lines.append([name, *cells, self.remover("actions", action, f"action {n}", 2)])
            else:
                lines.append([self._echo("action", n - 1), *cells])
        layout = grid(*lines)
        if len(lines) > 3:  # keep the columns under those of the first matrix, which has buttons to remove
            layout.addWidget(panel(row()), 0, len(states) + 1)
            layout.setColumnMinimumWidth(len(states) + 1, REMOVER_WIDTH)
        return layout

    def _echo(self, kind: str, place: int) -> Label:
        label = ElidedLabel("", "small", "muted") if kind == "state" else ElidedLabel()
        self._echoes.append((kind, place, label))
        return label

    def _echo_names(self) -> None:
        names = {kind: decision.names(self.entries, kind) for kind in ("state", "action")}
        for kind, place, label in self._echoes:
            label.setText(names[kind][place])
