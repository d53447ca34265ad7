from fractions import Fraction
from statistics import NormalDist, variance

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from app.text.evaluation.technical.paper import PUBLISHED
from core.evaluation.tables import row_of
from core.prediction.methods.base import Predictions
from core.stats.confusion import Confusion
from core.stats.measured import JointCounts
from core.stats.paired import PairedTests, mcnemar
from core.stats.roc import auc, calibration, histogram, measured_scores, net_benefit, roc, tally

Z = NormalDist().inv_cdf(0.975)
clients = st.lists(st.tuples(st.fractions(0, 1, max_denominator=10), st.booleans()), max_size=30).map(
    lambda rows: [*rows, *((Fraction(n, 4), n % 2 == 0) for n in range(4))]
)


def arrays(rows):
    return np.array([float(estimate) for estimate, _ in rows]), np.array([outcome for _, outcome in rows])


def scores_of(estimate, outcome):
    return measured_scores(estimate, outcome)


@given(clients)
def test_auc_and_its_interval_match_delong_pair_by_pair(rows):
    good, bad = ([estimate for estimate, outcome in rows if outcome == side] for side in (True, False))
    wins = np.array([[(g > b) + (g == b) / 2 for b in bad] for g in good])
    half = Z * (variance(wins.mean(axis=1)) / len(good) + variance(wins.mean(axis=0)) / len(bad)) ** 0.5
    found, area = auc(*tally(*arrays(rows))[1:]), wins.mean()
    assert (found.value, found.low, found.high) == pytest.approx(
        (area, max(0, area - half), min(1, area + half))
    )
    false, true = roc(scores_of(*arrays(rows)))
    assert -np.trapezoid(true, false) == pytest.approx(area)


def test_auc_claims_no_certainty_and_no_value_that_it_lacks():
    perfect = auc(np.array([0, 5]), np.array([5, 0]))
    assert (perfect.value, perfect.low) == (1, None)
    assert auc(np.array([3, 5]), np.array([0, 0])).value is None


@given(clients)
def test_net_benefit_cuts_exactly_at_each_threshold(rows):
    expected = [
        sum(1 if outcome else -t / (1 - t) for estimate, outcome in rows if estimate >= t) / len(rows)
        for t in (Fraction(n, 100) for n in range(1, 100))
    ]
    assert net_benefit(scores_of(*arrays(rows))) == pytest.approx(expected)


def test_net_benefit_of_a_rule():
    assert net_benefit(Confusion(30, 20, 10, 40))[19] == pytest.approx(0.3 - 0.2 * 0.25)


def test_calibration_bands_are_tenths_and_keep_equal_estimates_together():
    estimate = np.arange(100) / 100
    bands = calibration(scores_of(estimate, estimate >= 0.75))
    assert [(band.clients, band.positive) for band in bands] == [(10, 0)] * 7 + [(10, 5), (10, 10), (10, 10)]
    assert bands[0].mean_estimate == pytest.approx(0.045)
    tied = calibration(scores_of(np.array([0.2] * 90 + [0.6] * 10), np.arange(100) % 2 == 0))
    assert [(band.clients, band.mean_estimate) for band in tied] == [(90, 0.2), (10, 0.6)]


def test_the_histogram_keeps_both_ends():
    positive, negative = histogram(
        scores_of(np.array([0, 0.5, 1, 1]), np.array([False, True, True, True])), 4
    )
    assert (list(positive), list(negative)) == ([0, 0, 1 / 3, 2 / 3], [1, 0, 0, 0])


def test_very_many_estimates_are_kept_compactly_without_moving_a_cut():
    estimate = np.random.default_rng(1).random(30_000)
    scores = scores_of(estimate, np.ones(30_000, bool))
    assert len(scores.estimates) <= 10_001
    assert net_benefit(scores)[29] == np.mean(estimate >= 0.3)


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


def test_a_row_gives_back_any_methods_counts_and_any_pairs():
    *calls, outcome = np.random.default_rng(1).random((4, 200)) < 0.4
    row = row_of("", dict(zip("abc", map(Predictions, calls), strict=True)), outcome)
    a, b, c = calls
    assert row.confusion("b") == Confusion(*(sum(x & y) for x in (b, ~b) for y in (outcome, ~outcome)))
    assert row.joint("c", "a")[1] == JointCounts(*(sum(x & y & ~outcome) for x in (c, ~c) for y in (a, ~a)))


def test_the_papers_table_4_follows_from_its_table_3():
    fp, fn, dlr_pos, dlr_neg = np.array(PUBLISHED).reshape(8, 4, 2).transpose(1, 0, 2)
    assert dlr_pos == pytest.approx((1 - fn) / fp, abs=0.001)
    assert dlr_neg == pytest.approx(fn / (1 - fp), abs=0.001)
