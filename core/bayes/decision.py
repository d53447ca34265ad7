"""Choosing the action of least expected disutility.

The first state is the one in question: plots vary its probability, and a test looks for it. The other
states keep their proportions as it varies, so each action's expected disutility is a straight line.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise

from core.bayes.single import Accuracy
from core.bayes.values import NO_EVIDENCE, Evidence
from core.numbers import Real
from core.stats.costs import Costs
from core.stats.undefined import Undefined

Matrix = Sequence[Sequence[Fraction]]  # disutilities: a row for each action, a column for each state
Stretch = tuple[Fraction, Fraction]  # of probabilities
_ENDS = frozenset({Fraction(0), Fraction(1)})


def rounded_costs(threshold: Fraction, probability: Fraction) -> Costs:
    """The costs that a threshold implies, the lesser being 1, in the fewest digits that keep this call."""
    if threshold in (0, 1):
        return Costs(threshold, 1 - threshold)
    odds = threshold / (1 - threshold)
    for places in range(1, 10):
        greater = round(max(odds, 1 / odds), places)
        costs = Costs(greater, Fraction(1)) if odds > 1 else Costs(Fraction(1), greater)
        if costs.threshold == threshold or (
            costs.threshold != probability and costs.pays(probability) == (probability >= threshold)
        ):
            return costs
    return Costs(Fraction(odds.numerator), Fraction(odds.denominator))


@dataclass(frozen=True)
class BestStretch:
    """A stretch of probabilities over which the same actions are best."""

    low: Fraction
    high: Fraction
    best: tuple[int, ...]


@dataclass(frozen=True)
class DecisionProblem:
    """One matrix, and the probability of each state."""

    matrix: Matrix
    chances: Sequence[Fraction]

    @property
    def probability(self) -> Fraction:
        return self.chances[0]

    @cached_property
    def regrets(self) -> Matrix:
        least = [min(column) for column in zip(*self.matrix, strict=True)]
        return [[cell - floor for cell, floor in zip(row, least, strict=True)] for row in self.matrix]

    @cached_property
    def expected(self) -> list[Fraction]:
        return [_weighted(row, self.chances) for row in self.matrix]

    @cached_property
    def expected_regrets(self) -> list[Fraction]:
        return [_weighted(row, self.chances) for row in self.regrets]

    @property
    def best(self) -> tuple[int, ...]:
        """More than one if they tie."""
        return _least(self.expected)

    @cached_property
    def lines(self) -> list[tuple[Fraction, Fraction]]:
        """Each action's expected disutility when the first state has probability 0, and 1."""
        without = self.chances_at(Fraction(0))
        return [(_weighted(row, without), row[0]) for row in self.matrix]

    def chances_at(self, probability: Fraction) -> list[Fraction]:
        """Of every state, with the first at this probability. If the others had none, they share alike."""
        rest = self.chances[1:] if self.probability < 1 else [Fraction(1)] * (len(self.chances) - 1)
        return [probability, *((1 - probability) * share / sum(rest) for share in rest)]

    def at(self, probability: Real, seen: Evidence = NO_EVIDENCE) -> list[Real]:
        """Each action's expected disutility, times the chance of what was `seen`."""
        present, absent = probability * seen.in_case, (1 - probability) * seen.in_non_case
        return [absent * start + present * end for start, end in self.lines]

    def best_at(self, probability: Real) -> tuple[int, ...]:
        return _least(self.at(probability))

    @cached_property
    def bands(self) -> list[BestStretch]:
        """From 0 to 1. The best action flips where two meet."""
        crossings = set(_ENDS)
        for (a0, a1), (b0, b1) in combinations(self.lines, 2):
            if (a0 - b0) * (a1 - b1) < 0:
                crossings.add((a0 - b0) / (a0 - b0 - a1 + b1))
        bands: list[BestStretch] = []
        for low, high in pairwise(sorted(crossings)):
            best = self.best_at((low + high) / 2)
            bands.append(
                BestStretch(bands.pop().low if bands and bands[-1].best == best else low, high, best)
            )
        return bands

    @property
    def flips(self) -> list[Fraction]:
        return [band.low for band in self.bands[1:]]


