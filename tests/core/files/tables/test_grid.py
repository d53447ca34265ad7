"""A file as people save it reads as the clean one does, or the message names the cause."""

import csv
import io
from datetime import date, datetime

import pytest
import xlsxwriter

from core.errors import CancelledError, UserError
from core.files.headings import Headings
from core.files.questions import ENCODINGS, About
from core.files.tables import delimited, header, opening, sources
from core.instruments.instrument import rai_hc
from tests.extracts import ITEMS, cohort_in, column, contents, extract, matched, reading, saved

ROWS = [
    {
        "client_id": "001",
        "region": "Montréal",
        "name": "Test, Zoë",
        "h2a": "3",
        "outcome": "1",
        "note": "a\nb",
    },
    {"client_id": "002", "region": "North", "name": 'Test "B"', "h2j": "8", "outcome": "0"},
]
CLEAN = extract(*ROWS)


def reordered(text):
    out = io.StringIO()
    csv.writer(out).writerows(row[::-1] for row in csv.reader(io.StringIO(text)))
    return out.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": extract(*ROWS, delimiter="\t").encode("utf-16"),
    "semicolons, decimal commas": extract(*ROWS, delimiter=";").replace(";0", ";0,0").replace(";3", ";3,0"),
    "DOS end of file": CLEAN + "\x1a",
    "no-break spaces and NULs": CLEAN.replace(", Zoë", ",\xa0Zoë\0").replace("002", "002\0"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "title rows": f"Home care extract\nRegion:,all\n\nMade on,2011-05-03,by,someone\n{CLEAN}",
    "separator line": "sep=;\n" + extract(*ROWS, delimiter=";"),
    "empty rows": "\n" + CLEAN.replace("\n002", "\n\n,,,\n  \n002") + "," * 23 + "\n\n",
    "columns reversed": reordered(CLEAN),
    "padding": CLEAN.replace(",0", ", 0 ").replace("h2a", " H2A "),
    "empty columns at the end": CLEAN.replace("0\n", "0,,\n").replace("h7c\n", "h7c,,\n"),
}


def test_the_clean_file(tmp_path):
    cohort = cohort_in(saved(tmp_path, CLEAN))
    assert contents(cohort)["clients"] == [("001", "Test, Zoë", None, ""), ("002", 'Test "B"', None, "")]
    assert cohort.assessments.region.tolist() == ["Montréal", "North"]
    assert cohort.assessments.note.tolist() == ["a\nb", ""]
    assert (column(cohort, "h2a"), column(cohort, "h2j")) == (["3", "0"], ["0", "8"])


@pytest.mark.parametrize("how", SAVED_AS)
def test_reads_as_the_clean_file(tmp_path, how):
    expected = contents(cohort_in(saved(tmp_path, CLEAN)))
    assert contents(cohort_in(saved(tmp_path, SAVED_AS[how]))) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("place", [0, 7_777, 19_999])
def test_one_accent_in_a_large_file(tmp_path, encoding, place):
    rows = [{"region": "Montréal" if number == place else "North"} for number in range(20_000)]
    path = saved(tmp_path, extract(*rows).encode(encoding))
    assert cohort_in(path, encoding="cp1252").assessments.region[place] == "Montréal"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["É", "ÉÈÊ ÀÇÔ", "½ € ±", "O’Test “x” – …", "Müßig Åsa Ñ", "§§§ ©®"])
def test_odd_text_does_not_mislead_the_decoder(tmp_path, encoding, text):
    content = extract(*[{"note": text}] * 30).encode(encoding)
    assert cohort_in(saved(tmp_path, content), encoding="cp1252").assessments.note[0] == text


def test_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    text = "Title\n\n" + extract({"note": "two\nlines"}, {"h2a": "7"}).replace("\n,7", "\n\n,7")
    assert [(p.row, p.column, p.value) for p in reading(saved(tmp_path, text)).problems] == [(6, "h2a", "7")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("C2,Test, B" + ",0" * 19, "more fields than the header"),
        ("C2,Test, 1" + ",0" * 18 + ",", "more fields than the header"),
        ("C2,B" + ",0" * 18, "fewer fields than the header"),
    ],
)
def test_a_row_that_does_not_line_up_is_never_shifted(tmp_path, row, cause):
    read = reading(saved(tmp_path, extract({"client_id": "C1", "name": "A"}) + row))
    [problem] = read.problems
    assert problem.row == 3
    assert cause in problem.why
    assert read.cohort.clients.client_id.tolist() == ["C1"]


def test_an_open_quote_does_not_swallow_rows(tmp_path):
    with pytest.raises(UserError, match="quotation mark"):
        matched(saved(tmp_path, extract({"note": "X"}, {"note": "b"}).replace("X", '"oops')))


@pytest.mark.parametrize("name", ["note", "region", "not_read"])
@pytest.mark.parametrize("between", [0, 6])
def test_two_stray_quotes_do_not_swallow_the_rows_between(tmp_path, name, between):
    text = extract({}, {name: "<big"}, *[{}] * between, {name: "5 ft 3>"})
    with pytest.raises(UserError, match=r"stray quotation mark .* in row 3"):
        matched(saved(tmp_path, text.replace("<", '"').replace(">", '"')))


