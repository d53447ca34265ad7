"""The clinician's day, through the window."""

import subprocess
import sys
from datetime import date

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sqlalchemy import select

from app.gui.navigation import Screen
from app.gui.screens.assessment import autosave
from app.gui.widgets.tables import Table
from core.errors import UserError
from db.analysis.references import publish_default
from db.records.assessments import strike_out
from db.records.drafts import Content, Draft
from db.records.timeline import view_client
from db.schema import audit
from tests import twins
from tests.clinics import on_both_databases
from tests.evaluations import add_history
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
from tests.visits import listed as worklist

CODES = "0303040335021001110"
# h2b, h2d, h2f, h2h, h2i, h2j, c3, p6, h3, k8d, h7a and h7b count as present.
PRESENT = 0b011_1001_1111_1010_1010


@pytest.fixture
def reference(clinic):
    add_history(clinic, 600)
    return publish_default(clinic)


def vote(reference, present, answered=2**19 - 1, own=None):
    rows = twins.nearest(reference.cases.pattern.tolist(), present, answered, 20, own)
    return f"{reference.cases.outcome[rows].sum()} of {len(rows)} similar clients did well"


def until_saved(window):
    while not window.findChild(autosave.Autosave).safe:
        settle()


def listed(window):
    return named(window, "Similar clients").sheet().rows


@on_both_databases
def test_the_whole_day_by_keyboard_alone(open_window, make_clinic, clinic, reference, tmp_path):
    window = open_window(clinic)
    press("Ctrl+Shift+N")
    assert unnamed_inputs(window) == []
    type_in("004217\tZoe <b>Example\t1940-05-03\t\tNorth\n")
    assert "Zoe <b>Example" in text_of(window)

    press("Ctrl+N")
    assert "Not yet decided" in text_of(window)
    assert listed(window) == []
    type_in(CODES[:4])
    assert vote(reference, 0b1010, 0b1111) in text_of(window)
    assert "Provisional" in text_of(window)
    provisional = listed(window)
    type_in(CODES[4:])
    assert "✓ Triggered" in text_of(window)
    assert vote(reference, PRESENT) in text_of(window)
    assert len(listed(window)) == 20
    assert listed(window) != provisional
    assert unnamed_inputs(window) == []

    press("Ctrl+Return")
    assert "Signing needs your own decision" in text_of(window)
    type_in("1Hb <7 and age >65")
    press("Ctrl+Return")
    assert f"Signed by {clinic.user.name}" in text_of(window)
    press("Ctrl+S")
    pick_file(window, tmp_path / "summary.pdf")
    assert (tmp_path / "summary.pdf").read_bytes().count(b"/Type /Page\n") == 1
    with clinic.reading() as connection:
        assert "summary_made" in connection.scalars(select(audit.c.action)).all()

    window.close()
    window = open_window(make_clinic.open(clinic))
    type_in("zoé\n")
    assert "Note: Hb <7 and age >65" in text_of(window)
    assert "Outcome not yet known" in text_of(window)
    assert unnamed_inputs(window) == []
    press("Ctrl+D")
    type_in("D\n")
    assert named(window, "Timeline").sheet().rows[1][-1] == "✓ Discharged home"

    while focused() is not named(window, "Timeline"):
        press("Tab")
    press("Down", "Return")
    assert vote(reference, PRESENT) in text_of(window)
    press("F2")
    type_in("Mistyped")
    press("Ctrl+Return", "Ctrl+1")
    events = [row[1] for row in named(window, "Timeline").sheet().rows]
    assert events == ["Discharged home", "Signed", "Superseded"]


