"""The two methods that the paper compares."""

from dataclasses import dataclass

import numpy as np

from core.columns import Bits
from core.instruments.answers import Pattern
from core.instruments.cap import cap_calls
from core.instruments.instrument import Instrument, Rule
from core.prediction.knn import Knn
from core.prediction.methods.base import Method, Predictions, Training, Voting
from core.prediction.methods.learned import FoundRule
from core.progress import Progress, quiet


@dataclass(frozen=True)
class RuleModel:
    instrument: Instrument
    rule: Rule
    learned: FoundRule | None = None

    def predict(self, pattern: Bits, progress: Progress = quiet) -> Predictions:
        answered = np.full_like(pattern, self.instrument.complete)
        return Predictions(cap_calls(self.instrument, pattern, answered, self.rule) == 1)


class PlainKnn(Knn):
    """KNN as a Voter."""

    learned = None

    def remark(self, client: Pattern) -> str:
        return ""


def _fit_cap(training: Training, progress: Progress) -> RuleModel:
    return RuleModel(training.instrument, training.instrument.protocol)


def _build_knn(training: Training, learned: bytes) -> PlainKnn:
    return PlainKnn(training.pattern, training.outcome, len(training.instrument.items), training.k)


_KNN = Voting(learn=lambda training, progress: b"", build=_build_knn)

CAP = Method("cap", "CAP", "The instrument's own rule.", _fit_cap)
KNN = Method("knn", "KNN", "The K most similar past clients vote, with all who tie.", _KNN.fit, _KNN)
