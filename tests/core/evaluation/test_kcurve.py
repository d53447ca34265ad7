from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.evaluation.kcurve import k_curve
from tests import twins
from tests.evaluations import run_of, sample_cohort
from tests.trainings import training_of


def brute_force(patterns, outcomes, threshold, k):
    """The errors by majority and at the threshold, and the Brier score, leaving out each case in turn."""
    majority = at_threshold = brier = 0
    for own, (pattern, outcome) in enumerate(zip(patterns, outcomes, strict=True)):
        voters = twins.nearest(patterns, pattern, 2**19 - 1, k, own)
        share = Fraction(sum(outcomes[row] for row in voters), len(voters))
        majority += 0.5 if share == 0.5 else (share > 0.5) != outcome
        at_threshold += (share >= threshold) != outcome
        brier += (share - outcome) ** 2
    return majority / len(patterns), at_threshold / len(patterns), pytest.approx(brier / len(patterns))


@given(
    st.lists(
        st.tuples(st.integers(0, 15) | st.integers(0, 2**19 - 1), st.booleans()), min_size=2, max_size=25
    ),
    st.fractions(0, 1, max_denominator=6),
)
def test_the_curve_matches_brute_force_at_every_k(cases, threshold):
    patterns, outcomes = zip(*cases, strict=True)
    training = training_of(np.array(patterns)[:, None] >> np.arange(19) & 1, outcomes)
    curve = k_curve("", replace(training, threshold=threshold))
    expected = [brute_force(patterns, outcomes, threshold, k) for k in range(1, len(cases))]
    assert list(zip(curve.majority, curve.at_threshold, curve.brier, strict=True)) == expected


@pytest.mark.parametrize("k", [1, 20, 100])
def test_a_run_has_a_curve_for_each_regions_training_set(k):
    cohort = sample_cohort(160, region=["A", "B", "C", "D"] * 40)
    curves = run_of(cohort).k_curves
    assert [(curve.label, len(curve.majority)) for curve in curves] == [(name, 100) for name in "ABCD"]
    others = cohort.assessments.take(cohort.assessments.region != "B")
    outcomes = (others.outcome == 1).tolist()
    expected = brute_force(others.present.tolist(), outcomes, Fraction(sum(outcomes), 120), k)
    assert (curves[1].majority[k - 1], curves[1].at_threshold[k - 1], curves[1].brier[k - 1]) == expected
