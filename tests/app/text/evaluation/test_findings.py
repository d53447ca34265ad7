import re

import numpy as np
import pytest
from msgspec.structs import replace

from app.text.evaluation.comparison import against_rivals, verdict
from app.text.evaluation.findings import choice_of_k, fairness, findings, headline
from app.text.evaluation.methodology import limits
from app.text.evaluation.over_time.monitoring import trend
from app.text.evaluation.pages import tables
from core.evaluation.kcurve import KCurve
from core.evaluation.tables import GroupResult
from core.sheets import as_csv
from core.stats.intervals import Estimate
from tests.evaluations import AWKWARD, run_of, sample_cohort


@pytest.fixture(scope="module")
def run():
    return run_of(sample_cohort(300))


def row(positive, negative, label="North"):
    """Each is the clients called positive by neither method, the CAP only, KNN only, and both."""
    return GroupResult(label, ("cap", "knn"), positive, negative, {})


KNN_BETTER = row((20, 10, 40, 30), (120, 40, 10, 30))
KNN_BARELY = row((20, 10, 11, 59), (120, 21, 20, 39))
CAP_BETTER = row((20, 40, 10, 30), (120, 10, 40, 30))
CAP_USELESS = row((20, 10, 60, 10), (70, 90, 10, 30))
TRADE_OFF = row((10, 0, 50, 40), (90, 0, 90, 20))
BOTH_USELESS = row((80, 0, 0, 20), (100, 0, 0, 100))
KNN_CALLS_ALL = row((0, 0, 50, 50), (0, 0, 160, 40))
# KNN's DLR+ is 1.03 (0.96 to 1.11), and the CAP's is far below 1.
LESS_MISLEADING = row((380, 105, 410, 105), (700, 800, 700, 800))
SMALL = row((0, 0, 9, 0), (500, 0, 0, 0))


@pytest.mark.parametrize(
    ("counts", "marks", "sentence"),
    [
        (KNN_BETTER, ["KNN more informative"], "KNN was more informative than the CAP overall, by more than"),
        (KNN_BARELY, ["KNN more informative"], "but that could be chance"),
        (CAP_BETTER, ["CAP more informative"], "The CAP was more informative than KNN"),
        (CAP_USELESS, ["KNN more informative", "CAP uninformative"], "KNN was more informative"),
        (TRADE_OFF, ["Neither more informative"], "Neither KNN nor the CAP was more informative"),
        (BOTH_USELESS, ["Both uninformative"], "Neither KNN nor the CAP told clients apart"),
        (KNN_CALLS_ALL, ["KNN uninformative"], "The CAP did better than chance, and KNN did not"),
        (LESS_MISLEADING, ["CAP uninformative"], "Neither KNN nor the CAP told clients apart"),
        (SMALL, ["Too small to say"], "Too few to say: 9 of 509"),
    ],
)
def test_verdicts(run, counts, marks, sentence):
    run = replace(run, pooled=counts)
    assert [mark.text for mark in verdict(run, counts, "cap", "knn")] == marks
    assert sentence in headline(run)


def test_findings_give_the_counts_in_words(run):
    regions = (
        KNN_BETTER,
        KNN_BARELY,
        CAP_BETTER,
        replace(CAP_USELESS, label="East"),
        replace(SMALL, label="Isle"),
    )
    pooled = replace(row((20, 20, 50, 110), (260, 80, 40, 20)), auc={"knn": Estimate(0.8)})
    said = dict(findings(replace(run, pooled=pooled, tables={"region": regions})))
    assert re.findall(r"[0-9]+", said["Who is found"]) == ["200", "80", "65", "400", "15", "25"]
    assert said["By region"] == (
        "Of 4 regions large enough to judge, KNN was the more informative in 3 (beyond chance in 2), and the"
        " CAP in 1 (beyond chance in 1). The CAP was uninformative in East. In Isle, fewer than 10"
        " clients had one of the two outcomes: too few to say."
    )


def test_fairness_names_the_worst_group_however_uncertain(run):
    def said(*others):
        rows = (replace(KNN_BETTER, label="Young"), replace(KNN_BETTER, label="Middle"), *others)
        return " ".join(fairness(replace(run, tables={"age": rows}), "knn"))

    large = replace(CAP_BETTER, label="Old")
    small, tiny = row((7, 0, 3, 0), (20, 0, 9, 0), "Oldest"), row((3, 0, 0, 0), (20, 0, 9, 0), "")
    assert "most in Old (60%, beyond chance)." in said(large)
    assert "most in Oldest (70%, could be chance)." in said(large, small)
    assert "most in Not recorded (100%, too few to judge), then Old (60%, beyond chance)." in said(
        large, tiny
    )


def test_k_is_judged_by_the_brier_score_and_never_by_the_count_of_errors(run):
    curve = KCurve("North", majority=(0.1, 0.2, 0.2), at_threshold=(0.1, 0.4, 0.35), brier=(0.3, 0.19, 0.17))
    said = " ".join(choice_of_k(replace(run, k_curves=(curve,), settings=replace(run.settings, k=2))))
    assert "K = 2 had a Brier score of 0.190. The best for any K up to 3 was 0.170, at K = 3." in said
    assert "K = 1" not in said


@pytest.mark.parametrize(("size", "words"), [(199, "Over 2 random samples"), (200, "the same result")])
def test_samples_of_everyone_show_no_spread(size, words):
    run = run_of(sample_cohort(300, region=["A", "B", "C"] * 100), sample=size, repeats=2)
    assert words in dict(findings(run))["Other samples"]


def test_another_method_is_tested_against_the_one_that_the_findings_name():
    run = run_of(sample_cohort(3000), methods=("cap", "knn", "logistic", "rule"), folds=2)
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


def test_an_interval_above_guessing_is_not_left_to_pass_for_skill(run):
    lucky = replace(run, pooled=replace(run.pooled, auc={"knn": Estimate(0.56, 0.51, 0.61)}))
    assert "not enough to rule out chance" in dict(findings(lucky))["The estimates"]
    assert "Not shown" in tables(lucky)["scores"].shown().rows[0]


def test_a_gap_that_all_years_share_is_said():
    run = run_of(sample_cohort(600, date=["2021-05-01", "2022-05-01"] * 300))

    def low(row):
        return replace(row, expected={"knn": 0.7 * row.positives})

    run = replace(run, pooled=low(run.pooled), tables={"year": tuple(map(low, run.tables["year"]))})
    assert re.search("the estimates ran low.* held steady", " ".join(trend(run)))
