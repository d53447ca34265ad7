import csv
import io
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from core.instruments.instrument import load_instrument
from db.analysis.runs import past_runs
from tests.clinics import CLINICIAN
from tests.evaluations import add_history


@pytest.fixture
def cohort(checks):
    return checks / "rai-hc-cohort.csv"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def assert_matches_r(text, expected_file):
    found, expected = table(text), table(expected_file.read_text())
    assert [list(row) for row in found] == [list(row) for row in expected]
    for ours, theirs in zip(found, expected, strict=True):
        for key, value in theirs.items():
            if key in ("region", "method", "tp", "fp", "fn", "tn"):
                assert ours[key] == value
            elif value:
                assert float(ours[key]) == pytest.approx(float(value), abs=1e-6), (theirs["region"], key)
            elif key in ("fp_rate", "fn_rate", "dlr_pos", "dlr_neg") or (theirs["method"], key) == (
                "cap",
                "auc",
            ):
                assert ours[key] == ""


def process(*args, afterwards="pass"):
    """The command in a process of its own, with no display."""
    code = f"import sys, app.main; code = app.main.main(sys.argv[1:]); {afterwards}; sys.exit(code)"
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-c", code, "evaluate", *map(str, args)]
    return subprocess.run(
        command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, check=True
    )


def test_the_synthetic_check_matches_r(cli, cohort, checks):
    assert_matches_r(cli("evaluate", cohort, "--format", "csv")[1], checks / "rai-hc-evaluation.expected.csv")


def test_the_stroke_trial_matches_r(cli, ist_csv, checks):
    _, out, notes = cli("evaluate", ist_csv, "--instrument", checks / "ist.toml", "--format", "csv")
    assert_matches_r(out, checks / "ist-evaluation.expected.csv")
    assert "Left out 1,131 of 19,435 clients" in notes
    assert (
        next(row for row in table(out) if (row["region"], row["method"]) == ("FRAN", "knn"))["dlr_pos"]
        == "inf"
    )


def test_a_clinic_evaluates_as_its_file_does_and_keeps_the_run(cli, cohort, checks, clinic, make_clinic):
    assert cli("import", cohort, *make_clinic.options(clinic))[0] == 0
    _, out, _ = cli("evaluate", *make_clinic.options(clinic), "--format", "csv")
    assert_matches_r(out, checks / "rai-hc-evaluation.expected.csv")
    assert len(past_runs(clinic)) == 1


def test_a_clinician_may_not_evaluate(cli, clinic, clinician, make_clinic):
    add_history(clinic, 100)
    code, out, error = cli("evaluate", *make_clinic.options(clinic, CLINICIAN))
    assert (code, out) == (1, "")
    assert "Only a supervisor" in error


def test_the_plain_command_stays_light(cohort):
    heavy = "{'PySide6', 'sqlalchemy', 'scipy', 'statsmodels', 'xlsxwriter'}"
    done = process(cohort, afterwards=f"print({heavy} & set(sys.modules))")
    assert done.stdout.splitlines()[-1] == b"set()"


