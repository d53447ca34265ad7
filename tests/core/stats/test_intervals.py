import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from core.stats.confusion import Confusion
from core.stats.intervals import proportion
from core.stats.undefined import Undefined

cells = st.integers(0, 12)
tables = st.builds(Confusion, cells, cells, cells, cells)


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


def test_worked_values():
    assert ends(proportion(6, 20)) == pytest.approx((0.3, 0.14548, 0.51897), abs=1e-5)
    assert ends(Confusion(670, 202, 74, 640).dlr_pos) == pytest.approx((3.75373, 3.32069, 4.24323), abs=1e-5)
    assert ends(Confusion(100, 40, 0, 60).dlr_neg) == pytest.approx((0, 0, 0.0617), abs=1e-4)


@given(cells, cells)
def test_wilson_matches_scipy(count, rest):
    expected = binomtest(count, count + rest + 1).proportion_ci(method="wilson")
    assert ends(proportion(count, count + rest + 1))[1:] == pytest.approx(tuple(expected))


def test_an_infinite_ratio_mirrors_a_zero_one():
    assert ends(Confusion(60, 0, 40, 100).dlr_pos) == pytest.approx(
        (math.inf, 1 / 0.0617, math.inf), rel=1e-3
    )


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (Confusion(0, 0, 3, 4), Undefined.NO_POSITIVE_CALL),
        (Confusion(0, 2, 0, 4), Undefined.NO_POSITIVE_OUTCOME),
        (Confusion(2, 0, 3, 0), Undefined.NO_NEGATIVE_OUTCOME),
    ],
)
def test_an_undefined_ratio_says_why(counts, reason):
    assert (counts.dlr_pos.value, counts.dlr_pos.undefined) == (None, reason)


@given(tables)
def test_every_interval_holds_its_estimate(counts):
    for estimate in (counts.fp_rate, counts.fn_rate, counts.dlr_pos, counts.dlr_neg):
        assert (
            estimate.undefined if estimate.value is None else estimate.low <= estimate.value <= estimate.high
        )


@given(tables, tables)
def test_the_verdicts_follow_the_likelihood_ratios(one, other):
    up, down, other_up, other_down = (
        math.nan if ratio.value is None else ratio.value
        for c in (one, other)
        for ratio in (c.dlr_pos, c.dlr_neg)
    )
    assert one.informative == (up > 1 and down < 1)
    assert one.beats(other) == (up > other_up and down < other_down)
