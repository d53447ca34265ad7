import math

import numpy as np
import pytest

from core.stats.calibration import Calibration
from core.stats.undefined import Undefined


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