@dataclass(frozen=True)
class Trial:
    """Testing first, and then taking the best action for the result."""

    choice: DecisionProblem
    accuracy: Accuracy
    cost: Fraction  # in units of disutility

    def expected(self, probability: Real) -> Real:
        """With the cost of the test."""
        after = (min(self.choice.at(probability, self.accuracy.evidence(result))) for result in (True, False))
        return self.cost + sum(after)

    def gain(self, probability: Real) -> Real:
        """Over acting at once. Testing pays where this is positive."""
        return min(self.choice.at(probability)) - self.expected(probability)

    @property
    def worth(self) -> Real:
        """The cost at which the test would just break even."""
        return self.gain(self.choice.probability) + self.cost

    @cached_property
    def corners(self) -> list[Fraction]:
        """`gain` is straight between these: the flips, and the priors that a result moves onto a flip."""
        corners = {*_ENDS, *self.choice.flips}
        for seen in map(self.accuracy.evidence, (True, False)):
            undone = Evidence(seen.in_non_case, seen.in_case)
            priors = map(undone.probability, self.choice.flips)
            corners.update(Fraction(prior) for prior in priors if not isinstance(prior, Undefined))
        return sorted(corners)

    @cached_property
    def pays_over(self) -> list[Stretch]:
        stretches = []
        for (low, start), (high, end) in pairwise((at, Fraction(self.gain(at))) for at in self.corners):
            if start > 0 and end > 0:
                stretches.append((low, high))
            elif start > 0 or end > 0:
                even = low + (high - low) * start / (start - end)
                stretches.append((low, even) if start > 0 else (even, high))
        return _joined(stretches)


@dataclass(frozen=True)
class Stakeholder:
    name: str
    weight: Fraction
    choice: DecisionProblem


@dataclass(frozen=True)
class Decision:
    actions: Sequence[str]
    states: Sequence[str]
    stakeholders: Sequence[Stakeholder]  # their weights are not all zero
    test: tuple[Accuracy, Fraction] | None = None  # with its cost

    @cached_property
    def choice(self) -> DecisionProblem:
        """By the weighted mean of the stakeholders' matrices."""
        weights = [each.weight for each in self.stakeholders]
        matrix = [
            [_weighted(cells, weights) for cells in zip(*rows, strict=True)]
            for rows in zip(*(each.choice.matrix for each in self.stakeholders), strict=True)
        ]
        return DecisionProblem(matrix, self.stakeholders[0].choice.chances)

    @cached_property
    def trial(self) -> Trial | None:
        return Trial(self.choice, *self.test) if self.test else None

    def share(self, stakeholder: Stakeholder) -> Fraction:
        return stakeholder.weight / sum(each.weight for each in self.stakeholders)

    def agreed(self, probability: Fraction) -> set[int]:
        """The actions that are best for every stakeholder."""
        return set.intersection(*(set(each.choice.best_at(probability)) for each in self.stakeholders))

    @cached_property
    def disputed(self) -> list[Stretch]:
        """The probabilities at which no action is best for everyone."""
        edges = sorted(_ENDS.union(*(each.choice.flips for each in self.stakeholders)))
        return _joined([(low, high) for low, high in pairwise(edges) if not self.agreed((low + high) / 2)])


def _weighted(values: Sequence[Fraction], weights: Sequence[Fraction]) -> Fraction:
    return Fraction(sum(v * w for v, w in zip(values, weights, strict=True)), sum(weights))


def _least(values: Sequence[Real]) -> tuple[int, ...]:
    least = min(values)
    return tuple(place for place, value in enumerate(values) if value == least)


def _joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for low, high in stretches:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == low else low, high))
    return joined
