"""A head office and a workstation that import the same extract, and then keep in step."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from db import schema
from db.access.opening import open_clinic
from db.engine.bulk import count_rows
from db.records.drafts import Draft, save_draft
from tests.benchmarks._clinics import (
    LARGE,
    LOGIN,
    at,
    clinic_of,
    extracts,
    first_import,
    new_clinic,
    rehablens,
)
from tests.benchmarks.timing import Result


def beside_a_typist(location, *args):
    """The command's run, and the longest that a draft took to save meanwhile."""
    with closing(open_clinic(str(location), LOGIN)) as clinic, ThreadPoolExecutor() as pool:
        running, draft, waits = pool.submit(rehablens, *args, *at(location)), Draft(), []
        while not running.done():
            start = time.perf_counter()
            draft = save_draft(clinic, draft)
            waits.append(time.perf_counter() - start)
            time.sleep(0.1)
    return running.result(), max(waits)


def measure(folder):
    (first, more), (imported, published) = extracts(LARGE), first_import(LARGE)
    office, station, backup = (
        clinic_of(LARGE, folder),
        new_clinic(folder / "station"),
        folder / "station.backup",
    )
    with closing(open_clinic(str(office), LOGIN)) as clinic, clinic.reading() as connection:
        yield Result(
            "Assessments for each client", count_rows(connection, schema.assessments) / LARGE, unit=""
        )
    import_time = min(imported.seconds, rehablens("import", first, *at(station)).seconds)
    yield Result(f"The first import, {LARGE:,} clients", import_time)
    yield Result("  publishing from it", published.seconds)

    def against_the_import(work, ran, most):
        yield Result(work, ran.seconds)
        yield Result("  as a multiple of the first import", ran.seconds / import_time, at_most=most, unit="×")
        yield Result("  memory", ran.megabytes, at_most=1_000, unit="MB")

    rehablens("backup", backup, *at(station))
    ran = rehablens("merge", backup, *at(office))
    yield from against_the_import("Merging a workstation that imported the same extract", ran, 2)
    ran = rehablens("import", more, "--publish", *at(station))
    yield from against_the_import("Importing 1% more there, and publishing", ran, 1 / 2)
    rehablens("backup", backup, *at(station))
    ran, wait = beside_a_typist(office, "merge", backup)
    yield from against_the_import("The weekly merge of that, 99% already held", ran, 1 / 3)
    yield Result("  the longest that a draft waited", wait, at_most=1)
