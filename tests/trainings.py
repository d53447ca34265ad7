"""Simulated cases on instruments of any size, for the methods to learn from."""

from datetime import UTC, datetime
from fractions import Fraction
from uuid import uuid4

import numpy as np
from msgspec import structs
from scipy.stats import mannwhitneyu

from core.columns import Coded
from core.instruments.answers import pack
from core.instruments.instrument import Condition, FollowUp, Instrument, Item, OutcomeDefinition, Rule
from core.instruments.scale import Scale
from core.prediction.features import Features
from core.prediction.methods import METHODS
from core.prediction.methods.base import Training
from core.prediction.published_cases import PublishedCases
from core.prediction.reference import Reference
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
    return Features(packed(present & answered), packed(answered), answers, unknown * np.nan, unknown)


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


def graded_instrument(items):
    """Items with the codes 0 to 3. The score is the sum of the first two, and lower is better."""
    codes = {"0": "None", "1": "Mild", "2": "Marked", "3": "Severe"}
    return structs.replace(
        yes_no_instrument(items),
        outcome=OutcomeDefinition(label="Did well", follow_up=FollowUp(earliest=150, target=183, latest=210)),
        scale=Scale(label="Need", points={code: int(code) for code in codes}, terms=(("q0",), ("q1",))),
        items=tuple(
            Item(id=f"q{n}", label=f"Question {n}", codes=codes, present=("2", "3")) for n in range(items)
        ),
    )


def graded_clients(codes, age=None):
    """Rows of codes, in which -1 is unanswered."""
    codes = np.asarray(codes)
    columns = [Coded(["", "0", "1", "2", "3"], column + 1) for column in codes.T]
    rows = pack(graded_instrument(codes.shape[1]), columns)
    age = np.full(len(codes), np.nan) if age is None else np.asarray(age, float)
    return Features(rows.present, rows.answered, rows.answers, age, rows.score)


def graded_training(codes, outcome, age=None, later=None):
    instrument, outcome = graded_instrument(np.shape(codes)[1]), np.asarray(outcome, bool)
    later = np.full(len(outcome), -1) if later is None else np.asarray(later)
    rate = Fraction(int(outcome.sum()), max(1, len(outcome)))
    return Training(instrument, graded_clients(codes, age), outcome, later, rate)


def graded(codes, age):
    """One client as the twins take them: None is unknown."""
    known = [None if code < 0 else int(code) for code in codes]
    return {
        "code": known,
        "age": None if np.isnan(age) else min(age, 90),
        "score": None if None in known[:2] else sum(known[:2]),
    }


def reference_of(instrument, cases, method="knn", threshold=Fraction(1, 4)):
    voting, training = METHODS[method].voting, Training.of(instrument, cases, threshold, 20)
    return Reference(
        id=uuid4(),
        number=1,
        created=datetime.now(UTC),
        source="Example",
        synthetic=True,
        instrument=instrument,
        cases=PublishedCases.of(instrument, cases, with_age=method != "knn"),
        keys=np.arange(len(cases), dtype=np.uint64),
        method=method,
        k=20,
        threshold=threshold,
        learned=voting.learn(training, quiet),
        accuracy={},
    )
