"""The same history, laid out as other systems write it."""

import pytest

from app.text.files.reading import row_notes
from core.files.choices import Choices
from core.files.parts import Part
from core.files.questions import About
from tests.extracts import ITEMS, cohort_in, column, contents, extract, matched, reading, saved

NONE = dict.fromkeys(ITEMS, "")
FIRST = {"client_id": "A1", "name": "Test A", "region": "North", "assessment_date": "2011-05-03", "h2a": "4"}
LATER = FIRST | {"assessment_date": "2012-05-01", "h2a": "2"}
OTHER = FIRST | {"client_id": "B2", "name": "Test B"}
UNDATED = {"assessment_date": ""}
BARE = NONE | {"client_id": "A1"}


@pytest.fixture
def file(tmp_path):
    return lambda *rows: saved(tmp_path, rows[0] if isinstance(rows[0], str) else extract(*rows))


@pytest.fixture
def read(file):
    return lambda *rows: contents(cohort_in(file(*rows)))


def wrong(path):
    return [(problem.row, problem.column) for problem in reading(path).problems]


def asked(path, choices=None):
    return [question.about for question in matched(path, choices).questions]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("spread", "twin"),
    [
        ([FIRST, BARE | {"outcome": "1", "assessment_date": "2012-05-01"}], [FIRST | {"outcome": "1"}]),
        ([FIRST, BARE | {"note": "left"}, BARE | {"age": "80"}], [FIRST | {"note": "left"}]),
        (
            [FIRST, LATER, BARE | {"outcome": "0", "assessment_date": "2011-05-03"}],
            [FIRST | {"outcome": "0"}, LATER],
        ),
        ([FIRST | {"outcome": "1"}, LATER, BARE | {"outcome": "1"}], [FIRST | {"outcome": "1"}, LATER]),
        ([FIRST, LATER | {"name": "", "region": ""}], [FIRST, LATER]),
        ([FIRST | dict.fromkeys(ITEMS[10:], ""), FIRST | dict.fromkeys(ITEMS[:10], "")], [FIRST]),
        ([FIRST, BARE | {"h3": "0", "k8b": "0", "outcome": "1"}], [FIRST | {"outcome": "1"}]),
        (
            [FIRST | dict.fromkeys(ITEMS[10:], ""), BARE | dict.fromkeys(ITEMS[10:], "1")],
            [FIRST | dict.fromkeys(ITEMS[10:], "1")],
        ),
        ([FIRST | {"h3": ""}, BARE | {"h3": "0"}], [FIRST]),
        ([FIRST | UNDATED, FIRST | NONE], [FIRST]),
        ([FIRST | UNDATED | {"h2b": ""}, BARE | {"h2b": "0"}], [FIRST | UNDATED]),
        ([FIRST | UNDATED, BARE | {"h3": "0", "outcome": "1"}], [FIRST | UNDATED | {"outcome": "1"}]),
        (
            [FIRST, BARE | {"h3": "0", "outcome": "1", "assessment_date": "2012-05-01"}],
            [FIRST | {"outcome": "1"}],
        ),
    ],
)
def test_facts_on_rows_of_their_own(read, spread, twin, step):
    assert read(*spread[::step]) == read(*twin)


def test_a_later_region_is_not_put_on_an_earlier_assessment(read):
    assert [row[2] for row in read(FIRST | {"region": ""}, LATER)["assessments"]] == ["", "North"]


def test_an_outcome_that_could_be_of_either_assessment(file):
    [problem] = reading(file(FIRST, LATER, BARE | {"outcome": "1"})).problems
    assert (problem.row, problem.column, "several assessments" in problem.why) == (4, "outcome", True)


def test_an_outcome_does_not_outlive_its_wrong_assessment(file):
    assert wrong(file(FIRST | {"h2a": "7"}, BARE | {"outcome": "1"})) == [(2, "h2a"), (3, "")]


def test_outcome_rows_that_disagree(file):
    assert len(wrong(file(FIRST, BARE | {"outcome": "1"}, BARE | {"outcome": "0"}))) == 2


