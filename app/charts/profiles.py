"""All typical profiles in one picture: a column each, with its outcome rate above and its traits below."""

from collections import Counter

import numpy as np

from app.charts.spec import Axis, Chart, Guide, Layer, Points, spread_out
from app.text.prediction import learned as words
from app.text.prediction.variables import variable_label
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Gallery
from core.prediction.methods.traits import traits

_MOST_ITEMS = 30
_RATE_ROWS = 9  # the height of the band of rates
_ROW_PIXELS = 15


def profile_chart(instrument: Instrument, gallery: Gallery) -> tuple[Chart, int]:
    """With the height that it needs. The items that mark the most profiles come first."""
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
        Points(numbers, rates, y_range=(lows, highs)),
        Points([x for x, _ in marks[True]], [y for _, y in marks[True]], words.RAISES, "accent", "triangle"),
        Points([x for x, _ in marks[False]], [y for _, y in marks[False]], words.LOWERS, "second", "down"),
    ]
    ticks = {-1.5 - _RATE_ROWS * rate: words.rate_of(instrument, rate) for rate in (0, 0.25, 0.5, 0.75, 1)}
    ticks |= {row: variable_label(instrument, variable) for row, variable in enumerate(rows)}
    x = Axis(
        words.PROFILE, 0.4, len(numbers) + 0.6, ticks={n: str(n) for n in numbers if n == 1 or not n % 5}
    )
    y = Axis("", len(rows), -1.5 - _RATE_ROWS, ticks=ticks)
    return Chart(words.PROFILES_DRAWN, x, y, layers), 70 + _ROW_PIXELS * (len(rows) + _RATE_ROWS + 1)
