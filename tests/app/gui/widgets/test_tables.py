import itertools

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.gui.widgets.result_table import ResultTableView
from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import LIGHT
from app.text.table import Heading, Mark, ResultTable

ROWS = [("North (old)", "12%", "9–15"), ("=1+1", "7%", ""), ("<b>South</b>\nand east", "30%", "21–40")]
COLUMNS = [
    Column("Region", lambda row: row[0]),
    Column("FP", lambda row: row[1], number=True, beneath=Column("", lambda row: row[2])),
]


@pytest.fixture
def table(qtbot):
    table = Table("Rates", COLUMNS)
    qtbot.addWidget(table)
    table.resize(400, 200)
    table.show_rows(ROWS)
    table.show()
    return table


def colours_in(table, row, column):
    image = table.viewport().grab(table.visualRect(table.model().index(row, column))).toImage()
    return {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height() - 1)}


def test_the_model_keeps_qts_rules(table, qtmodeltester):
    qtmodeltester.check(table.model())
    table.source.swap(ROWS[::-1])
    qtmodeltester.check(table.model())
    table.show_rows(ROWS[:1], COLUMNS[:1])
    qtmodeltester.check(table.model())
    table.show_rows([])
    qtmodeltester.check(table.model())


def test_a_screen_reader_and_the_clipboard_get_both_lines(table):
    assert table.model().index(0, 1).data() == "12% (9–15)"
    assert "&lt;b&gt;" in table.model().index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    table.copy()
    assert QApplication.clipboard().text().splitlines()[1:3] == ["North (old)\t12% (9–15)", "'=1+1\t7%"]


def test_only_the_selected_row_is_tinted(table):
    QTest.keyPress(table.windowHandle(), Qt.Key.Key_P, Qt.KeyboardModifier.ShiftModifier)  # still held
    table.selectRow(1)
    QTest.keyRelease(table.windowHandle(), Qt.Key.Key_P)
    assert [LIGHT.accent_soft in colours_in(table, row, 0) for row in range(3)] == [False, True, False]


def test_a_column_can_draw_its_own_cells(table):
    def draw(painter, cell, row):
        painter.fillRect(cell, QColor("#ff00ff" if row[2] else "#00ffff"))

    table.show_rows(ROWS, [Column("Strip", lambda row: row[1], draw=draw)])
    assert ["#ff00ff" in colours_in(table, row, 0) for row in range(3)] == [True, False, True]


def test_a_cell_without_text_stays_blank(table):
    table.show_rows(ROWS, [Column("Interval", lambda row: row[2])])
    assert [colours_in(table, row, 0) == {LIGHT.card} for row in range(3)] == [False, True, False]


def lines_in(picture):
    """The bands of ink above its rule."""
    image = picture.toImage()
    inked = [
        any(image.pixelColor(x, y).name() != LIGHT.card for x in range(image.width()))
        for y in range(image.height() - 1)
    ]
    assert (inked[0], inked[-1]) == (False, False), "a line is cut off"
    return sum(ink for ink, _ in itertools.groupby(inked))


@pytest.mark.parametrize("title", ["ONE (TWO) THREE", "ONE TWO THREE"])
def test_headings_wrap_only_as_the_width_demands_and_the_rows_stay_in_view(qtbot, title):
    qtbot.addWidget(table := ResultTableView("Rates"))
    table.show_table(ResultTable("Rates", [Heading(title, group="ALL")] * 5, [["1"] * 5] * 3))
    table.fit_height(foot=0)
    table.show()
    lines = []
    for width in (900, *range(640, 300, -20), 900):
        table.resize(width, table.height())
        QApplication.processEvents()
        lines.append(lines_in(table.horizontalHeader().grab()))
        assert table.horizontalHeader().length() <= table.viewport().width()
        assert table.viewport().height() == 3 * table.row_height
    assert [count for count, _ in itertools.groupby(lines)] == [2, 3, 4, 2]


def test_a_verdict_takes_two_lines_rather_than_be_scrolled_to(qtbot):
    qtbot.addWidget(table := ResultTableView("Rates", stacked=True))
    table.show_table(ResultTable("Rates", [Heading("A"), Heading("B")], [["", (Mark("ONE TWO " * 4),)]]))
    table.show()
    for width, lines in ((400, 1), (200, 2)):
        table.resize(width, 200)
        QApplication.processEvents()
        assert table.horizontalHeader().length() <= table.viewport().width()
        assert lines_in(table.viewport().grab(table.visualRect(table.model().index(0, 1)))) == lines


def test_a_table_in_view_can_lose_its_columns(qtbot):
    qtbot.addWidget(table := ResultTableView("Rates"))
    table.show()
    for columns in (3, 0, 2):
        table.show_table(ResultTable("Rates", [Heading("A")] * columns, [["1"] * columns]))
        QApplication.processEvents()
        assert table.horizontalHeader().length() == (table.viewport().width() if columns else 0)
