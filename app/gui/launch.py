"""Starting the window: the entrance, then a clinic, and back again."""

import ctypes
import gc
import os
import sys
import traceback
from functools import partial
from types import TracebackType

from PySide6.QtCore import QObject, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from app.gui.appearance import use_preferred_text_size, use_preferred_theme
from app.gui.screens.access.entrance import Entrance
from app.gui.screens.access.restoring import RestoreWanted
from app.gui.widgets.basics import Label
from app.gui.widgets.clipboard import forget_clipboard, watch_clipboard
from app.gui.widgets.dialogs import Dialog, tell
from app.gui.widgets.jobs import Work, any_running, finish_jobs
from app.gui.widgets.theme import icon
from app.gui.window import Window
from app.text.synthetic import OPENING_DEMO
from app.text.window import FAULT
from core.errors import UserError
from core.instruments.instrument import BUILT_IN
from db.clinic import Clinic
from db.demo import open_demo

_SIZE = QSize(1440, 900)
_M_ARENA_MAX = -8


def open_window(*, demo: bool, location: str | None, instrument: str | None = None) -> int:
    if (instrument := instrument or BUILT_IN[0]) not in BUILT_IN:
        raise UserError(f"There is a demo of {' and one of '.join(BUILT_IN)}, but none of {instrument}.")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        raise UserError("There is no display for the window. The commands need none: see rehablens --help.")
    app = start_application()
    manager = WindowManager(location, app)
    manager.show_demo(instrument) if demo else manager.show_entrance()
    code = app.exec()
    forget_clipboard()
    finish_jobs(cancel=True)
    return code


def start_application() -> QApplication:
    os.umask(0o077)
    # Where it can be, Qt's file dialog is kept from saving anything at all.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    use_preferred_text_size()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # the lock cannot hide them
    app = QApplication(["rehablens"])
    QIcon.setThemeSearchPaths([":/icons"])  # or the first file dialog searches the disk for 0.3 s
    app.setApplicationName("RehabLens")
    app.setDesktopFileName("rehablens")
    use_preferred_theme()
    app.setWindowIcon(icon("rehablens"))
    app.styleHints().colorSchemeChanged.connect(use_preferred_theme)
    sys.excepthook = report_fault
    keep_responsive(app)
    gc.freeze()
    if sys.platform == "linux":
        # Each worker would otherwise keep, in a heap of its own, the most memory that it has ever used.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    return app


def keep_responsive(parent: QObject) -> None:
    # Qt lets go of the interpreter at every call. Beside a busy worker, each would otherwise wait 5 ms.
    sys.setswitchinterval(0.0001)
    # Left to itself, the collector could finalise a widget on a worker thread.
    gc.disable()
    timer = QTimer(parent, interval=2_000)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    young, _, passes = gc.get_count()
    # A job's tables are young, and looking through them all would block the window.
    if young > 1_000 and not any_running():
        gc.collect(2 if passes > 30 else 1)


def report_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Say where it happened, and never the exception's message, which could quote a client's data."""
    print(f"{''.join(traceback.format_tb(trace))}{kind.__name__}", file=sys.stderr)
    window = QApplication.activeWindow()
    if window and not isinstance(window, Dialog):
        frames = traceback.extract_tb(trace)
        fault = f"{kind.__name__} in {frames[-1].name}" if frames else kind.__name__
        tell(window, "Something went wrong", FAULT.format(kind=fault))


class WindowManager(QObject):
    """Shows one window at a time."""

    def __init__(self, location: str | None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        watch_clipboard()
        self._location = location
        self.window: QWidget | None = None

    def show_entrance(self, wanted: RestoreWanted | None = None) -> None:
        entrance = Entrance(self._location)
        entrance.opened.connect(self.show_clinic)
        entrance.demo_wanted.connect(self.show_demo)
        self._replace(entrance)
        if wanted:
            entrance.restore(wanted)

    def show_demo(self, instrument: str = BUILT_IN[0]) -> None:
        waiting = _OpeningDemo(instrument)
        waiting.opened.connect(self.show_clinic)
        self._replace(waiting)
        waiting.submit()

    def show_clinic(self, clinic: Clinic) -> None:
        window = Window(clinic)
        room = window.screen().availableSize()
        window.resize(_SIZE.boundedTo(room))
        if _SIZE.boundedTo(room) != _SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
        self._take(window)

    def _take(self, window: Window) -> None:
        window.left.connect(self.show_entrance)
        window.replaced.connect(self._take)
        self._replace(window)

    def _replace(self, window: QWidget) -> None:
        old, self.window = self.window, window
        window.show()
        if isinstance(old, Entrance):
            self._location = old.location  # signing out leads back to the same clinic
        if old is not None:
            old.hide()
            old.deleteLater()


class _OpeningDemo(Dialog):
    opened = Signal(object)  # a Clinic

    def __init__(self, instrument: str) -> None:
        self._instrument = instrument
        super().__init__(None, "Opening the synthetic demo clinic", Label(OPENING_DEMO))

    def work(self) -> Work[Clinic]:
        return partial(open_demo, instrument=self._instrument)

    def succeeded(self, result: Clinic) -> None:
        self.opened.emit(result)
