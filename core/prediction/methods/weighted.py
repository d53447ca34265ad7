"""KNN with learned item weights, and K chosen by leave-one-out cross-validation. All who tie still vote."""

from collections.abc import Sequence

import msgspec
import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Ints
from core.instruments.answers import Pattern
from core.prediction.hamming import PackedCounts, cases_in, positives_in, tally_of
from core.prediction.methods.base import ByPattern, Method, Training, Voting
from core.prediction.methods.learned import Weights
from core.prediction.methods.patterns import Patterns
from core.prediction.methods.weighted_distance import Nearness, learn_weights, nearest_first
from core.prediction.votes import Votes, by_answered
from core.progress import Progress, part, quiet

K_CHOICES = (20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000)
_VALIDATED_CASES = 4000
_CACHED_ROWS = 512  # temporaries of this size stay in the processor's cache
_TOLERANCE = 0.001  # errors this close differ by chance, and then more voters give the steadier estimate


class Neighbourhood:
    """The cases, collapsed to their distinct answers on the items that have weight."""

    def __init__(self, weights: tuple[int, ...], pattern: Bits, outcome: Bools) -> None:
        self.nearness = Nearness(weights)
        self.pattern, self.place = np.unique(pattern & self.nearness.counted, return_inverse=True)
        self.tally = np.zeros(len(self.pattern), np.int64)
        np.add.at(self.tally, self.place, tally_of(outcome))

    def reach(
        self, queries: Bits, mask: np.uint64, ks: Sequence[int], progress: Progress
    ) -> tuple[Ints, PackedCounts]:
        """For each query (row) and K (column): the Kth case's distance, and the tally out to there.

        The tally is 0 if there are not K cases.
        """
        width = self.nearness.farthest + 1
        radii, totals = [], []
        for distances in self.nearness.blocks(self.pattern & mask, queries & mask, progress):
            count = distances.shape[1]
            shells = np.zeros(count * width, np.int64)
            for start in range(0, len(distances), _CACHED_ROWS):
                some = slice(start, start + _CACHED_ROWS)
                shell = distances[some] + np.arange(count) * width
                np.add.at(shells, shell.ravel(), self.tally[some].repeat(count))
            within = shells.reshape(count, width).cumsum(axis=1)
            cases = cases_in(within)
            radii.append(np.stack([(cases >= k).argmax(axis=1) for k in ks], axis=1))
            totals.append(np.take_along_axis(within, radii[-1], axis=1))
        return np.concatenate(radii), np.concatenate(totals) * (np.array(ks) <= len(self.place))


class WeightedKnn:
    """It keeps every promise of `Knn`, with the distance of `weighted_distance`."""

    def __init__(self, learned: Weights, pattern: Bits, outcome: Bools) -> None:
        self.learned, self.k = learned, learned.k
        self._outcome = outcome
        self.cases = Neighbourhood(learned.weights, pattern, outcome)

    def vote(
        self, present: Bits, answered: Bits | None = None, own: Ints | None = None, progress: Progress = quiet
    ) -> Votes:
        answered = np.full_like(present, ~np.uint64(0)) if answered is None else answered
        own = np.full(len(present), UNKNOWN) if own is None else own
        total = np.zeros(len(present), np.int64)
        for mask, rows, step in by_answered(answered, progress):
            total[rows] = self._totals(present[rows], mask, own[rows], step)
        return Votes(cases_in(total), positives_in(total))

    def neighbours(self, client: Pattern, own: int = UNKNOWN) -> Ints:
        cases = self.cases
        if not client.answered or len(cases.place) - (own != UNKNOWN) < self.k:
            return np.zeros(0, np.intp)
        query = np.array([client.present & client.answered], np.uint64)
        distance = cases.nearness.between(cases.pattern & np.uint64(client.answered), query)
        shells = np.bincount(distance, cases_in(cases.tally))
        if own != UNKNOWN:
            shells[distance[cases.place[own]]] -= 1
        return nearest_first(distance, cases.place, int(np.searchsorted(shells.cumsum(), self.k)), own)

    def remark(self, client: Pattern) -> str:
        if client.answered and not client.answered & int(self.cases.nearness.counted):
            return "None of the items answered so far has any weight, so all past clients vote."
        return "Items count by their learned weights, so the nearest need not match on the most items."

    def _totals(self, present: Bits, answered: int, own: Ints, progress: Progress) -> PackedCounts:
        cases = self.cases
        mask = cases.nearness.counted & answered
        queries, place = np.unique(present & mask, return_inverse=True)
        radius, within = cases.reach(queries, mask, (self.k, self.k + 1), progress)
        total: PackedCounts = within[place, 0]
        # A client who is among their own K nearest takes one more, and leaves.
        known = np.flatnonzero(own != UNKNOWN)
        to_own = cases.nearness.between(cases.pattern[cases.place[own[known]]] & mask, queries[place[known]])
        inside = known[to_own <= radius[place[known], 0]]
        wider = within[place[inside], 1]
        total[inside] = np.where(wider > 0, wider - tally_of(self._outcome[own[inside]]), 0)
        return total


def choose_k(training: Training, weights: tuple[int, ...], progress: Progress = quiet) -> int:
    """The largest K with about the least Brier score, when each case is predicted from all the others."""
    ks = [k for k in K_CHOICES if k < len(training.pattern)]
    if not ks:
        return K_CHOICES[0]
    cases = Neighbourhood(weights, training.pattern, training.outcome)
    patterns = Patterns(cases.pattern, cases_in(cases.tally), positives_in(cases.tally))
    drawn = patterns.draw(_VALIDATED_CASES, training.seed)
    sample = patterns.take(drawn > 0)
    _, within = cases.reach(sample.pattern, cases.nearness.counted, [k + 1 for k in ks], progress)

    # A drawn pattern is judged on all of its cases, which costs no more and steadies the choice.
    others, positives = cases_in(within) - 1, positives_in(within)
    rate = (sample.positive / sample.size)[:, None]
    error = rate * (1 - (positives - 1) / others) ** 2 + (1 - rate) * (positives / others) ** 2
    errors = drawn[drawn > 0] @ error
    return max(k for k, error in zip(ks, errors, strict=True) if error <= errors.min() * (1 + _TOLERANCE))


def _learn(training: Training, progress: Progress) -> bytes:
    weights = learn_weights(training, part(progress, 0, 0.3))
    return msgspec.json.encode(Weights(weights, choose_k(training, weights, part(progress, 0.3, 1))))


def _build(training: Training, learned: bytes) -> ByPattern:
    return ByPattern(
        WeightedKnn(msgspec.json.decode(learned, type=Weights), training.pattern, training.outcome)
    )


_VOTING = Voting(_learn, _build)
WEIGHTED = Method(
    "weighted",
    "Weighted KNN",
    "KNN with learned item weights, and K by cross-validation.",
    _VOTING.fit,
    _VOTING,
)