def test_a_pdf_needs_no_display(cohort, tmp_path):
    process(cohort, "--output", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_demo_is_always_called_synthetic(cli):
    _, out, notes = cli("evaluate", "--demo", "--format", "json")
    rows = json.loads(out)
    assert ("synthetic" in notes, {row["data"] for row in rows}) == (True, {"synthetic"})
    assert (rows[-1]["region"], rows[-1]["tp"] + rows[-1]["fn"], rows[-1]["fp"] + rows[-1]["tn"]) == (
        "(all)",
        6567,
        18157,
    )


def test_the_papers_own_figures_are_never_called_synthetic(cli):
    assert "synthetic" not in cli("evaluate", "--demo", "--table", "zhu-2007", "--format", "csv")[1]


def test_every_format_holds_the_same_numbers(cli, cohort, tmp_path):
    printed = json.loads(cli("evaluate", cohort, "--format", "json")[1])
    for name in ("a.json", "a.csv", "a.xlsx"):
        assert cli("evaluate", cohort, "--output", tmp_path / name)[:2] == (0, "")
    whole = json.loads(cli("evaluate", cohort, "--table", "all", "--format", "json")[1])
    assert json.loads((tmp_path / "a.json").read_text()) == printed == whole["region"]
    assert float(table((tmp_path / "a.csv").read_text())[-1]["auc"]) == printed[-1]["auc"]
    with CalamineWorkbook.from_path(tmp_path / "a.xlsx") as book:
        assert book.sheet_names == list(whole)
        assert math.isclose(
            book.get_sheet_by_name("region", load_merged_cells=False).to_python()[-1][-3], printed[-1]["auc"]
        )
    assert "0.659 (0.640–0.678)" in cli("evaluate", cohort)[1]


@pytest.mark.parametrize("costs", ["2,3", "1; 1,5"])
def test_costs_set_the_threshold(cli, cohort, costs):
    _, out, notes = cli("evaluate", cohort, "--costs", costs)
    assert out == cli("evaluate", cohort, "--threshold", "0.4")[1] != cli("evaluate", cohort)[1]
    assert "threshold of 40.00%" in notes


def test_the_paper_protocol_is_seeded(cli, cohort):
    first, again, other = (cli("evaluate", cohort, "--paper", "--seed", seed)[1] for seed in (7, 7, 8))
    assert first == again != other
    trained = table(
        cli("evaluate", cohort, "--sample", 300, "--repeats", 2, "--table", "training", "--format", "csv")[1]
    )
    assert {(row["training_clients"], float(row["threshold"])) for row in trained} == {("300", 1037 / 4000)}


def test_another_method_is_set_beside_the_two_and_its_rule_can_be_saved(cli, cohort, tmp_path):
    _, out, _ = cli(
        "evaluate", cohort, "--folds", 2, "--export-rule", tmp_path / "rule.toml", "--format", "csv"
    )
    assert [row["method"] for row in table(out)[-3:]] == ["cap", "knn", "rule"]
    assert load_instrument(tmp_path / "rule.toml").protocol != load_instrument().protocol


def test_one_region_is_offered_cross_validation(cli, cohort, tmp_path):
    header, *lines = cohort.read_text().splitlines()
    one = tmp_path / "one.csv"
    one.write_text("\n".join([header, *(line for line in lines if line.split(",")[1] == "1")]))
    code, _, error = cli("evaluate", one)
    assert (code, "one region" in error, "--folds 10" in error) == (1, True, True)
    assert cli("evaluate", one, "--folds", 10)[0] == 0


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--demo"], "one of a cohort file"),
        (["--k", "0"], "less than 1"),
        (["--k", "5000"], "1,000 more clients"),
        (["--threshold", "30"], "not between 0 and 1"),
        (["--costs", "1,3", "--threshold", "0"], "either it or --threshold"),
        (["--costs", "0,3"], "more than 0"),
        (["--costs", "1,5,3"], "is not FP,FN"),
        (["--from", "01/02/2020"], "year-month-day"),
        (["--from", "2020-01-01"], "no assessment date: 4,000"),
        (["--method", "oracle"], "invalid choice"),
        (["--table", "sex"], "no table “sex”"),
        (["--table", "all", "--format", "csv"], "CSV holds one table"),
        (["--output", "report.doc"], ".pdf"),
    ],
)
def test_bad_input_names_the_cause(cli, cohort, args, cause):
    code, out, error = cli("evaluate", cohort, *args)
    assert (code > 0, out) == (True, "")
    assert cause in error


def test_the_cohort_is_never_overwritten(cli, cohort, tmp_path):
    copy = tmp_path / "cohort.csv"
    copy.write_bytes(cohort.read_bytes())
    assert cli("evaluate", copy, "--output", copy)[0] == 1
    assert copy.read_bytes() == cohort.read_bytes()
