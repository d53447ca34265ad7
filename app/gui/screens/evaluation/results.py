"""The results under the settings: a tab for each of the supervisor's questions, and its pages beside them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QGraphicsOpacityEffect, QSizePolicy, QTabBar, QWidget

from app.gui.screens.evaluation import pages as views
from app.gui.screens.evaluation.comparing import ForestPage, PairedPage, TablesPage, View
from app.gui.screens.evaluation.practice import PracticePage
from app.gui.screens.evaluation.references import ReferencesPage
from app.gui.widgets.basics import Button, column, panel, row
from app.gui.workspace import Workspace
from app.text.evaluation import pages
from app.text.evaluation.pages import PAGES, Page, Question
from core.evaluation.run import Run

_STALE_OPACITY = 0.4
_LEAST_HEIGHT = 460
_QUESTIONS = list(Question)
# They follow the clinic as it is now, and need no run.
_OF_THE_CLINIC = (pages.PRACTICE, pages.REFERENCES)
# Any other page shows its sentences, plots and tables one under another.
_OWN_LAYOUTS: dict[Page, Callable[[Run, View], QWidget]] = {
    pages.REGIONS: partial(TablesPage, by_region=True),
    pages.FINDINGS: lambda run, view: views.findings_page(run),
    pages.PAIRED: PairedPage,
    pages.GROUPS: partial(TablesPage, by_region=False),
    pages.FOREST: ForestPage,
    pages.CHOICE_OF_K: lambda run, view: views.KPage(run),
}


class Results(QWidget):
    """A page is made only when it is shown, and dropped as soon as another is."""

    run_wanted = Signal(object)  # as `ReferencesPage` has it

    def __init__(self, workspace: Workspace, without_run: QWidget) -> None:
        super().__init__()
        self._workspace, self._without_run = workspace, without_run
        self._run: Run | None = None
        self._view, self._stale = View(), False
        self.page = pages.REGIONS
        self._content: QWidget | None = None
        self._last: dict[Question, Page] = {}
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(_LEAST_HEIGHT)

        self._questions = QTabBar()
        self._questions.setAccessibleName("Results")
        self._questions.setExpanding(False)
        for question in Question:
            self._questions.addTab(question.value)
        self._buttons = QButtonGroup(self)
        for place, page in enumerate(PAGES):
            button = Button(page.title, kind="page")
            button.setCheckable(True)
            self._buttons.addButton(button, place)
        self._holder = column(without_run)
        head = row(self._questions, None, *self._buttons.buttons(), spacing=2)
        self.setLayout(column(head, (panel(self._holder), 1), spacing=6))
        self._questions.currentChanged.connect(self._ask)
        self._buttons.idClicked.connect(self._choose)
        self.show_run(None)

    def hasHeightForWidth(self) -> bool:
        """Or the screen would scroll to give a page the height that it prefers, when it can do with less."""
        return False

    @property
    def available(self) -> list[Page]:
        run = self._run
        return [
            page
            for page in PAGES
            if page in _OF_THE_CLINIC or (page.applies(run) if run else page is PAGES[0])
        ]

    def show_run(self, run: Run | None) -> None:
        self._run = run
        if run:
            self._view.fit(run)
        self.show_page(self.page if self.page in self.available else PAGES[0])

    def show_page(self, page: Page) -> None:
        self.page = self._last[page.question] = page
        available = self.available
        self._questions.blockSignals(True)
        for place, question in enumerate(Question):
            self._questions.setTabEnabled(place, any(each.question is question for each in available))
        self._questions.setCurrentIndex(_QUESTIONS.index(page.question))
        self._questions.blockSignals(False)
        siblings = [each for each in available if each.question is page.question]
        for each, button in zip(PAGES, self._buttons.buttons(), strict=True):
            button.setVisible(each in siblings and len(siblings) > 1)
            button.setChecked(each is page)
        self._fill()

    def set_stale(self, stale: bool) -> None:
        self._stale = stale
        if self._content and (effect := self._content.graphicsEffect()):
            effect.setEnabled(stale)

    def _ask(self, place: int) -> None:
        question = _QUESTIONS[place]
        choices = [page for page in self.available if page.question is question]
        self.show_page(last if (last := self._last.get(question)) in choices else choices[0])

    def _choose(self, place: int) -> None:
        self.show_page(PAGES[place])

    def _fill(self) -> None:
        if self._content:
            self._content.hide()
            self._content.deleteLater()
        self._content = self._make()
        self._without_run.setVisible(self._content is None)
        if self._content:
            self._holder.addWidget(self._content)
            self.set_stale(self._stale)

    def _make(self) -> QWidget | None:
        if self.page is pages.PRACTICE:
            return PracticePage(self._workspace)
        if self.page is pages.REFERENCES:
            references = ReferencesPage(self._workspace)
            references.run_wanted.connect(self.run_wanted)
            return references
        if self._run is None:
            return None
        if self.page is pages.LEARNED:
            content: QWidget = views.LearnedPage(self._run, self._workspace)
        elif own := _OWN_LAYOUTS.get(self.page):
            content = own(self._run, self._view)
        else:
            content = views.plain_page(self._run, self.page)
        if isinstance(content, TablesPage):
            content.matrix.to_calculator.connect(self._workspace.show_calculator)
        content.setGraphicsEffect(QGraphicsOpacityEffect(content, opacity=_STALE_OPACITY))
        return content
