"""The pictures that the calculator paints itself, read back from their pixels."""

import math
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from scipy import ndimage

from app.charts.calculator import natural_frequencies
from app.charts.nomogram import Nomogram
from app.gui.widgets.theme import LIGHT
from core.bayes.single import Accuracy, from_rates
from core.stats.confusion import Confusion

pytestmark = pytest.mark.usefixtures("qapp")


def painted(picture, tone):
    """Where the picture has just this colour."""
    image = QImage(800, 600, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        picture.paint(painter, QRectF(image.rect()), LIGHT)
    return np.frombuffer(image.constBits(), np.uint32).reshape(600, 800) == LIGHT.qt(tone).rgb()


def discs(mask, least):
    """The centres of filled shapes, as (x, y), from left to right."""
    labels, count = ndimage.label(ndimage.binary_erosion(mask, np.ones((least, least))))
    return sorted((x, y) for y, x in ndimage.center_of_mass(mask, labels, range(1, count + 1)))


@pytest.mark.parametrize("crowd", [Confusion(22, 8, 3, 67), Confusion(9, 99, 1, 891)])
def test_each_positive_is_one_filled_icon(crowd):
    in_key = 1
    assert len(discs(painted(natural_frequencies(crowd), "second"), 5)) == crowd.tp + in_key
    assert len(discs(painted(natural_frequencies(crowd), "accent"), 5)) == crowd.fp + in_key


def test_the_nomograms_lines_are_to_scale():
    nomogram = Nomogram(from_rates(Fraction(1, 2), Accuracy(Fraction("0.9"), Fraction("0.99"))))
    [(_, even)] = discs(painted(nomogram, "text"), 4)
    up, down = (discs(painted(nomogram, tone), 4)[-1][1] for tone in ("second", "accent"))
    assert up < even < down
    assert (up - even) / (down - even) == pytest.approx(math.log(90) / math.log(0.1 / 0.99), rel=0.02)
