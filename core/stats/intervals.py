"""Estimates with 95% intervals. What is undefined is None, with the reason."""

import math
from dataclasses import dataclass

from core.stats.undefined import Undefined

Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    undefined: Undefined | None = None

    @property
    def error(self) -> float:
        """The standard error behind a normal interval, from its longer arm: the other may be cut short."""
        if self.value is None or self.low is None or self.high is None:
            return 0
        return max(self.value - self.low, self.high - self.value) / Z


def wald(value: float, variance: float) -> Estimate:
    """With the normal interval, or with none where nothing varies."""
    half = Z * math.sqrt(max(0, variance))
    return Estimate(value, value - half, value + half) if half > 1e-12 else Estimate(value)


def proportion(count: int, total: int, *, undefined: Undefined = Undefined.NOBODY) -> Estimate:
    """count/total with Wilson's interval."""
    if not total:
        return Estimate(None, undefined=undefined)
    centre = (count + Z * Z / 2) / (total + Z * Z)
    half = Z * math.sqrt(count * (total - count) / total + Z * Z / 4) / (total + Z * Z)
    return Estimate(count / total, centre - half if count else 0.0, centre + half if count < total else 1.0)


def ratio(a: int, m: int, b: int, n: int, *, undefined: Undefined = Undefined.NOBODY) -> Estimate:
    """(a/m) / (b/n), as in a likelihood ratio, with Simel's log interval.

    Where the ratio is 0 or ∞, or both proportions are 1, that method fails and the interval is Koopman's.
    """
    if not m or not n or not a + b:
        return Estimate(None, undefined=undefined)
    value = a * n / (b * m) if b else math.inf
    if a and b and (a < m or b < n):
        spread = math.exp(Z * math.sqrt(1 / a - 1 / m + 1 / b - 1 / n))
        return Estimate(value, value / spread, value * spread)
    low = _koopman(a, m, b, n, -1) if a else 0.0
    return Estimate(value, low, _koopman(a, m, b, n, +1) if b else math.inf)


def _koopman(a: int, m: int, b: int, n: int, side: int) -> float:
    """The lower (side −1) or upper (+1) ratio at which the score test just rejects (Koopman 1984)."""

    def rejects(log_ratio: float) -> bool:
        theta = math.exp(log_ratio)
        middle = theta * (m + b) + a + n
        # The likeliest second proportion, given that the first is theta times it.
        second = 2 * (a + b) / (middle + math.sqrt(max(0, middle**2 - 4 * theta * (m + n) * (a + b))))
        first = theta * second
        variance = first * (1 - first) / m + theta**2 * second * (1 - second) / n
        return side * (theta * b / n - a / m) > Z * math.sqrt(max(0, variance))

    inside, outside = -40.0 * side, 40.0 * side
    for _ in range(60):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if rejects(middle) else (middle, outside)
    return math.exp(inside)
