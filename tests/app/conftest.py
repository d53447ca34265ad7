import os

import pytest
from PySide6.QtCore import QEvent, QSettings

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
    """Nothing of one test runs on into the next."""
    yield
    finish_jobs(cancel=True)
    themed.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def workspace(clinic):
    yield Workspace(clinic)
    finish_jobs(cancel=True)
