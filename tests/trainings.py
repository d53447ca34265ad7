"""Simulated cases on instruments of any size, for the methods to learn from."""

from fractions import Fraction

import numpy as np
from scipy.stats import mannwhitneyu

from core.instruments.instrument import Condition, Instrument, Item, OutcomeDefinition, Rule
from core.prediction.features import Features
from core.prediction.methods import METHODS
from core.prediction.methods.base import Training
from core.progress import quiet


def yes_no_instrument(items):
    """Items q0, q1, …, with a rule that fires on q0."""
    codes = {"0": "No", "1": "Yes"}
    return Instrument(
        id="test",
        title="Test",
        outcome=OutcomeDefinition(label="Did well"),
        protocol=Rule(name="Old rule", conditions=(Condition(label="First", at_least=1, of=("q0",)),)),
        items=tuple(
            Item(id=f"q{n}", label=f"Question {n}", codes=codes, present=("1",)) for n in range(items)
        ),
    )


def packed(present):
    """Rows of yes and no as patterns."""
    present = np.asarray(present, np.uint64)
    return (present << np.arange(present.shape[1], dtype=np.uint64)).sum(axis=1, dtype=np.uint64)


def features_of(present, answered=None):
    """Rows of yes and no as clients of a `yes_no_instrument`."""
    present = np.asarray(present, bool)
    answered = np.ones_like(present) if answered is None else np.asarray(answered, bool)
    codes = np.where(answered, np.where(present, b"1", b"0"), b"").tolist()
    answers, unknown = np.array([b"|".join(row) for row in codes], np.bytes_), np.full(len(present), -1)
    return Features(packed(present & answered), packed(answered), answers, unknown, unknown)


def every_client(items):
    return features_of(np.arange(2**items)[:, None] >> np.arange(items) & 1)


def training_of(present, outcome, instrument=None):
    outcome = np.asarray(outcome, bool)
    instrument = instrument or yes_no_instrument(np.shape(present)[1])
    rate = Fraction(int(outcome.sum()), len(outcome))
    return Training(instrument, features_of(present), outcome, np.full(len(outcome), -1), rate)


def simulated(rows, items, seed=0):
    """Three hidden traits correlate the items, and drive the outcome along with a few of the items."""
    random = np.random.default_rng(seed)
    loadings, cuts = random.normal(0, 0.7, (3, items)), random.uniform(-0.5, 1.5, items)
    direct = random.normal(0, 0.6, items) * (random.random(items) < 0.25)
    traits = random.normal(size=(rows, 3))
    present = traits @ loadings + random.normal(size=(rows, items)) > cuts
    promise = traits @ [0.8, -0.4, 0] + present @ direct + random.logistic(size=rows)
    return training_of(present, promise > np.quantile(promise, 0.7))


def held_out(method, training, region):
    """Each case's estimate from the other regions. A rule's call stands in for its estimate."""
    estimate = np.zeros(len(region))
    for held in (region == number for number in np.unique(region)):
        predicted = METHODS[method].fit(training.take(~held), quiet).predict(training.features.take(held))
        estimate[held] = predicted.call if predicted.probability is None else predicted.probability
    return estimate


def auc(estimate, outcome):
    return mannwhitneyu(estimate[outcome], estimate[~outcome]).statistic / outcome.sum() / (~outcome).sum()


def weighted_distance(weights, one, other, answered):
    """The weighted distance, straight from its definition."""
    steps = [w * ((one >> n & 1) - (other >> n & 1)) for n, w in enumerate(weights) if answered >> n & 1]
    return sum(map(abs, steps)) + 3 * abs(sum(steps))


def weighted_nearest(weights, cases, present, answered, k, own):
    """The rows of `cases` that vote: all that are no further than the Kth nearest."""
    distances = {
        row: weighted_distance(weights, case, present, answered)
        for row, case in enumerate(cases)
        if row != own
    }
    if not answered or len(distances) < k:
        return []
    radius = sorted(distances.values())[k - 1]
    return sorted((row for row in distances if distances[row] <= radius), key=distances.get)
