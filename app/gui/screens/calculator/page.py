"""One topic of the calculator: a form, and its result, which follows every keystroke."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from app.charts.painting import Picture
from app.gui.screens.calculator.form import In, TopicForm
from app.gui.screens.calculator.table import TableCard
from app.gui.screens.calculator.views import PictureCard, Summary
from app.gui.widgets.basics import Button, Card, Piece, column, row, scrolling
from app.gui.widgets.synthetic import mark_synthetic
from app.reports.calculation import Shown
from app.text.calculator.findings import Findings
from app.text.calculator.hints import FAULT
from app.text.calculator.scenario import implied_costs
from core.bayes.entries import RefusedError
from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario, Topic
from core.errors import UserError

R = TypeVar("R")
GAP = 10


class TopicPage(QWidget, Generic[In, R]):
    """R is core's result. A subclass says how to get, describe and draw it, and lays out the cards."""

    updated = Signal()
    carried = Signal(object)  # a Scenario for another page
    topic: ClassVar[Topic]
    scenario: Scenario[In]  # the form types straight into its inputs

    def __init__(self, form: TopicForm[In], tables: Sequence[TableCard], pictures: int) -> None:
        super().__init__()
        self.form, self.summary, self.tables = form, Summary(), tables
        self.pictures = [PictureCard() for _ in range(pictures)]
        self.result: R | None = None
        self.shown: Shown | None = None
        self._links: list[tuple[Button, Callable[[R], object]]] = []
        form.changed.connect(self.refresh)

    def read(self, inputs: In) -> R:
        raise NotImplementedError

    def present(self, result: R) -> tuple[Findings, list[Picture | str]]:
        raise NotImplementedError

    def arrange(self, width: int, links: Sequence[Piece], left: Sequence[Piece], *right: Piece) -> None:
        """The form, its `links` and the `left` cards make a column of that width, beside the results."""
        inputs = Card("", self.form, column(*links, spacing=2), None)
        self.side = side = scrolling(column((inputs, 1), *left, spacing=GAP))
        side.setFixedWidth(width)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        results = scrolling(column(self.summary, *right, spacing=GAP))
        layout = row(side, (results, 1), spacing=GAP)
        layout.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(layout)

    def link(self, text: str, target: Callable[[R], Scenario[Inputs] | None]) -> Piece:
        """A button that opens another scenario, made from the result. It is off while there is none."""
        button = Button(text, partial(self._follow, len(self._links)), "link")
        self._links.append((button, target))
        return row(button, None)

    def load(self, scenario: Scenario[In]) -> None:
        self.scenario = replace(scenario.copy(), topic=self.topic)
        self.form.load(self.scenario.inputs)

    def refresh(self) -> None:
        self.result = self.shown = None
        problem = FAULT
        try:
            result = self.read(self.scenario.inputs)
            findings, pictures = self.present(result)
            findings = replace(findings, sentences=[*findings.sentences, *implied_costs(self.scenario)])
            self.result, self.shown = result, Shown(self.scenario, findings, pictures)
            self.form.refuse(None)
        except UserError as error:
            problem = self.form.refuse(error if isinstance(error, RefusedError) else None) or str(error)
        finally:  # whatever happened, the last result must not stay on the screen
            if self.shown:
                self._show(self.shown)
            else:
                self._clear(problem)
            for button, target in self._links:
                button.setEnabled(self.result is not None and target(self.result) is not None)
            self.updated.emit()

    def _show(self, shown: Shown) -> None:
        mark_synthetic(self, shown.scenario.synthetic)  # typed figures are not, even in the demo
        self.summary.show_findings(shown.scenario, shown.findings)
        for card, table in zip(self.tables, shown.findings.tables, strict=False):
            card.show_table(table)
        for frame, picture in zip(self.pictures, shown.pictures, strict=False):
            frame.show_picture(picture)
        for cards, used in ((self.tables, shown.findings.tables), (self.pictures, shown.pictures)):
            for place, each in enumerate(cards):
                each.setHidden(place >= len(used))

    def _clear(self, problem: str) -> None:
        self.summary.show_problem(self.scenario, problem)
        for card in self.tables:
            card.clear()
        for frame in self.pictures:
            frame.show_picture("No result")

    def _follow(self, place: int, _checked: bool = False) -> None:
        if self.result is not None:
            self.carried.emit(self._links[place][1](self.result))
