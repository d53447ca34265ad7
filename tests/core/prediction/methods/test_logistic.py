import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from core.prediction.methods.logistic import LOGISTIC
from core.prediction.points.regression import regress
from core.progress import quiet
from tests.trainings import graded_clients, graded_training, training_of


def test_the_regression_is_scikit_learns_with_the_same_penalty():
    random = np.random.default_rng(0)
    columns = random.normal(size=(800, 5))
    outcome = columns @ [1, -0.5, 0.2, 0, 0] + random.logistic(size=800) > 0.7
    design = np.vstack([np.ones(800), columns.T]).astype(np.float32)

    fit = regress(design, outcome.astype(np.float32), np.array([0, 1, 1, 1, 1, 1]), quiet, quick=False)

    theirs = LogisticRegression(C=fit.variance[1], tol=1e-8).fit(columns, outcome)
    assert fit.coefficients == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=0.001)


def test_with_many_cases_it_gives_each_codes_own_rate_and_its_standard_error():
    random = np.random.default_rng(0)
    codes, rates = random.integers(0, 4, (40_000, 3)), np.array([0.2, 0.5, 0.3, 0.6])
    outcome = random.random(40_000) < rates[codes[:, 2]]

    model = LOGISTIC.fit(graded_training(codes, outcome), quiet)

    predicted, groups = model.predict(graded_clients(codes)), [codes[:, 2] == code for code in range(4)]
    for group in groups:
        assert predicted.probability[group].mean() == pytest.approx(outcome[group].mean(), abs=0.002)
    assert [set(predicted.call[group]) for group in groups] == [{False}, {True}, {False}, {True}]
    # Of one code's log odds less the mean of all four, which are independent.
    variances, points = 1 / (10_000 * rates * (1 - rates)), model.learned.points
    errors = np.sqrt(variances / 2 + variances.sum() / 16)
    assert np.array(points.terms[2].errors[:4]) / points.unit == pytest.approx(errors, rel=0.05)


def test_perfect_separation_of_many_cases_stays_finite():
    present = np.random.default_rng(0).random((20_000, 9)) < 0.5
    training = training_of(present, present.sum(axis=1) > 4)

    model = LOGISTIC.fit(training, quiet)

    assert (model.predict(training.features).call == training.outcome).all()
    assert all(np.isfinite(term.errors).all() for term in model.learned.points.terms)
