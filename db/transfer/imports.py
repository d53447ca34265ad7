"""Bringing a cohort into a clinic. An import only adds, in one transaction."""

from dataclasses import fields, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Table, select

from core.columns import UNKNOWN, Bits, iso_dates
from core.errors import UserError
from core.files.choices import Choices
from core.files.existing import ExistingRecords, HeldAssessments, HeldClients, HeldDischarges, Records
from core.files.import_plan import CONFLICTS, Comparison, ImportCounts, State, compare, with_lasting_ids
from core.files.reading import Reading
from core.progress import Progress, part, quiet
from core.records.cohort import Cohort
from core.records.hashing import find, keys_of, mixed
from core.records.identity import client_uuid, search_text
from core.records.sameness import ASSESSMENT, CLIENT, DISCHARGE, given, statements
from db import schema
from db.caseload.summary import catch_up, take_in_import
from db.clinic import Change, Clinic
from db.engine.arrays import Uuids, add_records, load_columns
from db.engine.bulk import count_rows
from db.erased import without_erased
from db.formats.imports import CHOICES, SUMMARY
from db.records.given_outcomes import fill_in
from db.records.history import uuid_at
from db.records.mergers import People, people
from db.settings import read_setting, write_setting
from db.transfer.coverage import coverage
from db.transfer.reference_file import recognise_own_clients

R = TypeVar("R", bound=Records)
# Among the marks of each import that marked its assessments' details, as those of format 1 did not.
DETAILED = np.uint64(2)
_COMPLETED = "Completed by an import"
_CHOICES = "import_choices"


def import_cohort(clinic: Clinic, cohort: Cohort, file_name: str, progress: Progress = quiet) -> ImportCounts:
    """Add what the clinic lacks. If anything disagrees with what it holds, nothing is added."""
    check_kind(clinic, synthetic=cohort.synthetic)
    with clinic.writing("supervisor") as connection:
        held = load_held(connection, part(progress, 0, 0.15))
        cohort, erased = without_erased(connection, with_lasting_ids(cohort))
        found = compare(cohort, held)
        if found.conflicts:
            raise UserError(f"Nothing was imported. {CONFLICTS[found.conflicts[0]][1]}")
        covered = coverage(clinic, connection, found, held)
        if counts := replace(found.counts, erased=erased, followed=covered.extended):
            catch_up(clinic, connection)
            change = clinic.log(connection, "file_imported", detail=file_name)
            uuids = _add_clients(change, found, held, part(progress, 0.15, 0.45))
            _add_assessments(change, found, held, uuids, part(progress, 0.45, 0.8))
            _add_discharges(change, found, uuids, part(progress, 0.8, 0.85))
            covered.add(change, keys_of(uuids))
            summary, marks = SUMMARY.to_json(counts), _marks(found, uuids).tobytes()
            change.add(schema.imports, file_name=file_name, summary=summary, marks=marks)
            take_in_import(clinic, change, found.cohort, uuids, found.regions, new=found.client == UNKNOWN)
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


def preview_import(
    clinic: Clinic, reading: Reading, progress: Progress = quiet
) -> tuple[Reading, ImportCounts]:
    """The reading, with the rows that disagree with the clinic as problems; and what the others would add."""
    check_kind(clinic, synthetic=reading.matched.synthetic)
    with clinic.reading("supervisor") as connection:
        held = load_held(connection, part(progress, 0, 0.7))
    while (found := compare(reading.cohort, held)).conflicts:
        progress(0.9)
        reading = reading.with_conflicts(found)
    with clinic.reading("supervisor") as connection:
        cohort, erased = without_erased(connection, with_lasting_ids(reading.cohort))
        found = compare(cohort, held) if erased else found
        followed = coverage(clinic, connection, found, held).extended
    return reading, replace(found.counts, erased=erased, followed=followed)


def remembered_choices(clinic: Clinic) -> Choices:
    with clinic.reading("supervisor") as connection:
        stored = read_setting(connection, _CHOICES, dict)
    return CHOICES.load(stored, Choices) if stored else Choices()


def remember_choices(clinic: Clinic, choices: Choices) -> None:
    with clinic.writing("supervisor") as connection:
        write_setting(connection, _CHOICES, CHOICES.dump(choices.for_next_time()))


