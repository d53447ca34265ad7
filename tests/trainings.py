"""Simulated cases on instruments of any size, for the methods to learn from."""

from fractions import Fraction

import numpy as np
from scipy.stats import mannwhitneyu

from core.instruments.instrument import Condition, Instrument, Item, OutcomeDefinition, Rule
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


def training_of(present, outcome, instrument=None):
    outcome = np.asarray(outcome, bool)
    instrument = instrument or yes_no_instrument(np.shape(present)[1])
    return Training(instrument, packed(present), outcome, Fraction(int(outcome.sum()), len(outcome)))


def simulated(rows, items, seed=0):
    """Three hidden traits correlate the items, and drive the outcome along with a few of the items."""
    random = np.random.default_rng(seed)
    loadings, cuts = random.normal(0, 0.7, (3, items)), random.uniform(-0.5, 1.5, items)
    direct = random.normal(0, 0.6, items) * (random.random(items) < 0.25)
    traits = random.normal(size=(rows, 3))
    present = traits @ loadings + random.normal(size=(rows, items)) > cuts
    promise = traits @ [0.8, -0.4, 0] + present @ direct + random.logistic(size=rows)
    return training_of(present, promise > np.quantile(promise, 0.7))


def subset(training, rows):
    return Training(training.instrument, training.pattern[rows], training.outcome[rows], training.threshold)


def held_out(method, training, region):
    """Each case's estimate from the other regions. A rule's call stands in for its estimate."""
    estimate = np.zeros(len(region))
    for held in (region == number for number in np.unique(region)):
        predicted = METHODS[method].fit(subset(training, ~held), quiet).predict(training.pattern[held])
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