def test_keys_that_must_not_answer(open_window, clinic):
    window = open_window(clinic)
    press("Ctrl+2")
    form = window.go_to(Screen.ASSESSMENT).form
    type_in("7")
    assert "There is no code “7”" in text_of(window)
    wheel = QWheelEvent(
        QPointF(), QPointF(), QPoint(), QPoint(0, 120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(form.rows[0], wheel)
    assert [row.code for row in form.rows] == [None] * 19

    type_in("8932")
    press("Backspace", "Backspace", "Up", "Right")
    assert [row.code for row in form.rows[:5]] == ["8", None, "4", None, None]


def test_a_clinic_with_too_few_outcomes_shows_the_cap_and_what_knn_needs(open_window, clinic):
    add_history(clinic, 12)
    window = open_window(clinic)
    press("Ctrl+2")
    type_in(CODES)
    assert "✓ Triggered" in text_of(window)
    assert "needs about 288 more past clients" in text_of(window)
    for way in (
        "imports the clinic's past",
        "sends its reference",
        f"enough on {days_ago(-460)} at the soonest",
    ):
        assert way in text_of(window)


def test_a_client_in_the_reference_does_not_vote_on_themselves(open_window, clinic, unproven):
    for number in range(25):
        client = new_client(clinic, f"C{number:02}")
        visit(clinic, client, 900, h2a=3)
        visit(clinic, client, 535, h2a=0 if number < 6 else 3)
    publish_default(clinic)
    window = open_window(clinic)
    type_in("C00\n")
    press("Ctrl+N")
    type_in("3")
    assert "5 of 24 similar clients did well" in text_of(window)


def test_a_form_begun_without_a_client_is_kept_and_can_be_given_one(open_window, make_clinic, clinic):
    client = new_client(clinic, "17", "Example")
    first = open_window(clinic)
    press("Ctrl+2")
    type_in(CODES + "3")
    until_saved(first)
    first.hide()  # never closed, as if the process had been killed

    window = open_window(make_clinic.open(clinic))
    press("Alt+2")
    press("Return", "Ctrl+Return")
    assert "Choose the client" in text_of(window)
    named(window, "Choose client").click()
    type_in("exam\n")
    press("Ctrl+Return")

    (record,) = view_client(clinic, client.id, date.today()).records
    assert ("".join(record.answers.values()), record.decision) == (CODES, "defer")
    assert worklist(clinic, "My drafts") == []


def test_a_failed_save_keeps_the_form_and_says_why(open_window, clinic, monkeypatch):
    def full(*_):
        raise UserError("The disk is full.")

    other = new_client(clinic, "2")
    window = open_window(clinic)
    press("Ctrl+2")
    with monkeypatch.context() as patch:
        patch.setattr(autosave, "save_draft", full)
        type_in("035")
        window.workspace.show_assessment.emit(visit(clinic, other))
        settle()
        assert "The disk is full." in text_of(window)
        assert not window.close()
        open_dialog(window).reject()
    assert window.close()
    assert worklist(clinic, "My drafts")[0].draft.content.answers == {"h2a": "0", "h2b": "3", "h2c": "5"}


def test_keys_typed_ahead_reach_the_right_clients_form(open_window, clinic):
    new_client(clinic, "A1"), new_client(clinic, "B2")
    window = open_window(clinic)
    type_in("A1\n")
    for text in ("ZZ", "B2"):  # first one that finds nobody
        window.go_to(Screen.CLIENTS)
        QTest.keyClicks(focused(), text)
        QTest.keyClick(focused(), Qt.Key.Key_Return)
        QTest.keyClick(focused(), Qt.Key.Key_N, Qt.ControlModifier)
        QTest.keyClicks(focused(), "123")
        settle()
    press("Ctrl+Return")
    (entry,) = worklist(clinic, "My drafts")
    assert (entry.client_id, entry.draft.content.answers) == ("B2", {"h2a": "1", "h2b": "2", "h2c": "3"})


def test_ctrl_n_goes_to_whoever_is_highlighted(open_window, clinic):
    new_client(clinic, "A1"), new_client(clinic, "A2")
    visit(clinic, new_client(clinic, "B3"), 300)
    window = open_window(clinic)
    type_in("A1\n")
    press("Alt+6")
    press("Ctrl+N")
    assert window.go_to(Screen.ASSESSMENT).autosave.draft.client.client_id == "B3"

    press("Ctrl+1")
    type_in("A\n")
    press("Down", "Ctrl+D")
    assert "Discharge A1" not in text_of(window)
    press("Ctrl+N")
    assert window.go_to(Screen.ASSESSMENT).autosave.draft.client.client_id == "A2"


def test_a_draft_on_its_way_out_takes_no_more_answers_and_is_still_signed(open_window, clinic, qtbot):
    first, second = new_client(clinic, "A1"), new_client(clinic, "B2")
    window = open_window(clinic)
    type_in("A1\n")
    press("Ctrl+N")
    type_in(CODES)
    with clinic.writing():  # as a long import would
        QTest.keyClicks(focused(), "1")
        QTest.keyClick(focused(), Qt.Key.Key_Return, Qt.ControlModifier)
        window.workspace.show_assessment.emit(Draft(second))
        QTest.keyClicks(window.go_to(Screen.ASSESSMENT).form.rows[0], "6")
        qtbot.waitUntil(lambda: "busy with a long change" in text_of(window))
    settle()
    assert "busy" not in text_of(window)
    assert "".join(view_client(clinic, first.id, date.today()).records[0].answers.values()) == CODES
    assert "B2" in text_of(window)


def test_correcting_a_refused_date_leaves_the_answers_alone(open_window, clinic):
    client = new_client(clinic, "A1")
    window = open_window(clinic)
    window.workspace.show_assessment.emit(Draft(client, Content(date="30/12/2020")))
    type_in(CODES + "1")
    press("Ctrl+Return")
    type_in(str(days_ago(3)))
    press("Ctrl+Return")
    (record,) = view_client(clinic, client.id, date.today()).records
    assert ("".join(record.answers.values()), record.date) == (CODES, days_ago(3))


def test_a_record_struck_out_elsewhere_is_not_printed_as_standing(open_window, clinic):
    record = visit(clinic, new_client(clinic))
    window = open_window(clinic)
    window.workspace.show_assessment.emit(record)
    strike_out(clinic, record, "Wrong client")
    press("Ctrl+S")
    assert "This record no longer stands" in text_of(window)


def test_a_draft_is_discarded_only_on_purpose(open_window, clinic):
    window = open_window(clinic)
    press("Ctrl+2")
    type_in("03")
    until_saved(window)
    for keys, left in ((["Return"], 1), (["Tab", "Return"], 0)):
        click(window, "Discard")
        press(*keys)
        assert len(worklist(clinic, "My drafts")) == left


def test_a_likely_duplicate_is_shown_before_it_is_added(open_window, clinic):
    new_client(clinic, "1", "Zoé Example")
    window = open_window(clinic)
    press("Ctrl+Shift+N")
    type_in("2\texample zoe\n")
    click(window, "Open Zoé Example · 1 · North")
    assert window.go_to(Screen.CLIENTS).page.timeline.client.client_id == "1"

    press("Ctrl+Shift+N")
    type_in("2\texample zoe\n\n")
    press("Escape")
    assert len(named(window, "Clients", Table).rows) == 2


def test_the_timeline_shows_what_changed_and_strikes_out(open_window, clinic):
    client = new_client(clinic, "1")
    visit(clinic, client, 400, h2b=4)
    visit(clinic, client, 35, h2b=2)
    window = open_window(clinic)
    type_in("1\n")
    assert f"Changed since {days_ago(400)}:\n    Transfer: Extensive help → Supervision" in text_of(window)
    assert named(window, "Timeline").sheet().rows[1][-1] == "✓ Improved"
    named(window, "Strike out").click()
    type_in("Wrong client\n")
    assert [(row[1], row[-1]) for row in named(window, "Timeline").sheet().rows] == [
        ("Struck out", ""),
        ("Signed", "○ Not yet known"),
    ]


def test_all_voters_what_ifs_and_the_basis(open_window, clinic, reference):
    window = open_window(clinic)
    press("Ctrl+2")
    type_in("0")
    named(window, "Show all").click()
    assert len(listed(window)) == sum(not pattern & 1 for pattern in reference.cases.pattern.tolist())
    named(window, "Details of the estimate").setCurrentIndex(2)
    settle()
    assert len(named(window, "What would move the estimate").rows) > 18
    press("Ctrl+B")
    assert "600 past clients" in text_of(open_dialog(window))


def test_the_form_is_drawn_from_any_instrument(open_window, make_clinic, checks):
    window = open_window(make_clinic(checks / "ist.toml"))
    press("Ctrl+2")
    type_in("yyNnnnncfpa\nn" + "12\n" + "500\n" + "yn" + "74,5\n")
    answers = window.go_to(Screen.ASSESSMENT).autosave.draft.content.answers
    assert list(answers.values()) == [*"YYNNNNNCF", "PACS", "N", "12", "Y", "N", "74.5"]
    assert "✗ Not triggered" in text_of(window)
    assert unnamed_inputs(window) == []


def test_slow_libraries_stay_off_the_way_to_the_window():
    code = "import sys, app.gui.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"PySide6", "alembic", "pandas", "psycopg", "scipy", "xlsxwriter"} & set(loaded) == {"PySide6"}
