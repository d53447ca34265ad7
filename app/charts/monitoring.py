"""Control charts and funnel plots: outcomes and case mix against what chance would give."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from app.charts.looks import captioned, look_of
from app.charts.spec import Axis, Chart, Guide, Layer, Line, Marker, Points, spread_out
from app.text.evaluation import captions
from app.text.evaluation.captions import Caption
from app.text.evaluation.terms import group_name, label
from core.columns import Floats
from core.evaluation.intake import Mix
from core.evaluation.monitoring import common_gap, dated, gap, intake_years, unexpected, unusual_mix
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.methods.paper import KNN
from core.stats.intervals import Z, proportion
from core.stats.variation import ALARM, control_limits

_MOST_YEARS_NAMED = 8
_MARKERS: tuple[Marker, ...] = ("diamond", "triangle", "square", "down")


def control_chart(run: Run) -> Iterator[Chart]:
    """Each year's outcomes, within the limits about what was expected of its clients."""
    if not (years := dated(run.tables.get("year", ()))):
        return
    clients = np.array([year.clients for year in years], float)
    expected = np.array([year.expected[KNN.name] for year in years]) / clients
    expected += common_gap(run, "year", KNN.name)
    observed, lows, highs = spread_out([proportion(year.positives, year.clients) for year in years])
    low, high = control_limits(expected, clients)
    odd = [years.index(year) for year in dated(unexpected(run, "year", KNN.name))]
    layers: list[Layer] = [
        Line(*_steps(expected), captions.expected(run), "muted", width=1.6),
        Line(*_steps(low), captions.ALARM_LIMITS, "muted", "dash", 1),
        Line(*_steps(high), "", "muted", "dash", 1),
        Points(range(len(years)), observed, captions.OBSERVED, y_range=(lows, highs)),
        Points(odd, [observed[n] for n in odd], captions.OUTSIDE if odd else "", "bad", "diamond"),
    ]
    caption = captions.control(run)
    y = Axis.around(caption.y, [*expected, *low, *high, *lows, *highs], percent=True, least=0.12)
    yield captioned(caption, _year_axis(years), y, layers)


def outcome_funnels(run: Run) -> Iterator[Chart]:
    """Each group's outcomes as they would be with everyone's case mix."""
    expected = run.pooled.expected[KNN.name] / run.pooled.clients
    for grouping, rows in run.tables.items():
        if grouping not in ("year", "room") and len(rows) > 1:
            shares = [expected + gap(row, KNN.name) for row in rows]
            odd = unexpected(run, grouping, KNN.name)
            yield _funnel(captions.funnel(run, grouping), rows, shares, float(run.base_rate), odd)


def case_mix_charts(run: Run) -> Iterator[Chart]:
    if years := intake_years(run):
        x, means = range(len(years)), [year.expected / year.clients for year in years]
        y = Axis.around(captions.MIX.y, means, percent=True, least=0.1)
        yield captioned(captions.MIX, _year_axis(years), y, [Line(x, means, width=1.2), Points(x, means)])
        layers: list[Layer] = []
        reached: list[float] = []
        for method in DEFAULT_METHODS:
            called, lows, highs = spread_out(
                [proportion(year.called[method], year.clients) for year in years]
            )
            look, reached = look_of(method), [*reached, *lows, *highs]
            layers.append(Line(x, called, "", look.tone, look.dash, 1.2))
            layers.append(
                Points(x, called, label(run, method), look.tone, look.marker, y_range=(lows, highs))
            )
        y = Axis.around(captions.CALLED.y, reached, percent=True, least=0.1)
        yield captioned(captions.CALLED, _year_axis(years), y, layers)
    if "assessor" in run.intake and len(groups := run.intake["assessor"].groups) > 1:
        everyone = Mix.together("", groups)
        for method in DEFAULT_METHODS:
            shares = [g.called[method] / g.clients for g in groups]
            centre = everyone.called[method] / everyone.clients
            yield _funnel(
                captions.assessors(run, method), groups, shares, centre, unusual_mix(groups, method)
            )


def _funnel(
    caption: Caption,
    groups: Sequence[GroupResult | Mix],
    shares: Sequence[float],
    centre: float,
    odd: Sequence[GroupResult | Mix],
) -> Chart:
    """The few groups that stand out are named. More than that are only marked."""
    sizes = [group.clients for group in groups]
    across = np.geomspace(1, max(sizes) * 1.1, 120)
    layers: list[Layer] = [Guide(y=centre, dash="solid")]
    for z, name in ((Z, captions.WARNING_LIMITS), (ALARM, captions.ALARM_LIMITS)):
        for side, limit in enumerate(control_limits(centre, across, z)):
            layers.append(Line(across, limit, "" if side else name, "muted", "dot" if z == Z else "dash", 1))
    usual = [n for n, group in enumerate(groups) if group not in odd]
    layers.append(Points([sizes[n] for n in usual], [shares[n] for n in usual]))
    for group, marker in zip(odd, cycle(_MARKERS if len(odd) <= len(_MARKERS) else _MARKERS[:1])):
        name = group_name(group) if len(odd) <= len(_MARKERS) else captions.OUTSIDE if group is odd[0] else ""
        layers.append(Points([group.clients], [shares[groups.index(group)]], name, "bad", marker))
    reached = [*np.clip(shares, 0, 1), *map(float, control_limits(centre, max(sizes) / 4))]
    x = Axis(caption.x, 0, max(sizes) * 1.1)
    return captioned(caption, x, Axis.around(caption.y, reached, percent=True), layers)


def _year_axis(years: Sequence[GroupResult | Mix]) -> Axis:
    step = math.ceil(len(years) / _MOST_YEARS_NAMED)
    ticks = {float(n): years[n].label for n in range(len(years) - 1, -1, -step)}
    return Axis("", -0.5, len(years) - 0.5, ticks=ticks)


def _steps(values: Floats) -> tuple[Floats, Floats]:
    """A level line across each year."""
    return np.add.outer(np.arange(len(values)), [-0.5, 0.5]).ravel(), values.repeat(2)
