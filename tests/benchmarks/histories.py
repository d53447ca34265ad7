"""Outcomes from histories."""

from datetime import date
from functools import partial

from core.records.cases import select_cases
from core.records.episodes import standings
from core.records.synthetic.simulation import simulate
from tests.benchmarks.timing import Result, best_of


def measure(folder):
    for clients in (250_000, 1_000_000):
        cohort = simulate(clients)
        size = f"{clients:,} clients, {len(cohort.assessments):,} assessments"
        yield Result(f"Outcomes and cases, {size}", best_of(partial(select_cases, cohort, date.today()), 3))
        yield Result("  their status", best_of(partial(standings, cohort), 3))
