"""What a PDF or a workbook may show of a run."""

import io
import json
import re
import zipfile
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from PySide6.QtCore import QLocale
from python_calamine import CalamineWorkbook

from app.reports.saving import for_passing_on, save_run
from app.text.evaluation.board import recommendation
from core.errors import UserError
from core.evaluation.practice import Practice, Signed
from core.prediction.methods import METHODS
from tests.evaluations import AWKWARD, falling_cohort, run_of, sample_cohort
from tests.pdfs import pdf_pages


@pytest.fixture(scope="module")
def run():
    """One client has a region, a year and an item to themselves. One is seen by a visiting assessor."""
    cohort = sample_cohort(
        601,
        region=["North"] * 300 + ["South"] * 100 + ["West"] * 200 + ["Isle"],
        assessor=["Ann"] * 299 + ["Bo"] * 202 + ["Cy"] * 99 + ["Dee"],
        date=["2021-05-01", "2022-05-01"] * 300 + ["2015-05-01"],
    )
    present = cohort.assessments.present & ~np.uint64(1)
    present[-1] |= np.uint64(1)
    cohort = replace(cohort, assessments=replace(cohort.assessments, present=present))
    return run_of(cohort, sample=450, repeats=2)


def sheets_of(run, path, **options):
    save_run(run, path, **options)
    with CalamineWorkbook.from_path(path) as book:
        pages = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
    return {
        name: [dict(zip(head, row, strict=True)) for row in rows] for name, (head, *rows) in pages.items()
    }


def pages_of(run, path, **options):
    save_run(run, path, **options)
    return pdf_pages(path)


def test_no_sheet_holds_a_small_group_or_what_would_leave_one(run, tmp_path):
    sheets = sheets_of(run, tmp_path / "a.xlsx")
    assert not re.search("Isle|Dee", str(sheets))
    for name, rows in sheets.items():
        for row in rows:
            cells = ("tp", "fp", "fn", "tn") if "tp" in row else ("Did well", "Did not do well")
            size = (
                sum(row[cell] for cell in cells)
                if "tp" in row or name == "estimates"
                else row.get("Clients", 10)
            )
            assert size >= 10, name
    sizes = {
        by: {row[f"{by.capitalize()}"]: row["Clients"] for row in sheets[f"expected-{by}"][1:]}
        for by in ("region", "year")
    }
    assert sizes["region"] == {"North": 300, "South and 1 small group": 101, "West": 200}
    assert sizes["year"] == {"2015–2021": 301, "2022": 300}
    # North less Ann would be the one client whom Bo saw there.
    assert "Ann" not in [row["Assessor"] for row in sheets["assessor"] + sheets.get("mix-assessor", [])]
    # All clients less those who trained for South would be South without the Isle.
    assert {row["Held out"] for row in sheets["training"] + sheets["k-curve"]} == {"North", "West"}
    assert sheets["items"][0]["Did well"] == ""


@pytest.mark.parametrize("board", [False, True])
def test_no_page_names_a_small_group(run, tmp_path, board):
    text = " ".join(pages_of(run, tmp_path / "a.pdf", board=board))
    assert "South and 1 small group" in text
    assert not re.search(r"Isle|Dee|\b2015 1\b", text)


def test_a_region_where_nobody_did_well_does_not_show_alone():
    cohort = sample_cohort(212, region=["Isle"] * 12 + ["North"] * 80 + ["South"] * 120)
    cohort.assessments.outcome[:12] = 0
    regions = for_passing_on(run_of(cohort)).tables["region"]
    assert [(row.label, row.clients) for row in regions] == [("Isle and North", 92), ("South", 120)]


def test_a_workbook_names_methods_and_groups_as_people_know_them(run, tmp_path):
    sheets = sheets_of(run, tmp_path / "a.xlsx").values()
    assert not {cell for rows in sheets for row in rows for cell in row.values()} & {"knn", "cap", "(all)"}


def test_an_analyst_gets_it_whole(run, tmp_path):
    save_run(run, tmp_path / "a.json")
    save_run(run, tmp_path / "a.csv")
    assert "Isle" in [row["region"] for row in json.loads((tmp_path / "a.json").read_bytes())["region"]]
    assert b"\nIsle,knn," in (tmp_path / "a.csv").read_bytes()
    assert "Isle" in str(sheets_of(run, tmp_path / "a.xlsx", fold=False))
    assert "Isle" not in str(sheets_of(run, tmp_path / "a.xlsx", table="training"))


def test_a_run_that_was_kept_without_a_plan_is_folded_by_size(run):
    regions = for_passing_on(msgspec.structs.replace(run, hosts={})).tables["region"]
    assert [row.clients for row in regions] == [101, 300, 200]


