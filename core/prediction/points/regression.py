"""Penalised logistic regression, in which the data say how hard each group of coefficients is shrunk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import Floats, Ints
from core.progress import Progress

Design = NDArray[np.float32]  # a row for each coefficient, and a column for each case
Reals = NDArray[np.floating]  # of either precision

_MOST_STEPS = 40
_LEARNING_STEPS = 3  # the first, at which the variances are learned
_SETTLED = 0.005  # the root mean square of a step, in log odds
_STALE = 0.25  # how far the fit moves, likewise, before the curvature is worked out again
_FIRST_VARIANCE = 0.1
_SAMPLE, _SLACK = 5000, 2.5  # in a quick fit: the cases for the curvature, and how much looser those two are


class Fit(NamedTuple):
    coefficients: Floats
    covariance: Floats
    variance: Floats  # of each group's prior
    log_odds: Reals  # of each case


def expit(log_odds: Reals) -> Reals:
    chance: Reals = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return chance


def misfit(log_odds: Reals, outcome: Reals) -> float:
    """Minus the log of the likelihood."""
    each = np.log1p(np.exp(-abs(log_odds))) + np.maximum(log_odds, 0) - outcome * log_odds
    return float(each.sum(dtype=float))


def regress(design: Design, outcome: Reals, group: Ints, progress: Progress, *, quick: bool) -> Fit:
    """By Newton's method. Each coefficient has a normal prior with its group's variance; 0 is the intercept.

    If `quick`, the covariance is rough.
    """
    beta, variance = np.zeros(len(group)), np.full(group.max() + 1, _FIRST_VARIANCE)
    beta[0], variance[0] = np.log((outcome.sum() + 0.5) / (len(outcome) - outcome.sum() + 0.5)), 100
    log_odds, moved = np.full(len(outcome), beta[0], np.float32), np.inf
    stride, slack = (max(1, len(outcome) // _SAMPLE), _SLACK) if quick else (1, 1)
    sample = np.ascontiguousarray(design[:, ::stride])
    unexplained = misfit(log_odds, outcome)
    for done in range(_MOST_STEPS):
        progress(1 - 0.7**done)
        chance = expit(log_odds)
        if moved > slack * _STALE:
            scaled = sample * np.sqrt(stride * chance * (1 - chance))[::stride]
            curvature, moved = (scaled @ scaled.T).astype(float), 0
        if not moved or done <= _LEARNING_STEPS:
            covariance = np.linalg.inv(curvature + np.diag(1 / variance[group]))
        step = covariance @ (design @ (outcome - chance) - beta / variance[group])
        shift = step.astype(np.float32) @ design
        # A full step can overshoot where the outcomes are nearly separated.
        while True:
            size, left = float(np.sqrt(np.mean(shift**2))), misfit(log_odds + shift, outcome)
            penalty = (beta + step / 2) @ (step / variance[group])  # what the step adds to the prior's
            if size <= _SETTLED or left + penalty <= unexplained:
                break
            step, shift, moved = step / 2, shift / 2, np.inf
        beta, log_odds, unexplained, moved = beta + step, log_odds + shift, left, moved + size
        if done < _LEARNING_STEPS:
            variance = _likelier(variance, group, beta, covariance)
        elif size <= slack * _SETTLED:
            break
    return Fit(beta, covariance, variance, log_odds)


def _likelier(variance: Floats, group: Ints, beta: Floats, covariance: Floats) -> Floats:
    """One step of MacKay's evidence update. A group that the data say little of leans on all the others."""
    squares = np.bincount(group, beta**2)[1:]
    determined = np.bincount(group, 1 - covariance.diagonal() / variance[group])[1:]
    pooled = (squares.sum() + _FIRST_VARIANCE) / (determined.sum() + 1)
    return np.concatenate([variance[:1], (squares + pooled) / (determined + 1)])
