"""A head office and a workstation that import the same extract, and then keep in step."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from db import schema
from db.access.opening import open_clinic
from db.analysis.references import current_reference, publish_default
from db.caseload.worklists import Due, list_clients
from db.engine.bulk import count_rows
from db.records.assessments import strike_out
from db.records.clients import edit_client, find_client
from db.records.drafts import Draft, save_draft
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.benchmarks._clinics import (
    LARGE,
    LOGIN,
    SOMEONE,
    at,
    clinic_of,
    extracts,
    first_import,
    new_clinic,
    rehablens,
)
from tests.benchmarks.timing import Result
from tests.visits import complete_draft, sign_draft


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


def work_a_week(clinic):
    """A large team's: 1,000 clients assessed, half of them referred, and one record in ten corrected."""
    on_service = list_clients(clinic, Due(), most=None).entries
    reference = current_reference(clinic)
    for number, entry in enumerate(random.Random(1).sample(on_service, min(1_000, len(on_service)))):
        client = find_client(clinic, entry.client)
        draft = complete_draft(client, decision="refer" if number % 2 else "do_not_refer")
        record = sign_draft(clinic, draft, reference)
        if number % 20 == 0:
            strike_out(clinic, record, "In error")
        elif number % 20 == 1:
            edit_client(clinic, client, replace(client, name=f"{client.name} Junior"))
    publish_default(clinic)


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

    def merging(work, most):
        rehablens("backup", backup, *at(station))
        ran, wait = beside_a_typist(office, "merge", backup)
        yield from against_the_import(work, ran, most)
        yield Result("  the longest that a draft waited", wait, at_most=1)

    yield from merging("Merging a workstation that imported the same extract", 2)
    ran = rehablens("import", more, "--publish", *at(station))
    yield from against_the_import("Importing 1% more there, and publishing", ran, 1 / 2)
    yield from merging("The weekly merge of that, 99% already held", 1 / 3)
    with closing(open_clinic(str(station), LOGIN)) as clinic:
        work_a_week(clinic)
        yield from merging("A week of signing, correcting, referring and publishing", 1 / 3)
        withdraw_import(clinic, past_imports(clinic)[0])
        yield from merging("A week that withdraws the import of 1%", None)
    rehablens("erase", SOMEONE, "--reason", "Asked", "--yes", *at(station))
    yield from merging("A week with an erasure", None)
