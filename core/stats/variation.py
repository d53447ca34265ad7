"""How much groups really differ, beyond what chance gives: random effects, and control limits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.columns import Floats
from core.stats.intervals import Estimate, Z

ALARM = 3.090232306167813  # the normal deviate of 99.8% limits
FEWEST_GROUPS = 3
# In a large group, a trifle is beyond chance. It matters from this ratio of odds: 26% against 21%, say.
_MATERIAL = 1.3


@dataclass(frozen=True)
class Variation:
    groups: int
    mean: Estimate
    new_group: tuple[float, float]  # the 95% prediction interval
    i_squared: float  # the share of the variation that is not chance


def random_effects(
    values: Sequence[float], variances: Sequence[float], back: Callable[[float], float]
) -> Variation | None:
    """DerSimonian and Laird's, on a scale where errors are normal. `back` leads from it to the one shown."""
    if len(values) < FEWEST_GROUPS:
        return None
    y, weight = np.array(values), 1 / np.array(variances)
    q = float(weight @ (y - weight @ y / weight.sum()) ** 2)
    excess = max(0.0, q - (len(y) - 1))
    between = excess / float(weight.sum() - weight @ weight / weight.sum())
    weight = 1 / (1 / weight + between)
    mean, variance = float(weight @ y / weight.sum()), float(1 / weight.sum())
    half, reach = Z * math.sqrt(variance), Z * math.sqrt(variance + between)
    return Variation(
        len(y),
        Estimate(back(mean), back(mean - half), back(mean + half)),
        (back(mean - reach), back(mean + reach)),
        excess / q if excess else 0.0,
    )


def control_limits(share: float | Floats, clients: float | Floats, z: float = ALARM) -> tuple[Floats, Floats]:
    """Between which chance keeps an observed share. On the arcsine scale, to stay within 0 and 1."""
    centre, half = np.arcsin(np.sqrt(np.clip(share, 0, 1))), z / (2 * np.sqrt(clients))
    low, high = (np.sin(np.clip(centre + side * half, 0, np.pi / 2)) ** 2 for side in (-1, 1))
    return low, high


def departs(count: int, clients: int, expected: float) -> bool:
    """Whether a share lies outside the 99.8% limits about the `expected` one, and by enough to matter."""
    low, high = control_limits(expected, clients)
    # Half a client's grace, since counts are whole.
    beyond = (count + 0.5) / clients < low or (count - 0.5) / clients > high
    return bool(beyond) and differ(count / clients, min(1, max(0, expected)))


def differ(one: float, other: float, ratio: float = _MATERIAL) -> bool:
    """Whether the odds of two shares are further apart than this ratio."""
    low, high = sorted((one, other))
    return high * (1 - low) > ratio * low * (1 - high)