def wide(first, later, **more):
    def visit(form, row):
        cells = dict.fromkeys(ITEMS, "0") | {"h2a": row["h2a"], "assessment_date": row["assessment_date"]}
        return {form.format(name): value for name, value in cells.items()}

    person = {"client_id": "A1", "name": "Test A", "region": "North"}
    row = person | visit(first, FIRST) | visit(later, LATER) | more
    absent = row | {"client_id": "B2", "name": "Test B"} | dict.fromkeys(visit(later, LATER), "NA")
    return "\n".join(map(",".join, (row, row.values(), absent.values())))


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("{}", "{}_12m"),
        ("{}", "fu_{}"),
        ("{}_bl", "{}_fu"),
        ("{}1", "{}2"),
        ("{}.1", "{}.2"),
        ("{}", " {}"),
        ("T0 {}", "T1 {}"),
    ],
)
def test_follow_ups_in_further_columns(read, first, later):
    assert read(wide(first, later)) == read(FIRST, LATER, OTHER)


def test_a_follow_ups_wrong_value_is_shown_where_the_file_has_it(file):
    assert wrong(file(wide("{}", "{}_fu", h2b_fu="7"))) == [(2, "h2b_fu")]


def test_without_ids_a_row_of_two_visits_is_one_client(file):
    cohort = cohort_in(file(wide("{}", "{}_fu")), Choices(columns={"client_id": ""}))
    assert cohort.assessments.client.tolist() == [0, 1, 0]


def test_an_outcome_is_the_baselines_wherever_its_columns_stand(read):
    found = read(wide("{}_fu", "{}_bl", outcome="1"))["assessments"]
    assert [(row[1].year, row[4]) for row in found[:2]] == [(2011, -1), (2012, 1)]


@pytest.mark.parametrize("more", [{}, {"outcome": "1"}])
def test_a_follow_up_without_a_date_is_asked_about(file, more):
    path = file(wide("{}", "{}_fu", **more).replace("assessment_date_fu", "seen"))
    assert asked(path) == [About.VISIT]
    assert not asked(path, Choices(columns={"h2a_fu": ""}))


@pytest.mark.parametrize(
    "heading", ["h3_missing", "h3_fu", "h3___0", "h3 (choice=No)", "h3_x", "h3_12m", "Follow-up (h3)"]
)
def test_a_suffix_never_matches_by_itself(file, heading):
    assert asked(file(extract(FIRST).replace("h3", heading))) == [About.MISSING]


def test_nor_does_one_that_all_items_have(file):
    text = extract(FIRST)
    header, rows = text.split("\n", 1)
    header = ",".join(f"{name}_x" if name in ITEMS else name for name in header.split(","))
    assert asked(file(f"{header}\n{rows}")) == [About.MISSING]


def test_a_box_for_yes_is_the_item_unless_there_is_one_for_no(file):
    assert column(cohort_in(file(extract(FIRST | {"h3": "1"}).replace("h3", "h3___1"))), "h3") == ["1"]
    assert asked(file(extract(FIRST | {"h3___0": "0"}).replace("h3,", "h3___1,"))) == [About.MISSING]


@pytest.mark.parametrize(
    ("part", "heading"),
    [
        *(
            (Part.CLIENT_ID, name)
            for name in (
                "ID",
                "pid",
                "USUBJID",
                "Client",
                "chart_no",
                "PersonID",
                "Patient #",
                "No dossier",
                "record",
            )
        ),
        *(
            (Part.REGION, name)
            for name in ("Centre", "site_id", "region_code", "Care Facility", "LHIN", "Team")
        ),
        (Part.DISCHARGE_DATE, "dc_date"),
        (Part.DISPOSITION, "Discharge reason"),
        *((Part.ASSESSMENT_DATE, name) for name in ("Date", "assess_dt", "Assessment Reference Date")),
    ],
)
def test_a_likely_column_is_never_ignored_unasked(file, part, heading):
    first = FIRST | {"discharge_date": "2011-09-09", "disposition": "home"}
    path = file(extract(first).replace(part.heading, heading))
    assert asked(path) == [About.LIKELY]
    assert not asked(path, Choices(columns={heading.lower(): ""}))
    assert not asked(path, Choices(columns={heading.lower(): part}))
    assert not asked(file(first | {heading: "7"}))


@pytest.mark.parametrize(
    "text", ["Confidential", "Printed by: A", "Page 1 of 2", "n=2", "Mean", "North total"]
)
@pytest.mark.parametrize("cells", [NONE, {}])
def test_a_footer_or_a_summary_is_no_client(file, text, cells):
    assert wrong(file(FIRST, cells | {"client_id": text}, OTHER)) == [(3, "client_id")]


