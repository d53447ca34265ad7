"""Bringing a cohort into a clinic. An import only adds, in one transaction."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from core.columns import UNKNOWN, Bits, iso_dates
from core.errors import UserError
from core.files.choices import Choices
from core.files.existing import ExistingRecords
from core.files.import_plan import CONFLICTS, Comparison, ImportCounts, RowState, compare, with_lasting_ids
from core.files.reading import Reading
from core.progress import Progress, part, quiet
from core.records.cohort import Cohort
from core.records.matching.hashing import keys_of, mixed
from core.records.matching.identity import client_uuid, search_text
from core.records.matching.sameness import ASSESSMENT, CLIENT, DISCHARGE, given, statements
from db import schema
from db.actions import CHANGES_NOBODY
from db.caseload.summary import catch_up, take_in_import
from db.clinic import Change, Clinic
from db.engine.arrays import Uuids, add_records
from db.erased import without_erased
from db.formats.imports import CHOICES, DETAILED, SUMMARY, pack_hashes
from db.instruments import check_in_force
from db.records.provenance import Cause
from db.settings import read_setting, write_setting
from db.transfer.coverage import Coverage, coverage
from db.transfer.existing import load_existing
from db.transfer.reference_file import recognise_own_clients


@dataclass(frozen=True, eq=False)
class ImportPlan:
    """What an import will do, so long as the clinic's audit log has no more than `events`."""

    events: int
    held: ExistingRecords
    found: Comparison
    covered: Coverage
    counts: ImportCounts


def import_cohort(
    clinic: Clinic, cohort: Cohort, file_name: str, progress: Progress = quiet, plan: ImportPlan | None = None
) -> ImportCounts:
    """Add what the clinic lacks. If anything disagrees with what it holds, nothing is added.

    `plan` is this cohort's, and spares writers the wait while it is set beside the clinic again.
    """
    check_kind(clinic, synthetic=cohort.synthetic)
    with clinic.writing("supervisor") as connection:
        if plan is None or plan.events != _events(connection):
            plan = _plan(
                clinic, connection, cohort, load_existing(connection, cohort, part(progress, 0, 0.15))
            )
        held, found, covered = plan.held, plan.found, plan.covered
        if counts := plan.counts:
            catch_up(clinic, connection)
            change = clinic.log(connection, "file_imported", detail=file_name)
            uuids = _add_clients(change, found, held, part(progress, 0.15, 0.45))
            _add_assessments(change, found, held, uuids, part(progress, 0.45, 0.8))
            _add_discharges(change, found, uuids, part(progress, 0.8, 0.85))
            covered.add(change, keys_of(uuids))
            summary, hashes = SUMMARY.to_json(counts), pack_hashes(_hashes(found, uuids))
            change.add(schema.imports, file_name=file_name, summary=summary, marks=hashes)
            take_in_import(clinic, connection, found, uuids)
        progress(1)  # the last chance to cancel
    if counts:
        recognise_own_clients(clinic)
    return counts


def check_kind(clinic: Clinic, *, synthetic: bool) -> None:
    if synthetic and not clinic.synthetic:
        raise UserError("This file holds synthetic data, which never go into a real clinic. Use the demo.")
    if clinic.synthetic and not synthetic:
        raise UserError(
            "The demo clinic is not encrypted and takes only synthetic files, such as those that "
            "`rehablens demo-cohort` writes. Create a clinic for real records."
        )


def plan_import(clinic: Clinic, reading: Reading, progress: Progress = quiet) -> tuple[Reading, ImportPlan]:
    """The reading, with the rows that disagree with the clinic as problems; and the plan for the others."""
    check_kind(clinic, synthetic=reading.matched.synthetic)
    with clinic.reading("supervisor") as connection:
        held = load_existing(connection, reading.cohort, part(progress, 0, 0.7))
        while (found := compare(reading.cohort, held)).conflicts:
            progress(0.9)
            reading = reading.with_conflicts(found)
        return reading, _plan(clinic, connection, reading.cohort, held, found)


def _plan(
    clinic: Clinic,
    connection: Connection,
    cohort: Cohort,
    held: ExistingRecords,
    found: Comparison | None = None,
) -> ImportPlan:
    check_in_force(clinic, connection)
    cohort, erased = without_erased(connection, with_lasting_ids(cohort))
    if found is None or erased:
        found = compare(cohort, held)
    if found.conflicts:
        raise UserError(f"Nothing was imported. {CONFLICTS[found.conflicts[0]][1]}")
    covered = coverage(connection, found, held)
    counts = replace(
        found.counts, erased=erased, followed=covered.extended, gap=covered.gap, outlasting=covered.outlasting
    )
    return ImportPlan(_events(connection), held, found, covered, counts)


