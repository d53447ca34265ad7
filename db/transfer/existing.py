"""What a clinic holds that a file must be set beside."""

from dataclasses import fields
from typing import TypeVar
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, select

from core.files.existing import (
    ExistingAssessments,
    ExistingClients,
    ExistingDischarges,
    ExistingRecords,
    Records,
    meant_by,
)
from core.progress import Progress, part, quiet
from core.records.cohort import Cohort
from core.records.matching.hashing import found_in, keys_of
from db import schema
from db.engine.arrays import load_columns
from db.records.course.given_outcomes import fill_in
from db.records.course.history import uuid_at
from db.records.mergers import FEW, People, people

R = TypeVar("R", bound=Records)


def load_existing(connection: Connection, file: Cohort, progress: Progress = quiet) -> ExistingRecords:
    """Every client, and the records of at least those whom the file may mean.

    Those of withdrawn imports are left out. What a person corrected or struck out stays known.
    """
    retired = select(schema.retirements.c.record)
    withdrawn = select(schema.imports.c.event).where(schema.imports.c.event.in_(retired))
    by_hand = retired.where(schema.retirements.c.event.not_in(select(schema.imports.c.event)))

    def load(table: Table, kind: type[R], whose: People, step: Progress, **derived: ColumnElement[bool]) -> R:
        derived["live"] = schema.live(table)
        names = [field.name for field in fields(kind)]
        query = select(*(derived[n].label(n) if n in derived else table.c[n] for n in names))
        query = query.where(whose.own(table), table.c.event.not_in(withdrawn) | table.c.id.in_(by_hand))
        records = kind(**load_columns(connection, query, step, table if whose.only is None else None))
        records = _under_every_entry(records, whose)
        if not records.live.all():
            order = np.argsort(~records.live, kind="stable")
            for column in vars(records).values():  # in place, since a second copy would be the peak of memory
                column[:] = column[order]
        return records

    clients = load(schema.clients, ExistingClients, People(None, {}), part(progress, 0, 0.4))
    whose, made = people(connection, _only(file, clients)), schema.assessments
    signed = made.c.id.in_(select(schema.signatures.c.assessment))
    visits = load(made, ExistingAssessments, whose, part(progress, 0.4, 0.95), signed=signed)
    discharges = load(schema.discharges, ExistingDischarges, whose, part(progress, 0.95, 1))
    entered = schema.given_outcomes
    said = load_columns(
        connection, select(*entered.c["client", "date", "outcome"]).where(schema.live(entered))
    )
    fill_in(visits.outcome, keys_of(visits.client), visits.date, {**said, "client": keys_of(said["client"])})
    regions = {*visits.region[visits.live], *clients.region[clients.live]} - {""}
    return ExistingRecords(clients, visits, discharges, regions)


def _only(file: Cohort, clients: ExistingClients) -> list[UUID] | None:
    # Ids that are made from a file's content change whenever a row is left out.
    if not file.has_ids or len(file.clients) > FEW:
        return None
    meant = np.unique(clients.client[meant_by(file.clients, clients)])
    return [uuid_at(meant, row) for row in range(len(meant))] if len(meant) <= FEW else None


def _under_every_entry(records: R, merged: People) -> R:
    """A merged person's record is known under each of their ids, whichever a file uses for it."""
    if not merged.survivors:
        return records
    entries = np.array([entry.bytes for entry in merged.survivors], "S16")
    copies = [
        (row, other.bytes)
        for row in np.flatnonzero(found_in(keys_of(records.client), keys_of(entries))).tolist()
        for other in merged.others(uuid_at(records.client, row))
    ]
    more = records.take(np.append(np.arange(len(records)), np.array([row for row, _ in copies], int)))
    more.client[len(records) :] = [other for _, other in copies]
    return more
