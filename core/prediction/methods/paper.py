"""The two methods that the paper compares."""

from dataclasses import dataclass

from core.instruments.answers import Pattern
from core.instruments.calls import rule_calls
from core.instruments.instrument import Instrument, Rule
from core.prediction.features import Features
from core.prediction.knn import Knn
from core.prediction.methods.base import ByPattern, Method, Predictions, Training, Voting
from core.prediction.methods.learned import FoundRule
from core.progress import Progress, quiet


@dataclass(frozen=True)
class RuleModel:
    instrument: Instrument
    rule: Rule
    learned: FoundRule | None = None

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        return Predictions(rule_calls(self.instrument, clients.answers, self.rule) == 1)


class PlainKnn(Knn):
    """KNN as a Voter."""

    learned = None

    def remark(self, client: Pattern) -> str:
        return ""


def _fit_cap(training: Training, progress: Progress) -> RuleModel:
    return RuleModel(training.instrument, training.instrument.protocol)


def _build_knn(training: Training, learned: bytes) -> ByPattern:
    return ByPattern(
        PlainKnn(training.pattern, training.outcome, len(training.instrument.predictors), training.k)
    )


_KNN = Voting(learn=lambda training, progress: b"", build=_build_knn)

CAP = Method("cap", "CAP", "The instrument's own rule.", _fit_cap)
KNN = Method("knn", "KNN", "The K most similar past clients vote, with all who tie.", _KNN.fit, _KNN)
