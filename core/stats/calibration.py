"""Whether estimates can be taken at their word."""

from dataclasses import dataclass

import numpy as np

from core.columns import Floats, Ints
from core.stats.intervals import Estimate, wald
from core.stats.undefined import Undefined

_MOST_STEPS = 100


@dataclass(frozen=True)
class Calibration:
    brier: Estimate  # the mean squared error of the estimates
    intercept: Estimate  # in log odds, with the slope held at 1: above 0, the estimates are too low
    slope: Estimate  # below 1, they are too extreme
    certain: int  # clients given 0 or 1, which have no log odds: the intercept and slope leave them out

    @classmethod
    def of(cls, estimates: Floats, positive: Ints, negative: Ints) -> "Calibration":
        """From the counts of `tally`. The fits are logistic regressions, with Wald's intervals."""
        errors = np.concatenate([(1 - estimates) ** 2, estimates**2])
        brier = _mean(errors, np.concatenate([positive, negative]))
        kept = (estimates > 0) & (estimates < 1)
        certain = int((positive + negative)[~kept].sum())
        x = np.log(estimates[kept] / (1 - estimates[kept]))
        positive, negative = positive[kept], negative[kept]
        if not positive.any() or not negative.any():
            unknown = Estimate(None, undefined=Undefined.ONE_OUTCOME if len(x) else Undefined.NOBODY)
            return cls(brier, unknown, unknown, certain)
        ones, met, unmet = np.ones_like(x), x[positive > 0], x[negative > 0]
        if met.min() >= unmet.max() or unmet.min() >= met.max():
            slope = Estimate(None, undefined=Undefined.SEPARATED if len(x) > 1 else Undefined.ONE_ESTIMATE)
        else:
            slope = _last_coefficient(np.column_stack([ones, x]), 0 * x, positive, negative)
        return cls(brier, _last_coefficient(ones[:, None], x, positive, negative), slope, certain)


def _mean(values: Floats, counts: Ints) -> Estimate:
    size = int(counts.sum())
    mean = float(values @ counts) / size
    return wald(mean, float((values - mean) ** 2 @ counts) / (size * (size - 1)) if size > 1 else 0)


def _last_coefficient(terms: Floats, offset: Floats, positive: Ints, negative: Ints) -> Estimate:
    """By Newton's method, in steps short enough not to overshoot."""
    fit, clients = np.zeros(terms.shape[1]), positive + negative
    for _ in range(_MOST_STEPS):
        chance = (1 + np.tanh((terms @ fit + offset) / 2)) / 2
        covariance = np.linalg.pinv((terms.T * (clients * chance * (1 - chance))) @ terms)
        step = covariance @ terms.T @ (positive - clients * chance)
        reach = np.abs(terms @ step).max()
        fit += step / max(1, reach / 2)
        if reach < 1e-9:
            return wald(float(fit[-1]), float(covariance[-1, -1]))
    return Estimate(None, undefined=Undefined.SEPARATED)
