"""Penalised logistic regression, in which the data say how hard each group of coefficients is shrunk."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.columns import Floats, Ints
from core.progress import Progress, quiet

Design = NDArray[np.float32]  # a row for each coefficient, and a column for each case

_MOST_STEPS = 40
_LEARNING_STEPS = range(1, 5)  # those at which the variances are learned
_SETTLED = 0.005  # the root mean square of a step, in log odds
_STALE = 0.25  # how far the fit moves, likewise, before the curvature is worked out again
_FIRST_VARIANCE = 0.1
_SAMPLE = 5000


@dataclass(frozen=True, eq=False)
class Fit:
    """Each coefficient has a normal prior with its group's variance. Group 0 is the intercept."""

    coefficients: Floats
    group: Ints
    variance: Floats  # of each group
    covariance: Floats | None = None

    @classmethod
    def blank(cls, group: Ints, groups: int, rate: float) -> "Fit":
        coefficients, variance = np.zeros(len(group)), np.full(groups, _FIRST_VARIANCE)
        coefficients[0], variance[0] = np.log(rate / (1 - rate)), 100
        return cls(coefficients, group, variance)

    def extended(self, count: int, group: int) -> "Fit":
        """With further coefficients, at zero."""
        more = np.pad(self.group, (0, count), constant_values=group)
        return Fit(np.pad(self.coefficients, (0, count)), more, self.variance)

    def log_odds(self, design: Design) -> NDArray[np.float32]:
        return self.coefficients.astype(np.float32) @ design


def expit(log_odds: NDArray[np.floating]) -> NDArray[np.floating]:
    chance: NDArray[np.floating] = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return chance


def regress(
    design: Design,
    outcome: NDArray[np.float32],
    start: Fit,
    progress: Progress = quiet,
    *,
    quick: bool = False,
) -> Fit:
    """Newton's method, from `start`. If `quick`, the curvature, and so the covariance, is from a sample."""
    beta, group, variance = start.coefficients, start.group, start.variance
    log_odds, moved = start.log_odds(design), np.inf
    stride = max(1, len(outcome) // _SAMPLE) if quick else 1
    sample = np.ascontiguousarray(design[:, ::stride])

    def loss(log_odds: NDArray[np.float32], beta: Floats) -> float:
        misfit = np.log1p(np.exp(-abs(log_odds))) + np.maximum(log_odds, 0) - outcome * log_odds
        return float(misfit.sum(dtype=float) + beta**2 @ (0.5 / variance[group]))

    for done in range(_MOST_STEPS):
        progress(1 - 0.7**done)
        chance = expit(log_odds)
        if moved > _STALE:
            scaled = sample * np.sqrt(stride * chance * (1 - chance))[::stride]
            curvature, moved = (scaled @ scaled.T).astype(float), 0
        pull = design @ (outcome - chance) + curvature @ beta
        if done in _LEARNING_STEPS:
            variance = _likelier(variance, group, curvature, pull)
        precision = curvature + np.diag(1 / variance[group])
        step = np.linalg.solve(precision, pull) - beta
        shift, before = step.astype(np.float32) @ design, loss(log_odds, beta)
        # A full step can overshoot where the outcomes are nearly separated.
        while (size := float(np.sqrt(np.mean(shift**2)))) > _SETTLED:
            if loss(log_odds + shift, beta + step) <= before:
                break
            step, shift, moved = step / 2, shift / 2, np.inf
        beta, log_odds, moved = beta + step, log_odds + shift, moved + size
        if size <= _SETTLED and done >= _LEARNING_STEPS.stop - 1:
            break
    return Fit(beta, group, variance, np.linalg.inv(precision))


def _likelier(variance: Floats, group: Ints, curvature: Floats, pull: Floats) -> Floats:
    """One step of MacKay's evidence update. A group that the data say little of leans on all the others."""
    covariance = np.linalg.inv(curvature + np.diag(1 / variance[group]))
    squares = np.bincount(group, (covariance @ pull) ** 2, len(variance))[1:]
    determined = np.bincount(group, 1 - covariance.diagonal() / variance[group], len(variance))[1:]
    pooled = (squares.sum() + _FIRST_VARIANCE) / (determined.sum() + 1)
    return np.concatenate([variance[:1], (squares + pooled) / (determined + 1)])
