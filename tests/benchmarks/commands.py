"""Every command as a whole process, from 25,000 to 250,000 clients; and the import against pandas."""

import sys

from tests.benchmarks.timing import Result, run_process

SMALL, LARGE, HUGE = 25_000, 250_000, 1_000_000
# One plain table without an index, by each of the two ways in which pandas can reach SQLite.
PANDAS = "import pandas, {0}; pandas.read_csv({1!r}).to_sql('cohort', {0}.{2}, index=False)"
WAYS = {"sqlalchemy": "create_engine('sqlite:///{}')", "sqlite3": "connect('{}')"}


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
        "rekey": ("rekey", *clinic),
        "backup": ("backup", backup, *clinic),
        "restore": ("restore", backup, *restored),
        "merge": ("merge", backup, *other),
    }
    return {name: rehablens(*args) for name, args in commands.items()}


def measure(folder):
    small, large, huge = (run_all(folder / str(rows), rows) for rows in (SMALL, LARGE, HUGE))
    for module, way in WAYS.items():
        script = PANDAS.format(module, str(folder / str(LARGE) / "cohort.csv"), way.format(folder / module))
        peer = run_process([sys.executable, "-c", script]).seconds
        yield Result(f"import, {LARGE:,}", large["import"].seconds, peer, f"pandas by {module}", at_least=1)
    linear, times = f"if linear from {SMALL:,}", LARGE / SMALL
    for name, ran in large.items():
        yield Result(f"{name}, {LARGE:,}", ran.seconds, small[name].seconds * times, linear, at_least=1)
        yield Result("  memory", ran.megabytes, small[name].megabytes * times, linear, at_least=1, unit="MB")
        yield Result(f"  memory, {HUGE:,}", huge[name].megabytes, at_most=1_000, unit="MB")
