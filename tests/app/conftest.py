import gc
import os
import sys
import threading

import pytest
import shiboken6
from PySide6.QtCore import QEvent, QObject, QSettings, QTimer

from app.gui.launch import keep_responsive
from app.gui.widgets.jobs import finish_jobs
from app.gui.widgets.theme import LIGHT, apply_theme
from app.gui.workspace import Workspace


@pytest.fixture(scope="session")
def themed(qapp):
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    apply_theme(qapp, LIGHT)
    return qapp


@pytest.fixture(autouse=True)
def tidy(themed):
    """The collector runs as it does in the app, and a test fails if it leaves a window, timer or thread."""
    interval, threads, collector = sys.getswitchinterval(), set(threading.enumerate()), QObject()
    keep_responsive(collector)
    yield
    finish_jobs(cancel=True)
    shiboken6.delete(collector)
    themed.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    sys.setswitchinterval(interval)
    if themed.topLevelWidgets():
        gc.collect()
    leaked = [widget for widget in themed.topLevelWidgets() if widget.parent() is None]
    leaked += [timer for timer in themed.findChildren(QTimer) if timer.isActive()]
    names = [type(each).__name__ for each in leaked]
    for each in leaked:
        each.deleteLater()
    themed.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # The jobs' own workers wait for the next job.
    names += [t.name for t in set(threading.enumerate()) - threads if not t.name.startswith("job")]
    assert not names, f"left behind: {names}"


@pytest.fixture
def workspace(clinic):
    yield Workspace(clinic)
    finish_jobs(cancel=True)
