import gc
import weakref

import numpy as np
import pytest
from PySide6.QtWidgets import QWidget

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
