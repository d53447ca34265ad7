"""Deriving all else from raw answers, as every history does when it loads."""

from datetime import date

from msgspec.structs import replace

from core.instruments.answers import derive
from core.instruments.calls import rule_levels
from core.instruments.cap import explain_cap
from core.instruments.instrument import load_instrument
from core.instruments.versions import next_version
from core.records.impact import impact
from core.records.synthetic.simulation import simulate
from tests.benchmarks.timing import Result, best_of


def measure(folder):
    instrument = load_instrument("interrai-hc")
    cohort = simulate(300_000, 1, instrument=instrument)
    answers = cohort.assessments.answers
    many = f"{len(answers):,} interRAI HC assessments"
    yield Result(f"Patterns and scores of {many}", best_of(lambda: derive(instrument, answers)), at_most=1)
    yield Result("Their ADL CAP levels", best_of(lambda: rule_levels(instrument, answers)), at_most=1)
    items = (replace(instrument.items[0], present=("4", "5", "6", "8")), *instrument.items[1:])
    corrected = next_version(instrument, replace(instrument, items=items))
    yield Result(
        "What a corrected cut would change", best_of(lambda: impact(cohort, corrected, date.today()))
    )
    yield Result("The CAP and its reasons on an empty form", best_of(lambda: explain_cap(instrument, {})))