def test_one_client_who_only_voted_cannot_be_found_from_the_account_or_the_training_sets(run, tmp_path):
    assert sheets_of(run, tmp_path / "a.xlsx").keys() >= {"outcomes", "base-rate"}
    one_more = msgspec.structs.replace(
        run, undecided=1, census=msgspec.structs.replace(run.census, cases=602)
    )
    sheets = sheets_of(one_more, tmp_path / "a.xlsx")
    assert (sheets.keys() & {"outcomes", "base-rate"}, sheets["training"]) == (set(), [])


def test_what_was_learned_is_there_but_for_rare_answers(tmp_path):
    run = run_of(sample_cohort(200), methods=("cap", "knn", "logistic"), folds=2)
    seen = [
        size for term in run.learned["logistic"].points.terms if term.variable.codes for size in term.sizes
    ]
    whole, passed_on = (
        sheets_of(run, tmp_path / "a.xlsx", fold=fold)["learned-logistic"] for fold in (False, True)
    )
    assert len(whole) - len(passed_on) >= sum(0 < size < 10 for size in seen) > 0
    assert list(passed_on[0])[:3] == ["Item", "Answer", "Odds ×"]


def test_a_rare_decision_is_left_out_and_a_tiny_cohort_refused(run):
    usual, rare = Signed(True, True, True, True, False), Signed(True, True, None, False, False)
    practice = Practice(((usual, 30), (rare, 1)))
    assert for_passing_on(msgspec.structs.replace(run, practice=practice)).practice.kinds == ((usual, 30),)
    with pytest.raises(UserError, match="fewer than 10"):
        for_passing_on(run_of(sample_cohort(9), k=1, folds=2))


def test_a_workbook_has_readable_headers_and_number_formats(run, tmp_path):
    first = sheets_of(run, tmp_path / "a.xlsx")["region"][0]
    assert list(first)[6:9] == ["FP", "FP, low", "FP, high"]
    assert first["FP"] == pytest.approx(first["fp"] / (first["fp"] + first["tn"]))
    with zipfile.ZipFile(io.BytesIO((tmp_path / "a.xlsx").read_bytes())) as book:
        styles, sheet = (book.read(f"xl/{name}.xml").decode() for name in ("styles", "worksheets/sheet2"))
    style = int(re.search(r'<c r="G2" s="(\d+)"', sheet)[1])
    number = re.findall(r'<xf numFmtId="(\d+)"', styles.partition("<cellXfs")[2])[style]
    assert f'numFmtId="{number}" formatCode="0.0%"' in styles


@pytest.mark.parametrize("name", AWKWARD)
def test_the_board_gets_two_pages_even_on_letter_paper(tmp_path, name):
    columns, settings = AWKWARD[name]
    QLocale.setDefault(QLocale("en_CA"))
    try:
        pages = pages_of(run_of(sample_cohort(60, **columns), **settings), tmp_path / "a.pdf", board=True)
    finally:
        QLocale.setDefault(QLocale.system())
    assert len(pages) == 2
    assert not re.search(r"\b(nan|None)\b", " ".join(pages))


def test_a_crowded_first_page_runs_on_to_the_second(monkeypatch, tmp_path):
    for name in "abcd":
        monkeypatch.setitem(METHODS, name, replace(METHODS["knn"], name=name))
    regions = [f"The health authority of the {n}th district and its outlying islands" for n in range(12)]
    run = run_of(sample_cohort(360, region=regions * 30), methods=("cap", "knn", *"abcd"), folds=2)
    assert len(pages_of(run, tmp_path / "a.pdf", board=True)) == 2


def test_the_recommendation_follows_the_numbers():
    cohort = falling_cohort()
    assert re.match("Use KNN .* did not fit 2023, so first renew", recommendation(run_of(cohort)))
    shuffled = replace(
        cohort.assessments, outcome=np.random.default_rng(1).permutation(cohort.assessments.outcome)
    )
    assert recommendation(run_of(replace(cohort, assessments=shuffled))).startswith("Rely on neither")


def test_the_board_is_told_when_most_who_are_passed_over_do_well():
    cohort = falling_cohort()
    assert "Rule nobody out" not in recommendation(run_of(cohort))
    run = run_of(
        replace(cohort, assessments=replace(cohort.assessments, outcome=1 - cohort.assessments.outcome))
    )
    calls = run.pooled.confusion("knn")
    assert f"{calls.fn / (calls.fn + calls.tn):.0%} of those whom it passed over" in recommendation(run)
