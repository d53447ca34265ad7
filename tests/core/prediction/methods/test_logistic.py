from dataclasses import astuple

import numpy as np
import pytest

from core.prediction.methods.logistic import LOGISTIC, regress
from core.progress import quiet
from tests.trainings import features_of, training_of


def test_it_agrees_with_r():
    """R 4.2.2: glm(binomial) on these four groups, with a row of weight 1 and outcome 0.5 for each term."""
    groups = [[0, 1, 0], [1, 1, 0], [0, 1, 1], [1, 1, 1]]  # the middle item is constant, and not given to R
    sizes, positives = [50, 60, 40, 45], [10, 30, 4, 12]
    outcome = np.concatenate([np.arange(n) < positive for n, positive in zip(sizes, positives, strict=True)])
    model = LOGISTIC.fit(training_of(np.repeat(groups, sizes, axis=0), outcome), quiet)

    learned, predicted = model.learned, model.predict(features_of(groups))
    assert (learned.intercept, *learned.slopes) == pytest.approx((-1.301874489, 1.260291419, 0, -0.931210684))
    assert learned.errors == pytest.approx((0.350418447, None, 0.347188729))
    assert astuple(learned.odds_ratio(0))[1:3] == pytest.approx((1.77443823, 7.008326588))
    assert learned.odds_ratio(1).value is None
    assert predicted.probability == pytest.approx([0.2138497126, 0.4896057303, 0.0968185232, 0.2743239981])
    assert predicted.call.tolist() == [False, True, False, False]  # the base rate is 56/195


def test_perfect_separation_of_many_cases_stays_finite():
    present = np.random.default_rng(0).random((200_000, 9)) < 0.5
    learned = regress(training_of(present, present.sum(axis=1) > 4))

    assert all(5 < slope < 50 for slope in learned.slopes)
    assert all(np.isfinite(learned.odds_ratio(item).high) for item in range(9))
