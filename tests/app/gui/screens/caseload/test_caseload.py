"""The caseload, worked through the window."""

import csv
from datetime import date

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from app.gui.navigation import Screen
from app.gui.screens.clients import finder
from app.gui.widgets.tables import Table
from db.analysis.references import publish_default
from db.records.discharges import record_discharge, strike_out_discharge
from db.records.timeline import view_client
from tests.clinics import on_both_databases
from tests.evaluations import add_history
from tests.records import actions, fill
from tests.screens import (
    click,
    focused,
    named,
    open_dialog,
    pick_file,
    press,
    settle,
    text_of,
    type_in,
    unnamed_inputs,
)
from tests.visits import days_ago, new_client, visit

CODES = "0303040335021001110"


def counts(window):
    """The lists that have anyone on them."""
    return {
        title: int(count) for title, count in named(window, "Lists of clients").sheet().rows if count != "0"
    }


def rows(window, *titles):
    sheet = named(window, "Clients", Table).sheet()
    places = [[column.rstrip(" ▲▼") for column in sheet.columns].index(title) for title in titles]
    return [[row[place] for place in places] for row in sheet.rows]


def tab_to(name, key="Tab"):
    for _ in range(40):
        if focused().accessibleName() == name:
            return
        press(key)
    raise AssertionError(f"{key} never reaches {name}")


def assess(ago, decision):
    """On the form that Ctrl+N has opened."""
    tab_to("Date of assessment", "Shift+Tab")
    type_in(f"{days_ago(ago)}\t{CODES}{decision}")


@on_both_databases
def test_from_first_assessment_to_readmission_by_keyboard(open_window, clinic):
    window = open_window(clinic)
    press("Ctrl+Shift+N")
    type_in("17\tMary O'Brien\t1940-05-03\t\tNorth\n")
    press("Ctrl+N")
    assert "Active" in text_of(window)
    assess(200, 1)
    type_in("\tp\tu")
    assert unnamed_inputs(window) == []
    press("Ctrl+Return")
    assert "Referral: Physiotherapy · Urgent · Not yet sent." in text_of(window)
    press("Ctrl+1", "Alt+3")
    assert "My caseload" in text_of(window)
    assert counts(window) == {"Clients": 1, "Referrals waiting": 1, "Reassessment due": 1}
    assert rows(window, "Discipline", "Urgency", "Sent", "Days") == [
        ["Physiotherapy", "Urgent", "Not yet", "200"]
    ]

    for ago in (199, 190):  # sent, then started
        press("Return", "Ctrl+R")
        assert unnamed_inputs(window) == []
        type_in(f"{days_ago(ago)}\n")
    assert named(window, "Referrals").sheet().rows[0][2] == "In therapy"
    assert "Referrals waiting" not in counts(window)

    press("Ctrl+D")
    type_in(f"W\t{days_ago(150)}\n")
    press("Alt+1")
    assert rows(window, "Name", "Status") == [["Mary O'Brien", "In hospital"]]
    press("Ctrl+N")
    assert f"In hospital since {days_ago(150)}" in text_of(window)
    assess(140, 3)
    type_in(f"\t{days_ago(120)}")
    press("Ctrl+Return", "Ctrl+1")
    assert f"Active since {days_ago(200)}" in text_of(window)
    assert counts(window) == {"Clients": 1, "Reviews due": 1}

    press("Ctrl+R")
    type_in(f"{days_ago(101)}\n")
    press("Ctrl+D")
    type_in(f"D\t{days_ago(100)}\n")
    assert f"Discharged {days_ago(100)}" in text_of(window)
    assert counts(window) == {}

    type_in("obrien")
    assert rows(window, "Status") == [["Discharged"]]
    press("Ctrl+N")
    assert "A later assessment readmits this client" in text_of(window)
    type_in(CODES + "1")
    press("Ctrl+Return", "Ctrl+1")
    assert f"Readmitted {date.today()}" in text_of(window)
    assert counts(window) == {"Clients": 1, "Referrals waiting": 1}
    assert [row[2:] for row in named(window, "Referrals").sheet().rows] == [
        ["Not yet sent", f"Made {date.today()}"],
        [
            "Ended",
            f"Made {days_ago(200)} · Sent {days_ago(199)} · Started {days_ago(190)} · Ended {days_ago(101)}",
        ],
    ]
    assert [row[1] for row in named(window, "Timeline").sheet().rows] == [
        "Signed",
        "Discharged home",
        "Signed",
        "Went to hospital",
        "Signed",
    ]


