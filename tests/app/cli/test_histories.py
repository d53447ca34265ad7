"""Real histories through the commands: the end of an extract, and rows that cannot be."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from core.files.export.writing import write_cohort
from core.instruments.instrument import rai_hc
from core.records.synthetic.simulation import simulate
from tests.extracts import extract, saved
from tests.histories import between, lines_by_hand

STOP = date(2023, 9, 14)


@pytest.fixture(scope="module")
def whole():
    return replace(simulate(1_200, until=date(2025, 12, 31)), synthetic=False)


def written(cohort, path):
    """As another system would write it, with no word of where it ends."""
    last = max(cohort.assessments.date.max(), cohort.discharges.date.max())
    write_cohort(cohort.ending(last.item()), path, "csv", identified=True)
    return path


def base_rate(cli, *source):
    code, out, notes = cli("evaluate", *source, "--table", "base-rate", "--format", "csv")
    assert code == 0, notes
    (row,) = csv.DictReader(io.StringIO(out))
    return (
        int(row["known"]),
        int(row["unknown"]),
        *(float(row[k]) for k in ("base_rate", "lowest", "highest")),
    )


def followed_in_full(whole, until):
    lines = Counter(lines_by_hand(whole, until).values())
    known, unknown, positive = lines.total() - lines[6], lines[6], lines[2] + lines[4]
    shares = positive / known, positive / (known + unknown), (positive + unknown) / (known + unknown)
    return pytest.approx((known, unknown, *shares))


def test_an_extract_gives_the_base_rate_of_those_followed_in_full(cli, whole, make_clinic, clinic, tmp_path):
    file, options = written(between(whole, None, STOP), tmp_path / "a.csv"), make_clinic.options(clinic)
    assert "records_until" not in file.read_text("utf-8-sig")
    assert base_rate(cli, file) == followed_in_full(whole, STOP)
    assert f"The extract ends on {STOP}, by its dates" in cli("import", file, *options)[2]
    assert base_rate(cli, *options) == followed_in_full(whole, STOP)

    # Next year's extract has only what is new, and so no row for those who had left.
    later = date(2024, 9, 14)
    skipping = written(between(whole, date(2023, 12, 1), later), tmp_path / "c.csv")
    assert re.search(r"Nothing is known of the 7\d days", cli("import", skipping, "--dry-run", *options)[2])
    notes = cli("import", written(between(whole, date(2023, 9, 15), later), tmp_path / "b.csv"), *options)[2]
    assert "Nothing is known" not in notes
    assert base_rate(cli, *options) == followed_in_full(whole, later)


def test_a_stray_date_does_not_move_the_end_and_until_does(cli, whole, make_clinic, clinic, tmp_path):
    cut = between(whole, None, STOP)
    cut.assessments.date[np.flatnonzero(cut.assessments.date == STOP)[0]] = date(2025, 9, 14)
    file, earlier, options = written(cut, tmp_path / "a.csv"), date(2023, 1, 31), make_clinic.options(clinic)
    file.write_text("\n".join(line.rpartition(",")[0] for line in file.read_text("utf-8-sig").splitlines()))
    notes = cli("evaluate", file)[2]
    assert f"ends on {STOP}, by its dates" in notes
    assert "Check 1 date well after the others" in notes
    assert base_rate(cli, file, "--until", earlier) == followed_in_full(whole, earlier)

    cli("import", file, "--until", earlier, *options)
    assert base_rate(cli, *options) == followed_in_full(whole, earlier)
    assert "Added a later end to the records of" in cli("import", file, *options)[2]
    assert base_rate(cli, *options) == base_rate(cli, file)
    assert "Added nothing" in cli("import", file, *options)[2]
    assert "already end later" in cli("import", file, "--until", earlier, *options)[2]
    assert "is for a cohort file" in cli("evaluate", "--until", earlier, *options)[2]
    assert "in the future" in cli("evaluate", file, "--until", "2999-01-01")[2]


VISIT = {"client_id": "A", "assessment_date": "2011-05-03"}
DEATH = VISIT | dict.fromkeys(rai_hc().position, "") | {"discharge_date": "2011-06-01", "disposition": "died"}
A_YEAR_ON = VISIT | {"assessment_date": "2012-05-01"}


def test_an_assessment_after_a_death_makes_all_of_the_clients_rows_wrong(cli, make_clinic, clinic, tmp_path):
    file = saved(tmp_path, extract(VISIT, DEATH, A_YEAR_ON, VISIT | {"client_id": "B"}))
    code, _, notes = cli("import", file, *make_clinic.options(clinic))
    assert code != 0
    assert "3 wrong rows" in notes
    assert "Row 2: Row 4 makes this client's history impossible." in notes
    assert "An assessment on 2012-05-01 is after the client died, on 2011-06-01." in notes
    assert (
        "Added 1 new client, 1 assessment."
        in cli("import", file, "--skip-invalid", *make_clinic.options(clinic))[2]
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([VISIT, DEATH], [A_YEAR_ON]),
        ([VISIT, A_YEAR_ON], [DEATH]),
        ([VISIT], [A_YEAR_ON | {"birth_date": "2012-01-01"}]),
    ],
)
def test_a_file_cannot_make_the_clinics_history_impossible(cli, make_clinic, clinic, tmp_path, first, second):
    options = make_clinic.options(clinic)
    assert cli("import", saved(tmp_path, extract(*first)), *options)[0] == 0
    code, _, notes = cli("import", saved(tmp_path, extract(*second)), *options)
    assert code != 0
    assert "before birth or after death" in notes


def test_a_death_on_the_day_of_going_to_hospital(cli, make_clinic, clinic, tmp_path):
    options, hospital = make_clinic.options(clinic), DEATH | {"disposition": "hospital"}
    assert cli("import", saved(tmp_path, extract(VISIT, hospital)), *options)[0] == 0
    assert "Added 1 discharge." in cli("import", saved(tmp_path, extract(hospital, DEATH)), *options)[2]
    cli("export", tmp_path / "out.csv", "--identified", *options)
    assert "same_day_record" not in (tmp_path / "out.csv").read_text()


def test_demo_histories_read_back_whole(cli, tmp_path):
    cli("demo-cohort", "--histories", "--rows", 400, "--seed", 5, "--output", tmp_path / "h.csv")
    assert base_rate(cli, tmp_path / "h.csv") == followed_in_full(simulate(400, 5), date(2025, 12, 31))
