"""Each kind of layer lands where the axes' own ticks say, as read from the pixels."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from scipy import ndimage

from app.charts.painting import paint_chart
from app.charts.palette import LIGHT
from app.charts.spec import Axis, Band, Bars, Chart, Guide, Line, Points, Shade

WIDTH, HEIGHT = 900, 600
LINEAR = Axis("", 0, 10, ticks={0: "", 10: ""})


def pixels(chart):
    image = QImage(WIDTH, HEIGHT, QImage.Format.Format_RGB32)
    image.fill(LIGHT.qt("card"))
    with QPainter(image) as painter:
        paint_chart(painter, QRectF(image.rect()), chart, LIGHT)
    return np.frombuffer(image.constBits(), np.uint32).reshape(HEIGHT, WIDTH).copy()


def extent(layer, x=LINEAR, y=LINEAR):
    """Its left, right, bottom and top, as shares of the box that the grid lines at the ends of y span."""
    empty = pixels(Chart("", x, y, []))
    lines, _ = ndimage.label((empty != LIGHT.qt("card").rgb()).sum(axis=1) > WIDTH / 2)
    top, bottom = (np.flatnonzero(lines == n).mean() for n in (1, lines.max()))
    left, right = np.flatnonzero(empty[round(top)] != LIGHT.qt("card").rgb())[[0, -1]]
    down, across = np.nonzero(pixels(Chart("", x, y, [layer])) != empty)
    return [
        *((end - left) / (right - left) for end in (across.min(), across.max())),
        *((bottom - end) / (bottom - top) for end in (down.max(), down.min())),
    ]


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (Line([1, 8], [2, 7]), (0.1, 0.8, 0.2, 0.7)),
        (Line([1, 4, 5, 8], [2, 7, np.nan, 9]), (0.1, 0.4, 0.2, 0.7)),
        (Bars([3], [6], 2), (0.2, 0.4, 0, 0.6)),
        (Band([1, 5], [3, 2], [4, 9]), (0.1, 0.5, 0.2, 0.9)),
        (Points([2], [7]), (0.2, 0.2, 0.7, 0.7)),
        (Points([2], [7], x_range=([1], [6]), y_range=([3], [8])), (0.1, 0.6, 0.3, 0.8)),
        (Guide(x=3, dash="solid"), (0.3, 0.3, 0, 1)),
        (Guide(y=3, dash="solid"), (0, 1, 0.3, 0.3)),
        (Shade(2, 5, "", "good"), (0.2, 0.5, 0, 1)),
    ],
)
def test_a_layer_is_to_scale(layer, expected):
    assert extent(layer) == pytest.approx(expected, abs=0.012)  # a marker's radius


def test_a_forest_plots_axes_are_logarithmic_and_run_downwards():
    x, y = Axis("", 0.1, 10, log=True, ticks={}), Axis("", 10, 0, ticks={0: "", 10: ""})
    point = Points([2], [1], x_range=([1], [10**0.8]))
    assert extent(point, x, y) == pytest.approx((0.5, 0.9, 0.9, 0.9), abs=0.012)
