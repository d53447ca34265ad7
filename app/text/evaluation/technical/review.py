"""What a statistical reviewer asks for."""

from functools import partial

from app.text.evaluation.comparison import SKILL, skill
from app.text.evaluation.terms import AUC, AUC_NOTE, DLR_NEG, DLR_POS, METHOD, measure, method_cell
from app.text.table import COUNT, HUNDREDTHS, P_VALUE, PERCENT, THOUSANDTHS, Heading, ResultTable, Value
from core.evaluation.monitoring import auc_between_regions, observed_over_expected, ratio_between_regions
from core.evaluation.run import Run
from core.evaluation.study import Study
from core.evaluation.tables import GroupResult
from core.evaluation.verdicts import rival
from core.numbers import decimal
from core.prediction.methods.base import Predictions
from core.sheets import Cell, Sheet
from core.stats.intervals import Estimate
from core.stats.paired import p_value

_INTERVALS = {
    "FP, FN and other shares": "Wilson's score interval",
    "DLR+ and DLR−": "Simel's log method; Koopman's score interval where a cell is 0",
    "Two methods' calls": "Exact McNemar test; ratio of DLRs by the paired delta method",
    "AUC": "DeLong's method, with ties counting half",
    "Two methods' AUCs": "DeLong's paired test",
    "Brier score": "Normal interval for the mean squared error",
    "Calibration intercept and slope": "Wald intervals, from logistic regression on the estimates' log odds",
    "Observed ÷ expected": "Wilson's interval for the observed share, with the expected taken as fixed",
    "Control and funnel limits": "95% and 99.8% binomial limits, by the arcsine approximation",
    "Variation between regions": (
        "DerSimonian–Laird random effects on logit AUC and log ratios; normal intervals"
    ),
    "Better than chance": (
        "A one-sided test of the pooled AUC, or of a rule's calls, at a level set by shuffling"
    ),
}


def scores(run: Run) -> ResultTable | None:
    rows: list[list[Value]] = [
        [
            *(method_cell(run, method), run.pooled.auc[method], skill(run, method)),
            *(fit.brier, fit.intercept, fit.slope, fit.certain),
        ]
        for method, fit in run.calibration.items()
    ]
    headings = [
        METHOD,
        AUC,
        SKILL,
        Heading("Brier score", "brier", THOUSANDTHS, interval=True),
        Heading("Intercept", "intercept", HUNDREDTHS, interval=True, group="Calibration"),
        Heading("Slope", "slope", HUNDREDTHS, interval=True, group="Calibration"),
        Heading("Left out", "left_out", COUNT, group="Calibration"),
    ]
    note = (
        "A lower Brier score is better: giving everyone the base rate scores"
        f" {decimal(run.base_rate * (1 - run.base_rate), 3)}. An intercept above 0 means that the estimates"
        " are too low, and a slope below 1 that they are too extreme. Both leave out estimates of 0 and 1."
        f" {AUC_NOTE}"
    )
    return ResultTable("Scores of the estimates", headings, rows, note) if rows else None


def auc_tests(run: Run) -> ResultTable | None:
    rows: list[list[Value]] = [
        [method_cell(run, method), method_cell(run, rival(run, method)), gain, p_value(gain)]
        for method, gain in run.auc_gains.items()
    ]
    headings = [
        METHOD,
        Heading("Against", "against"),
        Heading("Gain in AUC", "auc_gain", THOUSANDTHS, interval=True),
        Heading("p", "p", P_VALUE),
    ]
    note = (
        "DeLong's paired test. A rule's AUC is that of its one point: the mean of 1 − FP and 1 − FN. A gain"
        " over a method that does worse than guessing is no proof of skill."
    )
    return ResultTable("Paired tests of AUC", headings, rows, note) if rows else None


def variation(run: Run) -> ResultTable | None:
    rows: list[list[Value]] = []
    for method in run.settings.methods:
        found = {h.title: ratio_between_regions(run, partial(_ratio, h, method)) for h in (DLR_POS, DLR_NEG)}
        found[AUC.title] = auc_between_regions(run, method)
        if method in run.pooled.expected:
            found["Observed ÷ expected"] = ratio_between_regions(
                run, partial(observed_over_expected, method=method)
            )
        rows += [
            [method_cell(run, method), title, each.groups, each.mean, *each.new_group, each.i_squared]
            for title, each in found.items()
            if each
        ]
    headings = [
        METHOD,
        Heading("Measure", "measure"),
        Heading("Regions", "regions", COUNT),
        Heading("Mean", "mean", THOUSANDTHS, interval=True),
        Heading("From", "new_region_low", THOUSANDTHS, group="In a new region"),
        Heading("To", "new_region_high", THOUSANDTHS, group="In a new region"),
        Heading("I²", "i_squared", PERCENT),
    ]
    note = (
        "Random effects over the regions that are large enough to judge. The range for a new region is the"
        " 95% prediction interval. I² is the share of the variation that is not chance."
    )
    return ResultTable("Variation between regions", headings, rows, note) if rows else None


def intervals(run: Run) -> ResultTable:
    headings = [Heading("Quantity", "quantity"), Heading("95% interval or test", "method")]
    return ResultTable("How each interval is made", headings, list(_INTERVALS.items()))


def each_client(study: Study, predictions: dict[str, Predictions]) -> Sheet:
    """In the order of the source. It names clients, and so is no part of a run."""
    cases = study.tested
    columns = {
        "client_id": study.clients.client_id[cases.client],
        "region": cases.region,
        "outcome": cases.outcome.astype(int),
    }
    for method, predicted in predictions.items():
        if predicted.probability is not None:
            columns[f"{method}_estimate"] = predicted.probability
        columns[f"{method}_call"] = predicted.call.astype(int)
    cells: dict[str, list[Cell]] = {
        key: each[cases.client.argsort()].tolist() for key, each in columns.items()
    }
    if study.synthetic:
        cells["data"] = ["synthetic"] * len(cases)
    return Sheet("Held-out predictions", list(cells), list(zip(*cells.values(), strict=True)))


def _ratio(heading: Heading, method: str, row: GroupResult) -> Estimate:
    return measure(heading, row.confusion(method))
