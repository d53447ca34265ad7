import pytest
from shiboken6 import delete

from app.gui.window import Window
from tests.screens import settle


@pytest.fixture
def open_window(qtbot, make_clinic):
    """It asks for `make_clinic` so that the windows are gone before their clinics are."""
    windows = []

    def show(clinic):
        window = Window(clinic)
        windows.append(window)
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
        settle()
        return window

    yield show
    for window in windows:
        window.close()
        settle()
        delete(window)
