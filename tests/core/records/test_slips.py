from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from app.text.slips import file_question
from core.records.cohort import age_on
from core.records.matching.spelling import as_regions, as_sex
from core.records.slips import doubt_assessment, doubt_birth, doubt_extract, doubt_region
from core.records.synthetic.simulation import simulate

TODAY = date(2026, 1, 10)
KNOWN = ["North", "East", "Zone A", "Region 1", "Montréal", "NW"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "North") for typed in ("Nort", "Nortth", "Norht", "morth", "No rth")),
        ("Montreql", "Montréal"),
        *((typed, None) for typed in ("north ", "MONTREAL", "South", "West", "Zone B", "Region 2", "NE")),
        ("Region 12", None),
    ],
)
def test_a_region_one_letter_from_another(typed, meant):
    assert [doubt.beside for doubt in doubt_region(typed, KNOWN)] == ([meant] if meant else [])


def test_dates():
    doubted = [bool(doubt_assessment(day, TODAY)) for day in (date(2006, 1, 9), date(2025, 1, 9), TODAY)]
    assert doubted == [True, True, False]
    assert [bool(doubt_birth(date(year, 5, 3), TODAY)) for year in (2025, 1925, 1905)] == [True, False, True]


def test_age_turns_on_the_birthday():
    born = np.array(["1940-03-01", "1940-03-02", "1940-02-29", "1975-12-31", "NaT"], "M8[D]")
    ages = age_on(np.full(5, "2021-03-01", "M8[D]"), born)
    assert ages[:4].tolist() == [81, 80, 81, 45]
    assert np.isnan(ages[4])


def test_a_files_slips_are_found_and_a_clean_one_has_none():
    cohort = simulate(300)
    assert doubt_extract(cohort) == []
    table = cohort.assessments
    table.date[0], table.region[5] = np.datetime64("2006-03-04"), "Synthetic Nrth"
    table = replace(table, age=np.where(np.arange(len(table)) == 0, 1, table.age))
    said = [file_question(doubt) for doubt in doubt_extract(replace(cohort, assessments=table))]
    assert len(said) == 3
    assert "client SYN000001 has 2006-03-04" in said[0]
    assert "client SYN000001 is aged 1" in said[1]
    assert "“Synthetic Nrth” (1 assessment): it is one letter from “Synthetic North”" in said[2]


def test_one_spelling():
    sexes = ["Female", "F", "Femme", " féminin", "Homme", "MALE", "Autre", "Unknown", "2"]
    assert list(map(as_sex, sexes)) == [*"FFFFMMX", "", "2"]
    regions = np.array(["NORTH", "north", "north", "Montreal"], object)
    assert as_regions(regions, ["Montréal"]).tolist() == ["north"] * 3 + ["Montréal"]
