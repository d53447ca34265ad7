"""Cutting scores, against scipy and against trying every cut."""

import math
from fractions import Fraction as F
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, mannwhitneyu, norm

from core.bayes.scores import NormalScores, binomial, estimates
from core.errors import UserError
from core.stats.measured import MeasuredScores

shares = st.fractions(0, 1, max_denominator=20)
normals = st.builds(NormalDist, st.integers(-5, 5), st.sampled_from([0.5, 1, 1.000001, 2, 5]))
UNEQUAL = NormalScores(NormalDist(68, 16), NormalDist(50, 8))


def loss(accuracy, miss, alarm):
    return miss * (1 - accuracy.sensitivity) + alarm * (1 - accuracy.specificity)


@pytest.mark.parametrize("cut", [20, 44, 60.5, 110])
def test_normal_scores(cut):
    found = UNEQUAL.accuracy(cut)
    assert (found.sensitivity, found.specificity) == pytest.approx(
        (norm.sf(cut, 68, 16), norm.cdf(cut, 50, 8))
    )
    assert UNEQUAL.evidence(cut).likelihood_ratio == pytest.approx(
        norm.pdf(cut, 68, 16) / norm.pdf(cut, 50, 8)
    )


def test_normal_auc_and_turning_point():
    assert UNEQUAL.auc == pytest.approx(norm.cdf(18 / math.hypot(16, 8)))
    grid = np.linspace(0, 100, 10_001)
    assert UNEQUAL.turning_point == pytest.approx(
        grid[np.argmin(norm.logpdf(grid, 68, 16) - norm.logpdf(grid, 50, 8))]
    )


def test_a_far_cut_keeps_its_predictive_value():
    cells = NormalScores(NormalDist(0.1, 1), NormalDist(0, 1)).accuracy(12).cells(F(1, 2))
    assert cells.ppv == pytest.approx(norm.sf(11.9) / (norm.sf(11.9) + norm.sf(12)))


@given(normals, normals, st.booleans(), shares)
def test_no_normal_cut_beats_the_best(cases, others, upward, miss):
    scores, grid = NormalScores(cases, others, upward), np.linspace(-60, 60, 24_001)
    below = [norm.cdf(grid, each.mean, each.stdev) for each in (cases, others)]
    missed, alarmed = (below[0], 1 - below[1]) if upward else (1 - below[0], below[1])
    least = (float(miss) * missed + float(1 - miss) * alarmed).min()
    assert loss(scores.accuracy(scores.best_cut(miss, 1 - miss)), miss, 1 - miss) == pytest.approx(
        least, abs=1e-5
    )


def test_with_equal_spreads_the_best_cut_has_a_closed_form():
    scores = NormalScores(NormalDist(70, 10), NormalDist(50, 10))
    assert scores.best_cut(F(1, 4), F(3, 4)) == pytest.approx(60 + 100 * math.log(3) / 20)


@pytest.mark.parametrize("cut", [0, 7, 20])
def test_binomial_scores(cut):
    up, down = (binomial(20, F("0.6"), F("0.35"), upward).accuracy(cut) for upward in (True, False))
    assert (up.sensitivity, up.specificity) == pytest.approx(
        (binom.sf(cut - 1, 20, 0.6), binom.cdf(cut - 1, 20, 0.35))
    )
    assert (down.sensitivity, down.specificity) == pytest.approx(
        (binom.cdf(cut, 20, 0.6), binom.sf(cut, 20, 0.35))
    )
    ratio = binomial(20, F("0.6"), F("0.35")).evidence(cut).likelihood_ratio
    assert ratio == pytest.approx(binom.pmf(cut, 20, 0.6) / binom.pmf(cut, 20, 0.35))


@given(st.integers(1, 12), shares, shares, st.booleans(), shares)
def test_no_binomial_cut_beats_the_best(items, in_case, in_other, upward, miss):
    scores = binomial(items, in_case, in_other, upward)
    least = min(loss(scores.accuracy(cut), miss, 1 - miss) for cut in range(-1, items + 2))
    assert loss(scores.accuracy(scores.best_cut(miss, 1 - miss)), miss, 1 - miss) == least


@pytest.fixture
def clients():
    """Held-out estimates and outcomes, with many ties."""
    random = np.random.default_rng(3)
    voters = random.integers(20, 60, 3000)
    estimate = random.binomial(voters, random.beta(2, 4, 3000)) / voters
    outcome = random.random(3000) < estimate
    values = np.unique(estimate)
    counts = (tuple(int((estimate[outcome == side] == v).sum()) for v in values) for side in (True, False))
    return estimate, outcome, estimates(MeasuredScores("", tuple(values.tolist()), *counts))


def test_estimates_at_the_cut_are_positive(clients):
    estimate, outcome, scores = clients
    assert (estimate == 0.35).any()
    found = scores.accuracy(F("0.35"))
    assert found.sensitivity == pytest.approx((estimate[outcome] >= 0.35).mean())
    assert found.specificity == pytest.approx((estimate[~outcome] < 0.35).mean())
    assert scores.base_rate == pytest.approx(outcome.mean())
    pairs = outcome.sum() * (~outcome).sum()
    assert scores.auc == pytest.approx(mannwhitneyu(estimate[outcome], estimate[~outcome]).statistic / pairs)


def test_the_ratio_of_an_estimate_is_that_of_its_band(clients):
    estimate, outcome, scores = clients
    band = (estimate >= 0.35) & (estimate < 0.4)
    assert scores.evidence(F("0.35")).likelihood_ratio == pytest.approx(
        band[outcome].mean() / band[~outcome].mean()
    )
    assert scores.shapes().cases[7] == pytest.approx(band[outcome].mean())
    assert scores.shapes().total.sum() == pytest.approx(2)


def test_the_best_cut_of_estimates_can_be_typed(clients):
    estimate, outcome, scores = clients
    best = scores.best_cut(scores.base_rate, 1 - scores.base_rate)
    assert 10**6 % best.denominator == 0
    assert ((estimate >= float(best)) == outcome).sum() == max(
        ((estimate >= v) == outcome).sum() for v in set(estimate)
    )


def test_a_thinned_curve_still_lies_on_the_cuts(clients):
    *_, scores = clients
    rates = scores.rates()
    assert len(rates.x) < len(scores.values)
    for cut, sensitivity in zip(rates.x[:-1], rates.cases, strict=False):
        assert sensitivity == pytest.approx(scores.accuracy(cut).sensitivity)
    assert (rates.cases[0], rates.cases[-1]) == (1, 0)


def test_estimates_of_one_outcome_are_refused():
    with pytest.raises(UserError, match="same outcome"):
        estimates(MeasuredScores("", (0.1,), (0,), (5,)))
