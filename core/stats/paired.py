"""Two methods compared on the same clients."""

import math
from dataclasses import dataclass

from core.stats.intervals import Estimate, Z
from core.stats.measured import JointCounts
from core.stats.undefined import Undefined


@dataclass(frozen=True)
class PairedTests:
    """Each ratio is the second method's over the first's."""

    p_among_positive: float | None  # do the false negative rates differ?
    p_among_negative: float | None  # do the false positive rates?
    dlr_pos_ratio: Estimate
    dlr_neg_ratio: Estimate

    @classmethod
    def of(cls, among_positive: JointCounts, among_negative: JointCounts) -> "PairedTests":
        sides = (among_positive, among_negative)
        positive, negative = (mcnemar(s.first_only, s.second_only) if s.total else None for s in sides)
        return cls(positive, negative, _ratio(*sides), _ratio(*map(_reversed, sides)))

    @property
    def clear(self) -> bool:
        """Whether both intervals leave out 1, on sides that favour the same method."""
        sides = [
            0 if ratio.low is None or ratio.high is None else (ratio.low > 1) - (ratio.high < 1)
            for ratio in (self.dlr_pos_ratio, self.dlr_neg_ratio)
        ]
        return sides[0] * sides[1] < 0


def mcnemar(one_way: int, other_way: int) -> float:
    """The exact two-sided p for these disagreements, were each a toss of a fair coin."""
    n, fewer = one_way + other_way, min(one_way, other_way)
    log_term = math.lgamma(n + 1) - math.lgamma(fewer + 1) - math.lgamma(n - fewer + 1) - n * math.log(2)
    term, tail = math.exp(log_term), 0.0
    while tail + term > tail:
        tail, term, fewer = tail + term, term * fewer / (n - fewer + 1), fewer - 1
    return 1.0 if abs(one_way - other_way) <= 1 else 2 * tail


def p_value(difference: Estimate) -> float | None:
    """Two-sided, of a difference with a normal interval."""
    if difference.value is None or not difference.error:
        return 1.0 if difference.value == 0 else None
    return math.erfc(abs(difference.value) / difference.error / math.sqrt(2))


def _ratio(positive: JointCounts, negative: JointCounts) -> Estimate:
    """The ratio of two likelihood ratios, with the delta method's interval for paired calls."""
    (a, b), (c, d) = ((s.both + s.first_only, s.both + s.second_only) for s in (positive, negative))
    if not (a and b and c and d):
        return Estimate(None, undefined=Undefined.EXTREME_RATIO)
    variance = (positive.first_only + positive.second_only) / (a * b)
    variance += (negative.first_only + negative.second_only) / (c * d)
    value, spread = b * c / (a * d), math.exp(Z * math.sqrt(variance))
    return Estimate(value, value / spread, value * spread) if variance else Estimate(value)


def _reversed(counts: JointCounts) -> JointCounts:
    """The same table for negative calls."""
    return JointCounts(counts.neither, counts.second_only, counts.first_only, counts.both)
