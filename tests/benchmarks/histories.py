"""Outcomes from histories, and the demo's first opening."""

import sys
from datetime import date
from functools import partial

from core.records.cases import select_cases
from core.records.episodes import standings
from core.records.simulation import simulate
from tests.benchmarks.timing import Result, best_of, run_process
from tests.benchmarks.window import take_tour


def measure(folder):
    yield Result(
        "The demo's first launch, to a first estimate", take_tour(folder, "demo")["launch"], at_most=5
    )
    for clients in (250_000, 1_000_000):
        cohort = simulate(clients)
        size = f"{clients:,} clients, {len(cohort.assessments):,} assessments"
        yield Result(f"Outcomes and cases, {size}", best_of(partial(select_cases, cohort, date.today()), 3))
        yield Result("  their status", best_of(partial(standings, cohort), 3))
    file, rehablens = folder / "histories.csv", [sys.executable, "-m", "app"]
    run_process([*rehablens, "demo-cohort", "--histories", "--rows", 250_000, "--output", file])
    yield Result("evaluate, 250,000 histories", run_process([*rehablens, "evaluate", file]).seconds)
