"""Logistic regression on the items: the yardstick of what they can give."""

import itertools
from dataclasses import dataclass

import numpy as np

from core.prediction.features import Features
from core.prediction.methods.base import Method, Predictions, Training
from core.prediction.methods.learned import Coefficients
from core.prediction.methods.patterns import Patterns, unpack
from core.progress import Progress, quiet


def regress(training: Training, progress: Progress = quiet) -> Coefficients:
    """Maximum likelihood, with one imaginary case, half positive, for each coefficient.

    That is a log-F(1, 1) prior. It barely moves a well-founded estimate, and keeps every one finite when
    items coincide, an item separates the outcomes, or all outcomes are alike.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    cases, items = Patterns.of(training.pattern, training.outcome), len(training.instrument.items)
    present = unpack(cases.pattern, items)
    both_outcomes = 0 < cases.positive.sum() < cases.size.sum()
    telling = np.flatnonzero(present.any(axis=0) & ~present.all(axis=0) & both_outcomes)
    terms = len(telling) + 1
    model = GLM(
        np.concatenate([cases.positive / cases.size, np.full(terms, 0.5)]),
        np.concatenate([np.insert(present[:, telling], 0, 1, axis=1), np.eye(terms)]),
        Binomial(),
        var_weights=np.concatenate([cases.size, np.ones(terms)]),
        hasconst=False,
    )
    steps = itertools.count(1)
    fitted = model.fit(
        np.zeros(terms),
        method="minimize",
        min_method="trust-exact",  # plain Newton steps can run away when the outcomes are separated
        maxiter=500,
        gtol=1e-7,
        warn_convergence=False,  # it may stop short of that, where rounding hides any further gain
        max_start_irls=0,
        # The expected information equals the observed one here, and stays finite at a fitted 0 or 1.
        optim_hessian="eim",
        cov_type="eim",
        callback=lambda _: progress(1 - 0.7 ** next(steps)),
    )
    slopes, errors = (
        dict(zip(telling.tolist(), values[1:].tolist(), strict=True))
        for values in (fitted.params, fitted.bse)
    )
    return Coefficients(
        intercept=float(fitted.params[0]),
        slopes=tuple(slopes.get(item, 0.0) for item in range(items)),
        errors=tuple(errors.get(item) for item in range(items)),
    )


@dataclass(frozen=True)
class Logistic:
    learned: Coefficients
    threshold: float

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        pattern = clients.present
        # Item by item, so that equal answers add up in one order and tie exactly.
        log_odds = np.full(len(pattern), self.learned.intercept)
        for slope, present in zip(
            self.learned.slopes, unpack(pattern, len(self.learned.slopes)).T, strict=True
        ):
            log_odds += slope * present
        probability = np.exp(-np.logaddexp(0, -log_odds))
        return Predictions(probability >= self.threshold, probability)


def _fit(training: Training, progress: Progress) -> Logistic:
    return Logistic(regress(training, progress), float(training.threshold))


LOGISTIC = Method(
    "logistic", "Logistic", "Logistic regression, the yardstick of what the items can give.", _fit
)
