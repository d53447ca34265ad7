"""Work off the window's thread. Hand it plain values, never widgets."""

import ctypes
import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Signal, SignalInstance
from shiboken6 import isValid

from app.courier import courier
from app.text.window import NOT_FINISHED
from core.errors import CancelledError, UserError
from core.progress import Progress

T = TypeVar("T")
P = ParamSpec("P")
E = TypeVar("E", bound=UserError)
Work = Callable[[Progress], T]

_TRIM_EVERY = 0.25  # seconds of work
# Only Linux's allocator keeps what is freed until it is asked.
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_pool = ThreadPoolExecutor(max_workers=16, thread_name_prefix="job")
_unreported: dict[Future[Any], "_Ticket"] = {}


def task(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Work[T]:
    """Work that tells of no progress. Its arguments are read now, on the window's thread."""
    return lambda progress: function(*args, **kwargs)


def catching(work: Work[T], *kinds: type[E]) -> Work[T | E]:
    """It returns these errors instead of raising them, for a view that has a remedy to offer."""

    def attempt(progress: Progress) -> T | E:
        try:
            return work(progress)
        except kinds as error:
            return error.with_traceback(None)  # which would keep all that the work had loaded

    return attempt


@dataclass
class _Ticket:
    """All that a worker shares with the window's thread."""

    cancelled: bool = False


def _run(work: Work[T], ticket: _Ticket, report: Progress) -> T:
    """Long work gives back what it frees as it goes, or each of its stages would add to the last."""
    trimmed, percent = time.monotonic(), -1

    def trim() -> None:
        nonlocal trimmed
        if _trim_heap and time.monotonic() - trimmed > _TRIM_EVERY:
            trimmed = time.monotonic()
            _trim_heap(0)

    def progress(share: float) -> None:
        nonlocal percent
        if ticket.cancelled:
            raise CancelledError
        if int(share * 100) != percent:
            percent = int(share * 100)
            report(share)
        trim()

    result = work(progress)
    trim()
    return result


class Job(QObject):
    """One piece of background work at a time for a view. Starting another cancels and disowns the last."""

    busy = Signal(bool)
    progressed = Signal(float)
    failed = Signal(str)  # a message for the user

    def __init__(self, parent: QObject, failed: Callable[..., object] | SignalInstance | None = None) -> None:
        super().__init__(parent)
        self._ticket: _Ticket | None = None
        if failed:
            self.failed.connect(failed)

    @property
    def running(self) -> bool:
        return self._ticket is not None

    def start(self, work: Work[T], done: Callable[[T], object]) -> None:
        """Run `work` on a worker, then `done` with its result on the window's thread."""
        self.cancel()
        self._ticket = ticket = _Ticket()
        send = courier().sent.emit
        future = _pool.submit(_run, work, ticket, lambda share: send(partial(self._report, ticket, share)))
        _unreported[future] = ticket
        # Not by its name here: that would make a cycle, and keep all that the work held until a collection.
        future.add_done_callback(lambda ended: send(partial(self._finish, ended, done)))
        self.busy.emit(True)

    def cancel(self) -> None:
        """Ask the work to stop. If it is past stopping, as after a commit, `done` is still called."""
        if self._ticket:
            self._ticket.cancelled = True

    def abandon(self) -> None:
        """Cancel, and ignore whatever comes of it."""
        self.cancel()
        self._ticket = None
        self.busy.emit(False)

    def _report(self, ticket: _Ticket, share: float) -> None:
        if isValid(self) and ticket is self._ticket:
            self.progressed.emit(share)

    def _finish(self, future: Future[T], done: Callable[[T], object]) -> None:
        if _unreported.pop(future) is not self._ticket or not isValid(self):
            return
        self._ticket = None
        self.busy.emit(False)
        match future.exception():
            case None:
                done(future.result())
            case UserError() as error:
                self.failed.emit(str(error))
            case CancelledError():
                pass
            case error:
                self.failed.emit(NOT_FINISHED)
                sys.excepthook(type(error), error, error.__traceback__)


def any_running() -> bool:
    return bool(_unreported)


def finish_jobs(*, cancel: bool = False, patience: float = math.inf) -> None:
    """Wait until all work has ended and been reported, as before closing a clinic, or for so many seconds."""
    deadline = time.monotonic() + patience
    while any_running() and time.monotonic() < deadline:
        for ticket in _unreported.values():
            ticket.cancelled |= cancel
        wait(list(_unreported), timeout=0.001)  # brief, since a worker may be waiting for this thread
        QCoreApplication.sendPostedEvents(courier())
