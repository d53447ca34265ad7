"""The other methods: against gradient boosting, at the form's key press, and as the cohort grows."""

import csv
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from core.columns import Coded
from core.instruments.answers import pack, split, unpack
from core.instruments.instrument import instrument_text, parse_instrument, rai_hc
from core.prediction.result import assess, warm_up
from core.records.cases import Cases, select_cases
from core.records.synthetic.simulation import simulate
from db.access.opening import create_clinic
from db.analysis.references import publish_default
from db.engine.keys import Login
from db.transfer.imports import import_cohort
from tests.benchmarks.timing import Result, best_of, run_process
from tests.trainings import reference_of

CHECKS = Path(__file__).parents[3] / "shared" / "checks"
SMALL, LARGE = 25_000, 250_000
N_LOG_N = LARGE * np.log(LARGE) / (SMALL * np.log(SMALL))


def measure(folder):
    yield from key_presses()
    yield from against_boosting(folder)
    yield from growth(folder)
    yield from publishing(folder)


def key_presses():
    cases = Cases.concatenate([select_cases(simulate(750_000, seed), date(2040, 1, 1))[0] for seed in (1, 2)])
    cases = cases.take(slice(1_000_000))
    random = np.random.default_rng(0)
    age = random.integers(60, 95, len(cases))
    promise = 2 * ((cases.score // 3 + age // 6) % 2) + (np.bitwise_count(cases.pattern >> 12) % 2) - 2
    tangled = replace(cases, age=age.astype(float), outcome=promise + random.logistic(size=len(age)) > 0)
    for method, past in (("knn", cases), ("weighted", cases), ("weighted", tangled)):
        reference, slowest = reference_of(rai_hc(), past, method), []
        warm_up(reference)
        for own in range(5):
            answers, times = list(split(rai_hc(), cases.answers[own]).items()), []
            for count, age in [*((count, 80) for count in range(len(answers) + 1)), (len(answers), None)]:
                start = time.perf_counter()
                assess(rai_hc(), dict(answers[:count]), reference, own, age)
                times.append(time.perf_counter() - start)
            slowest.append(max(times))
        work = f"{method}: the result among {len(cases):,}, slowest key of an assessment"
        if past is tangled:
            work = f"  with {len(reference.learned.points.combinations):,} combinations"
        yield Result(work, 1000 * np.median(slowest), at_most=8, unit="ms")


def against_boosting(folder):
    cohorts = {
        f"{SMALL:,} simulated, {items} items": graded_cohort(folder, SMALL, items) for items in (19, 64)
    }
    cohorts[f"{SMALL:,} simulated, many combinations"] = graded_cohort(folder, SMALL, 19, tangled=True)
    cohorts |= {name: (CHECKS / f"{name}.csv", CHECKS / f"{name}.toml") for name in ("ist", "nhs-hip")}
    for name, (cohort, instrument) in cohorts.items():
        if cohort.exists():
            ours, area = evaluated(cohort, instrument)
            peer = run_process([sys.executable, "-m", "tests.benchmarks._boosting_peer", cohort, instrument])
            yield Result(f"evaluate --method weighted, {name}", ours, peer.seconds, "boosting", at_least=3)
            yield Result(
                "  AUC below boosting", 1000 * (float(peer.output) - area), at_most=4, unit="thousandths"
            )


def growth(folder):
    for items in (19, 64):
        small, large = (evaluated(*graded_cohort(folder, rows, items))[0] for rows in (SMALL, LARGE))
        yield Result(f"evaluate --method weighted, {LARGE:,} clients, {items} items", large)
        yield Result(f"  against {SMALL:,}", large / small, at_most=N_LOG_N, unit="×")


def publishing(folder):
    item = '[[items]]\nid = "x{0}"\nlabel = "Extra {0}"\ncodes = {{ 0 = "No", 1 = "Yes" }}\npresent = ["1"]\n'
    toml, times = instrument_text() + "".join(map(item.format, range(45))), []
    for rows in (SMALL, LARGE):
        login = Login("benchmark", "placeholder password")
        with closing(
            create_clinic(str(folder / f"wide-{rows}"), "Wide", toml, login, synthetic=True)[0]
        ) as clinic:
            import_cohort(clinic, widened(simulate(rows), parse_instrument(toml)), "Synthetic")
            times.append(best_of(partial(publish_default, clinic), repeats=2))
    yield Result(f"Publishing with 64 items, {LARGE:,} clients", times[1])
    yield Result(f"  against {SMALL:,}", times[1] / times[0], at_most=15, unit="×")


def widened(cohort, instrument):
    """With answers to the further items, which go with the score."""
    table, random = cohort.assessments, np.random.default_rng(0)
    further = [
        Coded(
            ["0", "1"], (table.score / 10 + random.normal(size=len(table)) > random.uniform(0, 2)).astype(int)
        )
        for _ in instrument.items[len(cohort.instrument.items) :]
    ]
    packed = pack(instrument, [*unpack(cohort.instrument, table.answers), *further])
    return replace(cohort, instrument=instrument, assessments=replace(table, **vars(packed)))


def evaluated(cohort, instrument):
    """The whole process's time, and the pooled AUC."""
    options = ["--instrument", instrument, "--method", "weighted", "--format", "csv", "--until", "2020-12-31"]
    ran = run_process([sys.executable, "-m", "app", "evaluate", cohort, *options])
    return ran.seconds, float(list(csv.DictReader(ran.output.decode().splitlines()))[-1]["auc"])


def graded_cohort(folder, rows, items, *, tangled=False):
    """Items of five codes, and every sixth a number. Three hidden traits drive them and the outcome."""
    cohort, instrument = folder / f"graded-{rows}-{items}-{tangled}.csv", folder / f"graded-{items}.toml"
    random, numbers = np.random.default_rng(items), np.arange(items) % 6 == 5
    loadings, traits = random.normal(0, 0.7, (3, items)), random.normal(size=(rows, 3))
    raw = traits @ loadings + random.normal(size=(rows, items))
    promise = traits @ [0.8, -0.4, 0] + 0.3 * abs(raw[:, 5]) + 0.6 * (raw[:, 0] > 0) * (raw[:, 1] > 0)
    if tangled:
        promise += 2 * (abs(raw[:, 5] - raw[:, 11]) < 0.7) * (raw[:, 17] > -0.5) - raw[:, 2] * raw[:, 3] / 2
    values = np.where(numbers, (100 + 10 * raw).clip(0, 200), (raw + 1.5).clip(0, 4)).astype(int)
    table = np.column_stack([np.arange(rows) % 8, promise + random.logistic(size=rows) > 1.5, values])
    names = ["region", "outcome", *(f"q{n}" for n in range(items))]
    np.savetxt(cohort, table, "%d", ",", header=",".join(names), comments="")
    kinds = (
        'codes = { 0 = "0", 1 = "1", 2 = "2", 3 = "3", 4 = "4" }\npresent = ["2", "3", "4"]',
        "range = [0, 200]\npresent_range = [100, 200]",
    )
    instrument.write_text(
        'id = "graded"\ntitle = "Graded"\n[outcome]\nlabel = "Good"\n[protocol]\nname = "Rule"\n'
        '[[protocol.conditions]]\nlabel = "First"\nof = ["q0"]\n'
        + "".join(f'[[items]]\nid = "q{n}"\nlabel = "Q{n}"\n{kinds[int(numbers[n])]}\n' for n in range(items))
    )
    return cohort, instrument
