"""The words on a run's plots, and around them in the technical report."""

from typing import NamedTuple

from app.text.evaluation.words import DLR_POS, label, outcome
from app.text.table import Heading
from core.dates import local_time
from core.evaluation.kcurve import KCurve
from core.evaluation.run import Run
from core.evaluation.tables import POOLED
from core.numbers import percent
from core.prediction.methods.paper import CAP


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
BENEFIT = Caption(
    "Net benefit",
    "Net benefit: right positive calls, less wrong ones weighed by the threshold's odds.",
    "Threshold",
    "Net benefit per client",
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
        f"{label(run, method)} estimates by outcome. Each outcome's bars add up to 100%.",
        "Estimate",
        "Share of clients",
    )


def threshold(run: Run) -> str:
    return f"Threshold {percent(run.threshold)}"


def training_set(curve: KCurve) -> str:
    return "All clients" if curve.label == POOLED else f"Without {curve.label}"


def report_title(run: Run) -> tuple[str, str]:
    subtitle = f"{run.source} · run {local_time(run.created)} · RehabLens {run.version}"
    return f"Evaluation of {label(run, CAP.name)} and KNN", subtitle
