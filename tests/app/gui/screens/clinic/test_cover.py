"""A supervisor arranges cover, and a clinician sets their signature."""

from datetime import date

import pytest

from app.gui.navigation import Screen
from app.gui.widgets.inputs import Choice
from app.gui.widgets.tables import Table
from db.access.accounts import list_accounts
from db.access.signatures import set_signature
from db.caseload.cover import hand_over, workloads
from db.clinic import NotAllowedError
from db.records.discharges import record_discharge
from db.records.drafts import save_draft
from db.records.timeline import view_client
from tests.records import actions
from tests.screens import click, named, open_dialog, press, settle, text_of, type_in
from tests.visits import complete_draft, days_ago, found, listed, new_client, visit


@pytest.fixture
def busy(clinician):
    """With two clients on service, one former client and a draft."""
    for number, region in enumerate(["North", "South", "South"]):
        visit(clinician, client := new_client(clinician, str(number), region=region), 10)
    save_draft(clinician, complete_draft(client))
    record_discharge(clinician, client.id, days_ago(1), "home")
    return clinician


def tab(window, caption):
    tabs = window.go_to(Screen.CLINIC).tabs
    tabs.setCurrentIndex([tabs.tabText(place) for place in range(tabs.count())].index(caption))
    settle()


def test_a_supervisor_sees_whose_drafts_are_open_and_hands_over_a_region(open_window, clinic, busy):
    tab(window := open_window(clinic), "Caseloads")
    loads = named(window, "Caseloads", Table)
    assert loads.sheet().rows == [
        ["Clinician B", "2", "1"],
        ["Supervisor A", "0", "0"],
        ["Not assigned", "0", ""],
    ]
    assert named(window, "Open drafts", Table).sheet().rows[0][:2] == ["Clinician B", "2"]
    loads.selectRow(0)
    click(window, "Hand over…")
    click(open_dialog(window), "Hand over")
    assert "Choose who is to take over" in text_of(window)
    named(window, "Hand over to", Choice).set_value(clinic.user.id)
    named(window, "Clients in", Choice).set_value("South")
    click(open_dialog(window), "Hand over")
    assert [row[1:] for row in loads.sheet().rows[:2]] == [["1", "0"], ["1", "1"]]
    assert (len(listed(clinic, "My drafts")), listed(busy, "My drafts")) == (1, [])
    assert {"draft_handed_over", "clients_handed_over"} <= set(actions(clinic))


def test_disabling_an_account_asks_about_its_work(open_window, clinic, busy):
    tab(window := open_window(clinic), "Accounts")
    named(window, "Accounts", Table).selectRow(0)
    click(window, "Disable…")
    assert "They have 2 clients and 1 open draft." in text_of(window)
    click(open_dialog(window), "Disable")
    assert not any(account.disabled for account in list_accounts(clinic))
    named(window, "Hand over to", Choice).set_value(clinic.user.id)
    click(open_dialog(window), "Disable")
    assert [(load.clinician.name, load.clients, len(load.drafts)) for load in workloads(clinic)[:-1]] == [
        ("Supervisor A", 2, 1)
    ]


def test_only_a_supervisor_arranges_cover(clinic, busy):
    for attempt in (
        lambda: workloads(busy),
        lambda: hand_over(busy, busy.user.id, clinic.user.id, clients=True),
    ):
        with pytest.raises(NotAllowedError):
            attempt()


def test_cover_does_not_take_a_client_but_a_readmission_does(clinic, busy):
    for entry in listed(clinic, "Clients")[:1] + found(clinic, "2"):
        visit(clinic, view_client(clinic, entry.client, date.today()).client)
    assert [entry.clinician for entry in listed(clinic, "Clients")] == [
        "Clinician B",
        "Clinician B",
        "Supervisor A",
    ]


def test_a_signature_carries_the_name_and_designation_of_its_time(open_window, clinician):
    window = open_window(clinician, named=False)
    window.workspace.show_assessment.emit(complete_draft(new_client(clinician)))
    settle()
    press("Ctrl+Return")
    type_in("Bea\n")
    assert "Give your full name and your designation" in text_of(open_dialog(window))
    press("Escape")
    assert "assessment_signed" not in actions(clinician)
    press("Ctrl+Return")
    type_in("Bea <Example>\tOT\n")
    set_signature(clinician, "Bea Sample", "OT Reg.")
    press("Ctrl+1", "Ctrl+2")
    assert "Signed by Bea <Example>, OT" in text_of(window)
    tab(window, "My signature")
    assert "Bea Sample, OT Reg." in text_of(window)
