import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.gui.widgets.tables import Column, Table
from app.gui.widgets.theme import LIGHT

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
