"""The extracts and clinics that the parts share. Each is made once, when first wanted."""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

from core.files.export.writing import write_cohort
from core.records.synthetic.simulation import simulate
from db.engine.keys import Login
from tests.benchmarks.timing import Result, run_process

LOGIN = Login("benchmark", "placeholder password")
LARGE = int(os.environ.get("REHABLENS_BENCHMARK_CLIENTS", 250_000))
SMALL = LARGE // 10
SOMEONE = "SYN000123"
_KEPT = tempfile.TemporaryDirectory()
FOLDER = Path(_KEPT.name)


def rehablens(*args):
    environment = {"REHABLENS_PASSWORD": LOGIN.password, "REHABLENS_HOME": str(FOLDER / "home")}
    return run_process([sys.executable, "-m", "app", *args], **environment)


def at(clinic):
    return "--clinic", clinic, "--user", LOGIN.name


def histories(clients):
    """An extract of named clients who each have three to six assessments, and the next one: 1% as many.

    The next holds all that has happened since, to them and to newcomers. No outcome is given in either.
    """
    pool, random = simulate(2 * clients, 5, until=date.today()), np.random.default_rng(1)
    visits, cut = pool.assessments, np.datetime64(date.today()) - 60
    seen = np.bincount(visits.client[visits.date <= cut], minlength=len(pool.clients))
    chosen = (seen >= 3) & (np.cumsum(seen >= 3) <= clients)
    assert np.count_nonzero(chosen) == clients
    words = np.array(["".join(w).title() for w in random.choice(list("aeioulmnrstdkb"), (20_000, 7))], object)
    ids = np.array([f"SYN{number:06}" for number in np.argsort(np.argsort(~chosen, stable=True))], object)
    names = random.choice(words[:800], len(ids)) + " " + random.choice(words, len(ids))
    pool = replace(pool, clients=replace(pool.clients, client_id=ids, name=names))
    later = chosen | (seen == 0) & (np.arange(len(ids)) < np.flatnonzero(chosen)[-1])
    end = np.sort(visits.date[later[visits.client] & (visits.date > cut)])[seen[chosen].sum() // 100]
    return _between(pool.of(chosen), np.datetime64(date.min), cut), _between(pool.of(later), cut, end)


def _between(cohort, after, until):
    visits, ends = (
        table.take((table.date > after) & (table.date <= until))
        for table in (cohort.assessments, cohort.discharges)
    )
    listed = np.isin(np.arange(len(cohort.clients)), np.concatenate([visits.client, ends.client]))
    return replace(cohort, assessments=visits, discharges=ends).of(listed).ending(until.item())


@cache
def extracts(clients):
    """`histories`, as two CSV files."""
    paths = FOLDER / f"first-{clients}.csv", FOLDER / f"next-{clients}.csv"
    for cohort, path in zip(histories(clients), paths, strict=True):
        write_cohort(cohort, path, "csv", identified=True)
    return paths


def new_clinic(location):
    """Its daily backup is taken at once, so that no timing includes it."""
    rehablens("init", "--synthetic", *at(location))
    rehablens("instrument", "export", FOLDER / "instrument.toml", *at(location))
    return location


@cache
def first_import(clients):
    """The runs of importing the first extract, and then of publishing from it."""
    location = new_clinic(FOLDER / f"clinic-{clients}")
    imported = rehablens("import", extracts(clients)[0], *at(location))
    publish = f"from tests.benchmarks._clinics import publish; publish({str(location)!r})"
    return imported, run_process([sys.executable, "-c", publish])


def publish(location):
    from db.access.opening import open_clinic
    from db.analysis.references import publish_default

    publish_default(open_clinic(location, LOGIN))


def clinic_of(clients, folder):
    """A copy of the encrypted clinic that holds the first extract, with a reference in use."""
    first_import(clients)
    return shutil.copytree(FOLDER / f"clinic-{clients}", folder / f"clinic-{clients}")


def growth(work, small, large):
    """The rows for a process that was run at both sizes."""
    yield Result(work, large.seconds, small.seconds * LARGE / SMALL, f"if linear from {SMALL:,}", at_least=1)
    yield Result("  memory", large.megabytes, at_most=1_000, unit="MB")
