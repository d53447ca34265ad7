"""How a worker reaches the window's thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal


class Courier(QObject):
    """Runs a function on the window's thread. It outlives every view, so a worker can always reach it."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.sent.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


@cache
def courier() -> Courier:
    """It must first be asked for on the window's thread, as starting a job does."""
    return Courier()


@contextmanager
def window_paused() -> Iterator[None]:
    """For a worker's brief step in which Qt connects signals, as it does to lay out rich text.

    Qt then takes a lock while the worker holds the interpreter. The window, as it destroys an object, can
    hold the same lock while it asks for the interpreter, and both would wait for ever.
    """
    paused, ended = threading.Event(), threading.Event()

    def pause() -> None:
        paused.set()
        ended.wait()

    if threading.current_thread() is not threading.main_thread():
        courier().sent.emit(pause)
        paused.wait()
    try:
        yield
    finally:
        ended.set()
