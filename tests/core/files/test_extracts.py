"""Made-up extracts, each with a trait from a public bug report. Each reads as its twin, or says why not."""

import time
from pathlib import Path

import pytest

from app.text.files.reading import file_notes
from core.files.choices import Choices
from core.files.questions import About
from db.transfer.imports import import_cohort, plan_import
from tests.extracts import cohort_in, contents, extract, held, matched, reading, saved

FOLDER = Path(__file__).parent / "extracts"
TWINS = {
    "outcome-own-row.csv": "tw-outrow.csv",
    "redcap-repeat.csv": "base.csv",
    "redcap-checkbox-zeros.csv": "tw-chk0.csv",
    "record-id.csv": "tw-recid.csv",
    "redcap-checked.csv": "base.csv",
    "stata-dot-a.csv": "tw-miss.csv",
    "id-float.csv": "tw-num.csv",
    "name-NULL.csv": "tw-blank.csv",
    "null-followup.csv": "tw-case.csv",
    "discharge-9999.csv": "base.csv",
    "footer-padded.csv": "base.csv",
    "sqlcmd.csv": "base.csv",
    "qualtrics.csv": "base.csv",
    "header-merged-down.csv": "base.csv",
    "wide-fu.csv": "tw-wide.csv",
    "cohort.sav": "base.csv",
    "r-write-table.txt": "base.csv",
}


def read(name, **options):
    return contents(cohort_in(FOLDER / name, **options))


@pytest.mark.parametrize("name", TWINS)
def test_it_reads_as_its_twin(name):
    assert read(name) == read(TWINS[name])


@pytest.mark.parametrize(
    ("name", "about", "said"),
    [
        ("checkbox-choice0.csv", About.MISSING, "No column was found for h3. “h3___0”"),
        ("formula-zero.xlsx", About.FORMULAS, "Column outcome has formulas that were never calculated"),
        ("formula-no-value.xlsx", About.FORMULAS, "Column outcome has formulas that were never calculated"),
        ("mac-roman.csv", About.ENCODING, "as macintosh, “Hélène, Montréal”"),
        ("mac-roman2.csv", About.ENCODING, "as macintosh, “Aimée, Montréal”"),
    ],
)
def test_it_is_asked_about(name, about, said):
    [question] = matched(FOLDER / name).questions
    assert question.about is about
    assert said in question.text


def test_the_answers_give_the_twin():
    assert read("mac-roman.csv", encoding="macintosh") == read("base.csv")
    assert read("mac-roman2.csv", encoding="macintosh") == read("tw-mac2.csv")
    inverted = Choices(columns={"h3___0": "h3"}, codes={"h3": {"0": "1", "1": "0"}})
    assert read("checkbox-choice0.csv", choices=inverted) == read("base.csv")


@pytest.mark.parametrize(
    ("name", "rows"), [("footer.xlsx", [11]), ("id-case.csv", [2, 10]), ("id-zero-same-file.csv", [2, 10])]
)
def test_it_has_wrong_rows(name, rows):
    assert [(p.row, p.column) for p in reading(FOLDER / name).problems] == [
        (row, "client_id") for row in rows
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_ids_with_and_without_a_decimal_are_one_client(clinic, step):
    first, second = ("tw-num.csv", "id-float.csv")[::step]
    import_cohort(clinic, cohort_in(FOLDER / first), first)
    read, plan = plan_import(clinic, reading(FOLDER / second))
    assert (len(read.problems), bool(plan.counts), len(held(clinic).clients)) == (0, False, 8)


@pytest.fixture
def zone(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set here")
    yield lambda name: (monkeypatch.setenv("TZ", name), time.tzset())
    monkeypatch.undo()
    time.tzset()


def test_times_in_utc_are_on_the_local_day(zone):
    zone("CET-1")
    assert read("utc.csv") == read("base.csv")
    assert "are in UTC" in file_notes(matched(FOLDER / "utc.csv"))[0]


@pytest.mark.parametrize(
    ("text", "day"), [("T00:00:00Z", 5), ("T02:00:00.000Z", 4), (" 02:00:00+00", 4), ("T02:00:00+10:00", 5)]
)
def test_only_a_real_time_in_utc_moves(zone, tmp_path, text, day):
    zone("EST5")
    path = tmp_path / "a.csv"
    path.write_bytes((FOLDER / "base.csv").read_bytes().replace(b"2019-01-05", f"2019-01-05{text}".encode()))
    assert cohort_in(path).assessments.date[0].item().day == day


@pytest.mark.parametrize(
    "text", ["2019/01/04 11:30:00 PM UTC", "04-JAN-2019 23:00:00 +00:00", "Fri, 04 Jan 2019 23:00:00 GMT"]
)
def test_utc_however_the_date_is_written(zone, tmp_path, text):
    zone("CET-1")
    assert cohort_in(saved(tmp_path, extract({"assessment_date": text}))).assessments.date[0].item().day == 5
