import json
import math
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from core.errors import UserError
from core.sheets import Sheet, as_csv, as_text, guard, save_sheet, stream_excel, unguard

SHEET = Sheet("A/B", ["text", "number"], [["=1+1", -1.5], ["{=A1}", math.inf], ["-2", None]])


@given(st.text("=+-@'1. \tx", max_size=6))
def test_guarding_can_be_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(("=", "+", "@"))


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    assert as_csv(SHEET) == "text,number\n'=1+1,-1.5\n{=A1},inf\n-2,\n"


def test_json_has_no_infinity(tmp_path):
    save_sheet(SHEET, tmp_path / "a.json")
    assert [row["number"] for row in json.loads((tmp_path / "a.json").read_text())] == [-1.5, "inf", None]


def test_excel_holds_no_formula(tmp_path):
    path, days = tmp_path / "a.xlsx", [date(1899, 5, 1), date(1941, 5, 3)]
    save_sheet(Sheet("A", SHEET.columns, [*SHEET.rows, days]), path)
    with zipfile.ZipFile(path) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    with CalamineWorkbook.from_path(path) as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]
    assert rows == [["=1+1", -1.5], ["{=A1}", "inf"], ["-2", ""], ["1899-05-01", days[1]]]


def test_text_too_long_for_excel_is_not_cut_short(tmp_path):
    with pytest.raises(UserError, match="too long for Excel"):
        save_sheet(Sheet("A", ["note"], [["x" * 40_000]]), tmp_path / "a.xlsx")


def test_text_cannot_drive_the_terminal():
    assert "\x1b" not in as_text(Sheet("A", ["id"], [["\x1b[2J"]]))


def test_a_streamed_workbook_holds_what_it_was_given(tmp_path):
    texts = ["=1+1", " <b> & “é” ", "a\rb\n\x01", "_x000D_", "001017", "😀"]
    rows = [[text, None, 0.1 + place, date(1941, 5, 3), date(1899, 5, 1)] for place, text in enumerate(texts)]
    stream_excel(Sheet("A", list("abcde"), []), iter(rows), len(rows), tmp_path / "a.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "a.xlsx") as book:
        read = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert read == [
        list("abcde"),
        *([text, "", number, day, "1899-05-01"] for text, _, number, day, _ in rows),
    ]


@pytest.mark.parametrize("count", [1, 5_000])
def test_a_long_workbook_holds_the_same_cells_as_a_short_one(tmp_path, count):
    row = ["001017", "=1+1", True, 0.25, date(2024, 2, 29), math.inf, None, 3]
    save_sheet(Sheet("List", list("abcdefgh"), [row] * count), path := tmp_path / "list.xlsx")
    with CalamineWorkbook.from_path(path) as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [["001017", "=1+1", True, 0.25, date(2024, 2, 29), "inf", "", 3]] * count
    assert rows[-1][2] is True