def _events(connection: Connection) -> int:
    """How many may have changed a record."""
    changes = schema.audit.c.action.not_in(CHANGES_NOBODY)
    return connection.execute(select(func.count()).where(changes)).scalar_one()


def remembered_choices(clinic: Clinic) -> Choices:
    with clinic.reading("supervisor") as connection:
        stored = read_setting(connection, "import_choices", dict)
    return CHOICES.load(stored, Choices) if stored else Choices()


def remember_choices(clinic: Clinic, choices: Choices) -> None:
    with clinic.writing("supervisor") as connection:
        write_setting(connection, "import_choices", CHOICES.dump(choices.for_next_time()))


def _add_clients(change: Change, found: Comparison, held: ExistingRecords, progress: Progress) -> Uuids:
    """Returns the UUID of each of the cohort's clients, new or not."""
    clients, new = found.cohort.clients, found.client == UNKNOWN
    uuids = np.empty(len(clients), "S16")
    uuids[~new] = held.clients.client[found.client[~new]]
    fresh = clients.take(new)
    births = iso_dates(fresh.birth_date)
    uuids[new] = np.frombuffer(b"".join(map(client_uuid, fresh.client_id, fresh.name, births)), "S16")

    rows = _in_index_order(new | found.updated, uuids)
    columns = vars(clients.take(rows)) | {"client": uuids[rows], "region": found.regions[rows]}
    columns["search"] = np.array(list(map(search_text, columns["client_id"], columns["name"])), object)
    ids = add_records(change, schema.clients, columns, progress)
    old = held.clients.take(found.client[rows[~new[rows]]])
    supersede(change, old.id[old.live], ids[~new[rows]][old.live], "(completed)")
    return uuids


def _add_assessments(
    change: Change, found: Comparison, held: ExistingRecords, uuids: Uuids, progress: Progress
) -> None:
    table, gaining = found.cohort.assessments, found.gaining
    rows = _in_index_order(gaining | (found.assessments == RowState.NEW), uuids[table.client])
    columns = vars(table.take(rows)) | {"client": uuids[table.client[rows]]}
    ids, gaining = add_records(change, schema.assessments, columns, progress), gaining[rows]
    supersede(change, held.assessments.id[found.twin[rows[gaining]]], ids[gaining], "(completed)")


def _add_discharges(change: Change, found: Comparison, uuids: Uuids, progress: Progress) -> None:
    table = found.cohort.discharges
    table = table.take(_in_index_order(found.discharges == RowState.NEW, uuids[table.client]))
    add_records(
        change,
        schema.discharges,
        vars(table) | {"client": uuids[table.client]},
        progress,
    )


def _in_index_order(chosen: NDArray[np.bool_], uuids: Uuids) -> NDArray[np.intp]:
    """The chosen rows by client, so that the index on it is written from end to end."""
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(uuids.view(">u8")[::2][rows].astype(np.uint64))]


def supersede(change: Change, old: Uuids, new: Uuids, cause: Cause) -> None:
    reasons = np.full(len(old), cause, object)
    add_records(change, schema.retirements, {"record": old, "successor": new, "reason": reasons})


def _hashes(found: Comparison, uuids: Uuids) -> Bits:
    """All that the file says, so that withdrawing another import leaves it standing.

    The details of a new record need none: that record itself shows what the file said.
    """
    keys, table, ended = keys_of(uuids), found.stated.assessments, found.stated.discharges
    assessments = ASSESSMENT.hashes(keys[table.client], vars(table))
    hashes = [keys, mixed(assessments, table.outcome), DISCHARGE.hashes(keys[ended.client], vars(ended))]
    known = found.twin != UNKNOWN
    for name in set(ASSESSMENT.details) - {"outcome"}:
        hashes.append(statements(assessments[known], name, getattr(table, name)[known]))
    people, known = found.stated.clients, found.client != UNKNOWN
    names = np.where(given(people.name), found.cohort.clients.name, "")  # as the clinic spells them
    details = vars(people) | {"name": names, "region": found.stated_regions}
    hashes += [statements(keys[known], name, details[name][known]) for name in CLIENT.details]
    return np.concatenate([[DETAILED], *hashes])
