"""What a run's plots share: how each method is drawn, and where their words go."""

from collections.abc import Sequence
from typing import NamedTuple

from app.charts.spec import Axis, Chart, Dash, Layer, Marker
from app.text.evaluation.captions import Caption
from app.text.table import Tone
from core.prediction.methods import METHODS


class Look(NamedTuple):
    tone: Tone
    marker: Marker
    dash: Dash


_TONES: tuple[Tone, ...] = ("second", "accent", "third", "fourth", "good", "text", "bad")
_MARKERS: tuple[Marker, ...] = ("square", "circle", "diamond", "triangle", "down", "cross")
_DASHES: tuple[Dash, ...] = ("dash", "solid", "dot", "dash-dot", "long-dash", "dash-dot-dot")


def look_of(method: str) -> Look:
    """By its place in METHODS. Each round pairs shapes and dashes anew, so none differs by colour alone."""
    place = list(METHODS).index(method)
    turn, shape = divmod(place, len(_MARKERS))
    return Look(_TONES[place % len(_TONES)], _MARKERS[shape], _DASHES[(shape + turn) % len(_DASHES)])


def captioned(caption: Caption, x: Axis, y: Axis, layers: Sequence[Layer], *, square: bool = False) -> Chart:
    return Chart(caption.text, x, y, layers, caption.heading, square)
