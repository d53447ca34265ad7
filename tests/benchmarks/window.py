"""The window on encrypted clinics of three sizes: launch, key presses, stalls and memory.

It runs on the display if there is one, and otherwise offscreen.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing

from core.evaluation.settings import Settings
from core.instruments.instrument import instrument_text
from core.progress import quiet
from core.records.synthetic import synthetic_cohort
from db.access.opening import create_clinic, open_clinic
from db.analysis.references import current_reference, propose, publish, publish_default
from db.analysis.runs import evaluate_and_keep, load_study
from db.engine.keys import Login
from db.transfer.imports import import_cohort
from tests.benchmarks.timing import Result, best_of, run_process

LOGIN = Login("benchmark", "placeholder password")
SMALL, LARGE, HUGE = 24_724, 250_000, 1_000_000


def build(folder, rows):
    location = str(folder / f"clinic-{rows}")
    with closing(create_clinic(location, "Benchmark", instrument_text(), LOGIN, synthetic=True)[0]) as clinic:
        import_cohort(clinic, synthetic_cohort(rows, seed=5), "Synthetic")
        publish_default(clinic)
    return location


def publish_weighted(location):
    with closing(open_clinic(location, LOGIN)) as clinic:
        study, _ = load_study(clinic, Settings(methods=("cap", "knn", "weighted"), most_tested=SMALL), quiet)
        proposal = propose(clinic, evaluate_and_keep(clinic, study, quiet), "weighted")
        publish(clinic, proposal, replacing=current_reference(clinic).id)
    return location


def take_tour(folder, location):
    headless = sys.platform == "linux" and "DISPLAY" not in os.environ
    started = time.time()
    ran = run_process(
        [sys.executable, "-m", "tests.benchmarks._tour", location],
        REHABLENS_HOME=str(folder),
        **({"QT_QPA_PLATFORM": "offscreen"} if headless else {}),
    )
    report = json.loads(ran.output)
    return report | {"launch": report["usable"] - started, "megabytes": ran.megabytes}


def measure(folder):
    take_tour(folder, "demo")  # builds it
    launch = min(take_tour(folder, "demo")["launch"] for _ in range(5))
    imports = [sys.executable, "-c", "import os, PySide6.QtWidgets, pandas, sqlalchemy; os._exit(0)"]
    peer = best_of(lambda: subprocess.run(imports, check=True))
    yield Result("Launch to a first estimate", launch, peer, "three imports", at_least=1 / 1.5)

    reports = {rows: take_tour(folder, build(folder, rows)) for rows in (SMALL, LARGE, HUGE)}
    for rows, report in reports.items():
        yield Result(f"Key press, 95th percentile, {rows:,}", report["key"], at_most=0.016)
    key = take_tour(folder, publish_weighted(str(folder / f"clinic-{HUGE}")))["key"]
    yield Result(f"Key press with weighted published, {HUGE:,}", key, at_most=0.016)
    for step, (took, stall) in reports[LARGE]["tour"].items():
        scaled = reports[SMALL]["tour"][step][0] * LARGE / SMALL
        yield Result(f"{step}, {LARGE:,}", took, scaled, f"if linear from {SMALL:,}", at_least=1)
        yield Result("  longest stall", stall, at_most=0.1)
    for rows, report in reports.items():
        yield Result(f"Peak memory over all that, {rows:,}", report["megabytes"], at_most=1_000, unit="MB")