def test_a_list_is_filtered_sorted_exported_and_printed(open_window, clinic, clinician, tmp_path):
    for name, region, user in (
        ("Bea", "North", clinic),
        ("=Al", "North", clinic),
        ("Cy", "South", clinician),
    ):
        visit(user, new_client(clinic, f"0{len(name)}{name[-1]}", name, region=region), len(name))
    window = open_window(clinic)
    assert rows(window, "Name") == [["=Al"], ["Bea"]]
    tab_to("Clinician")
    press("Down")  # everyone
    header = named(window, "Clients", Table).horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionViewportPosition(1) + 20, 8))
    settle()
    assert rows(window, "Name") == [["Cy"], ["Bea"], ["=Al"]]
    tab_to("Region")
    type_in("N")
    assert counts(window) == {"Clients": 2, "Referrals waiting": 2}

    press("Ctrl+S")
    pick_file(window, tmp_path / "list.csv")
    saved = csv.DictReader((tmp_path / "list.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["Name"] for row in saved] == ["Bea", "'=Al"]
    press("Ctrl+P")
    click(open_dialog(window), "Save as PDF…")
    pick_file(window, tmp_path / "list.pdf")
    assert (tmp_path / "list.pdf").read_bytes().startswith(b"%PDF")
    assert actions(clinic)[-2:] == ["list_exported", "list_printed"]


def test_a_long_list_grows_as_it_is_scrolled_and_keeps_its_highlight(open_window, clinic, monkeypatch):
    monkeypatch.setattr(finder, "PAGE", 30)
    fill(clinic, 70)
    table = named(open_window(clinic), "Clients", Table)
    press("Down", "Down")
    highlighted, sizes = table.current(), [len(table.rows)]
    for _ in range(2):
        table.scrollToBottom()
        settle()
        sizes.append(len(table.rows))
    assert (sizes, table.current()) == ([30, 60, 70], highlighted)


def test_merging_unmerging_and_moving(open_window, clinic):
    first, second = new_client(clinic, "1", "Ann Example"), new_client(clinic, "2", "Anne Example")
    visit(clinic, first, 30), visit(clinic, second, 10)
    window = open_window(clinic)
    type_in("1\n")

    def more(caption):
        next(
            item for item in window.go_to(Screen.CLIENTS).page.menu.actions() if item.text() == caption
        ).trigger()
        settle()

    more("Merge with a duplicate…")
    type_in("anne\n")
    click(open_dialog(window), "Merge")
    assert "Also entered as 2" in text_of(window)
    assert len(named(window, "Timeline").rows) == 2
    more("Unmerge…")
    click(open_dialog(window), "Unmerge")
    assert len(named(window, "Timeline").rows) == 1

    click(window, "Move to another client")
    type_in("anne\nTyped the wrong id\n")
    assert named(window, "Timeline").sheet().rows[0][1] == "Moved to another client"
    assert len(view_client(clinic, second.id, date.today()).live_records) == 2


def test_an_amendment_says_what_it_changes(open_window, clinic):
    window = open_window(clinic)
    window.workspace.show_assessment.emit(visit(clinic, new_client(clinic), 3, h2a=3))
    press("F2")
    assert "The amendment changes nothing." in text_of(window)
    form = window.go_to(Screen.ASSESSMENT).form
    form.rows[0].setFocus()
    type_in("0")
    form.decision.setFocus()
    type_in("2\tMistyped")
    press("Ctrl+Return")
    said = "The amendment changes: Bed mobility: Limited help → Independent; Decision: Refer → Do not refer."
    assert said in text_of(window)
    assert "Signed by" in text_of(window)
    click(window, "Client's page")
    assert said in text_of(window)


def test_sign_stays_in_a_small_window_and_tab_reaches_it_last(open_window, clinic):
    new_client(clinic, "1", "A very long name " * 5)
    window = open_window(clinic)
    press("Ctrl+N")
    for size in ((911, 470), (640, 420)):  # the first is 1366 × 768 at 150%
        window.resize(*size)
        settle()
        sign = named(window, "Sign")
        assert (window.width(), sign.visibleRegion().boundingRect()) == (size[0], sign.rect())
    tab_to("Note")
    press("Tab")
    assert focused() is sign


def test_a_page_opens_on_a_record_that_stands(open_window, clinic):
    client = new_client(clinic)
    record_discharge(clinic, client.id, days_ago(3), "home")
    strike_out_discharge(clinic, view_client(clinic, client.id, date.today()).discharges[0], "In error")
    visit(clinic, client, 3)
    window = open_window(clinic)
    press("Return")
    assert named(window, "Timeline").sheet().rows[0][1] == "Signed"


def test_a_clinic_with_no_history_can_read_all_that_it_is_told_at_150_percent(open_window, clinic):
    window = open_window(clinic)
    window.resize(911, 470)
    press("Ctrl+2")
    labels = [each for each in window.go_to(Screen.ASSESSMENT).view.findChildren(QLabel) if each.isVisible()]
    assert any("A supervisor imports" in each.text() for each in labels)
    assert [each.text() for each in labels if each.height() < each.heightForWidth(each.width())] == []


def test_no_name_is_cut_off_in_what_would_move_it(open_window, clinic):
    add_history(clinic, 200)
    publish_default(clinic)
    window = open_window(clinic)
    window.resize(911, 470)
    press("Ctrl+2")
    type_in(CODES)
    named(window, "Details of the estimate").setCurrentIndex(2)
    settle()
    table = named(window, "What would move the estimate")
    assert table.columnWidth(0) > max(table.fontMetrics().horizontalAdvance(w.item.label) for w in table.rows)


def test_regions_are_suggested_without_covering_anything(open_window, clinic):
    new_client(clinic, "1", region="Northwest"), new_client(clinic, "2", region="West")
    window = open_window(clinic)
    press("Ctrl+Shift+N")
    type_in("3\t\t\t\twe")
    assert QApplication.activePopupWidget() is None
    press("Down", "Return")
    assert window.go_to(Screen.CLIENTS).page.timeline.client.region == "West"
