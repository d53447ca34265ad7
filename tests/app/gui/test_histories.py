"""Slips, impossible histories, an extract's end and outcomes by hand, through the window."""

from datetime import date

import pytest

from app.gui.screens.clients.dialogs.details import ClientDialog
from app.gui.screens.clients.dialogs.outcomes import DischargeDialog, OutcomeDialog
from app.gui.screens.exchange.importing import ImportDialog
from db.records.discharges import record_discharge
from db.records.timeline import view_client
from db.transfer.withdrawals import past_imports
from tests.extracts import extract, saved
from tests.records import client_ids
from tests.screens import click, named, open_dialog, press, settle, text_of, type_in
from tests.visits import complete_draft, days_ago, new_client, visit, without_window


def filled(dialog, **texts):
    dialog.open()
    settle()
    for name, text in texts.items():
        field = named(dialog, name.replace("_", " "))
        field.setCurrentText(text) if hasattr(field, "setCurrentText") else field.setText(text)
    return dialog


def timeline(clinic, client):
    return view_client(clinic, client.id, date.today())


def test_a_baby_and_a_near_region_are_asked_about_once(open_window, clinic):
    new_client(clinic, "1", region="North")
    window = open_window(clinic)
    dialog = ClientDialog(window, window.workspace)
    filled(dialog, Client_id="2", Date_of_birth=str(days_ago(400)), Region="Nortj")
    click(dialog, "Add")
    assert "Did you mean “North”?" in text_of(dialog)
    assert "aged 1." in text_of(dialog)
    assert client_ids(clinic) == ["1"]
    click(dialog, "Add")
    assert client_ids(clinic) == ["1", "2"]


def test_an_old_date_is_asked_about_before_signing(open_window, clinic):
    client, window = new_client(clinic), open_window(clinic)
    window.workspace.show_assessment.emit(complete_draft(client, ago=7_000))
    press("Ctrl+Return")
    assert f"dated {days_ago(7_000)}" in text_of(open_dialog(window))
    assert timeline(clinic, client).records == []
    click(open_dialog(window), "Sign")
    settle()
    assert len(timeline(clinic, client).records) == 1


@pytest.mark.parametrize(
    ("where", "ago", "said", "recorded"),
    [
        ("Died", 40, "is after the client died", 1),
        ("Discharged home", 0, "has not been assessed since", 2),
        ("Long-term care", 90, "before this client's first assessment", 2),
    ],
)
def test_a_discharge_is_refused_or_asked_about(open_window, clinic, where, ago, said, recorded):
    client, window = new_client(clinic), open_window(clinic)
    visit(clinic, client, 50)
    record_discharge(clinic, client.id, days_ago(30), "home")
    dialog = DischargeDialog(window, window.workspace, timeline(clinic, client))
    filled(dialog, Disposition=where, Date_of_discharge=str(days_ago(ago)))
    click(dialog, "Record")
    assert said in text_of(dialog)
    click(dialog, "Record")
    assert len(timeline(clinic, client).discharges) == recorded


def test_an_outcome_by_hand_needs_a_reason(open_window, make_clinic, tmp_path):
    clinic = make_clinic(without_window(tmp_path))
    client, window = new_client(clinic), open_window(clinic)
    record = visit(clinic, client, 50)
    dialog = filled(OutcomeDialog(window, window.workspace, timeline(clinic, client)), Outcome="Outcome met")
    click(dialog, "Record")
    assert "Say how the outcome is known" in text_of(dialog)
    named(dialog, "Reason").setText("Phoned her daughter")
    click(dialog, "Record")
    assert timeline(clinic, client).outcomes[record.id].positive is True


def test_the_end_of_an_extract_is_shown_and_can_be_set(open_window, clinic, tmp_path):
    rows = [{"client_id": n, "assessment_date": "2011-05-03", "region": "Nort"} for n in "AB"]
    new_client(clinic, region="North")
    window = open_window(clinic)
    dialog = filled(ImportDialog(window, window.workspace, saved(tmp_path, extract(*rows))))
    assert "one letter from “North”" in text_of(dialog)
    assert "still open then: 2." in text_of(dialog)
    end = named(dialog, "Extract ends")
    assert end.text() == "2011-05-03"
    end.setFocus()
    end.selectAll()
    type_in("2013-01-31")
    settle()
    assert "ends on 2013-01-31, as set" in text_of(dialog)
    assert "still open" not in text_of(dialog)
    click(dialog, "Import")
    assert past_imports(clinic)[0].until == date(2013, 1, 31)
