import pytest
from shiboken6 import delete
from sqlalchemy import update

from app.gui.window import Window
from db.schema import users
from tests.screens import settle


@pytest.fixture
def database(request):
    """The window holds no SQL, so only the tests marked `on_both_databases` also run on the server."""
    return getattr(request, "param", "sqlite")


@pytest.fixture
def open_window(qtbot, make_clinic):
    """It asks for `make_clinic` so that the windows are gone before their clinics are."""
    windows = []

    def show(clinic, *, named=True):
        if named:  # as if they had signed before, but with no event in the audit log
            with clinic.engine.begin() as connection:
                unnamed = update(users).filter_by(id=clinic.user.id, full_name="")
                connection.execute(unnamed.values(full_name=clinic.user.name, designation="PT"))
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
