"""Logistic regression, with a term for each code and a curve for each number: a yardstick."""

from dataclasses import dataclass

from core.prediction.features import Features
from core.prediction.methods.base import Method, Predictions, Training
from core.prediction.methods.learned import Regression
from core.prediction.points.learning import learn_points
from core.prediction.points.regression import expit
from core.prediction.points.variables import Reader
from core.progress import Progress, quiet


@dataclass(frozen=True)
class Logistic:
    learned: Regression
    training: Training

    def predict(self, clients: Features, progress: Progress = quiet) -> Predictions:
        points = self.learned.points
        assert points.unit
        levels = Reader(self.training.instrument, clients).levels(points.variables)
        probability = expit(self.learned.intercept + points.of(levels).sum(axis=0) / points.unit).astype(
            float
        )
        return Predictions(probability >= float(self.training.threshold), probability)


def _fit(training: Training, progress: Progress) -> Logistic:
    variables = training.reader.variables()
    levels = training.reader.levels(variables)
    learned = learn_points(variables, levels, training.outcome, combine=False, progress=progress)
    return Logistic(Regression(learned.points, learned.intercept), training)


LOGISTIC = Method("logistic", _fit, reads_age=True)
