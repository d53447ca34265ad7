"""Importing a cohort file, against pandas reading it into one plain, unindexed SQLite table."""

import sys

from core.instrument import instrument_text
from db.keys import Login
from db.opening import create_clinic
from tests.benchmarks.timing import Result, run_process

LOGIN = Login("Supervisor", "placeholder password")
PEER = """
import sqlite3, sys, pandas
pandas.read_csv(sys.argv[1]).to_sql("cohort", sqlite3.connect(sys.argv[2]), index=False)
"""


def rehablens(*args):
    return run_process([sys.executable, "-m", "app", *args], REHABLENS_PASSWORD=LOGIN.password)


def measure(folder):
    imports = {}
    for rows in (25_000, 250_000):
        file, location = folder / f"{rows}.csv", str(folder / f"clinic-{rows}")
        rehablens("demo-cohort", "--rows", rows, "--output", file)
        create_clinic(location, "Benchmark", instrument_text(), LOGIN, synthetic=True)[0].close()
        clinic = ("--clinic", location, "--user", LOGIN.name)
        imports[rows] = rehablens("import", file, *clinic)

    small, large = imports.values()
    peer = run_process([sys.executable, "-c", PEER, file, folder / "plain.db"])
    yield Result(
        "import 250,000 rows, whole process", large.seconds, peer.seconds, "pandas to_sql", at_least=1
    )
    yield Result("import time, 250,000 over 25,000", large.seconds / small.seconds, at_most=10, unit="×")
    yield Result(
        "import memory, 250,000 over 25,000", large.megabytes / small.megabytes, at_most=10, unit="×"
    )
    yield Result("the same 250,000 rows again", rehablens("import", file, *clinic).seconds)
    yield Result("export 250,000 rows", rehablens("export", folder / "out.csv", *clinic).seconds)
