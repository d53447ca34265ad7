"""The two methods that the paper compares."""

from dataclasses import dataclass

from core.columns import UNKNOWN, Ints
from core.instruments.calls import rule_calls
from core.instruments.instrument import Instrument, Rule
from core.prediction.features import Features
from core.prediction.knn import Knn
from core.prediction.methods.base import Method, Predictions, Training, Voter, Voting
from core.prediction.methods.learned import FoundRule
from core.prediction.votes import Neighbours, Votes
from core.progress import Progress, quiet


@dataclass(frozen=True)
class RuleModel:
    instrument: Instrument
    rule: Rule
    learned: FoundRule | None = None

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        return Predictions(rule_calls(self.instrument, clients.answers, self.rule) == 1)


class PlainKnn(Voter):
    def __init__(self, training: Training, learned: None = None) -> None:
        super().__init__(training)
        self.k = training.k
        self._knn = Knn(training.pattern, training.outcome, len(training.instrument.predictors), training.k)

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Neighbours:
        return self._knn.neighbours(client.pattern, own)

    def vote(self, clients: Features, own: Ints | None = None, progress: Progress = quiet) -> Votes:
        return self._knn.vote(clients.present, clients.answered, own, progress)

    def count(
        self, clients: Features, labels: Ints, kinds: int, own: Ints, progress: Progress = quiet
    ) -> Ints:
        return self._knn.count(clients.present, clients.answered, labels, kinds, own, progress)


_VOTING = Voting(learn=lambda training, progress: None, build=PlainKnn)

CAP = Method("cap", lambda training, progress: RuleModel(training.instrument, training.instrument.protocol))
KNN = Method("knn", _VOTING.fit, _VOTING)
