"""The one interface behind every way of predicting the outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from core.columns import UNKNOWN, Bits, Bools, Floats, Ints
from core.instruments.answers import Pattern
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Learned
from core.prediction.votes import DEFAULT_K, Votes
from core.progress import Progress, quiet


@dataclass(frozen=True, eq=False)
class Training:
    """All that a method may learn from."""

    instrument: Instrument
    pattern: Bits
    outcome: Bools
    threshold: Fraction
    k: int = DEFAULT_K
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Predictions:
    call: Bools
    probability: Floats | None = None  # a rule gives none


class Model(Protocol):
    @property
    def learned(self) -> Learned | None:
        """What there is to show of it. None for the CAP and KNN, which learn nothing."""

    def predict(self, pattern: Bits, progress: Progress = quiet) -> Predictions:
        """Predictions for complete assessments."""


class Voter(Protocol):
    """A model whose estimate is the share of real, listable cases who did well. See `Knn`."""

    @property
    def k(self) -> int:
        """The fewest who vote."""

    @property
    def learned(self) -> Learned | None: ...

    def vote(
        self, present: Bits, answered: Bits | None = None, own: Ints | None = None, progress: Progress = quiet
    ) -> Votes: ...

    def neighbours(self, client: Pattern, own: int = UNKNOWN) -> Ints: ...

    def remark(self, client: Pattern) -> str:
        """A sentence for the form on how this client's voters were chosen; it may be empty."""


@dataclass(frozen=True, eq=False)
class Voted:
    """A voter as a Model."""

    voter: Voter
    threshold: Fraction

    @property
    def learned(self) -> Learned | None:
        return self.voter.learned

    def predict(self, pattern: Bits, progress: Progress = quiet) -> Predictions:
        votes = self.voter.vote(pattern, progress=progress)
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