def test_a_long_note_is_not_taken_for_rows(tmp_path):
    note = "one, two, three, four\n" * 20 + "end"
    assert cohort_in(saved(tmp_path, extract({"note": note}))).assessments.note[0] == note


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *((CLEAN.encode(name), name) for name in ENCODINGS),
        (b"\xef\xbb\xbf" + CLEAN.encode("cp1252"), "cp1252"),
    ],
)
def test_an_old_code_page_is_asked_about(tmp_path, content, encoding):
    [question] = matched(path := saved(tmp_path, content)).questions
    assert question.about is About.ENCODING
    assert "“Montréal, Zoë”" in question.text
    assert contents(cohort_in(path, encoding=encoding)) == contents(
        cohort_in(saved(tmp_path, CLEAN, "b.csv"))
    )


def test_rows_in_two_encodings_are_asked_about(tmp_path):
    content = CLEAN.encode() + CLEAN.replace("00", "10").partition("\n")[2].encode("cp1252")
    assert "“MontrÃ©al, ZoÃ«, Montréal" in matched(saved(tmp_path, content)).questions[0].text


@pytest.mark.parametrize("gap", range(24))
def test_only_whole_characters_pass_for_unicode_wherever_they_fall(gap):
    def unknown(content):
        return delimited.read_delimited("a", content, "", sources.CodePage())[0].traits.encoding_unknown

    plain = "x" * gap
    assert not any(unknown(f"id,{plain}é{plain}𝄞{plain}".encode(name)) for name in ("utf-8", "utf-16"))
    assert unknown(f"id,{plain}Ãx{plain}©".encode("latin-1"))  # the two halves of é


def test_an_encoding_that_does_not_matter_is_not_asked_about(tmp_path):
    assert not matched(saved(tmp_path, extract({"unread": "é"}).encode("cp1252"))).questions


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        (b"\n , ,\n", "a.csv", "is empty"),
        (bytes(range(256)), "a.csv", "is not text"),
        (b"client_id,h2a", "a.xlsx", "not a workbook"),
    ],
)
def test_what_is_not_a_table(tmp_path, content, name, cause):
    with pytest.raises(UserError, match=cause):
        matched(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(delimited, "MAX_ROWS", 10), (opening, "MAX_BYTES", 500), (header, "MAX_COLUMNS", 10)],
)
def test_limits(tmp_path, monkeypatch, module, limit, value):
    assert sources.MAX_ROWS >= 2_000_000
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UserError, match="the limit of"):
        matched(saved(tmp_path, extract(*[{}] * 200)))


def test_reading_can_be_cancelled(tmp_path):
    def cancel(share):
        raise CancelledError

    with pytest.raises(CancelledError):
        opening.read_grid(saved(tmp_path, CLEAN), Headings(rai_hc()), progress=cancel)


def test_excel_cells_of_every_type(tmp_path):
    rows = [
        ["Extract"],
        ["client_id", "region", "assessment_date", "birth_date", "outcome", *ITEMS],
        ["001017", 5, datetime(2011, 5, 3, 14, 30), date(1920, 2, 1), True, 1.0, *[0] * 18],
        [1018, "5", 40666, "1920-02-01", False, "1", *[0] * 18],
    ]
    cohort = cohort_in(workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=rows))
    assert contents(cohort)["clients"] == [(name, "", date(1920, 2, 1), "") for name in ("001017", "1018")]
    table = cohort.assessments
    assert (table.region.tolist(), table.outcome.tolist()) == (["5", "5"], [1, 0])
    assert table.date.tolist() == [date(2011, 5, 3)] * 2
    assert column(cohort, "h2a") == ["1", "1"]


def test_an_excel_error_is_not_an_empty_cell(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", ITEMS)
        sheet.write_row("C4", [0] * 19)
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")
    assert [(p.row, p.column, p.value) for p in reading(path).problems] == [(4, "h2a", "#DIV/0!")]


def test_a_merged_cell_speaks_for_each_of_its_rows(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:B3", "region")
        sheet.merge_range("C2:U2", "Items")
        sheet.write_row("C3", ITEMS)
        for row in (3, 4, 6, 7):
            sheet.write_row(row, 2, [0] * 19)
        sheet.merge_range("B4:B7", "North")
    assert cohort_in(path).assessments.region.tolist() == ["North", "North", "North", ""]


def test_a_sheet_is_not_picked_silently(tmp_path):
    path = workbook(tmp_path / "a.xlsx", North=[ITEMS, [0] * 19], Empty=[], South=[ITEMS, [1] * 19])
    assert [question.text for question in matched(path).questions] == [
        "Several sheets could hold the cohort: North, South."
    ]
    assert column(reading(path, sheet="south").cohort, "h2a") == ["1"]
    with pytest.raises(UserError, match="no sheet “East”"):
        matched(path, sheet="East")