@pytest.mark.parametrize(
    "last",
    [
        {"client_id": "Max", "assessment_date": "2011-05-03"},
        NONE | {"client_id": "3"},
        NONE | {"client_id": "2012-01-05"},
    ],
)
def test_a_dated_summary_or_a_bare_count_at_the_end(file, last):
    assert wrong(file(*(FIRST | {"client_id": f"A{n}"} for n in range(3)), last)) == [(5, "client_id")]


def test_totals_in_a_file_without_ids(file):
    assert wrong(file({"name": "Test A"}, {"name": "Total"})) == [(3, "")]


def test_a_first_column_that_groups_the_rows_could_be_the_id(file):
    assert asked(file(*({"kennung": n} for n in "112233"))) == [About.LIKELY]
    assert not asked(file(*({"kennung": n} for n in "123456")))


def test_an_id_with_a_thousands_separator(file):
    assert len(wrong(file(FIRST | {"client_id": "1001"}, LATER | {"client_id": "1,001"}))) == 2


def test_a_client_who_was_never_assessed_is_no_footer(read):
    assert len(read(FIRST, NONE | {"client_id": "C-3"})["clients"]) == 2


def test_the_header_again_on_each_page(read):
    assert read(extract(FIRST) + extract(OTHER)) == read(FIRST, OTHER)


@pytest.mark.parametrize("gap", [",", "\t", ";"])
def test_r_gives_its_row_names_no_heading(read, gap):
    header, *rows = extract(FIRST, OTHER, delimiter=gap).splitlines()
    assert read(
        "\n".join([header, *(f'"{n}"{gap}{row}' for n, row in zip("37", rows, strict=True))])
    ) == read(FIRST, OTHER)


def test_rows_that_end_in_a_delimiter_are_not_shifted(file):
    text = extract(FIRST | {"client_id": "1"}, OTHER | {"client_id": "2"}).replace("0\n", "0,\n")
    assert wrong(file(text)) == [(2, ""), (3, "")]


def test_minus_one_is_yes_only_where_nothing_else_is(file, read):
    boxes = {"h3": "-1", "outcome": "-1"}
    assert read(FIRST | boxes, OTHER) == read(FIRST | {"h3": "1", "outcome": "1"}, OTHER)
    assert wrong(file(FIRST | {"h3": "-1"}, OTHER | {"k8b": "1"})) == [(2, "h3")]


@pytest.mark.parametrize(
    "text", ["31/12/9999", "9999-12-31 00:00:00.000", "99991231", "1900-01-01", "2958465", "31DEC9999"]
)
def test_dates_that_stand_for_none(read, text):
    assert read(FIRST | {"discharge_date": text, "birth_date": text}) == read(FIRST)


def test_words_for_nothing(read):
    assert read(FIRST | {"note": "NA", "name": "\\N", "sex": "NULL"}) == read(FIRST | {"name": ""})
    pythons = dict.fromkeys(("region", "sex", "disposition"), "None")
    assert read(FIRST | pythons) == read(FIRST | {"region": "nan"}) == read(FIRST | {"region": ""})
    assert read(FIRST | {"name": "Na", "region": "NA"})["clients"][0][1] == "Na"


@pytest.mark.parametrize(
    ("spelling", "details", "rows"),
    [
        ("a1", {}, 2),
        ("A-01", {}, 2),
        ("a1", {"name": ""}, 2),
        ("A01", {"name": ""}, 0),
        ("a1", {"name": "Test B"}, 0),
    ],
)
def test_one_person_under_two_spellings_of_an_id(file, spelling, details, rows):
    assert len(wrong(file(FIRST, LATER | {"client_id": spelling} | details))) == rows


def test_an_id_that_only_numbers_the_rows_is_remarked_on(file):
    rows = (row | {"client_id": n, "birth_date": "1930-01-01"} for n, row in enumerate((FIRST, LATER, OTHER)))
    assert "Clients with the name and birth date of another, who may be one person: 1." in row_notes(
        reading(file(*rows))
    )


def test_a_file_without_items_is_one_of_discharges_unless_they_could_be_there(file):
    def with_others(header):
        return file(f"{header},{','.join(f'q{n}' for n in range(19))}\n")

    assert not asked(with_others("client_id,discharge_date,disposition"))
    assert asked(with_others("client_id,outcome")) == [About.MISSING]
    assert asked(file("client_id,left,disposition\n")) == [About.MISSING]
