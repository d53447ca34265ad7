import re

import numpy as np
import pytest
from msgspec.structs import replace

from app.text.evaluation.account import limits
from app.text.evaluation.comparison import against_rivals, verdict
from app.text.evaluation.findings import findings, headline
from app.text.evaluation.pages import tables
from core.evaluation.kcurve import KCurve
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
KNN_CALLS_ALL = row((0, 0, 50, 50), (0, 0, 160, 40))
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
        (KNN_CALLS_ALL, ["KNN uninformative"], "KNN made the same call for everyone"),
        (SMALL, ["Too small to say"], "Too few to say: 9 of 509"),
    ],
)
def test_verdicts(run, counts, marks, sentence):
    assert [mark.text for mark in verdict(run, counts, "cap", "knn")] == marks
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
        " CAP in 1 (beyond chance in 1). The CAP was uninformative in East. In Isle, fewer than 10"
        " clients had one of the two outcomes: too few to say."
    )


def test_a_gap_between_groups_is_named_only_when_it_is_clear(run):
    def said(other, label="Male"):
        rows = (replace(KNN_BETTER, label="Female"), replace(other, label=label))
        return dict(findings(replace(run, tables=run.tables | {"sex": rows})))["Groups of clients"]

    assert "KNN missed differed by sex (Female: 30%; Male: 60%)" in said(CAP_BETTER)
    assert "the CAP missed differed by sex (Male: 30%; Female: 60%)" in said(CAP_BETTER)
    assert "KNN missed did not clearly differ by sex" in said(KNN_BARELY)
    assert "sex" not in said(CAP_BETTER, "Not recorded")


def test_k_is_judged_both_by_majority_and_as_the_form_calls(run):
    curve = KCurve("North", majority=(0.3, 0.2, 0.2), at_threshold=(0.5, 0.4, 0.35))
    said = dict(findings(replace(run, k_curves=(curve,), settings=replace(run.settings, k=2))))
    assert said["The choice of K"] == (
        "In training, a majority vote at K = 2 was wrong for 20.0% of clients, and no K up to 3 did"
        " noticeably better. At the threshold, as the form calls, it was wrong for 40.0% of clients; the"
        " least for any K up to 3 was 35.0%, at K = 3."
    )


@pytest.mark.parametrize(("size", "words"), [(199, "Over 2 random samples"), (200, "are the same")])
def test_samples_of_everyone_show_no_spread(size, words):
    run = run_of(sample_cohort(300, region=["A", "B", "C"] * 100), sample=size, repeats=2)
    assert words in dict(findings(run))["Other samples"]


def test_another_method_is_tested_against_the_one_that_the_findings_name():
    run = run_of(sample_cohort(300), methods=("cap", "knn", "logistic", "rule"), folds=2)
    assert re.search(
        "Logistic: .* than KNN's.* Found rule: .* than the CAP's", dict(findings(run))["Other methods"]
    )
    assert tables(run)["paired-logistic"].title == "Paired tests of KNN against Logistic"
    assert tables(run)["paired-rule"].title == "Paired tests of CAP against Found rule"
    knn, logistic = (run.pooled.confusion(method) for method in ("knn", "logistic"))
    ratio = against_rivals(run).rows[0][2]
    assert ratio.value == pytest.approx((logistic.tp / logistic.fp) / (knn.tp / knn.fp))


def test_the_limits_say_when_holding_out_a_region_distorts_the_figures(run):
    cohort = sample_cohort(300, region=["A"] * 270 + ["B"] * 30, outcome=[0, 1] * 135 + [1, 0, 0] * 10)
    said = " ".join(limits(run_of(cohort)))
    assert "90% of the clients are in A, which could be predicted from only the other 30." in said
    assert "ran from 33% to 50%" in said
    assert not re.search("only the other|ran from", " ".join(limits(run)))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_cohorts_give_every_table_without_a_nan(name):
    columns, settings = AWKWARD[name]
    for table in tables(run_of(sample_cohort(60, **columns), **settings)).values():
        text = as_csv(table.shown()) + as_csv(table.sheet(synthetic=False))
        assert not re.search(r"\b(nan|None)\b", text)


def test_a_region_of_one_outcome_is_undefined_and_never_zero():
    cohort = sample_cohort(90, region=["A", "B", "C"] * 30, outcome=[0, 0, 1, 0, 1, 0] * 15)
    table = tables(run_of(cohort))["region"]
    sheet = table.sheet(synthetic=False)
    knn_in_a = dict(zip(sheet.columns, sheet.rows[1], strict=True))
    assert [knn_in_a[key] for key in ("fn_rate", "dlr_pos", "dlr_neg", "auc")] == [None] * 4
    assert np.isfinite(knn_in_a["fp_rate"])
    assert "nobody had a positive outcome" in table.footnote
