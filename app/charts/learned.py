"""What a method learned: what each answer counts for, or its typical profiles."""

from collections import Counter
from dataclasses import replace

import numpy as np

from app.charts.spec import Axis, Chart, Guide, Layer, Line, spread_out
from app.charts.spec import Points as Dots
from app.text.prediction import learned as words
from app.text.prediction.variables import level_label, variable_label
from core.columns import Floats
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Gallery
from core.prediction.methods.traits import traits
from core.prediction.points.model import Points, Term
from core.stats.intervals import Z

_ROOM = 26  # letters, for all of a chart's answers; with more, it shows their codes
_MOST_TICKS = 12  # answers; of more, it names only the first and the last
_FACTORS = 1.25, 1.5, 2, 3, 5, 10, 20, 50, 100
_MOST_ITEMS = 30
_RATE_ROWS = 9  # the height of the band of rates
_ROW_PIXELS = 15


def effect_charts(instrument: Instrument, points: Points, *, intervals: bool) -> list[Chart]:
    """One small chart an item, all on the same scale, the heaviest first."""
    terms = sorted(points.terms, key=lambda term: -term.weight)
    values = np.concatenate([np.take(term.points, term.seen) for term in terms])
    reach = 1.15 * max(abs(values).max(initial=0), 0.2 * (points.unit or 5))
    low, high = _scaled(points, np.array([-reach, reach]))
    y = Axis(words.effect_axis(points), low, high)
    if points.unit:
        # So small a chart has room for three ticks, and would be left with only the 1.
        most = max(factor for factor in _FACTORS if factor <= high)
        y = replace(y, log=True, ticks={1 / most: f"{1 / most:.2g}", 1: "1", most: f"{most:g}"})
    return [_effect_chart(instrument, points, term, y, intervals) for term in terms if term.seen]


def _effect_chart(instrument: Instrument, points: Points, term: Term, y: Axis, intervals: bool) -> Chart:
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
    labels = [level_label(instrument, variable, level) for level in levels]
    codes = (*variable.codes, "–") if variable.codes else ("Absent", "Present")
    short = max(map(len, labels)) * len(labels) <= _ROOM
    names = labels if short else [codes[level] for level in levels]
    ticked = range(len(levels)) if len(levels) <= _MOST_TICKS else (0, len(levels) - 1)
    key = ", ".join(f"{names[n]} {labels[n]}" for n in ticked if names[n] != labels[n])
    x = Axis("", -0.5, len(levels) - 0.5, ticks={n: names[n] for n in ticked})
    layers.append(Dots(range(len(levels)), _scaled(points, values), y_range=ends))
    return Chart(f"{name}: {key}" if key else name, x, y, layers, heading=name)


def _scaled(points: Points, values: Floats) -> Floats:
    return np.exp(values / points.unit) if points.unit else values


def profile_chart(instrument: Instrument, gallery: Gallery) -> tuple[Chart, int]:
    """A column for each typical profile, its outcome rate above its traits; and the height that it needs.

    The items that mark the most profiles come first.
    """
    terms = {term.variable: term for term in gallery.nearness.points.terms}
    found = [(n, each) for n, profile in enumerate(gallery.profiles, 1) for each in traits(gallery, profile)]
    rows = [variable for variable, _ in Counter(each.variable for _, each in found).most_common(_MOST_ITEMS)]
    marks: dict[bool, list[tuple[int, int]]] = {True: [], False: []}
    for number, each in (pair for pair in found if pair[1].variable in rows):
        term = terms[each.variable]
        raises = np.take(term.points, each.levels).mean() > np.average(
            term.points, weights=term.sizes or None
        )
        marks[bool(raises)].append((number, rows.index(each.variable)))

    numbers = range(1, len(gallery.profiles) + 1)
    rates, lows, highs = -1.5 - _RATE_ROWS * np.array(spread_out([each.rate for each in gallery.profiles]))
    layers: list[Layer] = [
        *(Guide(x=n, dash="dot") for n in numbers[4::5]),
        Dots(numbers, rates, y_range=(lows, highs)),
        Dots([x for x, _ in marks[True]], [y for _, y in marks[True]], words.RAISES, "accent", "triangle"),
        Dots([x for x, _ in marks[False]], [y for _, y in marks[False]], words.LOWERS, "second", "down"),
    ]
    ticks = {-1.5 - _RATE_ROWS * rate: words.rate_of(instrument, rate) for rate in (0, 0.25, 0.5, 0.75, 1)}
    ticks |= {row: variable_label(instrument, variable) for row, variable in enumerate(rows)}
    x = Axis(
        words.PROFILE, 0.4, len(numbers) + 0.6, ticks={n: str(n) for n in numbers if n == 1 or not n % 5}
    )
    y = Axis("", len(rows), -1.5 - _RATE_ROWS, ticks=ticks)
    return Chart(words.PROFILES_DRAWN, x, y, layers), 70 + _ROW_PIXELS * (len(rows) + _RATE_ROWS + 1)
