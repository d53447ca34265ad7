"""The values of a chart's points, in words."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from app.charts.spec import Axis, Bars, Chart, Line, Points, Values


class Reading(NamedTuple):
    x: float
    y: float
    text: str


def readings(chart: Chart) -> list[Reading]:
    """Of its points and bars from left to right; or, if it has only curves, of those."""
    marked: list[Points | Bars | Line] = [layer for layer in chart.layers if isinstance(layer, Points | Bars)]
    layers = marked or [layer for layer in chart.layers if isinstance(layer, Line)]
    return sorted(reading for layer in layers for reading in _of_layer(chart, layer))


def _of_layer(chart: Chart, layer: Points | Bars | Line) -> Iterator[Reading]:
    x_range, y_range = (layer.x_range, layer.y_range) if isinstance(layer, Points) else (None, None)
    for place, (x, y) in enumerate(zip(layer.x, layer.y, strict=True)):
        if not math.isnan(x) and not math.isnan(y):
            lines = layer.label, _value(chart.x, x, x_range, place), _value(chart.y, y, y_range, place)
            yield Reading(x, y, "\n".join(filter(None, lines)))


def _value(axis: Axis, value: float, ends: tuple[Values, Values] | None, place: int) -> str:
    text = axis.read(value)
    if ends and not any(math.isnan(side[place]) for side in ends):
        text = f"{text} ({axis.read(ends[0][place])} to {axis.read(ends[1][place])})"
    return f"{axis.label}: {text}" if axis.label else text