def load_held(connection: Connection, progress: Progress = quiet) -> ExistingRecords:
    """Every record but those of withdrawn imports. What a person corrected or struck out stays known."""
    retired = select(schema.retirements.c.record)
    withdrawn = select(schema.imports.c.event).where(schema.imports.c.event.in_(retired))
    by_hand = retired.where(schema.retirements.c.event.not_in(select(schema.imports.c.event)))
    merged = people(connection)

    def load(table: Table, kind: type[R], step: Progress, **derived: ColumnElement[bool]) -> R:
        derived["live"] = schema.live(table)
        names = [field.name for field in fields(kind)]
        query = select(*(derived[n].label(n) if n in derived else table.c[n] for n in names))
        query = query.where(table.c.event.not_in(withdrawn) | table.c.id.in_(by_hand))
        records = kind(**load_columns(connection, query, step, count_rows(connection, table)))
        if table is not schema.clients:
            records = _under_every_entry(records, merged)
        return records.take(np.argsort(~records.live, kind="stable"))

    signed = schema.assessments.c.id.in_(select(schema.signatures.c.assessment))
    held = ExistingRecords(
        load(schema.clients, HeldClients, part(progress, 0, 0.4)),
        load(schema.assessments, HeldAssessments, part(progress, 0.4, 0.95), signed=signed),
        load(schema.discharges, HeldDischarges, part(progress, 0.95, 1)),
    )
    visits, entered = held.assessments, schema.given_outcomes
    said = load_columns(
        connection, select(*entered.c["client", "date", "outcome"]).where(schema.live(entered))
    )
    fill_in(visits.outcome, keys_of(visits.client), visits.date, {**said, "client": keys_of(said["client"])})
    return held


def _under_every_entry(records: R, merged: People) -> R:
    """A merged person's record is known under each of their ids, whichever a file uses for it."""
    if not merged.survivors:
        return records
    entries = np.array([entry.bytes for entry in merged.survivors], "S16")
    copies = [
        (row, other.bytes)
        for row in np.flatnonzero(find(keys_of(records.client), keys_of(entries)) != UNKNOWN).tolist()
        for other in merged.others(uuid_at(records.client, row))
    ]
    more = records.take(np.append(np.arange(len(records)), np.array([row for row, _ in copies], int)))
    more.client[len(records) :] = [other for _, other in copies]
    return more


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
    supersede(change, old.id[old.live], ids[~new[rows]][old.live], _COMPLETED)
    return uuids


def _add_assessments(
    change: Change, found: Comparison, held: ExistingRecords, uuids: Uuids, progress: Progress
) -> None:
    table = found.cohort.assessments
    gaining = np.isin(found.assessments, (State.GAINS_OUTCOME, State.GAINS_DETAILS))
    rows = _in_index_order(gaining | (found.assessments == State.NEW), uuids[table.client])
    columns = vars(table.take(rows)) | {"client": uuids[table.client[rows]]}
    ids, gaining = add_records(change, schema.assessments, columns, progress), gaining[rows]
    supersede(change, held.assessments.id[found.twin[rows[gaining]]], ids[gaining], _COMPLETED)


def _add_discharges(change: Change, found: Comparison, uuids: Uuids, progress: Progress) -> None:
    table = found.cohort.discharges
    table = table.take(_in_index_order(found.discharges == State.NEW, uuids[table.client]))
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


def supersede(change: Change, old: Uuids, new: Uuids, reason: str) -> None:
    reasons = np.full(len(old), reason, object)
    add_records(change, schema.retirements, {"record": old, "successor": new, "reason": reasons})


def _marks(found: Comparison, uuids: Uuids) -> Bits:
    """All that the file says, so that withdrawing another import leaves it standing.

    The details of a new record need none: that record itself shows what the file said.
    """
    keys, table, ended = keys_of(uuids), found.stated.assessments, found.stated.discharges
    assessments = ASSESSMENT.marks(keys[table.client], vars(table))
    marks = [keys, mixed(assessments, table.outcome), DISCHARGE.marks(keys[ended.client], vars(ended))]
    known = found.twin != UNKNOWN
    for name in set(ASSESSMENT.details) - {"outcome"}:
        marks.append(statements(assessments[known], name, getattr(table, name)[known]))
    people, known = found.stated.clients, found.client != UNKNOWN
    names = np.where(given(people.name), found.cohort.clients.name, "")  # as the clinic spells them
    details = vars(people) | {"name": names, "region": found.stated_regions}
    marks += [statements(keys[known], name, details[name][known]) for name in CLIENT.details]
    return np.concatenate([[DETAILED], *marks]).astype("<u8")
