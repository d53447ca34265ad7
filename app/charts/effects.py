"""What each answer counts for: one small chart an item, all on the same scale."""

import numpy as np
from msgspec.structs import replace

from app.charts.spec import Axis, Chart, Guide, Layer, Line
from app.charts.spec import Points as Dots
from app.text.prediction.learned import effect_axis
from app.text.prediction.variables import level_label, variable_label
from core.columns import Floats
from core.instruments.instrument import Instrument
from core.prediction.points.model import Points, Term
from core.stats.intervals import Z

_ROOM = 26  # letters, for all of a chart's answers; with more, it shows their codes


def effect_charts(instrument: Instrument, points: Points, *, intervals: bool) -> list[Chart]:
    """The heaviest first."""
    terms = [
        replace(t, points=tuple(np.rint(points.on_average(n)).tolist())) for n, t in enumerate(points.terms)
    ]
    values = np.concatenate([np.take(term.points, term.seen) for term in terms])
    reach = 1.15 * max(abs(values).max(initial=0), 0.2 * (points.unit or 5))
    low, high = _scaled(points, np.array([-reach, reach]))
    y = Axis(effect_axis(points), low, high, log=points.unit is not None)
    terms.sort(key=lambda term: -term.weight)
    return [_chart(instrument, points, term, y, intervals) for term in terms if term.seen]


def _chart(instrument: Instrument, points: Points, term: Term, y: Axis, intervals: bool) -> Chart:
    variable, levels = term.variable, term.seen
    values = np.take(term.points, levels)
    margin = Z * np.take(term.errors, levels) if intervals and term.errors else None
    ends = None if margin is None else (_scaled(points, values - margin), _scaled(points, values + margin))
    layers: list[Layer] = [Guide(y=1 if points.unit else 0)]
    name = variable_label(instrument, variable)
    if variable.starts:
        at = np.take(variable.starts, levels)
        ticks = {value: f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}" for value in (at[0], at[-1])}
        x = Axis("", at[0], at[-1] if len(at) > 1 else at[0] + 1, ticks=ticks)
        layers += [
            *(Line(at, end, dash="dot", width=1) for end in ends or ()),
            Line(at, _scaled(points, values)),
        ]
        return Chart(name, x, y, layers, heading=name)
    words = [level_label(instrument, variable, level) for level in levels]
    codes = (*variable.codes, "–") if variable.codes else ("Absent", "Present")
    short = max(map(len, words)) * len(words) <= _ROOM
    names = words if short else [codes[level] for level in levels]
    key = "" if short else ", ".join(f"{tick} {word}" for tick, word in zip(names, words, strict=True))
    x = Axis("", -0.5, len(levels) - 0.5, ticks=dict(enumerate(names)))
    layers.append(Dots(range(len(levels)), _scaled(points, values), y_range=ends))
    return Chart(f"{name}: {key}" if key else name, x, y, layers, heading=name)


def _scaled(points: Points, values: Floats) -> Floats:
    return np.exp(values / points.unit) if points.unit else values
