"""Expected values are from R 4.2.2, with pROC 1.18.0 and metafor 3.8.1."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.stats.calibration import Calibration
from core.stats.measured import MeasuredScores
from core.stats.roc import banded, threshold_calling
from core.stats.undefined import Undefined
from core.stats.variation import departs, random_effects


def test_random_effects_match_metafor():
    # rma(logs, variances, method = "DL")
    logs = [-0.8893, -1.5854, -1.3481, -1.4416, -0.2175, -0.7861, -1.6209, 0.012]
    variances = [0.3256, 0.1946, 0.4154, 0.02, 0.0512, 0.0069, 0.223, 0.004]
    found = random_effects(logs, variances, math.exp)
    assert [
        found.mean.value,
        found.mean.low,
        found.mean.high,
        *found.new_group,
        found.i_squared,
    ] == pytest.approx([0.40275947, 0.24107215, 0.67289065, 0.10118477, 1.60315826, 0.94820647])
    assert random_effects(logs[:2], variances[:2], math.exp) is None


@pytest.mark.parametrize(
    ("estimates", "positive", "negative", "why"),
    [
        ([0.3], [5], [5], Undefined.ONE_ESTIMATE),
        ([0.2, 0.7], [0, 5], [5, 0], Undefined.SEPARATED),
        ([0.2, 0.7], [0, 0], [5, 5], Undefined.ONE_OUTCOME),
        ([0.0, 1.0], [1, 5], [5, 1], Undefined.NOBODY),
    ],
)
def test_a_slope_that_does_not_exist_says_why(estimates, positive, negative, why):
    slope = Calibration.of(*map(np.array, (estimates, positive, negative))).slope
    assert (slope.value, slope.undefined) == (None, why)


def test_wildly_wrong_estimates_still_fit():
    # Two points determine the line: odds of 9 and of 1/9, at log odds of -ln 999 and ln 999.
    fit = Calibration.of(np.array([0.001, 0.999]), np.array([90, 10]), np.array([10, 90]))
    assert fit.slope.value == pytest.approx(-math.log(9) / math.log(999))


@given(st.lists(st.fractions(0, 1, max_denominator=30), min_size=1, max_size=40), st.fractions(0, 1))
def test_no_other_threshold_comes_nearer_to_a_capacity(estimates, share):
    def off(threshold):
        return abs(Fraction(sum(each >= threshold for each in estimates), len(estimates)) - share)

    found = threshold_calling(share, *np.unique(np.array(estimates, float), return_counts=True))
    assert off(found) == pytest.approx(min(map(off, estimates)))


def test_bands_of_estimates_hold_at_least_ten():
    scores = MeasuredScores("", (0.1, 0.2, 0.3, 0.4, 0.9), (0, 2, 5, 6, 1), (1, 10, 5, 6, 0))
    assert [(band.clients, band.positive) for band in banded(scores, np.arange(5))] == [
        (13, 2),
        (10, 5),
        (13, 7),
    ]


def test_a_departure_must_be_both_beyond_chance_and_material():
    assert departs(150, 1_000, 0.25)
    assert not departs(3, 20, 0.25)
    assert not departs(240_000, 1_000_000, 0.25)
