"""Several tests, independent or not."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.bayes.pair import RESULTS, Joint, Pair, bounds_text
from core.bayes.series import Series, Taken
from core.bayes.single import Accuracy
from core.errors import UserError
from core.stats.measured import JointCounts
from core.stats.undefined import Undefined

shares = st.fractions(0, 1, max_denominator=12)
inner = shares.filter(lambda share: 0 < share < 1)
X, Z = Accuracy(F("0.875"), F("0.9")), Accuracy(F("0.7"), F("0.95"))
TWO_TESTS = {(False, False): 0.01462, (False, True): 0.6481, (True, False): 0.9211, (True, True): 40.83}


@pytest.mark.parametrize(("results", "odds"), TWO_TESTS.items())
def test_two_tests_in_clinic_b(results, odds):
    series = Series(F("0.25"), [Taken("X", X, results[0]), Taken("Z", Z, results[1])])
    assert series.odds == pytest.approx(odds, rel=1e-4)


@given(shares, st.lists(st.tuples(shares, shares), min_size=1, max_size=3))
def test_each_pattern_reads_as_those_results_would(p, tests):
    untaken = Series(p, [Taken("", Accuracy(*test)) for test in tests])
    for number, results in enumerate(product((True, False), repeat=len(tests))):
        taken = Series(p, [Taken("", Accuracy(*test), r) for test, r in zip(tests, results, strict=True)])
        expected = results, taken.so_far[-1].frequency(p), taken.odds, taken.probability
        assert untaken.pattern(number) == expected


def test_a_test_not_done_changes_nothing():
    assert Series(F("0.25"), [Taken("X", X, True), Taken("Z", Z)]).probability == F(35, 47)


def test_results_that_contradict_each_other_are_not_defined():
    sure = Accuracy(F(1), F(1))
    assert Series(F("0.5"), [Taken("A", sure, True)]).odds == math.inf
    assert isinstance(Series(F("0.5"), [Taken("A", sure, True), Taken("B", sure, False)]).odds, Undefined)


@given(shares, st.lists(st.tuples(shares, shares), min_size=1, max_size=4))
def test_gains_match_a_count_of_every_pattern(p, tests):
    gains = Series(p, [Taken("", Accuracy(*test)) for test in tests]).gains()
    for size, gain in enumerate(gains):
        patterns = [
            (
                math.prod(a if r else 1 - a for (a, _), r in zip(tests, results, strict=False)),
                math.prod(1 - b if r else b for (_, b), r in zip(tests, results, strict=False)),
            )
            for results in product((True, False), repeat=size)
        ]
        assert gain.hit_rate == sum(max(p * case, (1 - p) * other) for case, other in patterns)
        ranked = sum(a * d * (1 + np.sign(a * d - b * c)) / 2 for a, b in patterns for c, d in patterns)
        assert gain.auc == pytest.approx(float(ranked))


def test_calls_changed_by_each_test():
    _, first, second = Series(F("0.25"), [Taken("X", X), Taken("Z", Z)]).gains()
    # X turns its positives into cases, and Z then turns back those whom it finds negative.
    assert first.changed == pytest.approx(0.25 * 0.875 + 0.75 * 0.1)
    assert second.changed == pytest.approx(0.25 * 0.875 * 0.3 + 0.75 * 0.1 * 0.95)


def test_observed_correlation_is_pearsons():
    counts = (30, 10, 5, 55)
    people = np.repeat(RESULTS, counts, axis=0)
    joint = Joint.counted(JointCounts(*counts))
    assert joint.correlation == pytest.approx(np.corrcoef(people.T)[0, 1])
    assert [joint.chance(*results) * 100 for results in RESULTS] == list(counts)


@given(inner, inner)
def test_each_bound_empties_a_cell_and_nothing_lies_beyond(first, second):
    low, high = Joint.correlated(first, second, F(0)).bounds()
    for end, beyond in ((low, low - F(1, 10**9)), (high, high + F(1, 10**9))):
        joint = Joint.correlated(first, second, end)
        assert min(joint.chance(*results) for results in RESULTS) == 0
        with pytest.raises(UserError, match="allow only"):
            Joint.correlated(first, second, beyond)
    for shown in bounds_text((low, high)).replace("−", "-").split(" to "):
        assert low <= F(shown) <= high


def test_a_perfectly_correlated_twin_adds_nothing():
    cases, others = (Joint.correlated(rate, rate, F(1)) for rate in (F("0.875"), F("0.1")))
    pair = Pair(F("0.25"), ("X", "Y"), cases, others)
    assert pair.probability((True, True)) == F(35, 47)
    assert isinstance(pair.probability((True, False)), Undefined)
    odds = 8.75**2 / 3
    assert pair.error((True, True)) == pytest.approx(odds / (1 + odds) - 35 / 47)
    assert pair.sweep(among_cases=False)[-1] == pytest.approx((1, 35 / 47))


def test_without_correlation_a_pair_is_a_series():
    joints = Joint.correlated(F("0.875"), F("0.7"), F(0)), Joint.correlated(F("0.1"), F("0.05"), F(0))
    pair = Pair(F("0.25"), ("X", "Z"), *joints)
    for results, odds in TWO_TESTS.items():
        assert pair.evidence(results).odds(F("0.25")) == pytest.approx(odds, rel=1e-4)
        assert pair.error(results) == 0


def test_a_constant_test_has_no_correlation():
    assert isinstance(Joint.correlated(F(1), F("0.5"), F(0)).correlation, Undefined)
    with pytest.raises(UserError, match="Only 0 is possible"):
        Joint.correlated(F(1), F("0.5"), F("0.1"))
