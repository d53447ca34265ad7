"""A run's plots, for the screen and the report alike."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from app.charts.palette import Tone
from app.charts.spec import Axis, Bars, Chart, Dash, Guide, Layer, Line, Marker, Points
from core.columns import Floats
from core.evaluation.comparison import row_name, rows_by
from core.evaluation.details import benefits
from core.evaluation.exhibit import AUC, DLR_NEG, DLR_POS, FN, FP, Heading, measure
from core.evaluation.groups import Grouping
from core.evaluation.kcurve import KCurve, mean_error
from core.evaluation.run import Run
from core.evaluation.tables import POOLED, Row
from core.numbers import percent
from core.prediction.methods import METHODS
from core.prediction.methods.paper import CAP, KNN
from core.stats.intervals import Estimate
from core.stats.roc import CUTS, calibration, histogram, roc

_BINS = 20
_WIDEST_RATIO = 20.0


class _Look(NamedTuple):
    tone: Tone
    marker: Marker
    dash: Dash


# In the order of METHODS. No two are told apart by colour alone.
_LOOKS = (
    _Look("second", "square", "dash"),
    _Look("accent", "circle", "solid"),
    _Look("third", "diamond", "dot"),
    _Look("fourth", "triangle", "dash-dot"),
    _Look("good", "down", "long-dash"),
    _Look("text", "cross", "dash-dot-dot"),
)
_LOOK = dict(zip(METHODS, _LOOKS, strict=True))


def forests(
    run: Run, grouping: Grouping, methods: Sequence[str], most: int
) -> Iterator[tuple[list[Chart], int]]:
    """DLR+ and DLR− side by side, with their height. Beyond `most` rows they go on in a further pair."""
    every = rows_by(run, grouping)
    size = math.ceil(len(every) / math.ceil(len(every) / most))
    for start in range(0, len(every), size):
        rows = every[start : start + size]
        yield [_forest(run, ratio, rows, methods, every) for ratio in (DLR_POS, DLR_NEG)], 70 + 23 * len(rows)


def _forest(
    run: Run, ratio: Heading, rows: Sequence[Row], methods: Sequence[str], every: Sequence[Row]
) -> Chart:
    """One likelihood ratio for `rows`, on a scale that suits `every` row, of which they may be a part."""
    judged = [row for row in every if not row.too_small] or every
    found = [measure(ratio, row.confusion(method)) for row in judged for method in methods]
    ends = [end for each in found for end in (each.low, each.high) if end and math.isfinite(end)]
    low, high = max(1 / _WIDEST_RATIO, min([1, *ends])) / 1.08, min(_WIDEST_RATIO, max([1, *ends])) * 1.08
    layers: list[Layer] = [Guide(x=1)]
    for place, method in enumerate(methods):
        value, lows, highs = _columns([measure(ratio, row.confusion(method)) for row in rows])
        y = [n + 0.36 * (place - (len(methods) - 1) / 2) for n in range(len(rows))]
        look = _LOOK[method]
        layers.append(Points(value, y, run.label(method), look.tone, look.marker, x_range=(lows, highs)))
    names = {float(n): row_name(run, row) + " †" * row.too_small for n, row in enumerate(rows)}
    better = "higher" if ratio is DLR_POS else "lower"
    return Chart(
        f"{ratio.title} with 95% intervals. At 1, a call says nothing."
        + " † Too small to say." * any(row.too_small for row in rows),
        Axis(f"{ratio.title} ({better} is better)", low, high, log=True),
        Axis("", len(rows) - 0.5, -0.5, ticks=names),
        layers,
    )


def roc_chart(run: Run) -> Chart | None:
    if run.base_rate in (0, 1):
        return None
    layers: list[Layer] = [Line([0, 1], [0, 1], tone="muted", dash="dot", width=1)]
    for method, scores in run.scores.items():
        look, area = _LOOK[method], AUC.parts(run.pooled.auc[method])[0]
        layers.append(Line(*_thinned(*roc(scores)), f"{run.label(method)} {area}", look.tone, look.dash))
    for method in run.settings.methods:
        counts, look = run.pooled.confusion(method), _LOOK[method]
        label = "" if method in run.scores else run.label(method)
        layers.append(
            Points(
                [counts.fp / counts.negatives], [counts.tp / counts.positives], label, look.tone, look.marker
            )
        )
    return Chart(
        "ROC, with each curve's AUC. A rule is one point; a curve's marker is the calls as made.",
        Axis("False positive rate", 0, 1, percent=True),
        Axis("True positive rate", 0, 1, percent=True),
        layers,
    )


def calibration_chart(run: Run) -> Chart:
    layers: list[Layer] = [Line([0, 1], [0, 1], "Perfect", "muted", "dot", 1)]
    top = 0.1
    for method, scores in run.scores.items():
        bands, look = calibration(scores), _LOOK[method]
        means = [band.mean_estimate for band in bands]
        observed, lows, highs = _columns([band.observed for band in bands])
        layers.append(
            Points(means, observed, run.label(method), look.tone, look.marker, y_range=(lows, highs))
        )
        top = max(top, *means, *highs)
    top = math.ceil(top * 10) / 10
    return Chart(
        "Calibration: clients in up to ten bands of estimate, with 95% intervals.",
        Axis("Mean estimate", 0, top, percent=True),
        Axis("Did well", 0, top, percent=True),
        layers,
    )


def benefit_chart(run: Run) -> Chart:
    curves, top = benefits(run), max(float(run.base_rate), 0.01) * 1.1
    layers: list[Layer] = [
        Line(CUTS, curves[method], run.label(method), _LOOK[method].tone, _LOOK[method].dash)
        for method in run.settings.methods
    ]
    layers += [
        Line(CUTS, curves["treat_all"], "Treat all", "muted", "dot", 1.4),
        Line([0, 1], [0, 0], "Treat none", "muted", width=1),
        _threshold(run),
    ]
    return Chart(
        "Net benefit: right positive calls, less wrong ones weighed by the threshold's odds.",
        Axis("Threshold", 0, 1, percent=True),
        Axis("Net benefit per client", -top / 5, top),
        layers,
    )


def distribution_chart(run: Run, method: str) -> Chart:
    positive, negative = histogram(run.scores[method], _BINS)
    centres, width = (np.arange(_BINS) + 0.5) / _BINS, 0.42 / _BINS
    return Chart(
        f"{run.label(method)} estimates by outcome. Each outcome's bars add up to 100%.",
        Axis("Estimate", 0, 1, percent=True),
        Axis("Share of clients", 0, max(positive.max(), negative.max()) * 1.15, percent=True),
        [
            Bars(centres - width / 2, negative, width, "Did not do well", "muted", hollow=True),
            Bars(centres + width / 2, positive, width, "Did well"),
            _threshold(run),
        ],
    )


def k_chart(run: Run, *, majority: bool, chosen: KCurve | None = None) -> Chart:
    """A thin line for each training set, and a bold one for the `chosen` set or else for their mean."""
    curves = [np.array(curve.majority if majority else curve.at_threshold) for curve in run.k_curves]
    if chosen:
        bold, label = curves[run.k_curves.index(chosen)], training_set_name(chosen)
    else:
        bold, label = mean_error(run.k_curves, majority=majority), "Mean" if len(curves) > 1 else ""
    layers: list[Layer] = [
        Line(range(1, len(errors) + 1), errors, "" if n else "Each training set", "muted", width=0.6)
        for n, errors in enumerate(curves if len(curves) > 1 else [])
    ]
    layers += [
        Line(range(1, len(bold) + 1), bold, label, width=2.4),
        Guide(x=run.settings.k, label=f"K = {run.settings.k}"),
    ]
    every = np.concatenate(curves)
    low, high = every.min(initial=1), every.max(initial=0)
    margin = max(high - low, 0.02) * 0.08
    return Chart(
        "Leave-one-out error against K, calling "
        + ("by majority, as in the paper's Figure 1." if majority else "at the threshold, as the form does."),
        Axis("K", 0, max(1, *map(len, curves))),
        Axis("Wrong calls", max(0, min(low, high) - margin), high + margin, percent=True),
        layers,
    )


def samples_chart(run: Run) -> Chart:
    records = {CAP.name: [run.pooled], KNN.name: [sample[-1] for sample in run.samples]}
    layers, shown = [], [0.0]
    for method, rows in records.items():
        x, y = (_columns([measure(rate, row.confusion(method)) for row in rows])[0] for rate in (FP, FN))
        layers.append(Points(x, y, run.label(method), _LOOK[method].tone, _LOOK[method].marker))
        shown += x + y
    top = min(1, float(np.nanmax(shown)) + 0.1)
    return Chart(
        "Error rates on all clients, with a point for each of KNN's samples. Lower left is better.",
        Axis("False positive rate", 0, top, percent=True),
        Axis("False negative rate", 0, top, percent=True),
        layers,
    )


def training_set_name(curve: KCurve) -> str:
    return "All clients" if curve.label == POOLED else f"Without {curve.label}"


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A rising curve without the thousands of points that lie within a pixel of each other."""
    moves = np.diff(np.round((x + y) * 200), prepend=-1, append=-1) != 0
    kept = moves[:-1] | moves[1:]
    return x[kept], y[kept]


def _threshold(run: Run) -> Guide:
    return Guide(x=float(run.threshold), label=f"Threshold {percent(run.threshold)}")


def _columns(estimates: Sequence[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """Values, lower ends and upper ends, with NaN where there is none."""
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates], float).T.tolist()
    return values, lows, highs
