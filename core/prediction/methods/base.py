"""The one interface behind every way of predicting the outcome."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol

from core.columns import UNKNOWN, Bits, Bools, Floats, Ints
from core.instruments.instrument import Instrument
from core.prediction.features import Features
from core.prediction.forecast import Forecasts
from core.prediction.methods.learned import Learned
from core.prediction.votes import DEFAULT_K, Votes
from core.progress import Progress, quiet
from core.records.cases import Cases


@dataclass(frozen=True, eq=False)
class Training:
    """All that a method may learn from."""

    instrument: Instrument
    features: Features
    outcome: Bools
    later_score: Ints  # at the follow-up, or UNKNOWN
    threshold: Fraction
    k: int = DEFAULT_K
    seed: int = 0
    forecast: bool = False  # whether a model that can should also forecast, which takes longer

    @classmethod
    def of(
        cls, instrument: Instrument, cases: Cases, threshold: Fraction, k: int, seed: int = 0
    ) -> "Training":
        features = Features.of(instrument, cases)
        return cls(instrument, features, cases.outcome, features.score, threshold, k, seed)

    @property
    def pattern(self) -> Bits:
        return self.features.present

    def take(self, rows: Ints | Bools | slice) -> "Training":
        features, outcome, later = self.features.take(rows), self.outcome[rows], self.later_score[rows]
        return replace(self, features=features, outcome=outcome, later_score=later)


@dataclass(frozen=True, eq=False)
class Predictions:
    call: Bools
    probability: Floats | None = None  # a rule gives none
    forecast: Forecasts | None = None


class Model(Protocol):
    @property
    def learned(self) -> Learned | None:
        """What there is to show of it. None for the CAP and KNN, which learn nothing."""

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        """Predictions for complete assessments."""


class Voter(Protocol):
    """A model whose estimate is the share of real, listable cases who did well. See `Knn`."""

    @property
    def k(self) -> int:
        """The fewest who vote."""

    @property
    def learned(self) -> Learned | None: ...

    def vote(self, clients: Features, own: Ints | None = None, progress: Progress = quiet) -> Votes: ...

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Ints: ...

    def remark(self, client: Features) -> str:
        """A sentence for the form on how this client's voters were chosen; it may be empty."""


class ByPattern:
    """A search among patterns, as a Voter."""

    def __init__(self, search: Any) -> None:
        self.k, self.learned, self._search = search.k, search.learned, search

    def vote(self, clients: Features, own: Ints | None = None, progress: Progress = quiet) -> Votes:
        votes: Votes = self._search.vote(clients.present, clients.answered, own, progress)
        return votes

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Ints:
        rows: Ints = self._search.neighbours(client.pattern, own)
        return rows

    def remark(self, client: Features) -> str:
        return str(self._search.remark(client.pattern))


@dataclass(frozen=True, eq=False)
class Voted:
    """A voter as a Model."""

    voter: Voter
    threshold: Fraction

    @property
    def learned(self) -> Learned | None:
        return self.voter.learned

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        votes = self.voter.vote(clients, progress=progress)
        return Predictions(votes.reach(self.threshold), votes.probability)


@dataclass(frozen=True)
class Voting:
    """How a method that can be published is learned once, and rebuilt from what it learned."""

    learn: Callable[[Training, Progress], bytes]
    build: Callable[[Training, bytes], Voter]

    def fit(self, training: Training, progress: Progress) -> Model:
        return Voted(self.build(training, self.learn(training, progress)), training.threshold)


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    summary: str
    fit: Callable[[Training, Progress], Model]
    voting: Voting | None = None
