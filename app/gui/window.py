"""The window on one open clinic."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, overload
from uuid import UUID

from PySide6.QtCore import QCoreApplication, QEvent, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from app.gui.appearance import choose_text_size, switch_theme
from app.gui.navigation import Screen
from app.gui.screens.access.lock import Lock
from app.gui.screens.access.restoring import RestoreWanted
from app.gui.screens.access.upkeep import Upkeep
from app.gui.screens.assessment.autosave import Autosave
from app.gui.screens.assessment.screen import AssessmentScreen
from app.gui.screens.caseload.screen import CaseloadScreen
from app.gui.screens.evaluation.fit_notice import FitNotice
from app.gui.screens.instrument.banner import CorrectionBanner
from app.gui.sidebar import SideBar
from app.gui.widgets.basics import Viewport, column, panel, row
from app.gui.widgets.clipboard import forget_clipboard
from app.gui.widgets.dialogs import ask, tell
from app.gui.widgets.jobs import Job, finish_jobs
from app.gui.widgets.synthetic import mark_synthetic
from app.gui.workspace import Workspace
from app.text.clients.drafts import LEAVING_UNSAVED
from app.text.synthetic import LABEL
from core.evaluation.settings import Settings
from core.stats.measured import Prefill
from db.clinic import Clinic
from db.records.assessments import Record
from db.records.drafts import Draft

if TYPE_CHECKING:  # they are loaded when first wanted
    from app.gui.screens.calculator.screen import CalculatorScreen
    from app.gui.screens.clinic.screen import ClinicScreen
    from app.gui.screens.evaluation.screen import EvaluationScreen

_NARROW = 1340
_NESTING = 8  # widgets within widgets
_SERVER_PATIENCE = 1  # second


class Window(QMainWindow):
    # The clinic is closed, and the user wants the entrance. It carries what `Workspace.leave` did.
    left = Signal(object)
    replaced = Signal(object)  # by this Window, on a corrected instrument

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self.setWindowTitle(f"RehabLens · {LABEL}" if clinic.synthetic else "RehabLens")
        mark_synthetic(self, clinic.synthetic)
        self.workspace = workspace = Workspace(clinic, self)
        workspace.reload_reference()
        self._screens: dict[Screen, QWidget] = {}
        self._stack, self._bar = QStackedWidget(), SideBar(clinic)
        self._current = Screen.CLIENTS
        self.banner = CorrectionBanner(workspace)
        self._fit = FitNotice(workspace)
        screens = column(self.banner, self._fit, (self._stack, 1), spacing=0)
        self.setCentralWidget(panel(row(self._bar, (screens, 1), spacing=0)))
        self._lock = Lock(self, workspace)
        Upkeep(workspace, self)

        self._bar.chosen.connect(self.go_to)
        self._bar.help.clicked.connect(self._help)
        self._bar.theme.clicked.connect(switch_theme)
        self._bar.text_size.clicked.connect(self._size_text)
        self._bar.lock.clicked.connect(self._lock.lock)
        self._bar.leave.clicked.connect(self._sign_out)
        self._fit.run_wanted.connect(self._evaluate)
        self._lock.locking.connect(self._save_draft)
        self._lock.password_ended.connect(self._let_go)
        workspace.show_client.connect(self._show_client)
        workspace.show_assessment.connect(self._show_assessment)
        workspace.show_calculator.connect(self._show_calculator)
        workspace.show_import.connect(self._show_import)
        workspace.leave.connect(self._leave)
        workspace.reopen.connect(self._reopen)
        workspace.erased.connect(self._forget)
        workspace.failed.connect(self._report)
        QShortcut(QKeySequence("Ctrl+K"), self._stack, self._search)
        self.go_to(Screen.CLIENTS)
        QTimer.singleShot(1_000, self, self._load_screens)

    @overload
    def go_to(self, name: Literal[Screen.CLIENTS]) -> CaseloadScreen: ...
    @overload
    def go_to(self, name: Literal[Screen.ASSESSMENT]) -> AssessmentScreen: ...
    @overload
    def go_to(self, name: Literal[Screen.CALCULATOR]) -> "CalculatorScreen": ...
    @overload
    def go_to(self, name: Literal[Screen.EVALUATION]) -> "EvaluationScreen": ...
    @overload
    def go_to(self, name: Literal[Screen.CLINIC]) -> "ClinicScreen": ...
    def go_to(self, name: Screen) -> QWidget:
        """Show a screen, building it if this is its first use."""
        if name not in self._screens:
            self._screens[name] = name.load()(self.workspace)
            # In this order, since Qt styles the whole screen again each time that it gets a new ancestor.
            self._stack.addWidget(viewport := Viewport())
            viewport.hold(self._screens[name])
        screen, self._current = self._screens[name], name
        self._stack.setCurrentIndex(list(self._screens).index(name))
        self._bar.mark(name)
        if isinstance(screen, CaseloadScreen | AssessmentScreen):
            screen.take_focus()
        return screen

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            # A change of size climbs one parent at each turn of the event loop, and each turn would paint.
            for _ in range(_NESTING):
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (event.oldSize().width() < _NARROW) != (self.width() < _NARROW) or not event.oldSize().isValid():
            self._bar.set_narrow(self.width() < _NARROW)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._close_clinic(self.close))

    def _load_screens(self) -> None:
        """Import them once the window is up, so that neither the launch nor their first use waits."""
        Job(self).start(lambda progress: [screen.load() for screen in Screen], lambda _: None)

    def _search(self) -> None:
        self.go_to(Screen.CLIENTS)

    def _show_client(self, client: UUID) -> None:
        self.go_to(Screen.CLIENTS).open_client(client)

    def _show_assessment(self, subject: Draft | Record) -> None:
        # Another workstation may have published since.
        self.workspace.reload_reference()
        self.go_to(Screen.ASSESSMENT).open(subject)

    def _show_calculator(self, given: Prefill) -> None:
        self.go_to(Screen.CALCULATOR).receive(given)

    def _evaluate(self, settings: Settings) -> None:
        self.go_to(Screen.EVALUATION).run_with(settings)

    def _show_import(self) -> None:
        from app.gui.screens.exchange.importing import start_import  # it brings in the file reader

        start_import(self, self.workspace)

    def _help(self) -> None:
        from app.gui.help import show_help  # kept off the launch

        show_help(self, self._current.help_page or self.go_to(Screen.CLINIC).help_page)

    def _size_text(self) -> None:
        choose_text_size(self)

    def _report(self, message: str) -> None:
        tell(self, "Something needs your attention", message)

    @property
    def _autosave(self) -> Autosave | None:
        """None until the form is first opened."""
        form = self._screens.get(Screen.ASSESSMENT)
        return form.autosave if isinstance(form, AssessmentScreen) else None

    def _save_draft(self) -> None:
        if self._autosave:
            self._autosave.save_now()

    def _forget(self, erased: set[UUID]) -> None:
        """A new window holds nothing of them: not in a form, a list or the reference."""
        if (autosave := self._autosave) and (client := autosave.draft.client) and client.id in erased:
            autosave.give_up()
            autosave.draft = Draft()
        self._reopen(self.workspace.clinic)

    def _reopen(self, clinic: Clinic) -> None:
        """Every screen is built for one instrument. So hand over to a new window, with the draft."""
        self._save_draft()
        finish_jobs(cancel=True)
        if self._lock.locked or (self._autosave and not self._autosave.safe):
            self.banner.check()
            return
        window = Window(clinic)
        window.setGeometry(self.geometry())
        window.setWindowState(self.windowState())
        if self._autosave and self._autosave.draft.saved_at:
            window.go_to(Screen.ASSESSMENT).open(self._autosave.draft)
        if self._current is Screen.CLINIC:
            window.go_to(Screen.CLINIC).tabs.setCurrentIndex(self.go_to(Screen.CLINIC).tabs.currentIndex())
        else:
            window.go_to(self._current)
        self.replaced.emit(window)

    def _sign_out(self) -> None:
        self._leave(None)

    def _let_go(self) -> None:
        """A window whose password has ended holds the database to its old key. It stays only for a draft."""
        if self._autosave is None or self._autosave.safe:
            self._sign_out()

    def _leave(self, wanted: RestoreWanted | None) -> None:
        if self._close_clinic(partial(self._leave, wanted)):
            forget_clipboard()
            self.left.emit(wanted)

    def _close_clinic(self, again: Callable[[], object]) -> bool:
        """Close it. If that would lose a draft, ask first, and call `again` once the user agrees."""
        self._save_draft()
        # A folder's files must be let go of. Work on a server, which may be frozen, can end by itself.
        finish_jobs(cancel=True, patience=math.inf if self.workspace.clinic.folder else _SERVER_PATIENCE)
        if (autosave := self._autosave) and not autosave.safe:

            def lose_draft() -> None:
                autosave.give_up()
                again()

            ask(self, "Leave without saving?", LEAVING_UNSAVED, "Leave anyway", lose_draft)
            return False
        self.workspace.clinic.close()
        return True
