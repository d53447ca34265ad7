import pytest

from app.gui.launch import WindowManager
from tests.screens import settle


@pytest.fixture
def start(qtbot):
    """Start the program, as `rehablens --clinic LOCATION` would."""
    desks = []

    def start(location=None):
        desks.append(WindowManager(location and str(location)))
        desks[-1].show_entrance()
        settle()
        return desks[-1]

    yield start
    for desk in desks:
        desk.window.close()
        desk.window.deleteLater()
