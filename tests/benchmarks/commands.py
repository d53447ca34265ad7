"""Every command as a whole process, from 25,000 to 250,000 clients; and the import against pandas."""

import sys

from tests.benchmarks.timing import Result, run_process

SMALL, LARGE, HUGE = 25_000, 250_000, 1_000_000
# One plain table without an index.
PANDAS = """
import sqlite3, sys, pandas
pandas.read_csv(sys.argv[1]).to_sql("cohort", sqlite3.connect(sys.argv[2]), index=False)
"""


def rehablens(*args):
    return run_process([sys.executable, "-m", "app", *args], REHABLENS_PASSWORD="placeholder password")


def run_all(folder, rows):
    folder.mkdir()
    file, backup = folder / "cohort.csv", folder / "saved.backup"
    clinic, other, restored = (("--clinic", folder / name, "--user", "user") for name in "abc")
    for each in (clinic, other):
        rehablens("init", "--synthetic", *each)
    commands = {
        "demo-cohort": ("demo-cohort", "--rows", rows, "--output", file),
        "predict": ("predict", file, "--reference", file, "--output", folder / "predicted.csv"),
        "evaluate": ("evaluate", file),
        "evaluate to PDF": ("evaluate", file, "--output", folder / "report.pdf"),
        "import": ("import", file, *clinic),
        "import again": ("import", file, *clinic),
        "evaluate --clinic": ("evaluate", *clinic),
        "export": ("export", folder / "exported.csv", *clinic),
        "backup": ("backup", backup, *clinic),
        "restore": ("restore", backup, *restored),
        "merge": ("merge", backup, *other),
    }
    return {name: rehablens(*args) for name, args in commands.items()}


def measure(folder):
    small, large, huge = (run_all(folder / str(rows), rows) for rows in (SMALL, LARGE, HUGE))
    peer = run_process(
        [sys.executable, "-c", PANDAS, folder / str(LARGE) / "cohort.csv", folder / "plain.db"]
    )
    yield Result(f"import, {LARGE:,}", large["import"].seconds, peer.seconds, "pandas to_sql", at_least=1)
    linear, times = f"if linear from {SMALL:,}", LARGE / SMALL
    for name, ran in large.items():
        yield Result(f"{name}, {LARGE:,}", ran.seconds, small[name].seconds * times, linear, at_least=1)
        yield Result("  memory", ran.megabytes, small[name].megabytes * times, linear, at_least=1, unit="MB")
        yield Result(f"  memory, {HUGE:,}", huge[name].megabytes, at_most=1_000, unit="MB")
