import json

import pytest

from app.gui.launch import WindowManager
from app.gui.navigation import Screen
from app.gui.screens.clients.page import ClientPage
from db.analysis.references import publish_default
from db.records.clients import find_client
from db.records.drafts import Draft
from db.rights.entries import client_with_id
from db.transfer.imports import import_cohort
from tests.marked import ID, NAME, OTHERS, extract, traces
from tests.screens import click, open_dialog, pick_file, settle, text_of, type_in, unnamed_inputs

pytestmark = pytest.mark.usefixtures("unproven")


@pytest.fixture
def page_of(clinic):
    import_cohort(clinic, extract(), "extract.csv")
    publish_default(clinic)
    desk, client = WindowManager(None), find_client(clinic, client_with_id(clinic, ID))

    def page_of(user):
        desk.show_clinic(user)
        desk.window.workspace.show_assessment.emit(Draft(client))
        settle()
        type_in("3")
        desk.window.workspace.show_client.emit(client.id)
        settle()
        return desk

    yield page_of
    desk.window.close()
    desk.window.deleteLater()


def offered(window):
    return {each.text(): each for each in window.findChild(ClientPage).menu.actions() if each.isVisible()}


def choose(window, text):
    offered(window)[text].trigger()
    settle()


def test_a_clinician_records_an_opt_out_but_cannot_copy_or_erase(page_of, clinician):
    window = page_of(clinician).window
    assert not {"Erase…", "Copy of their record…"} & set(offered(window))
    choose(window, "Opt out of being a neighbour…")
    click(open_dialog(window), "Opt out")
    assert "Opted out" in text_of(window)
    assert "Opt back in…" in offered(window)


def test_a_supervisor_copies_and_then_erases(page_of, clinic, tmp_path):
    desk = page_of(clinic)
    window = desk.window
    choose(window, "Copy of their record…")
    pick_file(window, tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text())["client"][0]["name"] == NAME
    click(window, "Close")

    choose(window, "Erase…")
    dialog = open_dialog(window)
    assert unnamed_inputs(dialog) == []
    type_in("At their request\tanother id\n")
    assert traces(clinic)
    dialog._id.clear()
    type_in(f"{ID}\n")
    assert ("The client is erased" in text_of(dialog), traces(clinic)) == (True, set())
    click(dialog, "Close")
    assert desk.window is not window
    desk.window.go_to(Screen.ASSESSMENT)
    settle()
    assert NAME not in text_of(desk.window)
    assert len(desk.window.workspace.reference.cases) == OTHERS
