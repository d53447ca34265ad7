"""Cohorts and clinics to evaluate."""

from dataclasses import replace
from datetime import date
from fractions import Fraction

import numpy as np

from core.evaluation.evaluating import evaluate, evaluate_regions
from core.evaluation.settings import Settings
from core.evaluation.study import Study
from core.evaluation.verdicts import skilled
from core.records.synthetic.cohorts import synthetic_cohort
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


def learnable(cohort):
    """As many do well as before, but they are those with the most items present. Even a few show skill."""
    table = cohort.assessments
    outcome = np.sort(table.outcome)[np.bitwise_count(table.present).argsort(kind="stable").argsort()]
    return replace(cohort, assessments=replace(table, outcome=outcome))


def falling_cohort(each_year=600):
    """Four years, in which the share who do well falls from 36% to 15%."""
    rates = {"2020": 0.36, "2021": 0.35, "2022": 0.16, "2023": 0.15}
    cohort = sample_cohort(4 * each_year, date=np.repeat([f"{year}-06-01" for year in rates], each_year))
    promise = np.bitwise_count(cohort.assessments.present) + np.random.default_rng(1).normal(
        0, 4, 4 * each_year
    )
    ranks = (-promise).reshape(4, -1).argsort().argsort()
    outcome = (ranks < np.round(np.array([*rates.values()])[:, None] * each_year)).ravel().astype(np.int8)
    return replace(cohort, assessments=replace(cohort.assessments, outcome=outcome))


def claims_under_chance(clients, shuffles, **settings):
    """In how many runs on shuffled outcomes the findings would credit any method."""
    study, random, claims = study_of(sample_cohort(clients), **settings), np.random.default_rng(1), 0
    for _ in range(shuffles):
        cases = replace(study.cases, outcome=random.permutation(study.cases.outcome))
        run = evaluate_regions(replace(study, cases=cases), "")
        claims += any(skilled(run, method) for method in run.settings.methods)
    return claims


def add_history(clinic, rows, seed=1, **columns):
    cohort = replace(sample_cohort(rows, seed, **columns), synthetic=clinic.synthetic)
    cohort = cohort if "outcome" in columns else learnable(cohort)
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
