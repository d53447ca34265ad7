"""The one interface behind every way of predicting the outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Floats, Ints
from core.instruments.instrument import Instrument
from core.prediction.features import Features
from core.prediction.forecast import Forecasts, ScoreChanges
from core.prediction.methods.learned import Learned, Resemblance
from core.prediction.points.variables import Reader, Variable
from core.prediction.votes import DEFAULT_K, Neighbours, Votes
from core.progress import Progress, part, quiet, steps
from core.records.cases import Cases

_FORECASTS_AT_ONCE = 100_000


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
    # The training that this was taken from, and its rows, so that many folds unpack their answers once.
    source: "tuple[Training, Ints | Bools | slice] | None" = field(default=None, repr=False)

    @classmethod
    def of(
        cls, instrument: Instrument, cases: Cases, threshold: Fraction, k: int, seed: int = 0
    ) -> "Training":
        features = Features.of(instrument, cases)
        return cls(instrument, features, cases.outcome, cases.later_score, threshold, k, seed)

    @property
    def pattern(self) -> Bits:
        return self.features.present

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.instrument, self.features, self.source and (self.source[0].reader, self.source[1]))

    def take(self, rows: Ints | Bools | slice) -> "Training":
        features, outcome, later = self.features.take(rows), self.outcome[rows], self.later_score[rows]
        return replace(self, features=features, outcome=outcome, later_score=later, source=(self, rows))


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


class Voter(ABC):
    """A model whose estimate is the share of real, listable cases who did well.

    `own` is a client's own row among the cases, or UNKNOWN; that row does not vote on them. A client has no
    voters if they answered nothing, or if fewer than `k` other cases exist.
    """

    k: int
    learned: Learned | None = None
    variables: Sequence[Variable] = ()  # what it reads, beyond whether each item is present

    def __init__(self, training: Training) -> None:
        self.training = training

    @abstractmethod
    def neighbours(self, client: Features, own: int = UNKNOWN) -> Neighbours: ...

    @abstractmethod
    def count(
        self, clients: Features, labels: Ints, kinds: int, own: Ints, progress: Progress = quiet
    ) -> Ints:
        """For each client (row), how many of their voters have each label (column). UNKNOWN is no label."""

    def vote(self, clients: Features, own: Ints | None = None, progress: Progress = quiet) -> Votes:
        own = np.full(len(clients), UNKNOWN) if own is None else own
        counts = self.count(clients, self.training.outcome.view(np.int8), 2, own, progress)
        return Votes(counts.sum(axis=1), counts[:, 1])

    def forecast(
        self, clients: Features, own: Ints | None = None, progress: Progress = quiet
    ) -> Forecasts | None:
        """None if no case was reassessed. Only a complete assessment has a forecast."""
        if (changes := self.changes) is None:
            return None
        own = np.full(len(clients), UNKNOWN) if own is None else own
        ready = (clients.answered == self.training.instrument.complete) & (clients.score != UNKNOWN)
        found = Forecasts.unknown(len(clients))
        batches = np.array_split(np.flatnonzero(ready), 1 + len(clients) // _FORECASTS_AT_ONCE)
        for rows, step in zip(batches, steps(progress, len(batches)), strict=True):
            counts = self.count(clients.take(rows), changes.label, len(changes.sizes), own[rows], step)
            found.put(rows, changes.forecast(clients.score[rows], counts))
        return found

    def resemblance(self, client: Features) -> Resemblance | None:
        """The typical profile that the client is most like, under a method that has such."""
        return None

    @property
    def matched(self) -> int:
        """The bits of the items on which it seeks a match."""
        return self.training.instrument.complete

    @property
    def reads_age(self) -> bool:
        return any(variable.kind == "age" for variable in self.variables)

    @cached_property
    def changes(self) -> ScoreChanges | None:
        return ScoreChanges.of(
            self.training.instrument, self.training.features.score, self.training.later_score
        )


@dataclass(frozen=True, eq=False)
class Voted:
    """A voter as a Model."""

    voter: Voter

    @property
    def learned(self) -> Learned | None:
        return self.voter.learned

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        training = self.voter.training
        votes = self.voter.vote(clients, progress=part(progress, 0, 0.5))
        forecast = (
            self.voter.forecast(clients, progress=part(progress, 0.5, 1)) if training.forecast else None
        )
        return Predictions(votes.reach(training.threshold), votes.probability, forecast)


@dataclass(frozen=True)
class Voting:
    """How a method that can be published is learned once, and rebuilt from what it learned."""

    learn: Callable[[Training, Progress], Learned | None]
    build: Callable[[Training, Any], Voter]

    def fit(self, training: Training, progress: Progress) -> Model:
        return Voted(self.build(training, self.learn(training, progress)))


@dataclass(frozen=True)
class Method:
    name: str  # its label and summary are in `app.text.prediction.methods`
    fit: Callable[[Training, Progress], Model]
    voting: Voting | None = None
    reads_age: bool = False
