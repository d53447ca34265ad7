from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import binomtest

from core.stats.confusion import Confusion
from core.stats.measured import JointCounts
from core.stats.paired import PairedTests, mcnemar

Z = NormalDist().inv_cdf(0.975)


def test_mcnemar_worked_values():
    assert (mcnemar(8, 1), mcnemar(0, 0)) == (pytest.approx(0.03906, abs=1e-5), 1)


@pytest.mark.parametrize(
    ("b", "c"), [(0, 1), (0, 7), (5, 5), (6, 4), (40, 71), (3280, 3011), (150_000, 151_000), (0, 5000)]
)
def test_mcnemar_matches_the_exact_binomial_test(b, c):
    assert mcnemar(b, c) == pytest.approx(binomtest(b, b + c).pvalue, rel=1e-6, abs=1e-300)


@pytest.mark.parametrize("name", ["dlr_pos", "dlr_neg"])
def test_the_paired_ratio_matches_the_delta_method_done_numerically(name):
    cells = np.array([40, 12, 31, 25, 50, 44, 18, 140], float)

    def log_ratio(n):
        first = Confusion(n[0] + n[1], n[4] + n[5], n[2] + n[3], n[6] + n[7])
        second = Confusion(n[0] + n[2], n[4] + n[6], n[1] + n[3], n[5] + n[7])
        return np.log(getattr(second, name).value / getattr(first, name).value)

    # The ratio is unchanged by either group's size, so the cells may be taken as independent Poisson counts.
    slopes = np.array(
        [(log_ratio(cells + step) - log_ratio(cells - step)) / 2e-4 for step in np.eye(8) * 1e-4]
    )
    expected = np.exp(log_ratio(cells) + np.array([0, -Z, Z]) * np.sqrt(slopes**2 @ cells))
    found = getattr(
        PairedTests.of(JointCounts(*map(int, cells[:4])), JointCounts(*map(int, cells[4:]))), f"{name}_ratio"
    )
    assert (found.value, found.low, found.high) == pytest.approx(tuple(expected))


def test_paired_tests_of_one_outcome_are_not_defined():
    tests = PairedTests.of(JointCounts(0, 0, 0, 0), JointCounts(3, 8, 1, 9))
    assert (tests.p_among_positive, tests.dlr_pos_ratio.value, tests.clear) == (None, None, False)
