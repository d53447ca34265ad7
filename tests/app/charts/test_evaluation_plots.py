"""Plots are read back from their pixels, and never through the painter's own transform."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from app.charts.evaluation import plots
from app.charts.looks import look_of
from app.charts.painting import paint_chart
from app.charts.palette import LIGHT
from app.text.evaluation import pages
from core.prediction.methods import METHODS
from tests.evaluations import falling_cohort, learnable, run_of, sample_cohort

WIDTH, HEIGHT, LEGEND = 900, 460, 20


def drawn(chart, tone):
    """The x and y of the pixels of one colour, below the legend."""
    image = QImage(WIDTH, HEIGHT, QImage.Format.Format_RGB32)
    image.fill(LIGHT.qt("card"))
    with QPainter(image) as painter:
        paint_chart(painter, QRectF(image.rect()), chart, LIGHT)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(HEIGHT, WIDTH, 4)[LEGEND:, :, 2::-1]
    y, x = np.nonzero(np.abs(pixels.astype(int) - LIGHT.qt(tone).getRgb()[:3]).sum(axis=2) < 40)
    return x, y


@pytest.fixture(scope="module")
def run():
    return run_of(falling_cohort())


def test_the_roc_is_square_and_encloses_its_auc(run):
    chart = plots(run, pages.ESTIMATES)[0]
    x, y = drawn(chart, "accent")
    # The curve runs from corner to corner, and so gives the scale.
    assert np.ptp(x) == pytest.approx(np.ptp(y), abs=3)
    heights = [(y.max() - y[x == column].mean()) / np.ptp(y) for column in np.unique(x)]
    assert np.mean(heights) == pytest.approx(run.pooled.auc["knn"].value, abs=0.01)
    rule_x, rule_y = drawn(chart, "second")
    counts = run.pooled.confusion("cap")
    place = (rule_x.mean() - x.min()) / np.ptp(x), (y.max() - rule_y.mean()) / np.ptp(y)
    assert place == pytest.approx((counts.fp / counts.negatives, counts.tp / counts.positives), abs=0.01)


def test_the_control_chart_marks_the_years_that_are_out(run):
    (chart,) = plots(run, pages.YEARS)
    x, y = drawn(chart, "bad")
    early, late = x < WIDTH / 3, x > WIDTH * 2 / 3
    assert y[early].mean() < HEIGHT / 4 < HEIGHT * 2 / 3 < y[late].mean()
    (steady,) = plots(run_of(sample_cohort(2000)), pages.YEARS)
    assert not len(drawn(steady, "bad")[0])


def test_calibration_fills_its_plot_at_a_base_rate_of_93_percent():
    cohort = sample_cohort(3000)
    luck = np.bitwise_count(cohort.assessments.present) + np.random.default_rng(1).normal(0, 12, 3000)
    chart = plots(run_of(sample_cohort(3000, outcome=luck > np.quantile(luck, 0.07))), pages.ESTIMATES)[1]
    assert np.ptp(drawn(chart, "accent")[0]) > HEIGHT / 2


def test_further_methods_each_get_a_look_and_a_calibration_plot_of_their_own(monkeypatch):
    for name in ("seventh", "eighth"):
        monkeypatch.setitem(METHODS, name, replace(METHODS["knn"], name=name))
    assert len({look_of(method)[1:] for method in METHODS}) == len(METHODS)
    run = run_of(learnable(sample_cohort(200)), methods=("cap", "knn", "seventh"))
    _, ours, theirs, *_ = plots(run, pages.ESTIMATES)
    tone = look_of("seventh").tone
    assert (len(drawn(ours, tone)[0]), len(drawn(theirs, tone)[0]) > 100) == (0, True)
