import pytest
from PySide6.QtCore import QObject

from app.gui.screens.assessment.autosave import Autosave
from app.gui.widgets.jobs import finish_jobs
from core.errors import UserError
from db import schema
from db.records.drafts import Draft
from tests.clinics import PASSWORD, SUPERVISOR
from tests.records import live_rows
from tests.screens import press, settle, text_of, type_in
from tests.visits import new_client

psycopg = pytest.importorskip("psycopg")
CODES = "0303040335021001110"


def test_the_form_outlasts_the_server_and_is_signed_when_it_is_back(
    start, new_server_location, make_clinic, monkeypatch
):
    def unreachable(options):
        raise psycopg.OperationalError("Connection refused")

    location = new_server_location()
    clinic, desk = make_clinic(location=location), start(f"{location}&application_name={location[-32:]}")
    with clinic.engine.begin() as connection:
        connection.execute(schema.users.update().values(full_name=SUPERVISOR.name, designation="PT"))
    type_in(f"{SUPERVISOR.name}\t{PASSWORD}\n")
    desk.window.workspace.show_assessment.emit(Draft(new_client(clinic)))
    settle()
    type_in(CODES[:5])
    with monkeypatch.context() as patch:
        patch.setattr("db.engine.watchdog.WatchedConnection.open", unreachable)
        with clinic.reading() as connection:
            windows = (
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = %s"
            )
            assert connection.exec_driver_sql(windows, (location[-32:],)).all()
        type_in(f"{CODES[5:]}1")
        press("Ctrl+Return")
        assert "cannot be reached" in text_of(desk.window)
    press("Ctrl+Return")
    assert [row.answers for row in live_rows(clinic, schema.assessments)] == ["|".join(CODES)]


def test_a_draft_that_was_given_up_does_not_keep_the_window_open(qapp, clinic, monkeypatch):
    def refuse(clinic, draft):
        raise UserError("The server cannot be reached.")

    monkeypatch.setattr("app.gui.screens.assessment.autosave.save_draft", refuse)
    owner = QObject()
    autosave = Autosave(clinic, owner)
    autosave.change(Draft())
    autosave.save_now()
    autosave.give_up()
    finish_jobs()
    assert autosave.safe
