"""The evaluate command against a script, the K curve against R's knn.cv, and loading a reference."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import resources
from core.evaluation.kcurve import k_curve
from core.instruments.instrument import rai_hc
from core.prediction.published_cases import PublishedCases
from core.records.synthetic.cohorts import DEMO_ROWS, synthetic_cohort
from db.formats.references import pack_cases, unpack_cases
from tests.benchmarks.timing import Result, best_of
from tests.evaluations import study_of

HERE = Path(__file__).parent
MAX_K = 50


def python(*args):
    subprocess.run([sys.executable, *args], cwd=HERE.parents[1], capture_output=True, check=True)


def with_r(training, folder):
    items = training.pattern[:, None] >> np.arange(19, dtype=np.uint64) & np.uint64(1)
    np.savetxt(folder / "training.txt", np.column_stack([training.outcome, items]), fmt="%d")
    script = f"""
        a <- as.matrix(read.table("training.txt")) + 0; x <- a[, -1]; y <- factor(a[, 1])
        cat(system.time(for (k in 1:{MAX_K}) mean(class::knn.cv(x, y, k = k) != y))[3])
    """
    return float(subprocess.check_output(["Rscript", "-e", script], cwd=folder))


def measure(folder):
    cohort = folder / "cohort.csv"
    python("-m", "app", "demo-cohort", "--output", cohort)
    yield Result(
        f"rehablens evaluate, whole process, {DEMO_ROWS:,} clients",
        best_of(partial(python, "-m", "app", "evaluate", cohort, "--format", "csv")),
        best_of(
            partial(
                python, HERE / "_evaluate_peer.py", cohort, resources.FOLDER / "instruments" / "rai-hc.toml"
            )
        ),
        "pandas and scikit-learn",
        at_least=3,
    )
    if shutil.which("Rscript"):
        training = study_of(synthetic_cohort(2_500)).whole
        ours = best_of(partial(k_curve, "", training))
        yield Result(
            f"K curve, 1 to {MAX_K}, 2,500 clients", ours, with_r(training, folder), "R knn.cv", at_least=100
        )
    for rows in (DEMO_ROWS, 1_000_000):
        cases = PublishedCases.of(rai_hc(), study_of(synthetic_cohort(rows)).cases, with_age=False)
        blob = pack_cases(cases, cases.pattern)
        yield Result(f"Unpack a reference of {rows:,} cases", best_of(partial(unpack_cases, blob)))
