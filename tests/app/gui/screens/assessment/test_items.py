"""The form's items: the keypad, skips, guidance, scales, and what a screen reader is told."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QTabBar
from shiboken6 import delete

from app.gui.navigation import Screen
from app.gui.screens.assessment.form import Form
from app.gui.widgets.basics import Button
from app.gui.window import Window
from app.text.instruments.items import with_meaning
from core.instruments.instrument import load_instrument, rai_hc
from core.records.synthetic.simulation import simulate
from db.analysis.references import publish_default
from db.records.drafts import Content
from db.transfer.imports import import_cohort
from tests.screens import focused, press, settle, text_of, type_in

KEYPAD = Qt.KeyboardModifier.KeypadModifier
UNLOCKED = ["Insert", "End", "Down", "PageDown", "Left", "Clear", "Right", "Home", "Up", "PageUp", "Delete"]
UP_TO_COGNITION = "434520310" + "101100"


@pytest.fixture
def show_form(qtbot):
    def show(instrument):
        form = Form(instrument)
        qtbot.addWidget(form)
        form.resize(900, 700)
        with qtbot.waitActive(form):
            form.show()
        form.show_content(Content())
        form.focus_first_gap()
        return form

    return show


@pytest.mark.parametrize("answers", [{}, {"h2a": "3"}])
def test_with_num_lock_off_the_keypad_records_nothing_and_says_why(show_form, answers):
    form = show_form(rai_hc())
    form.show_content(Content(answers=answers))
    for key in UNLOCKED:
        QTest.keyClick(focused(), Qt.Key[f"Key_{key}"], KEYPAD)
        assert (form.answers, focused()) == (answers, form.rows[0])
    assert "Num Lock is off" in text_of(form)
    QTest.keyClick(focused(), Qt.Key.Key_4, KEYPAD)
    assert form.answers == {"h2a": "4"}
    assert "Num Lock" not in text_of(form)


def test_nor_does_it_leave_a_number_half_typed(show_form, checks):
    form = show_form(load_instrument(checks / "ist.toml"))
    age = next(row for row in form.rows if row.item.id == "AGE")
    age.setFocus()
    QTest.keyClick(edit := focused(), Qt.Key.Key_Up, KEYPAD)
    assert focused() is edit
    assert "Num Lock is off" in text_of(form)


def test_left_does_not_answer_an_unanswered_item(show_form):
    form = show_form(rai_hc())
    press("Left")
    assert form.answers == {}
    press("Right", "Right", "Left", "Left")
    assert form.answers == {"h2a": "0"}


def test_a_screen_reader_is_told_the_answer(show_form):
    form = show_form(rai_hc())
    spoken = QAccessible.queryAccessibleInterface(form.rows[0])
    assert spoken.text(QAccessible.Text.Value) == "Unanswered"
    type_in("4")
    said = [spoken.text(kind) for kind in (QAccessible.Text.Name, QAccessible.Text.Value)]
    assert said == ["h2a Bed mobility", "4 Extensive help"]
    assert not spoken.state().readOnly
    form.set_read_only(True)
    assert spoken.state().readOnly


def test_a_record_shows_its_answer_and_not_the_other_codes(show_form):
    form = show_form(rai_hc())
    row = form.rows[5]

    def ink_where_the_eight_is():
        picture = row.grab(QRect(row.grid.codes + 7 * 22, 0, 20, row.height())).toImage()
        return len({picture.pixel(x, y) for x in range(picture.width()) for y in range(picture.height())}) > 1

    form.show_content(Content(answers={"h2f": "4"}))
    assert ink_where_the_eight_is()
    form.show_content(Content(answers={"h2f": "4"}), "Signed today.")
    assert not ink_where_the_eight_is()


def test_coma_skips_the_rest_of_its_section(show_form):
    form = show_form(load_instrument("interrai-hc"))
    type_in(UP_TO_COGNITION + "5")
    assert (focused().item.id, form.progress) == ("iI1a", "16 of 22")
    press("Up")
    type_in("4")
    assert (focused().item.id, form.progress) == ("iC3a", "16 of 28")


def test_guidance_follows_the_focus(show_form):
    form = show_form(load_instrument("interrai-hc"))
    assert "Last 3 days  ·  Getting in and out of a bath" in text_of(form)
    type_in("4")
    assert "Hair, teeth, shaving" in text_of(form)
    assert "Getting in and out" not in text_of(form)


def test_scales_are_live_and_tell_better_from_worse(show_form):
    form = show_form(load_instrument("interrai-hc"))
    form.show_previous(dict(zip([f"iG2{letter}" for letter in "abcdfghij"], "026600060", strict=True)))
    assert text_of(form.scales).split("\n") == ["ADL Long Form", "–", "was 13", "ADL Hierarchy", "–", "was 1"]
    type_in("434520310")
    tones = {label.text(): label.property("tone") for label in form.scales.findChildren(QLabel)}
    assert tones == {
        **{"ADL Long Form": "muted", "11": "text", "was 13: better by 2": "good"},
        **{"ADL Hierarchy": "muted", "2": "text", "was 1: worse by 1": "bad"},
    }


@pytest.mark.parametrize(
    ("name", "keys"), [("interrai-hc", UP_TO_COGNITION + "0" * 13), ("rai-hc", "3" * 11)]
)
def test_every_item_and_both_results_fit_a_laptop(qtbot, make_clinic, unproven, name, keys):
    clinic = make_clinic(name)
    import_cohort(clinic, replace(simulate(150, instrument=clinic.instrument), synthetic=False), "past.csv")
    publish_default(clinic)
    window = Window(clinic)
    window.resize(1366, 705)  # less a title bar and a task bar
    with qtbot.waitActive(window):
        window.show()
    screen = window.go_to(Screen.ASSESSMENT)
    settle()
    type_in(keys)
    verdicts = [label for label in screen.view.findChildren(QLabel) if label.property("kind") == "title"]
    assert len(verdicts) >= 2
    for widget in (*screen.form.rows, *verdicts):
        assert widget.visibleRegion().boundingRect() == QRect(QPoint(), widget.size())
    assert window.size().toTuple() == (1366, 705)
    tabs, table = screen.view.findChild(QTabBar), screen.view.neighbours
    assert tabs.sizeHint().width() <= tabs.width()
    assert (len(table.rows), table.horizontalScrollBar().maximum()) == (20, 0)
    window.close()
    settle()
    delete(window)


def test_the_second_click_of_a_double_click_elsewhere_answers_nothing_and_presses_nothing(show_form):
    form, pressed = show_form(rai_hc()), []
    row, button = form.rows[0], Button("Sign", lambda: pressed.append(True))
    form.body.addWidget(button)
    settle()
    for widget, place in ((row, QPoint(row.grid.codes + 5, 10)), (button, button.rect().center())):
        for kind in (QMouseEvent.Type.MouseButtonDblClick, QMouseEvent.Type.MouseButtonRelease):
            left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
            widget.event(QMouseEvent(kind, place, widget.mapToGlobal(place), left, left, plain))
    assert (form.answers, pressed) == ({}, [])
    QTest.mouseClick(row, Qt.MouseButton.LeftButton, pos=QPoint(row.grid.codes + 5, 10))
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    assert (form.answers, pressed) == ({"h2a": "0"}, [True])


def test_a_code_does_not_run_into_a_meaning_that_begins_with_a_number():
    items = {item.id: item for item in load_instrument("interrai-hc").items}
    assert with_meaning(items["iN3ea"], "3") == "3: 3 days"
    assert with_meaning(items["iG2a"], "3") == "3 Limited help"
