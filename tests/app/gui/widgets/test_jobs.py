import gc
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtWidgets import QWidget

from app.gui.widgets import jobs
from app.gui.widgets.jobs import Job
from core.errors import CancelledError
from tests.screens import settle


@pytest.mark.parametrize("cancelled", [False, True])
def test_what_the_work_held_is_freed_without_the_collector(qtbot, request, cancelled):
    gc.disable()
    request.addfinalizer(gc.enable)
    held = []

    def work(progress):
        held.append(weakref.ref(table := np.zeros(1)))
        if cancelled:
            raise CancelledError
        return table

    qtbot.addWidget(view := QWidget())
    Job(view).start(work, len)
    settle()
    qtbot.waitUntil(lambda: held[0]() is None, timeout=1_000)


@pytest.mark.parametrize(("every", "trims"), [(-1, 5), (float("inf"), 0)])
def test_each_percent_is_told_once_and_only_long_work_trims(qtbot, monkeypatch, every, trims):
    trimmed, told = [], []
    monkeypatch.setattr(jobs, "_TRIM_EVERY", every)
    monkeypatch.setattr(jobs, "_trim_heap", lambda _: trimmed.append(threading.current_thread()))
    qtbot.addWidget(view := QWidget())
    job = Job(view)
    job.progressed.connect(told.append)
    job.start(lambda progress: [progress(share) for share in (0, 0.001, 0.5, 0.501)], len)
    settle()
    assert (told, len(trimmed)) == ([0, 0.5], trims)
    assert threading.main_thread() not in trimmed


def test_cancelled_work_stops_at_its_next_step(qtbot):
    cancelled, reached = threading.Event(), []

    def work(progress):
        cancelled.wait()
        progress(0.5)
        reached.append("the next step")

    qtbot.addWidget(view := QWidget())
    job = Job(view)
    job.start(work, reached.append)
    job.cancel()
    cancelled.set()
    settle()
    assert reached == []
