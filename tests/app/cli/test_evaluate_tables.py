"""The further tables of `evaluate`, on the synthetic check cohort.

Expected values are from R 4.2.2 (glm, prop.test), pROC 1.18.0 (roc.test) and metafor 3.8.1 (rma, "DL"), given
the table of predictions, whose counts and AUCs `test_evaluate.py` holds to R's own.
"""

import csv
import io

import pytest

from db.access.audit import AuditFilter, read_audit
from tests.evaluations import add_history


@pytest.fixture
def table(cli, checks):
    def read(name, *options):
        code, out, _ = cli(
            "evaluate", checks / "rai-hc-cohort.csv", "--table", name, "--format", "csv", *options
        )
        assert code == 0
        return list(csv.DictReader(io.StringIO(out)))

    return read


def numbers(row, start):
    return [float(value) for value in list(row.values())[start:]]


def test_scores_match_r(table):
    brier = [0.1798586779, 0.1731804483, 0.1865369074]
    intercept = [0.02488498139, -0.04883328808, 0.09860325086]
    slope = [0.8582803593, 0.7431334067, 0.9734273120]
    assert numbers(table("scores")[0], 5) == pytest.approx([*brier, *intercept, *slope, 15])


def test_the_paired_test_of_aucs_matches_r(table):
    expected = [0.2040985397, 0.1741943387, 0.2340027406, 8.250735496e-41]
    assert numbers(table("auc-tests")[0], 2) == pytest.approx(expected, rel=1e-6, abs=0)


def test_variation_between_regions_matches_r(table):
    rows = {(row["method"], row["measure"]): numbers(row, 3) for row in table("variation")}
    assert rows["knn", "AUC"] == pytest.approx(
        [0.6627342897, 0.6418289774, 0.6830220297, 0.6332232842, 0.6910294089, 0.1213661482]
    )
    assert rows["knn", "DLR+"][:3] == pytest.approx([1.684811722, 1.574693616, 1.802630371])
    assert rows["cap", "DLR−"][:3] == pytest.approx([1.162820591, 1.100959993, 1.228157005])


def test_observed_and_expected_are_numbers_of_clients(table):
    first = table("observed-expected")[0]
    assert list(first)[:6] == ["grouping", "group", "method", "clients", "observed", "expected"]
    assert list(first.values())[:3] == ["region", "1", "knn"]
    assert numbers(first, 3) == pytest.approx(
        [550, 126, 147.4958080502, 126 / 147.4958080502, 0.7305703468, 0.9919663079]
    )


def test_each_clients_prediction_adds_up_to_the_counts_from_r(table, checks):
    rows = table("predictions")
    with (checks / "rai-hc-cohort.csv").open() as file:
        given = [(row["client_id"], row["region"], row["outcome"]) for row in csv.DictReader(file)]
    assert [(row["client_id"], row["region"], row["outcome"]) for row in rows] == given
    with (checks / "rai-hc-evaluation.expected.csv").open() as file:
        for expected in csv.DictReader(file):
            among = [row for row in rows if expected["region"] in ("(all)", row["region"])]
            called = [row["outcome"] for row in among if row[f"{expected['method']}_call"] == "1"]
            assert (called.count("1"), called.count("0")) == (int(expected["tp"]), int(expected["fp"]))


def test_a_capacity_calls_about_that_share_and_names_its_threshold(cli, table, checks):
    rows = table("predictions", "--capacity", "15%")
    called = [float(row["knn_estimate"]) for row in rows if row["knn_call"] == "1"]
    assert len(called) == pytest.approx(600, abs=10)
    assert min(called) > max(float(row["knn_estimate"]) for row in rows if row["knn_call"] == "0")
    _, out, notes = cli("evaluate", checks / "rai-hc-cohort.csv", "--capacity", "0.15")
    assert "threshold of 37.1%" in notes
    assert "refers 15 in 100 clients. Of the 26 in 100 who would do well, 7 are found and 19 missed." in notes
    assert out == cli("evaluate", checks / "rai-hc-cohort.csv", "--threshold", "37.1%")[1]


def test_a_clinics_predictions_are_audited_and_not_kept(cli, clinic, make_clinic):
    add_history(clinic, 100)
    out = cli("evaluate", *make_clinic.options(clinic), "--table", "predictions", "--format", "csv")[1]
    assert out.count("SYN0") == 100
    assert "exported_identified" in [event.action for event in read_audit(clinic, AuditFilter()).events]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--capacity", "0"], "more than 0"),
        (["--capacity", "15"], "not between 0 and 1"),
        (["--capacity", "15%", "--threshold", "0.3"], "either it or --threshold"),
        (["--test-from", "2020-01-01"], "no assessment date: 4,000"),
        (["--test-from", "2020-01-01", "--folds", "5"], "not both"),
        (["--board"], "--output FILE.pdf"),
        (["--table", "predictions", "--output", "a.xlsx"], "CSV or JSON"),
    ],
)
def test_bad_input_names_the_cause(cli, checks, args, cause):
    code, out, error = cli("evaluate", checks / "rai-hc-cohort.csv", *args)
    assert (code > 0, out) == (True, "")
    assert cause in error
