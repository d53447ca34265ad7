"""Rows set against each other."""

from datetime import date

import pytest

from app.text.files.reading import row_notes
from core.records.cases import select_cases
from core.sheets import save_sheet
from tests.extracts import ITEMS, cohort_in, contents, extract, reading, saved

VISIT = {"client_id": "A", "assessment_date": "2011-05-03"}
NO_ANSWERS = dict.fromkeys(ITEMS, "")


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        ({"h2a": "1"}, {"h2a": "2"}, "other answers for this client on the same date"),
        ({"outcome": "1"}, {"outcome": "0"}, "this assessment with the opposite outcome"),
        ({"region": "North"}, {"region": "South"}, "this assessment in another region"),
        ({"name": "Test A"}, {"name": "Test B"}, "another name for this client id"),
        ({"birth_date": "1930-01-01"}, {"birth_date": "1931-01-01"}, "another birth date for this client id"),
        (
            {"discharge_date": "2011-06-01", "disposition": "home"},
            {"discharge_date": "2011-06-01", "disposition": "died"},
            "this discharge with another disposition",
        ),
    ],
)
def test_a_contradiction_is_reported_on_both_rows(tmp_path, one, other, why):
    read = reading(saved(tmp_path, extract(VISIT | one, VISIT | {"client_id": "B"}, VISIT | other)))
    assert [(p.row, p.why) for p in read.problems] == [(2, f"Row 4 has {why}."), (4, f"Row 2 has {why}.")]
    assert read.cohort.clients.client_id.tolist() == ["B"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_repeated_row_counts_once_and_loses_nothing(tmp_path, step):
    rows = [VISIT | {"name": "Test A", "note": "seen"}, VISIT | {"outcome": "1", "region": "North"}]
    read = reading(saved(tmp_path, extract(*rows[::step])))
    found = contents(read.cohort)
    assert found["assessments"] == [("A", date(2011, 5, 3), "North", b"|".join([b"0"] * 19), 1, "seen")]
    assert found["clients"] == [("A", "Test A", None, "")]
    assert row_notes(read) == ["Rows that repeat another, counted once: 1."]


def test_outcomes_are_derived_as_in_a_clinic(tmp_path):
    rows = [
        VISIT | {"h2a": "4"},
        VISIT | {"assessment_date": "2012-05-01", "h2a": "2"},
        VISIT | {"client_id": "B", "h2a": "1"},
        NO_ANSWERS | {"client_id": "B", "discharge_date": "2011-09-01", "disposition": "died"},
        VISIT | {"client_id": "C"},
        VISIT | {"client_id": "D", "h3": "", "outcome": "1"},
    ]
    read = reading(saved(tmp_path, extract(*rows)))
    cases, census, _ = select_cases(read.cohort.ending(date(2013, 1, 1)), date(2020, 1, 1))
    ids = read.cohort.clients.client_id[cases.client]
    assert dict(zip(ids, cases.outcome, strict=True)) == {"A": True, "B": False}
    assert sum(census.left_out.values()) == 2
    assert row_notes(read)[:2] == ["Incomplete assessments: 1.", "Assessments whose outcome is not known: 2."]


@pytest.mark.parametrize(
    ("row", "column"),
    [({"birth_date": "2012-01-01"}, "birth_date"), ({"disposition": "home"}, "disposition")],
)
def test_a_row_at_odds_with_itself(tmp_path, row, column):
    assert [p.column for p in reading(saved(tmp_path, extract(VISIT | row))).problems] == [column]


def test_real_rows_do_not_pass_among_synthetic_ones(tmp_path):
    read = reading(saved(tmp_path, extract({"synthetic": "yes"}, {"synthetic": ""})))
    assert [problem.row for problem in read.problems] == [3]
    assert read.cohort.synthetic
    assert not cohort_in(saved(tmp_path, extract({"synthetic": "no"}))).synthetic


@pytest.mark.parametrize("name", ["problems.csv", "problems.xlsx"])
def test_saved_problem_rows_read_back_with_the_same_problems(tmp_path, name):
    rows = [{"client_id": "1"}, {"client_id": "002", "h2a": "7", "h2b": "=1+1"}]
    sheet = reading(saved(tmp_path, extract(*rows))).problems.sheet()
    assert [row[0] for row in sheet.rows] == [3]
    save_sheet(sheet, tmp_path / name)
    again = reading(tmp_path / name)
    assert [problem[1:3] for problem in again.problems] == [("h2a", "7"), ("h2b", "=1+1")]
    assert again.client_ids.tolist() == ["002"]
