"""Correcting the instrument in the window, and what other windows then do."""

from datetime import date

import pytest
from shiboken6 import delete

from app.gui.launch import WindowManager
from app.gui.navigation import Screen
from app.gui.widgets.basics import Button
from db.records.instrument_versions import correct_instrument, instrument_toml, propose_correction, refreshed
from tests.screens import click, named, open_dialog, pick_file, settle, text_of, type_in, unnamed_inputs
from tests.visits import new_client, visit


@pytest.fixture
def show(make_clinic):
    desk = WindowManager(None)

    def show(clinic, *, on_tab=True):
        desk.show_clinic(clinic)
        settle()
        if on_tab:
            tabs = desk.window.go_to(Screen.CLINIC).tabs
            tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index("Instrument"))
            settle()
        return desk

    yield show
    desk.window.close()
    settle()
    delete(desk.window)


def correct_elsewhere(clinic):
    toml = instrument_toml(clinic).replace('present = ["2"]', "present = [1, 2]")
    return correct_instrument(clinic, propose_correction(clinic, toml, date.today()))


def test_a_cut_is_corrected_by_ticking_a_box(show, clinic):
    visit(clinic, new_client(clinic), h2a=3, h2b=3, p6=1)
    desk = show(clinic)
    click(desk.window, "Cut points…")
    assert unnamed_inputs(open_dialog(desk.window)) == []
    click(desk.window, "p6 Change in care needs, code 2")
    click(desk.window, "See what would change")
    assert "tick at least one code" in text_of(desk.window)
    click(desk.window, "p6 Change in care needs, code 1")
    click(desk.window, "See what would change")
    assert named(desk.window, "Changes").sheet().rows == [["p6, present when", "2", "1"]]
    assert "the call would change for 1 of 1 past assessment (1 to positive)" in text_of(desk.window)
    assert refreshed(clinic).instrument.version == 1
    click(desk.window, "Put it in force")
    assert desk.window.workspace.clinic.instrument.item("p6").present == ("1",)
    assert named(desk.window, "Corrections").sheet().rows[0][-1] == "p6, present when: 2 → 1"


def test_so_are_the_codes_that_a_rule_reads(show, make_clinic):
    desk = show(make_clinic("interrai-hc"))
    click(desk.window, "Cut points…")
    click(desk.window, "iJ1: A fall, code 1")
    click(desk.window, "See what would change")
    assert named(desk.window, "Changes").sheet().rows == [["“A fall”", "iJ1 is 1, 2, 3", "iJ1 is 2, 3"]]


def test_the_window_is_corrected_by_its_days(show, clinic):
    desk = show(clinic)
    click(desk.window, "Follow-up window…")
    named(desk.window, "Latest (days)").setText("300")
    click(desk.window, "See what would change")
    assert "earliest ≤ target ≤ latest" in text_of(desk.window)
    named(desk.window, "Latest (days)").setText("500")
    click(desk.window, "See what would change")
    click(desk.window, "Put it in force")
    assert refreshed(clinic).instrument.outcome.follow_up.latest == 500


def test_a_file_that_would_recode_answers_is_refused(show, clinic, tmp_path):
    desk, path = show(clinic), tmp_path / "ours.toml"
    click(desk.window, "Export…")
    pick_file(desk.window, path)
    path.write_text(path.read_text("utf-8").replace('0 = "No", 1 = "Yes"', '0 = "Yes", 1 = "No"'), "utf-8")
    click(desk.window, "Update from a file…")
    pick_file(desk.window, path)
    assert "Code 0 of h3 would mean what 1 does" in text_of(desk.window)
    assert not named(desk.window, "Put it in force", Button).isEnabled()


def test_new_wording_needs_a_tick(show, clinic, tmp_path):
    desk, path = show(clinic), tmp_path / "ours.toml"
    path.write_text(instrument_toml(clinic).replace("Bed mobility", "Moving in bed"), "utf-8")
    click(desk.window, "Update from a file…")
    pick_file(desk.window, path)
    click(desk.window, "Put it in force")
    assert refreshed(clinic).instrument.version == 1
    click(desk.window, "The new wording means the same as the old")
    click(desk.window, "Put it in force")
    assert refreshed(clinic).instrument.version == 2


def test_another_window_is_told_and_reloads_with_its_draft(show, clinic, clinician):
    desk = show(clinician, on_tab=False)
    desk.window.go_to(Screen.ASSESSMENT)
    settle()
    type_in("3300000000010000000")
    assert "Not triggered" in text_of(desk.window)
    correct_elsewhere(clinic)
    desk.window.banner.check()
    settle()
    click(desk.window, "Reload")
    assert len(desk.window.go_to(Screen.ASSESSMENT).form.answers) == 19
    assert "✓ Triggered" in text_of(desk.window)
    assert not desk.window.banner.isVisible()


def test_a_correction_that_ends_behind_the_lock_does_not_lift_it(show, clinic):
    desk = show(clinic)
    window = desk.window
    click(window, "Lock")
    window.workspace.reopen.emit(correct_elsewhere(clinic))
    settle()
    assert desk.window is window
    assert "RehabLens is locked" in text_of(window)
