"""A run's plots, for the screen and the report alike."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from app.charts.looks import captioned, look_of
from app.charts.monitoring import case_mix_charts, control_chart, outcome_funnels
from app.charts.spec import Axis, Bars, Chart, Guide, Layer, Line, Points, spread_out
from app.text.evaluation import captions, pages
from app.text.evaluation.terms import AUC, DLR_NEG, DLR_POS, FN, FP, group_name, label, measure, outcome
from app.text.table import Heading
from core.columns import Floats
from core.evaluation.groups import Grouping
from core.evaluation.kcurve import mean_curve
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.prediction.methods.paper import CAP, KNN
from core.stats.roc import CUTS, calibration, histogram, roc

_BINS = 20
_WIDEST_RATIO = 20.0


def plots(run: Run, page: pages.Page) -> list[Chart]:
    return list(_PLOTS[page](run)) if page in _PLOTS else []


def forests(
    run: Run, grouping: Grouping, methods: Sequence[str], most: int
) -> Iterator[tuple[list[Chart], int]]:
    """DLR+ and DLR− side by side, with their height. Beyond `most` rows they go on in a further pair."""
    every = run.rows_by(grouping)
    size = math.ceil(len(every) / math.ceil(len(every) / most))
    for start in range(0, len(every), size):
        rows = every[start : start + size]
        yield [_forest(run, ratio, rows, methods, every) for ratio in (DLR_POS, DLR_NEG)], 70 + 23 * len(rows)


def k_charts(run: Run, chosen: int | None = None) -> Iterator[Chart]:
    """A thin line for each training set, and a bold one for the `chosen` set or else for their mean."""
    for caption, curves in (
        (captions.K_BY_BRIER, [curve.brier for curve in run.k_curves]),
        (captions.K_BY_MAJORITY, [curve.majority for curve in run.k_curves]),
        (captions.K_AT_THRESHOLD, [curve.at_threshold for curve in run.k_curves]),
    ):
        if not any(curves):
            continue
        if chosen is None:
            bold, name = mean_curve(curves), captions.MEAN if len(curves) > 1 else ""
        else:
            bold, name = np.array(curves[chosen]), captions.training_set(run, run.k_curves[chosen])
        layers: list[Layer] = [
            Line(range(1, len(errors) + 1), errors, "" if n else captions.EACH_SET, "muted", width=0.6)
            for n, errors in enumerate(curves if len(curves) > 1 else [])
        ]
        layers += [
            Line(range(1, len(bold) + 1), bold, name, width=2.4),
            Guide(x=run.settings.k, label=f"K = {run.settings.k}"),
        ]
        y = Axis.around(caption.y, np.concatenate(curves), percent=caption is not captions.K_BY_BRIER)
        yield captioned(caption, Axis(caption.x, 0, max(1, *map(len, curves))), y, layers)


def _forest(
    run: Run,
    ratio: Heading,
    rows: Sequence[GroupResult],
    methods: Sequence[str],
    every: Sequence[GroupResult],
) -> Chart:
    """One likelihood ratio for `rows`, on a scale that suits `every` row, of which they may be a part."""
    judged = [row for row in every if not row.too_small] or every
    found = [measure(ratio, row.confusion(method)) for row in judged for method in methods]
    ends = [end for each in found for end in (each.low, each.high) if end and math.isfinite(end)]
    low, high = max(1 / _WIDEST_RATIO, min([1, *ends])) / 1.08, min(_WIDEST_RATIO, max([1, *ends])) * 1.08
    layers: list[Layer] = [Guide(x=1)]
    for place, method in enumerate(methods):
        value, lows, highs = spread_out([measure(ratio, row.confusion(method)) for row in rows])
        y = [n + 0.36 * (place - (len(methods) - 1) / 2) for n in range(len(rows))]
        look = look_of(method)
        layers.append(Points(value, y, label(run, method), look.tone, look.marker, x_range=(lows, highs)))
    names = {float(n): group_name(row) + (" †" if row.too_small else "") for n, row in enumerate(rows)}
    caption = captions.forest(ratio, any_small=any(row.too_small for row in rows))
    return captioned(
        caption, Axis(caption.x, low, high, log=True), Axis("", len(rows) - 0.5, -0.5, ticks=names), layers
    )


def _estimates(run: Run) -> Iterator[Chart]:
    if run.base_rate not in (0, 1):
        yield _roc(run)
    yield from (_calibration(run, method) for method in run.scores)
    yield _benefit(run)
    yield from (_distribution(run, method) for method in run.scores)


def _roc(run: Run) -> Chart:
    layers: list[Layer] = [Line([0, 1], [0, 1], tone="muted", dash="dot", width=1)]
    for method, scores in run.scores.items():
        look, area = look_of(method), AUC.lines(run.pooled.auc[method])[0].text
        layers.append(Line(*_thinned(*roc(scores)), f"{label(run, method)} {area}", look.tone, look.dash))
    for method in run.settings.methods:
        counts, look = run.pooled.confusion(method), look_of(method)
        name = "" if method in run.scores else label(run, method)
        x, y = counts.fp / counts.negatives, counts.tp / counts.positives
        layers.append(Points([x], [y], name, look.tone, look.marker))
    caption = captions.ROC
    return captioned(caption, Axis.shares(caption.x), Axis.shares(caption.y), layers, square=True)


def _calibration(run: Run, method: str) -> Chart:
    """One method to a plot, and only the stretch that estimates reach, which is the same for all of them."""
    bands = {each: calibration(scores) for each, scores in run.scores.items()}
    reached = [
        v for each in bands.values() for band in each for v in (band.mean_estimate, band.observed.value or 0)
    ]
    observed, lows, highs = spread_out([band.observed for band in bands[method]])
    means, look = [band.mean_estimate for band in bands[method]], look_of(method)
    caption = captions.calibration(run, method)
    layers: list[Layer] = [
        Line([0, 1], [0, 1], captions.PERFECT, "muted", "dot", 1),
        Points(means, observed, label(run, method), look.tone, look.marker, y_range=(lows, highs)),
    ]
    x, y = (Axis.around(side, reached, percent=True) for side in (caption.x, caption.y))
    return captioned(caption, x, y, layers, square=True)


def _benefit(run: Run) -> Chart:
    top, caption = max(float(run.base_rate), 0.01) * 1.1, captions.benefit(run)
    layers: list[Layer] = [
        Line(CUTS, run.benefit(method), label(run, method), look_of(method).tone, look_of(method).dash)
        for method in run.settings.methods
    ]
    layers += [
        Line(CUTS, run.benefit(None), captions.TREAT_ALL, "muted", "dot", 1.4),
        Line([0, 1], [0, 0], captions.TREAT_NONE, "muted", width=1),
        _threshold(run, KNN.name),
    ]
    return captioned(caption, Axis.shares(caption.x), Axis(caption.y, -top / 5, top), layers)


def _distribution(run: Run, method: str) -> Chart:
    positive, negative = histogram(run.scores[method], _BINS)
    centres, width = (np.arange(_BINS) + 0.5) / _BINS, 0.42 / _BINS
    caption = captions.distribution(run, method)
    layers: list[Layer] = [
        Bars(centres - width / 2, negative, width, outcome(run, False), "muted", hollow=True),
        Bars(centres + width / 2, positive, width, outcome(run)),
        _threshold(run, method),
    ]
    y = Axis.shares(caption.y, max(positive.max(), negative.max()) * 1.15)
    return captioned(caption, Axis.shares(caption.x), y, layers)


def _samples(run: Run) -> Iterator[Chart]:
    records = {CAP.name: [run.pooled], KNN.name: [sample[-1] for sample in run.samples]}
    layers, shown = [], [0.0]
    for method, rows in records.items():
        x, y = (spread_out([measure(rate, row.confusion(method)) for row in rows])[0] for rate in (FP, FN))
        layers.append(Points(x, y, label(run, method), look_of(method).tone, look_of(method).marker))
        shown += x + y
    top, caption = min(1, float(np.nanmax(shown)) + 0.1), captions.SAMPLES
    yield captioned(caption, Axis.shares(caption.x, top), Axis.shares(caption.y, top), layers)


def _capacity(run: Run) -> Iterator[Chart]:
    """For every 100 clients, how many are found as more are called."""
    met, caption = 100 * float(run.base_rate), captions.capacity(run)
    layers: list[Layer] = [Line([0, 100], [0, met], captions.AT_RANDOM, "muted", "dot", 1)]
    for method in run.settings.methods if 0 < met < 100 else ():
        counts, look, name = run.pooled.confusion(method), look_of(method), label(run, method)
        if method in run.scores:
            false, true = _thinned(*roc(run.scores[method]))
            layers.append(Line(false * (100 - met) + true * met, true * met, "", look.tone, look.dash))
        called, found = (100 * count / counts.total for count in (counts.called, counts.tp))
        layers.append(Points([called], [found], name, look.tone, look.marker))
    yield captioned(caption, Axis(caption.x, 0, 100), Axis(caption.y, 0, max(1, met) * 1.05), layers)


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A rising curve without the thousands of points that lie within a pixel of each other."""
    moves = np.diff(np.round((x + y) * 200), prepend=-1, append=-1) != 0
    kept = moves[:-1] | moves[1:]
    return x[kept], y[kept]


def _threshold(run: Run, method: str) -> Guide:
    return Guide(x=float(run.threshold_of(method)), label=captions.THRESHOLD)


_PLOTS: dict[pages.Page, Callable[[Run], Iterable[Chart]]] = {
    pages.ESTIMATES: _estimates,
    pages.CAPACITY: _capacity,
    pages.EXPECTED: outcome_funnels,
    pages.YEARS: control_chart,
    pages.CASE_MIX: case_mix_charts,
    pages.SAMPLES: _samples,
    pages.CHOICE_OF_K: k_charts,
}
