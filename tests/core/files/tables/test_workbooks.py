"""What a workbook can hide: sheets, formulas without results, another day zero, and a stray cell."""

import re
from datetime import date
from zipfile import ZipFile

import pytest
import xlsxwriter

from core.errors import UserError
from core.files.questions import About
from tests.extracts import ITEMS, cohort_in, column, matched

ZEROS = [0] * 19


def book(folder, fill, **options):
    with xlsxwriter.Workbook(path := folder / "a.xlsx", options) as workbook:
        sheet = workbook.add_worksheet("Data")
        sheet.write_row("B1", ["assessment_date", *ITEMS, "unread"])
        for row in (1, 2):
            sheet.write_row(row, 2, ZEROS)
        fill(workbook, sheet)
    return path


def rewritten(path, member, pattern, new):
    with ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    parts[member], changes = re.subn(pattern, new, parts[member])
    assert changes
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def asked(path, **options):
    return [question.about for question in matched(path, **options).questions]


def test_a_hidden_sheet_is_not_taken_unasked(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("Now").write_row(0, 0, ["Q1", "Q2", "h3"])
        old = workbook.add_worksheet("Old")
        old.write_row(0, 0, ITEMS)
        old.write_row(1, 0, [1] * 19)
        old.hide()
    assert asked(path) == [About.SHEET]
    assert column(cohort_in(path, sheet="Old"), "h2a") == ["1"]


@pytest.mark.parametrize(("from_1904", "number"), [(False, 43470), (True, 42008)])
def test_a_bare_date_counts_from_the_workbooks_own_day(tmp_path, from_1904, number):
    def fill(workbook, sheet):
        sheet.write("B2", number)
        sheet.write_datetime("B3", date(2019, 1, 5), workbook.add_format({"num_format": "yyyy-mm-dd"}))

    assert (
        cohort_in(book(tmp_path, fill, date_1904=from_1904)).assessments.date.tolist()
        == [date(2019, 1, 5)] * 2
    )


@pytest.mark.parametrize(
    ("place", "results", "calculated", "questions"),
    [
        ("C", (0, 0), False, [About.FORMULAS]),
        ("C", (0, 0), True, []),
        ("C", (0, 3), False, []),
        ("V", (0, 0), False, []),
    ],
)
def test_formulas_need_their_results(tmp_path, place, results, calculated, questions):
    path = book(
        tmp_path,
        lambda _, s: [s.write_formula(f"{place}{n}", "=A1", None, r) for n, r in enumerate(results, 2)],
    )
    if calculated:
        rewritten(path, "xl/workbook.xml", b' fullCalcOnLoad="1"', b"")
    assert asked(path) == questions


def test_a_formula_without_any_result(tmp_path):
    path = book(tmp_path, lambda _, sheet: sheet.write_formula("C2", "=A1"))
    rewritten(path, "xl/workbook.xml", b' fullCalcOnLoad="1"', b"")
    assert asked(rewritten(path, "xl/worksheets/sheet1.xml", b"</f><v>0</v>", b"</f>")) == [About.FORMULAS]


@pytest.mark.parametrize("cell", ["A1048576", "XFD900", "XFD1048576"])
@pytest.mark.parametrize("dimension", [b"\\g<0>", b'<dimension ref="A1:V3"/>', b""])
def test_a_stray_cell_is_refused_before_the_sheet_is_read(tmp_path, cell, dimension):
    path = book(tmp_path, lambda _, sheet: sheet.write(cell, " "))
    with pytest.raises(UserError, match="stray cell"):
        matched(rewritten(path, "xl/worksheets/sheet1.xml", b"<dimension [^>]*>", dimension))


def test_a_stray_cell_on_another_sheet_does_not_block_the_cohort(tmp_path):
    def fill(workbook, _):
        other = workbook.add_worksheet("Other")
        for cell in ("A1", "XFD1048576"):
            other.write(cell, " ")

    assert asked(path := book(tmp_path, fill)) == [About.SHEET]
    assert len(cohort_in(path, sheet="Data").assessments) == 2


def test_a_far_cell_that_is_only_formatted_is_harmless(tmp_path):
    path = book(
        tmp_path, lambda b, sheet: sheet.write_blank("XFD1048576", None, b.add_format({"bold": True}))
    )
    assert len(cohort_in(path).assessments) == 2


@pytest.mark.parametrize("stray", [False, True])
def test_an_open_document(tmp_path, stray):
    def row(cells):
        texts = (
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>'
            for c in cells
        )
        return f"<table:table-row>{''.join(texts)}</table:table-row>"

    gap = '<table:table-row table:number-rows-repeated="1048570"><table:table-cell/></table:table-row>'
    rows = row(["assessment_date", *ITEMS]) + row([42008, *ZEROS]) + gap + (row(["x"]) if stray else "")
    with ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            "<office:document-content><office:body><office:spreadsheet>"
            '<table:null-date table:date-value="1904-01-01"/>'
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    if stray:
        with pytest.raises(UserError, match="stray cell"):
            matched(path)
    else:
        assert cohort_in(path).assessments.date.tolist() == [date(2019, 1, 5)]
        rewritten(path, "content.xml", b"<table:table-cell/>", b'<table:table-cell table:formula="of:=1"/>')
        with pytest.raises(UserError, match="never calculated"):
            matched(path)
