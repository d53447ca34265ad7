import re

import numpy as np
import pytest
from msgspec.structs import replace

from core.evaluation.comparison import verdict
from core.evaluation.export import exhibits
from core.evaluation.findings import findings, headline
from core.evaluation.tables import Row
from core.sheets import as_csv
from tests.evaluations import AWKWARD, run_of, sample_cohort


@pytest.fixture(scope="module")
def run():
    return run_of(sample_cohort(300))


def row(positive, negative, label="North"):
    """Each is the clients called positive by neither method, the CAP only, KNN only, and both."""
    return Row(label, ("cap", "knn"), positive, negative, {})


KNN_BETTER = row((20, 10, 40, 30), (120, 40, 10, 30))
KNN_BARELY = row((20, 10, 11, 59), (120, 21, 20, 39))
CAP_BETTER = row((20, 40, 10, 30), (120, 10, 40, 30))
CAP_USELESS = row((20, 10, 60, 10), (70, 90, 10, 30))
TRADE_OFF = row((10, 0, 50, 40), (90, 0, 90, 20))
BOTH_USELESS = row((80, 0, 0, 20), (100, 0, 0, 100))
SMALL = row((0, 0, 9, 0), (500, 0, 0, 0))


@pytest.mark.parametrize(
    ("counts", "marks", "sentence"),
    [
        (KNN_BETTER, ["KNN more informative"], "KNN was more informative than the CAP overall, by more than"),
        (KNN_BARELY, ["KNN more informative"], "but that could be chance"),
        (CAP_BETTER, ["CAP more informative"], "The CAP was more informative than KNN"),
        (CAP_USELESS, ["KNN more informative", "CAP uninformative"], "KNN was more informative"),
        (TRADE_OFF, ["Neither more informative"], "Neither KNN nor the CAP was more informative"),
        (BOTH_USELESS, ["Both uninformative"], "Neither KNN nor the CAP told"),
        (SMALL, ["Too small to say"], "Too few to say: 9 of 509"),
    ],
)
def test_verdicts(run, counts, marks, sentence):
    assert verdict(run, counts, "cap", "knn") == marks
    assert sentence in headline(replace(run, pooled=counts))


def test_findings_give_the_counts_in_words(run):
    regions = (
        KNN_BETTER,
        KNN_BARELY,
        CAP_BETTER,
        replace(CAP_USELESS, label="East"),
        replace(SMALL, label="Isle"),
    )
    pooled = replace(KNN_BETTER, auc=run.pooled.auc)
    said = dict(findings(replace(run, pooled=pooled, tables={"region": regions})))
    assert re.findall(r"[0-9]+", said["Who is found"]) == ["100", "70", "40", "200", "20", "35"]
    assert said["By region"] == (
        "Of 4 regions large enough to judge, KNN was the more informative in 3 (beyond chance in 2), and the"
        " CAP in 1 (beyond chance in 1). The CAP was uninformative in East. There were too few clients to"
        " say in Isle."
    )


def test_a_gap_between_groups_is_named_only_when_it_is_clear(run):
    def said(other):
        rows = (replace(KNN_BETTER, label="Female"), replace(other, label="Male"))
        return dict(findings(replace(run, tables=run.tables | {"sex": rows})))["Groups of clients"]

    assert "differed by sex (Female: 30%; Male: 60%)" in said(CAP_BETTER)
    assert "did not clearly differ by sex" in said(KNN_BARELY)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_cohorts_give_every_table_without_a_nan(name):
    columns, settings = AWKWARD[name]
    for make in exhibits(run_of(sample_cohort(60, **columns), **settings)).values():
        text = as_csv(make().shown()) + as_csv(make().sheet(synthetic=False))
        assert not re.search(r"\b(nan|None)\b", text)


def test_a_region_of_one_outcome_is_undefined_and_never_zero():
    cohort = sample_cohort(90, region=["A", "B", "C"] * 30, outcome=[0, 0, 1, 0, 1, 0] * 15)
    table = exhibits(run_of(cohort))["region"]()
    sheet = table.sheet(synthetic=False)
    knn_in_a = dict(zip(sheet.columns, sheet.rows[1], strict=True))
    assert [knn_in_a[key] for key in ("fn_rate", "dlr_pos", "dlr_neg", "auc")] == [None] * 4
    assert np.isfinite(knn_in_a["fp_rate"])
    assert "nobody had a positive outcome" in table.footnote
