"""All typical profiles in one picture: a column each, with its outcome rate above and its traits below."""

from collections import Counter

import numpy as np

from app.charts.spec import Axis, Chart, Guide, Layer, Points, spread_out
from app.text.prediction import learned as words
from app.text.prediction.variables import trait
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Gallery
from core.prediction.methods.traits import traits

_MOST_TRAITS = 30
_RATE_ROWS = 8  # the height of the band of rates
_ROW_PIXELS = 14


def profile_chart(instrument: Instrument, gallery: Gallery) -> tuple[Chart, int]:
    """With the height that it needs. It shows the commonest traits, by the rates that they go with."""
    held = [[trait(instrument, each) for each in traits(gallery, profile)] for profile in gallery.profiles]
    common = [name for name, _ in Counter(name for names in held for name in names).most_common(_MOST_TRAITS)]
    columns = {name: [n for n, names in enumerate(held, 1) if name in names] for name in common}
    common.sort(key=lambda name: float(np.mean(columns[name])))
    numbers = range(1, len(held) + 1)
    rates, lows, highs = -1 - _RATE_ROWS * np.array(
        spread_out([profile.rate for profile in gallery.profiles])
    )
    layers: list[Layer] = [Guide(x=n, tone="muted", dash="dot") for n in numbers[4::5]]
    layers += [
        Points(columns[name], [row] * len(columns[name]), tone="text") for row, name in enumerate(common)
    ]
    layers.append(Points(numbers, rates, y_range=(lows, highs)))
    ticks = {-1 - _RATE_ROWS * rate: words.rate_of(instrument, rate) for rate in (0, 0.25, 0.5, 0.75, 1)}
    x = Axis(words.PROFILE, 0.4, len(held) + 0.6, ticks={n: str(n) for n in numbers if n == 1 or not n % 5})
    y = Axis("", len(common), -1 - _RATE_ROWS, ticks=ticks | dict(enumerate(common)))
    return Chart(words.PROFILES_DRAWN, x, y, layers), 50 + _ROW_PIXELS * (len(common) + _RATE_ROWS + 1)
