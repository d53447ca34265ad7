"""One test, and betting the base rate."""

import math
from dataclasses import astuple
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binomtest, norm

from core.bayes.single import Accuracy, beats_betting, betting_hit_rate, from_counts, from_rates
from core.bayes.values import odds_of
from core.errors import UserError
from core.stats.confusion import Confusion
from core.stats.undefined import Undefined

shares = st.fractions(0, 1, max_denominator=20)
STUDY = Confusion(670, 202, 74, 640)


@pytest.mark.parametrize(
    ("base_rate", "odds", "probability"), [("0.01", 0.0884, 0.0812), ("0.25", 2.917, 0.7447)]
)
def test_clinics_a_and_b(base_rate, odds, probability):
    after = from_rates(F(base_rate), Accuracy(F("0.875"), F("0.9"))).probability(True)
    assert after == pytest.approx(probability, abs=5e-5)
    assert odds_of(after) == pytest.approx(odds, rel=5e-4)


@pytest.mark.parametrize(
    ("rates", "ppv", "hit_rate", "betting"),
    [
        (".45 1 .68", 0.719, 0.824, 0.55),
        (".45 .97 .80", 0.799, 0.877, 0.55),
        (".16 1 .68", 0.373, 0.731, 0.84),
        (".16 1 .81", 0.501, 0.840, 0.84),
    ],
)
def test_mmpi_f_scale(rates, ppv, hit_rate, betting):
    base_rate, *accuracy = map(F, rates.split())
    cells = Accuracy(*accuracy).cells(base_rate)
    assert (cells.ppv, cells.hit_rate) == pytest.approx((ppv, hit_rate), abs=5.1e-4)
    assert betting_hit_rate(base_rate) == pytest.approx(betting)


def test_counts_give_wilson_and_simel_intervals():
    test = from_counts(STUDY)
    assert test.likelihood_ratio(True) == pytest.approx(3.75373, abs=5e-6)
    assert test.intervals["lr+"] == pytest.approx((3.32069, 4.24323), abs=5e-6)
    proportions = {"ppv": (670, 872), "npv": (640, 714), "hit_rate": (1310, 1586), "base_rate": (744, 1586)}
    for name, (count, total) in proportions.items():
        assert getattr(test.cells, name) == F(count, total)
        assert test.intervals[name] == pytest.approx(
            tuple(binomtest(count, total).proportion_ci(method="wilson"))
        )
    assert from_counts(Confusion(6, 1, 14, 1)).intervals["sensitivity"] == pytest.approx(
        (0.14548, 0.51897), abs=5e-6
    )


def test_a_zero_cell_gets_a_score_bound():
    test = from_counts(Confusion(100, 40, 0, 60))
    assert test.likelihood_ratio(False) == 0
    assert test.intervals["lr-"] == pytest.approx((0, 0.0617), abs=5e-5)


def test_a_typed_base_rate_gives_logit_intervals():
    test, a, b, p = from_counts(STUDY, F("0.05")), 670 / 744, 640 / 842, 0.05
    ppv, npv = p * a / (p * a + (1 - p) * (1 - b)), (1 - p) * b / (p * (1 - a) + (1 - p) * b)
    variances = (1 - a) / a / 744 + b / (1 - b) / 842, a / (1 - a) / 744 + (1 - b) / b / 842
    for name, value, variance in zip(("ppv", "npv"), (ppv, npv), variances, strict=True):
        assert getattr(test.cells, name) == pytest.approx(value)
        assert test.intervals[name] == pytest.approx(
            tuple(expit(norm.interval(0.95, logit(value), variance**0.5)))
        )
    assert "base_rate" not in test.intervals


def test_the_hit_rate_interval_at_a_typed_base_rate_covers_the_truth():
    random, covered = np.random.default_rng(1), 0
    for tp, tn in random.binomial((40, 60), (0.8, 0.7), (1000, 2)).tolist():
        low, high = from_counts(Confusion(tp, 60 - tn, 40 - tp, tn), F("0.3")).intervals["hit_rate"]
        covered += low <= 0.3 * 0.8 + 0.7 * 0.7 <= high
    assert 930 <= covered <= 970


def test_certainty_gives_an_answer_or_a_reason():
    perfect = from_rates(F(0), Accuracy(F(1), F(1)))
    assert perfect.cells.ppv == Undefined.NO_POSITIVE_TEST
    assert (perfect.cells.npv, perfect.likelihood_ratio(True), perfect.likelihood_ratio(False)) == (
        1,
        math.inf,
        0,
    )
    assert isinstance(from_rates(F("0.3"), Accuracy(F(0), F(1))).likelihood_ratio(True), Undefined)


def test_counts_without_cases_keep_what_can_be_said():
    test = from_counts(Confusion(0, 3, 0, 7))
    assert (test.cells.ppv, test.cells.npv, test.cells.hit_rate) == (0, 1, F(7, 10))
    assert test.likelihood_ratio(True) == Undefined.NO_CASES
    with pytest.raises(UserError, match="both cases and non-cases"):
        from_counts(Confusion(0, 3, 0, 7), F("0.2"))
    with pytest.raises(UserError, match="All four counts are 0"):
        from_counts(Confusion(0, 0, 0, 0))


@given(shares, shares, shares)
def test_the_test_wins_just_where_it_is_said_to(p, a, b):
    wins = beats_betting(Accuracy(a, b))
    assert (p * a + (1 - p) * b > max(p, 1 - p)) == bool(wins and wins[0] < p < wins[1])


@given(shares, shares, shares)
def test_natural_frequencies_add_up(p, a, b):
    cells = Accuracy(a, b).cells(p)
    crowd = cells.among(cells.crowd())
    assert crowd.total == cells.crowd()
    for count, share in zip(astuple(crowd), astuple(cells), strict=True):
        assert abs(count - share * crowd.total) <= 1
        assert (count > 0) == (share > 0)


def test_the_curves_pass_through_the_predictive_values():
    accuracy = Accuracy(F("0.875"), F("0.9"))
    for base_rate, ppv, npv in zip(*accuracy.predictive_curves(), strict=True):
        cells = accuracy.cells(F(base_rate))
        assert (ppv, npv) == pytest.approx((cells.ppv, cells.npv))
