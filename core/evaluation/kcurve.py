"""The paper's Figure 1: leave-one-out error against K, on a training set."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from core.columns import Floats
from core.prediction.hamming import cases_in, positives_in
from core.prediction.knn import Knn
from core.prediction.methods.base import Training
from core.progress import Progress, quiet

MAX_K = 100


class KCurve(Struct, frozen=True):
    """The share of wrong calls, and the Brier score, for each K from 1."""

    label: str
    majority: tuple[float, ...]  # an even vote counts as half an error, where R's `knn.cv` tosses a coin
    at_threshold: tuple[float, ...]
    brier: tuple[float, ...] = ()  # the mean squared error, which no choice of threshold can flatter


def k_curve(label: str, training: Training, progress: Progress = quiet) -> KCurve:
    size = len(training.pattern)
    knn = Knn(training.pattern, training.outcome, len(training.instrument.predictors))
    tally, by_k = knn.leave_one_out(min(MAX_K, size - 1), progress)
    positives = int(positives_in(tally).sum())
    # Calling nobody is wrong for every positive case. Each row that is called changes that by this much.
    change = cases_in(tally) - 2 * positives_in(tally)
    majority, at_threshold, brier = [], [], []
    clients, twice = cases_in(tally).astype(float), 2.0 * positives_in(tally)
    for votes in by_k:
        halves = np.sign(2 * votes.positive - votes.voters) + 1
        majority.append((positives + int(change @ halves) / 2) / size)
        at_threshold.append((positives + int(change @ votes.reach(training.threshold))) / size)
        share = votes.positive / votes.voters
        brier.append((positives + float(np.sum(share * (clients * share - twice)))) / size)
    return KCurve(label, tuple(majority), tuple(at_threshold), tuple(brier))


def mean_curve(curves: Sequence[Sequence[float]]) -> Floats:
    """Over the training sets, for each K that all of them are large enough for."""
    reach = min(map(len, curves))
    mean: Floats = np.mean([each[:reach] for each in curves], axis=0)
    return mean
