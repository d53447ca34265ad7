"""What a chart shows, and the values of its points in words."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

import numpy as np

from app.text.table import Tone
from core.columns import Floats
from core.numbers import percent, plain
from core.stats.intervals import Estimate

Values = Sequence[float] | Floats
Marker = Literal["circle", "square", "diamond", "triangle", "down", "cross"]
Dash = Literal["solid", "dash", "dot", "dash-dot", "dash-dot-dot", "long-dash"]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    percent: bool = False  # values are shares, shown as percentages
    ticks: Mapping[float, str] | None = None  # by default, round numbers
    write: Callable[[float], str] | None = None  # how a point's value reads, if it is no plain number

    @classmethod
    def shares(cls, label: str = "", high: float = 1) -> "Axis":
        return cls(label, 0, high, percent=True)

    @classmethod
    def around(cls, label: str, values: Values, *, percent: bool = False, least: float = 0.02) -> "Axis":
        """Just long enough for these values, which are not negative, and at `least` so long."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
        margin = max((high - low) * 0.08, (least - (high - low)) / 2)
        return cls(
            label, max(0, low - margin), min(1 if percent else math.inf, high + margin), percent=percent
        )

    def share(self, value: float) -> float:
        """How far along the axis a value lies, 0 to 1."""
        if not self.log:
            return (value - self.low) / (self.high - self.low)
        return math.log(value / self.low) / math.log(self.high / self.low) if value > 0 else -math.inf

    def value(self, share: float) -> float:
        if self.log:
            return float(self.low * (self.high / self.low) ** share)
        return self.low + share * (self.high - self.low)

    def read(self, value: float) -> str:
        if self.write:
            return self.write(value)
        if self.ticks and value in self.ticks:
            return self.ticks[value]
        if math.isinf(value):
            return "∞"
        return (
            percent(value)
            if self.percent
            else plain(round(value) if abs(value) >= 100 else float(f"{value:.3g}"))
        )

    def marks(self, most: int) -> Mapping[float, str]:
        if self.ticks is not None:
            return self.ticks
        values = self._log_ticks(most) if self.log else self._even_ticks(most)
        texts = (f"{plain(round(v * 100, 10))}%" if self.percent else plain(round(v, 12)) for v in values)
        return {value: text.replace("-", "−") for value, text in zip(values, texts, strict=True)}

    def _even_ticks(self, most: int) -> list[float]:
        low, high = sorted((self.low, self.high))
        unit = 10.0 ** math.floor(math.log10((high - low) / most))
        step = next(unit * size for size in (1, 2, 5, 10, 20) if (high - low) / (unit * size) <= most + 1e-9)
        return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]

    def _log_ticks(self, most: int) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        for sizes in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
            values = [
                s * 10.0**p for p in powers for s in sizes if -1e-9 <= self.share(s * 10.0**p) <= 1 + 1e-9
            ]
            if len(values) <= most + 1:
                return values
        return values[:: math.ceil(len(values) / most)]


@dataclass(frozen=True, eq=False)
class Line:
    """It breaks where a value is NaN."""

    x: Values
    y: Values
    label: str = ""
    tone: Tone = "accent"
    dash: Dash = "solid"
    width: float = 2
    fill: bool = False  # down to zero


@dataclass(frozen=True, eq=False)
class Points:
    """A point or whisker beyond the axes is drawn as an arrow at the edge."""

    x: Values
    y: Values
    label: str = ""
    tone: Tone = "accent"
    marker: Marker = "circle"
    x_range: tuple[Values, Values] | None = None
    y_range: tuple[Values, Values] | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    x: Values  # their centres
    y: Values
    width: float
    label: str = ""
    tone: Tone = "accent"
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Band:
    """A tinted area between two lines."""

    x: Values
    low: Values
    high: Values
    label: str = ""
    tone: Tone = "accent"


@dataclass(frozen=True)
class Guide:
    """A labelled line right across the chart, at `x` or at `y`."""

    x: float | None = None
    y: float | None = None
    label: str = ""
    tone: Tone = "muted"
    dash: Dash = "dash"


@dataclass(frozen=True)
class Shade:
    """A tinted stretch of the x axis."""

    low: float
    high: float
    label: str = ""
    tone: Tone = "accent"


Layer = Line | Points | Bars | Band | Guide | Shade


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # read aloud, and a report's caption; the chart itself does not draw it
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    heading: str = ""  # a few words, for a card that holds it
    square: bool = False  # both axes are equally long


def spread_out(estimates: Sequence[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """Values, lower ends and upper ends, with NaN where there is none."""
    values, lows, highs = (
        np.array([(e.value, e.low, e.high) for e in estimates], float).reshape(-1, 3).T.tolist()
    )
    return values, lows, highs


class Readout(NamedTuple):
    """A point, and its values in words."""

    x: float
    y: float
    text: str


def readings(chart: Chart) -> list[Readout]:
    """Of its points and bars from left to right; or, if it has only curves, of those."""
    marked: list[Points | Bars | Line] = [layer for layer in chart.layers if isinstance(layer, Points | Bars)]
    layers = marked or [layer for layer in chart.layers if isinstance(layer, Line)]
    return sorted(reading for layer in layers for reading in _readings(chart, layer))


def _readings(chart: Chart, layer: Points | Bars | Line) -> Iterator[Readout]:
    x_range, y_range = (layer.x_range, layer.y_range) if isinstance(layer, Points) else (None, None)
    for place, (x, y) in enumerate(zip(layer.x, layer.y, strict=True)):
        if not math.isnan(x) and not math.isnan(y):
            lines = (
                layer.label,
                _with_interval(chart.x, x, x_range, place),
                _with_interval(chart.y, y, y_range, place),
            )
            yield Readout(x, y, "\n".join(filter(None, lines)))


def _with_interval(axis: Axis, value: float, ends: tuple[Values, Values] | None, place: int) -> str:
    text = axis.read(value)
    if ends and not any(math.isnan(side[place]) for side in ends):
        text = f"{text} ({axis.read(ends[0][place])} to {axis.read(ends[1][place])})"
    return f"{axis.label}: {text}" if axis.label else text
