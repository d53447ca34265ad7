"""The tabs under the settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QGraphicsOpacityEffect, QSizePolicy, QTabWidget, QWidget

from app.gui.screens.evaluation import pages
from app.gui.screens.evaluation.comparing import ForestPage, PairedPage, TablesPage, View
from app.gui.screens.evaluation.practice import PracticePage
from app.gui.screens.evaluation.references import ReferencesPage
from app.gui.widgets.basics import Lazy, column, panel
from app.gui.workspace import Workspace
from core.evaluation.paper import comparable
from core.evaluation.run import Run

_STALE_OPACITY = 0.4
_LEAST_HEIGHT = 460
_PAGES: dict[str, Callable[[Run, View], QWidget]] = {
    "Findings": lambda run, view: pages.findings_page(run),
    "Tables": TablesPage,
    "Paired tests": PairedPage,
    "Forest plot": ForestPage,
    "Estimates": lambda run, view: pages.EstimatesPage(run),
    "Choice of K": lambda run, view: pages.KPage(run),
    "Samples": lambda run, view: pages.samples_page(run),
    "What was learned": lambda run, view: pages.LearnedPage(run),
    "The paper": lambda run, view: pages.paper_page(run),
}


class ResultTabs(QTabWidget):
    """A run's page is made only when it is shown, and dropped as soon as another run is."""

    run_wanted = Signal(object)  # as `ReferencesPage` has it

    def __init__(self, workspace: Workspace, without_run: QWidget) -> None:
        super().__init__()
        self._workspace, self._without_run = workspace, without_run
        self._run: Run | None = None
        self._view, self._stale = View(), False
        self._page: QWidget | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.tabBar().setAccessibleName("Results")
        self._holders = {name: panel(column()) for name in _PAGES}
        for name, holder in self._holders.items():
            holder.setContentsMargins(0, 8, 0, 0)
            self.addTab(holder, name)
        _add(self._holders["Findings"], without_run)
        self.addTab(Lazy(partial(PracticePage, workspace)), "In practice")
        self.addTab(Lazy(partial(_references_page, workspace, self.run_wanted)), "References")
        self.currentChanged.connect(self._fill)
        self.show_run(None)

    def hasHeightForWidth(self) -> bool:
        """Or the screen would scroll to give a page the height that it prefers, when it can do with less."""
        return False

    @property
    def shows_run(self) -> bool:
        return self.currentWidget() in self._holders.values()

    def show_run(self, run: Run | None) -> None:
        self._run = run
        self._without_run.setHidden(run is not None)
        if run:
            self._view.fit(run)
        has = {
            "Samples": run and run.samples,
            "What was learned": run and run.learned,
            "The paper": run and comparable(run),
            "Findings": True,
        }
        if not has.get(self.tabText(self.currentIndex()), run or not self.shows_run):
            self.setCurrentIndex(0)
        for place, name in enumerate(self._holders):
            self.setTabVisible(place, bool(has.get(name, run)))
        self._fill()

    def set_stale(self, stale: bool) -> None:
        self._stale = stale
        if self._page and (effect := self._page.graphicsEffect()):
            effect.setEnabled(stale)

    def _fill(self) -> None:
        if self._page:
            self._page.hide()
            self._page.deleteLater()
            self._page = None
        if self._run and self.shows_run:
            self._page = page = self._make(self.tabText(self.currentIndex()), self._run)
            page.setGraphicsEffect(QGraphicsOpacityEffect(page, opacity=_STALE_OPACITY))
            self.set_stale(self._stale)
            _add(self.currentWidget(), page)

    def _make(self, name: str, run: Run) -> QWidget:
        page = _PAGES[name](run, self._view)
        if isinstance(page, TablesPage):
            page.matrix.to_calculator.connect(self._workspace.show_calculator)
        return page


def _references_page(workspace: Workspace, run_wanted: SignalInstance) -> QWidget:
    page = ReferencesPage(workspace)
    page.run_wanted.connect(run_wanted)
    return page


def _add(holder: QWidget, page: QWidget) -> None:
    layout = holder.layout()
    assert layout is not None
    layout.addWidget(page)
