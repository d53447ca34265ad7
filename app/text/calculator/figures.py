"""How the calculator's numbers read."""

import math

from core.numbers import UNDEFINED, Real, decimal, percent
from core.stats.undefined import Undefined, Value

_HUGE = 10**9


def chance(value: Value) -> str:
    """A probability as a percentage, with more places near the ends, where they matter."""
    if isinstance(value, Undefined):
        return UNDEFINED
    near = min(float(value), float(1 - value))
    return percent(value, 1 if near >= 0.01 or near == 0 else 2 if near >= 0.001 else 3)


def told_apart(first: Real, second: Real) -> tuple[str, str]:
    """Two probabilities that are being compared, with more places if they differ and would read alike."""
    texts = [(chance(first), chance(second)), *((percent(first, n), percent(second, n)) for n in (2, 3, 4))]
    return next((each for each in texts if each[0] != each[1]), texts[0])


def figure(value: Value) -> str:
    """Odds, a ratio or a cost, to four significant digits."""
    if isinstance(value, Undefined):
        return UNDEFINED
    if value < 0:
        return f"−{figure(-value)}"
    if value in (0, math.inf):
        return decimal(value, 0)
    if value > _HUGE:
        return ">10⁹"
    if value * _HUGE < 1:
        return "<10⁻⁹"
    text = decimal(value, max(0, 3 - math.floor(math.log10(value))))
    return text.rstrip("0").removesuffix(".") if "." in text else text


def points(change: Real, *, signed: bool = False) -> str:
    """A difference between two probabilities, in percentage points."""
    size = max(change, -change)
    text = percent(size, 1 if size >= 0.001 or size == 0 else 2 if size >= 0.0001 else 3).removesuffix("%")
    return ("−" if change < 0 else "+") + text if signed and change else text
