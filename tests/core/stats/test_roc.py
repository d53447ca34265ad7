from fractions import Fraction
from statistics import NormalDist, variance

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.stats.confusion import Confusion
from core.stats.measured import MeasuredScores
from core.stats.roc import (
    auc,
    banded,
    calibration,
    histogram,
    measured_scores,
    net_benefit,
    roc,
    tally,
    threshold_calling,
)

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
