"""The other methods: the form's key press, growth with the cohort, and accuracy on unseen instruments."""

from fractions import Fraction
from functools import partial

import numpy as np

from core.instruments.answers import Pattern
from core.prediction.methods import METHODS
from core.prediction.methods.base import Training
from core.progress import quiet
from core.records.synthetic import synthetic_cohort
from tests.benchmarks.timing import Result, best_of
from tests.trainings import auc, held_out, simulated


def measure(folder):
    cohort = synthetic_cohort(1_000_000)
    table = cohort.assessments
    million = Training(cohort.instrument, table.present, table.outcome == 1, Fraction(1, 4))
    yield from _key_presses(million)
    yield from _growth(million)
    yield from _unseen_instruments()


def _key_presses(training):
    masks = [(2 << item) - 1 for item in range(len(training.instrument.items))]
    clients = [Pattern(int(training.pattern[0]) & mask, mask) for mask in masks]
    for method in ("weighted", "prototypes"):
        voter = METHODS[method].fit(training, quiet).voter
        slowest = max(best_of(partial(voter.neighbours, client, 0)) for client in clients)
        yield Result(
            f"{method}: neighbours among 1,000,000, slowest key", slowest * 1000, at_most=5, unit="ms"
        )


def _growth(training):
    for method in ("weighted", "prototypes", "rule", "logistic"):
        small, large = (
            best_of(partial(held_out, method, training.take(slice(rows)), np.arange(rows) % 8), repeats=2)
            for rows in (25_000, 250_000)
        )
        yield Result(f"{method}: 8 regions of 250,000 clients in all", large)
        yield Result(f"{method}: that time against 25,000 clients", large / small, at_most=10, unit="×")


def _unseen_instruments():
    for items in (8, 40, 64):
        training = simulated(20_000, items)
        weighted, logistic = (
            auc(held_out(method, training, np.arange(20_000) % 8), training.outcome)
            for method in ("weighted", "logistic")
        )
        work = f"weighted: AUC below logistic, {items} simulated items"
        yield Result(work, 1000 * (logistic - weighted), at_most=3, unit="thousandths")
