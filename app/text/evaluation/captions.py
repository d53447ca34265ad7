"""The words on a run's plots, and around them in the technical report."""

from typing import NamedTuple

from app.text.evaluation.terms import DLR_POS, GROUPINGS, did_well, do_well, held_out, label, name, outcome
from app.text.table import Heading
from app.text.threshold import in_brief
from core.dates import local_time
from core.evaluation.groups import Grouping
from core.evaluation.kcurve import KCurve
from core.evaluation.run import Run
from core.evaluation.tables import POOLED
from core.numbers import percent
from core.prediction.methods.paper import CAP, KNN


class Caption(NamedTuple):
    heading: str
    text: str
    x: str
    y: str


ROC = Caption(
    "ROC",
    "ROC, with each curve's AUC. A rule is one point; a curve's marker is the calls as made.",
    "False positive rate",
    "True positive rate",
)
K_BY_BRIER = Caption(
    "Brier score",
    "Leave-one-out Brier score against K. It judges the estimates themselves, so choose K by it. Lower is"
    " better.",
    "K",
    "Brier score",
)
K_BY_MAJORITY = Caption(
    "By majority",
    "Leave-one-out error against K, calling by majority, as in the paper's Figure 1.",
    "K",
    "Wrong calls",
)
K_AT_THRESHOLD = Caption(
    "At the threshold",
    "Leave-one-out error against K, calling at the threshold, as the form does.",
    "K",
    "Wrong calls",
)
SAMPLES = Caption(
    "Each sample",
    "Error rates on all clients, with a point for each of KNN's samples. Lower left is better.",
    "False positive rate",
    "False negative rate",
)
MIX = Caption("Case mix", "The mean of KNN's estimates for each year's new clients.", "", "Mean estimate")
CALLED = Caption(
    "Called positive", "The share of each year's new clients, with 95% intervals.", "", "Called positive"
)
OBSERVED, OUTSIDE = "Observed", "Outside the limits"
WARNING_LIMITS, ALARM_LIMITS = "95% limits", "99.8% limits"
THRESHOLD, AT_RANDOM = "Threshold", "At random"
PERFECT, TREAT_ALL, TREAT_NONE = "Perfect", "Treat all", "Treat none"
EACH_SET, MEAN = "Each training set", "Mean"
DATA, METHOD, LIMITS, APPENDIX = "The data", "The method", "Limits", "Appendix: the clients"
OTHER_METHODS = "Other methods"
TABLE, FIGURE = "Table {}. {}", "Figure {}. {}"


def forest(ratio: Heading, *, any_small: bool) -> Caption:
    text = f"{ratio.title} with 95% intervals. At 1, a call says nothing."
    axis = "DLR+ (higher is better)" if ratio is DLR_POS else "DLR− (lower is better)"
    return Caption(ratio.title, f"{text} † Too small to say." if any_small else text, axis, "")


def calibration(run: Run, method: str) -> Caption:
    return Caption(
        f"Calibration of {label(run, method)}",
        f"Calibration of {label(run, method)}: up to ten bands of estimate, with 95% intervals.",
        "Mean estimate",
        outcome(run),
    )


def distribution(run: Run, method: str) -> Caption:
    return Caption(
        f"{label(run, method)} by outcome",
        f"{label(run, method)} estimates by outcome. Each outcome's bars add up to 100%."
        f" {_threshold(run, method)}",
        "Estimate",
        "Share of clients",
    )


def benefit(run: Run) -> Caption:
    text = "Net benefit: right positive calls, less wrong ones weighed by the threshold's odds."
    return Caption(
        "Net benefit", f"{text} {_threshold(run, KNN.name)}", "Threshold", "Net benefit per client"
    )


def capacity(run: Run) -> Caption:
    text = f"How many who would {do_well(run)} are found, as more are called. A marker is the calls as made."
    return Caption("Found, by capacity", text, "Called positive, of 100 clients", "Found, of 100 clients")


def control(run: Run) -> Caption:
    text = (
        f"The share who {did_well(run)}, by year of assessment, with 95% intervals. Chance would keep it"
        " between the dashed limits."
    )
    if not run.settings.test_from:
        text += " The line is what KNN expected, moved by any gap that all years share."
    return Caption("Observed and expected", text, "", outcome(run))


def expected(run: Run) -> str:
    return "Expected" if run.settings.test_from else "Expected, adjusted"


def funnel(run: Run, grouping: Grouping) -> Caption:
    by = GROUPINGS[grouping].lower()
    text = f"Outcomes by {by}, allowing for what KNN expected. Chance would keep each within the funnel."
    return Caption(f"By {by}", text, "Clients", f"{outcome(run)}, adjusted")


def assessors(run: Run, method: str) -> Caption:
    text = f"The share of each assessor's clients whom {name(run, method)} calls positive."
    return Caption(f"Assessors, by {name(run, method)}", text, "Clients", "Called positive")


def training_set(run: Run, curve: KCurve) -> str:
    return "All clients" if curve.label == POOLED else f"Without {held_out(run, 0, curve.label)}"


def file_name(run: Run, *, board: bool) -> str:
    stem = f"{'board-report' if board else 'evaluation'}-{run.created.astimezone():%Y-%m-%d}"
    return f"synthetic-{stem}" if run.synthetic else stem


def report_title(run: Run) -> tuple[str, str]:
    subtitle = f"{run.source} · run {local_time(run.created)} · RehabLens {run.version}"
    return f"Evaluation of {label(run, CAP.name)} and KNN", subtitle


def _threshold(run: Run, method: str) -> str:
    calls = in_brief(run.instrument, run.pooled.confusion(method))
    return f"At {percent(run.threshold_of(method))}, {label(run, method)} {calls}."
