"""What can be said of a method that gives an estimate, and not only a call."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from core.columns import Bools, Floats, Ints
from core.numbers import Real
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, Z, proportion, wald
from core.stats.measured import MeasuredScores
from core.stats.small_groups import SMALLEST
from core.stats.undefined import Undefined

CUTS = np.arange(1, 100) / 100
_MOST_VALUES = 10_000


@dataclass(frozen=True)
class Band:
    """Clients with similar estimates."""

    clients: int
    positive: int
    mean_estimate: float

    @property
    def observed(self) -> Estimate:
        return proportion(self.positive, self.clients)


def area(positive: Ints | Floats, negative: Ints | Floats) -> float:
    """The AUC, from the weight of each outcome at each rising score. Ties count half; it can be under 0.5."""
    return min(1.0, float(positive @ _placements(negative) / positive.sum()))


def auc(positive: Ints, negative: Ints) -> Estimate:
    """The chance that a positive client has the higher estimate, with DeLong's interval.

    It takes the counts of `tally`. There is no interval where the variance is 0 or unknown.
    """
    m, n = int(positive.sum()), int(negative.sum())
    if not m or not n:
        return Estimate(None, undefined=Undefined.ONE_OUTCOME)
    value = area(positive, negative)
    if m == 1 or n == 1:
        return Estimate(value)
    variance = (positive * (_placements(negative) - value) ** 2).sum() / (m * (m - 1))
    variance += (negative * (1 - _placements(positive) - value) ** 2).sum() / (n * (n - 1))
    half = Z * math.sqrt(variance)
    return (
        Estimate(value, max(0.0, value - half), min(1.0, value + half)) if half > 1e-12 else Estimate(value)
    )


def auc_gain(first: Floats, second: Floats, outcome: Bools) -> Estimate:
    """The second estimate's AUC less the first's, on the same clients, with DeLong's paired interval."""
    m, n = int(np.count_nonzero(outcome)), int(np.count_nonzero(~outcome))
    if not m or not n:
        return Estimate(None, undefined=Undefined.ONE_OUTCOME)

    def placements(estimate: Floats) -> Floats:
        values, positive, negative = tally(estimate, outcome)
        place = np.searchsorted(values, estimate)
        return np.where(outcome, _placements(negative)[place], 1 - _placements(positive)[place])

    gain = placements(second) - placements(first)
    variance = gain[outcome].var(ddof=1) / m + gain[~outcome].var(ddof=1) / n if min(m, n) > 1 else 0
    return wald(float(gain[outcome].mean()), float(variance))


def threshold_calling(share: Real, estimates: Floats, clients: Ints) -> Fraction:
    """The threshold that calls nearest to this share of clients positive, in as few decimals as will do.

    `estimates` are distinct and rising. Equal ones are called alike, so the share is seldom met exactly.
    """
    called = clients[::-1].cumsum()
    place = len(clients) - 1 - int(np.abs(called - float(share) * called[-1]).argmin())
    below, value = estimates[place - 1] if place else -1, estimates[place]
    for digits in range(2, 17):
        cut = Fraction(math.floor(round(value * 10**digits, 6)), 10**digits)
        if below < float(cut) <= value:
            return cut
    return Fraction(value)


def confusion_at(scores: MeasuredScores, threshold: Real) -> Confusion:
    first = int(np.searchsorted(scores.estimates, float(threshold)))
    positive, negative = scores.positive, scores.negative
    return Confusion(
        sum(positive[first:]), sum(negative[first:]), sum(positive[:first]), sum(negative[:first])
    )


def measured_scores(estimate: Floats, outcome: Bools) -> MeasuredScores:
    values, positive, negative = tally(estimate, outcome)
    if len(values) > _MOST_VALUES:
        # Rounded down, so that each stays on its side of any cut with four decimals.
        steps = np.arange(_MOST_VALUES + 1) / _MOST_VALUES
        values, positive, negative = tally(steps[np.searchsorted(steps, estimate, "right") - 1], outcome)
    columns = (tuple(values.tolist()), tuple(positive.tolist()), tuple(negative.tolist()))
    return MeasuredScores("", *columns)


def roc(scores: MeasuredScores) -> tuple[Floats, Floats]:
    """The false and true positive rates at every cut, from calling everyone to calling nobody."""
    false, true = _at_or_above(scores.negative), _at_or_above(scores.positive)
    return false / false[0], true / true[0]


def calibration(scores: MeasuredScores, bands: int = 10) -> list[Band]:
    """Bands of about equally many clients, rising. Equal estimates are never split."""
    clients = np.add(scores.positive, scores.negative)
    return banded(scores, (2 * clients.cumsum() - clients) * bands // (2 * clients.sum()))


def banded(scores: MeasuredScores, band: Ints) -> list[Band]:
    """Given each estimate's band, rising. A band of fewer than SMALLEST clients joins its neighbour."""
    clients = np.add(scores.positive, scores.negative)
    joined, current, size, left = [], 0, 0, int(clients.sum())
    for more in np.bincount(band, clients).tolist():
        if min(size, left) >= SMALLEST:
            current, size = current + 1, 0
        joined.append(current)
        size, left = size + more, left - more
    band = np.array(joined)[band]
    sums = (np.bincount(band, each) for each in (clients, scores.positive, clients * scores.estimates))
    return [Band(int(n), int(good), float(total / n)) for n, good, total in zip(*sums, strict=True)]


def net_benefit(record: MeasuredScores | Confusion) -> Floats:
    """tp/n − fp/n × t/(1−t) at each t in CUTS. Estimates are cut at t; a rule's calls stay as they are."""
    odds = CUTS / (1 - CUTS)
    if isinstance(record, Confusion):
        return (record.tp - record.fp * odds) / record.total
    true, false = _at_or_above(record.positive), _at_or_above(record.negative)
    first = np.searchsorted(record.estimates, CUTS)
    benefit: Floats = (true[first] - false[first] * odds) / (true[0] + false[0])
    return benefit


def histogram(scores: MeasuredScores, bins: int) -> tuple[Floats, Floats]:
    """The shares of the positive and of the negative clients in equal bins from 0 to 1."""
    place = np.searchsorted(np.arange(bins) / bins, scores.estimates, "right") - 1
    positive, negative = (np.bincount(place, each, bins) for each in (scores.positive, scores.negative))
    return positive / max(1, positive.sum()), negative / max(1, negative.sum())


def tally(estimate: Floats, outcome: Bools) -> tuple[Floats, Ints, Ints]:
    """The distinct estimates, rising, and how many positive and negative clients got each."""
    values, place = np.unique(estimate, return_inverse=True)
    negative, positive = np.bincount(2 * place + outcome, minlength=2 * len(values)).reshape(-1, 2).T
    return values, positive, negative


def _placements(weights: Ints | Floats) -> Floats:
    """The share of the weight that lies below each score, with half of its own."""
    shares: Floats = (weights.cumsum() - weights / 2) / weights.sum()
    return shares


def _at_or_above(counts: tuple[int, ...]) -> Ints:
    """With a last entry of 0, for a cut above every estimate."""
    return np.cumsum((0, *counts[::-1]))[::-1]
