"""The calculator's screen: a tab for each topic, and what can be done with any of them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QApplication, QMenu, QTabWidget, QWidget

from app.gui.screens.calculator.page import TopicPage
from app.gui.screens.calculator.pages import (
    BettingPage,
    CuttingPage,
    DecisionPage,
    PairPage,
    SeriesPage,
    SinglePage,
)
from app.gui.screens.calculator.saved import OpenDialog, SaveDialog
from app.gui.widgets.basics import Button, ElidedLabel, Label, caption, column, panel, row, shortcut
from app.gui.widgets.printing import print_document, save_document
from app.gui.workspace import Workspace
from app.reports.calculation import calculation_document
from app.text.calculator import measured, prefill
from app.text.calculator.examples import EXAMPLES, starting
from app.text.calculator.scenario import TOPICS, as_plain_text
from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario, Topic
from core.stats.measured import MeasuredScores, Prefill
from db.analysis.scenarios import SavedScenario

P = TypeVar("P", bound=Prefill)
_PAGES: Mapping[Topic, Callable[[], TopicPage[Any, Any]]] = {
    page.topic: page for page in (SinglePage, SeriesPage, PairPage, CuttingPage, BettingPage, DecisionPage)
}
_ONE_TEST: set[Topic] = {"single", "betting"}  # two views of the same figures


class CalculatorScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pages: dict[Topic, TopicPage[Any, Any]] = {}
        self._one_test = starting("single")
        self._names: dict[Topic, str] = {}  # of the saved scenarios that are open
        self._replaced: list[Scenario[Inputs]] = []
        self._undo = Button("Undo", self._bring_back)
        self._undo.setToolTip("Bring back the figures that were last replaced")
        self._status = ElidedLabel(tone="muted")
        self._clinic_menu = QMenu(self)
        self._outputs = [
            shortcut(Button("Save…", self._save), "Ctrl+S", "Save this scenario under a name"),
            shortcut(Button("Copy", self._copy), "Ctrl+Shift+C", "Copy the whole result as text"),
            Button("PDF…", self._save_pdf),
            shortcut(Button("Print…", self._print), "Ctrl+P"),
        ]
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Topics")
        self._holders = {topic: column() for topic in TOPICS}
        for topic, name in TOPICS.items():
            self.tabs.addTab(panel(self._holders[topic]), name)
        inputs = [
            _menu_button("Examples", self._examples_menu()),
            _menu_button("This clinic", self._clinic_menu),
            shortcut(Button("Open…", self._open), "Ctrl+O", "Open a saved scenario"),
            Button("Reset", self._reset),
            self._undo,
        ]
        title = row(Label("Calculator", "title"), (self._status, 1), *inputs, *self._outputs)
        title.insertSpacing(2 + len(inputs), 12)
        self.setLayout(column(title, self.tabs, spacing=2, margin=12))
        self.setFocusProxy(self.tabs)
        self.tabs.currentChanged.connect(self._follow_tab)
        workspace.reference_changed.connect(self._offer_reference)
        self._offer_reference()
        self._follow_tab()

    @property
    def page(self) -> TopicPage[Any, Any]:
        return self._page(list(TOPICS)[self.tabs.currentIndex()])

    def receive(self, given: Prefill) -> None:
        """Open on figures from another screen."""
        reference = self._workspace.reference
        self._arrive(prefill.received(self._labelled(given), reference.threshold if reference else None))

    def show_scenario(self, scenario: Scenario[Inputs]) -> None:
        """What it replaces can be brought back."""
        self._turn_to(scenario.topic)
        self._replaced.append(self.page.scenario)
        self._load(scenario)

    def _bring_back(self) -> None:
        self._turn_to(self._replaced[-1].topic)
        self._load(self._replaced.pop())

    def _turn_to(self, topic: Topic) -> None:
        self.tabs.setCurrentIndex(list(TOPICS).index(topic))

    def _load(self, scenario: Scenario[Inputs]) -> None:
        self._names.pop(scenario.topic, None)
        self.page.load(scenario)

    def _arrive(self, scenario: Scenario[Inputs]) -> None:
        if scenario.topic == "decision" and "decision" in self._pages:
            scenario = prefill.keeping_matrix(scenario, self._pages["decision"].scenario)
        self.show_scenario(scenario)

    def _page(self, topic: Topic) -> TopicPage[Any, Any]:
        """Each is built when first wanted."""
        if topic not in self._pages:
            page = self._pages[topic] = _PAGES[topic]()
            self._holders[topic].addWidget(page)
            page.show()
            page.load(self._one_test if topic in _ONE_TEST else starting(topic))
            if isinstance(page, CuttingPage):
                page.offer(self._clinic_scores())
            page.updated.connect(self._follow_page)
            page.carried.connect(self._arrive)
        return self._pages[topic]

    def _follow_tab(self) -> None:
        page = self.page
        if page.topic in _ONE_TEST and replace(self._one_test, topic=page.topic) != page.scenario:
            page.load(self._one_test)
        self._follow_page()

    def _follow_page(self) -> None:
        page = self.page
        if page.topic in _ONE_TEST:
            self._one_test = page.scenario
        self._status.setText("")
        self._undo.setEnabled(bool(self._replaced))
        for button in self._outputs:
            button.setEnabled(page.shown is not None)

    def _examples_menu(self) -> QMenu:
        menu = QMenu(self)
        for group, examples in EXAMPLES.items():
            menu.addSeparator()
            menu.addAction(group).setEnabled(False)
            for name, scenario in examples.items():
                menu.addAction(name, partial(self.show_scenario, scenario))
        return menu

    def _offer_reference(self) -> None:
        reference = self._workspace.reference
        offers = measured.offers(reference) if reference else {}
        self._clinic_menu.clear()
        for text, given in offers.items():
            self._clinic_menu.addAction(caption(text), partial(self.receive, given))
        if not offers:
            self._clinic_menu.addAction(measured.NOTHING_MEASURED).setEnabled(False)
        if isinstance(page := self._pages.get("cutting"), CuttingPage):
            page.offer(self._clinic_scores())

    def _clinic_scores(self) -> MeasuredScores | None:
        reference = self._workspace.reference
        if reference and reference.scores:
            return self._labelled(measured.as_scores(reference, reference.method, reference.scores))
        return None

    def _labelled(self, given: P) -> P:
        return replace(given, synthetic=True) if self._workspace.clinic.synthetic else given

    def _reset(self) -> None:
        self.show_scenario(starting(self.page.topic))

    def _open(self) -> None:
        dialog = OpenDialog(self, self._workspace.clinic)
        dialog.chosen.connect(self._opened)
        dialog.open()

    def _opened(self, saved: SavedScenario) -> None:
        self.show_scenario(saved.scenario)
        self._names[saved.scenario.topic] = saved.name
        self._status.setText(f"Opened “{saved.name}”")

    def _save(self) -> None:
        dialog = SaveDialog(
            self, self._workspace.clinic, self.page.scenario.copy(), self._names.get(self.page.topic, "")
        )
        dialog.saved.connect(self._saved)
        dialog.open()

    def _saved(self, name: str) -> None:
        self._names[self.page.topic] = name
        self._status.setText(f"Saved as “{name}”")

    def _copy(self) -> None:
        if shown := self.page.shown:
            QApplication.clipboard().setText(as_plain_text(shown.scenario, shown.findings))
            self._status.setText("Copied")

    def _save_pdf(self) -> None:
        if shown := self.page.shown:
            save_document(self, calculation_document(shown), TOPICS[shown.scenario.topic])

    def _print(self) -> None:
        if shown := self.page.shown:
            print_document(self, calculation_document(shown))


def _menu_button(text: str, menu: QMenu) -> Button:
    button = Button(text)
    button.setMenu(menu)
    button.setMinimumWidth(button.sizeHint().width() + 10)
    return button
