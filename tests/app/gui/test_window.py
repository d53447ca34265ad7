"""The window as a whole: its screens, its manual, and the way in and out."""

import re
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel, QTabBar
from shiboken6 import delete

from app.gui.help import Help
from app.gui.launch import WindowManager, report_fault
from app.gui.navigation import Screen
from app.gui.screens.caseload.screen import CaseloadScreen
from app.gui.screens.evaluation.results import Results
from app.gui.sidebar import SideBar
from app.gui.widgets.basics import ElidedLabel
from app.gui.widgets.result_table import ResultTableView
from app.gui.widgets.tables import PADDING, Table
from app.gui.window import Window
from app.text.clients.worklists import WORKLISTS
from app.text.evaluation import pages
from app.text.manual import MANUAL, PAGES
from db.analysis.references import publish_default
from db.caseload.worklists import Filter
from db.demo import open_demo
from tests.evaluations import add_history
from tests.screens import click, named, open_dialog, press, settle, text_of, type_in, unnamed_inputs
from tests.visits import complete_draft, listed, new_client, sign_draft


def clipped(window):
    labels = [label for label in window.findChildren(QLabel) if label.isVisible() and label.text()]
    return [
        label.text()
        for label in labels
        if not isinstance(label, ElidedLabel)
        and (
            label.heightForWidth(label.width()) > label.height()
            if label.wordWrap()
            else label.sizeHint().width() > label.width()
        )
    ]


def views(screen):
    """Turn to each of its tabs or lists."""
    if isinstance(screen, CaseloadScreen):
        yield "The client's page"
        for place, row in enumerate(screen.chooser.table.rows):
            screen.chooser.go_to(place)
            yield row.worklist.title
        return
    if results := screen.findChild(Results):
        for page in results.available:
            results.show_page(page)
            yield page.title
        return
    bar = next(bar for bar in screen.findChildren(QTabBar) if bar.isVisible())
    for place in filter(bar.isTabVisible, range(bar.count())):
        bar.setCurrentIndex(place)
        yield bar.tabText(place)


def synthetic_said(widget):
    """Whether it says so, and whether each table copied from it does, but for the paper's own."""
    said = {"Synthetic data" in text_of(widget)}
    for table in widget.findChildren(Table):
        quoted = isinstance(table, ResultTableView) and table.shown.quoted
        if table.isVisible() and table.copyable and table.rows and not quoted:
            table.copy()
            said.add(QApplication.clipboard().text().endswith("\tsynthetic\n"))
    return said


@pytest.fixture
def desk(qtbot, make_clinic):
    desk = WindowManager(None)
    yield desk
    desk.window.close()
    settle()
    delete(desk.window)


def test_the_demo_opens_says_synthetic_and_fits_a_small_screen(desk):
    desk.show_demo()
    settle()
    window = desk.window
    assert isinstance(window, Window)
    window.showNormal()
    window.resize(1366, 700)
    type_in("begun\n")
    press("Ctrl+N")
    assert "2 answers left before a call" in text_of(window)
    assert "Synthetic data" in text_of(window.findChild(SideBar))
    for name in Screen:
        screen = window.go_to(name)
        settle()
        for view in views(screen):
            settle()
            where = name, view
            # Without the side bar, as it is photographed. The calculator starts on a textbook's figures.
            assert synthetic_said(screen) == {name is not Screen.CALCULATOR}, where
            assert window.rect().contains(screen.rect().translated(screen.mapTo(window, QPoint()))), where
            assert (clipped(window), unnamed_inputs(window)) == ([], []), where

    named(window, "Leave demo").click()
    settle()
    assert not isinstance(desk.window, Window)


