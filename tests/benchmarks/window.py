"""The window on encrypted clinics with histories, at two sizes: launch, key presses, stalls and memory.

It runs on the display if there is one, and otherwise offscreen.
"""

import json
import os
import subprocess
import sys
import time

from tests.benchmarks._clinics import LARGE, SMALL, clinic_of
from tests.benchmarks.timing import Result, best_of, run_process


def on_display(folder, module, *arguments):
    headless = sys.platform == "linux" and "DISPLAY" not in os.environ
    return run_process(
        [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments],
        REHABLENS_HOME=str(folder),
        **({"QT_QPA_PLATFORM": "offscreen"} if headless else {}),
    )


def take_tour(folder, location, *only_keys):
    started, ran = time.time(), on_display(folder, "_tour", location, *only_keys)
    report = json.loads(ran.output)
    return report | {"launch": report["usable"] - started, "megabytes": ran.megabytes}


def launch_demo(folder):
    started = time.time()
    return float(on_display(folder, "_launch").output) - started


def measure(folder):
    yield Result("The demo's first launch, to a first estimate", launch_demo(folder), at_most=5)
    launch = min(launch_demo(folder) for _ in range(5))
    imports = [sys.executable, "-c", "import os, PySide6.QtWidgets, pandas, sqlalchemy; os._exit(0)"]
    peer = best_of(lambda: subprocess.run(imports, check=True))
    yield Result("Launch to a first estimate", launch, peer, "three imports", at_least=1 / 1.5)

    key = take_tour(folder, "interrai-hc", "only keys")["key"]
    yield Result("Key press, 95th percentile, interRAI HC demo", key, at_most=0.016)

    reports = {rows: take_tour(folder, clinic_of(rows, folder)) for rows in (SMALL, LARGE)}
    for rows, report in reports.items():
        yield Result(f"Sign in to a first estimate, {rows:,}", report["launch"])
        yield Result(f"Key press, 95th percentile, {rows:,}", report["key"], at_most=0.016)
    for step, (took, stall) in reports[LARGE]["tour"].items():
        scaled = reports[SMALL]["tour"][step][0] * LARGE / SMALL
        yield Result(f"{step}, {LARGE:,}", took, scaled, f"if linear from {SMALL:,}", at_least=1)
        yield Result("  longest stall", stall, at_most=0.1)
    for rows, report in reports.items():
        yield Result(f"Peak memory over all that, {rows:,}", report["megabytes"], at_most=1_000, unit="MB")
