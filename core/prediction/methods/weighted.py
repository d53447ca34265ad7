"""KNN on the raw answers and the age, each weighed by what it says of the outcome. All who tie still vote."""

from functools import cached_property

import numpy as np

from core.columns import UNKNOWN, Ints
from core.prediction.features import Features
from core.prediction.methods.base import Method, Training, Voter, Voting
from core.prediction.points.learning import learn_points, score_places
from core.prediction.points.search import Nearness, Search
from core.prediction.votes import DEFAULT_K, Neighbours
from core.progress import Progress, quiet

MOST_K = 1000
_SHORTLIST = 3  # times K
_MAJOR = 10  # terms


class WeightedKnn(Voter):
    def __init__(self, training: Training, learned: Nearness) -> None:
        super().__init__(training)
        self.learned, self.k, self.variables = learned, learned.k, learned.points.variables
        self.search = Search(learned, training.reader)

    @cached_property
    def matched(self) -> int:
        items = (v.item for term, v in enumerate(self.variables) if term not in self.search.nearness.minor)
        return sum(1 << item for item in items if item != UNKNOWN)

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Neighbours:
        return self.search.neighbours(client, own)

    def count(
        self, clients: Features, labels: Ints, kinds: int, own: Ints, progress: Progress = quiet
    ) -> Ints:
        return self.search.count(clients, labels, kinds, own, progress)


def learn_nearness(training: Training, progress: Progress = quiet) -> Nearness:
    variables = training.reader.variables()
    levels = training.reader.levels(variables)
    points, _, variance = learn_points(variables, levels, training.outcome, combine=True, progress=progress)
    k = _voters(len(training.outcome), variance)
    heaviest = sorted(range(len(variables)), key=lambda term: -points.terms[term].weight)
    places = score_places(points) if (training.later_score != UNKNOWN).any() else ()  # only for the forecast
    return Nearness(points, k, _SHORTLIST * k, places, tuple(sorted(heaviest[_MAJOR:])))


def _voters(cases: int, variance: float) -> int:
    """Fewer would add chance to the estimate, and more would be unlike the client.

    Where the totals vary little, chance would drown them, so more vote. A formula is steadier than
    cross-validation, whose own chance is larger than the differences that it looks for.
    """
    more = np.clip(1.25 / (variance + 1e-6), 1, 2.5)
    return max(DEFAULT_K, min(round(2.2 * cases**0.6 * more), cases // 5, MOST_K))


_VOTING = Voting(learn_nearness, WeightedKnn)
WEIGHTED = Method("weighted", _VOTING.fit, _VOTING, reads_age=True)
