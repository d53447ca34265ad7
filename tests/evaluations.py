"""Cohorts and clinics to evaluate."""

from dataclasses import replace
from datetime import date
from fractions import Fraction

import numpy as np

from core.evaluation.evaluating import evaluate
from core.evaluation.settings import Settings
from core.evaluation.study import Study
from core.records.synthetic import synthetic_cohort
from db.transfer.imports import import_cohort


def sample_cohort(rows, seed=1, **columns):
    """A synthetic cohort, with these columns of its assessments set to a value or to an array."""
    cohort = synthetic_cohort(rows, seed)
    table = cohort.assessments
    columns = {name: np.full(rows, value, getattr(table, name).dtype) for name, value in columns.items()}
    clients = replace(cohort.clients, client_id=cohort.clients.client_id + f"-{seed}")
    return replace(cohort, clients=clients, assessments=replace(table, **columns))


def study_of(cohort, **settings):
    return Study.of(cohort, Settings(**settings), date.today())


def run_of(cohort, **settings):
    return evaluate(study_of(cohort, **settings), "Example source")


def add_history(clinic, rows, seed=1, **columns):
    cohort = replace(sample_cohort(rows, seed, **columns), synthetic=clinic.synthetic)
    import_cohort(clinic, cohort, f"history-{seed}.csv")
    return cohort


# Cohorts of 60 that have broken other tools: columns for `sample_cohort`, and settings.
AWKWARD = {
    "nobody did well": ({"outcome": 0}, {"sample": 30, "repeats": 2}),
    "everybody did well": ({"outcome": 1}, {}),
    "one did well": ({"outcome": [1] + [0] * 59}, {}),
    "everyone alike": ({"present": 0, "outcome": [0, 1] * 30}, {}),
    "everyone called": ({}, {"threshold": Fraction(0), "sample": 30, "repeats": 2}),
    "a region each": ({"region": [f"<b>{n} & (co); " + "long name " * 9 * (n == 7) for n in range(60)]}, {}),
    "one to learn from": ({"region": ["A"] * 59 + ["B"]}, {"k": 1}),
    "no region or dates": ({"region": "", "date": "NaT"}, {"folds": 100}),
}
