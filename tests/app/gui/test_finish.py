"""Reading values off a chart, picking a date, searching the manual, and the size of text."""

import re
import subprocess
import sys
from datetime import date, timedelta

import pytest
from PySide6.QtCore import QPoint, QSize, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCalendarWidget, QWidget

from app.charts.spec import Axis, Chart, Line, Points
from app.gui.appearance import choose_text_size
from app.gui.help import Help
from app.gui.widgets.basics import column
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.dates import DateField
from app.gui.widgets.inputs import Choice
from app.text.manual import MANUAL, PAGES, anchor, find_sections
from tests.screens import click, named, press, settle, type_in


@pytest.fixture
def show(qtbot):
    def show(*widgets):
        window = QWidget()
        window.resize(400, 300)
        window.setLayout(column(*widgets))
        qtbot.addWidget(window)
        with qtbot.waitExposed(window):
            window.show()
        settle()
        return window

    return show


def test_a_charts_points_are_read_by_mouse_and_by_keyboard(show):
    view, x, y = ChartView(), [1, 2, 3], [0.2, 0.456, float("nan")]
    points = Points(x, y, y_range=([0.1, 0.3, 0], [0.35, 0.6, 0]))
    view.show_chart(Chart("", Axis("Visit", 0, 4), Axis("", 0, 1, percent=True), [Line(x, y), points]))
    window = show(view)
    view.setFocus()
    assert view.accessibleDescription() == "Visit: 2\n45.6% (30.0% to 60.0%)"
    press("Left")
    assert view.accessibleDescription() == "Visit: 1\n20.0% (10.0% to 35.0%)"
    QTest.mouseMove(view, view.frame.at(2, 0.456).toPoint() + QPoint(3, 3))
    assert view.reading.x == 2
    with_reading = window.grab().toImage()
    QTest.mouseMove(view, QPoint(1, 1))
    assert view.reading is None
    assert window.grab().toImage() != with_reading


def test_a_date_is_typed_or_picked(show):
    field = DateField("Day")
    window = show(field)
    field.setFocus()
    type_in("t")
    assert field.value() == date.today()
    press("Alt+Down")
    assert window.findChild(QCalendarWidget).isVisible()
    press("Right", "Left", "Return")  # there is no tomorrow to pick
    assert field.value() == date.today() - timedelta(1)


def test_the_manual_is_searched_by_section(show):
    manual = Help(window := show())
    manual.show()
    manual.box.setText("NEAREST threshold")
    assert "Reading the result\n    For the clinician" in [
        manual.contents.item(row).text() for row in range(manual.contents.count())
    ]
    assert {mark.cursor.selectedText().lower() for mark in manual.page.extraSelections()} == {
        "nearest",
        "threshold",
    }
    manual.box.setText("zzzz")
    assert manual.contents.count() == 0
    window.close()


def test_every_section_found_is_the_heading_that_the_page_shows(show):
    manual = Help(window := show())
    for page in PAGES:
        manual.turn_to(page)
        document = manual.page.document()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        shown = [block.text() for block in blocks if block.blockFormat().headingLevel()]
        assert [each.heading for each in sorted(find_sections([])) if each.page == page] == shown
    window.close()


@pytest.mark.parametrize(("start", "link"), [("clinician", "supervisor.md"), ("supervisor", "")])
def test_a_link_leads_to_its_section(show, start, link):
    manual = Help(window := show())
    manual.show()
    manual.turn_to(start)
    manual.page.anchorClicked.emit(QUrl(f"{link}#is-it-still-true"))
    assert manual.page.cursorForPosition(QPoint(40, 20)).block().text() == "Is it still true?"
    window.close()


def test_every_link_and_picture_of_the_manual_is_there():
    for page in [*MANUAL.glob("*.md"), *MANUAL.parent.glob("*.md")]:
        for name, part in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if part:
                headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert part in map(anchor, headings), (page.name, name, part)


def test_no_text_size_is_offered_that_would_hide_the_way_back(show, monkeypatch):
    window = show()
    monkeypatch.setattr(type(window.screen()), "availableSize", lambda _: QSize(911, 512))
    choose_text_size(window)
    sizes = named(window, "Text size", Choice)
    assert sizes.itemText(sizes.count() - 1) == "Large (115%)"
    click(window, "Cancel")


def test_the_text_size_holds_at_the_next_start(show):
    choose_text_size(window := show())
    named(window, "Text size", Choice).set_value(150)
    click(window, "Save")
    code = "from app.gui.launch import start_application as start; print(start().devicePixelRatio())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "1.5"