@pytest.mark.parametrize("name", ["Lakeshore Community Home Care", "Lakeshore " * 60, "L" * 200])
def test_the_side_bar_wraps_the_clinics_name_and_keeps_its_buttons(open_window, make_clinic, name):
    bar = open_window(make_clinic(name=name)).findChild(SideBar)
    (label,) = (label for label in bar.findChildren(QLabel) if label.text() == name.strip())
    if len(name) < 40:
        needed = label.fontMetrics().boundingRect(label.rect(), Qt.TextFlag.TextWordWrap, name)
        assert label.wordWrap()
        assert label.rect().contains(needed)
    assert name.strip() in label.toolTip()
    assert bar.window().height() == 768
    assert bar.rect().contains(bar.leave.geometry())


def test_the_interrai_demos_tables_are_whole_on_a_laptop(open_window):
    with closing(open_demo(instrument="interrai-hc")) as clinic:
        window = open_window(clinic)
        results = window.go_to(Screen.EVALUATION).findChild(Results)
        settle()
        for page in (pages.REGIONS, pages.GROUPS, pages.PAIRED):
            results.show_page(page)
            settle()
            (table,) = (table for table in results.findChildren(Table) if table.isVisible())
            assert table.horizontalHeader().length() <= table.viewport().width(), page.title
            assert "reconstruction" in text_of(results)
        window.resize(1366, 749)  # under a title bar, where the results need a scroll bar
        voters = window.go_to(Screen.ASSESSMENT).view.neighbours
        type_in("4333342211121501000111001000")
        outcome = voters.fontMetrics().horizontalAdvance("✓ Discharged home")
        assert voters.verticalScrollBar().isVisible()
        assert voters.columnWidth(1) >= outcome + 2 * PADDING
        assert voters.horizontalHeader().length() <= voters.viewport().width()
        window.close()
        settle()


@pytest.mark.parametrize("synthetic", [True, False])
def test_dialogs_say_synthetic_just_where_the_clinic_is(open_window, make_clinic, unproven, synthetic):
    clinic = make_clinic(synthetic=synthetic)
    add_history(clinic, 80, region=["North", "South"] * 40)
    record = sign_draft(clinic, complete_draft(new_client(clinic, "new")), publish_default(clinic))
    window = open_window(clinic)
    window.workspace.show_client.emit(record.client.id)
    window.workspace.show_assessment.emit(record)
    settle()
    for name, button in (
        (Screen.CLIENTS, "Edit"),
        (Screen.ASSESSMENT, "Basis"),
        (Screen.EVALUATION, "Publish…"),
        (Screen.CLINIC, "Export identified…"),
    ):
        screen = window.go_to(name)
        settle()
        assert synthetic_said(screen) == {synthetic}, name
        click(screen, button)
        assert synthetic_said(open_dialog(window)) == {synthetic}, button
        open_dialog(window).reject()


def test_the_demo_has_something_on_every_worklist():
    with closing(open_demo()) as clinic:
        mine = Filter(clinician=clinic.user.id)
        assert [each.title for each in WORKLISTS if not listed(clinic, each.title, mine)] == [
            "Needs correction"
        ]


def test_f1_opens_the_screens_page_of_the_manual(desk, clinic):
    desk.show_clinic(clinic)
    press("Ctrl+3", "F1")
    assert "calculator" in desk.window.findChild(Help).page.toPlainText().splitlines()[0].lower()
    page = desk.window.findChild(Help).page
    picture = page.document().resource(page.document().ResourceType.ImageResource, "pictures/calculator.png")
    assert page.width() / 2 < picture.width() < page.viewport().width()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_of_the_manual_leads_to_a_page(name):
    links = re.findall(r"\]\(([^)#]+)", (MANUAL / f"{name}.md").read_text(encoding="utf-8"))
    targets = {f"{page}.md" for page in PAGES} | {f"pictures/{p.name}" for p in MANUAL.glob("pictures/*.png")}
    assert set(links) <= targets


def test_a_fault_is_logged_without_its_message(capsys):
    name = "marker name".upper()
    try:
        raise KeyError(name)
    except KeyError as error:
        report_fault(KeyError, error, error.__traceback__)
    log = capsys.readouterr().err
    assert "KeyError" in log
    assert name not in log
