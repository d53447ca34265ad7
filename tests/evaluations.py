"""Cohorts and clinics to evaluate."""

from dataclasses import replace
from datetime import date

import numpy as np

from core.evaluation.run import evaluate
from core.evaluation.settings import Settings
from core.evaluation.study import Study
from core.synthetic import synthetic_cohort
from db.imports import import_cohort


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
