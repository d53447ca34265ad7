"""Records under the wrong person: merging and unmerging clients, and moving a record."""

from dataclasses import dataclass
from uuid import UUID, uuid5

from sqlalchemy import Connection, insert, select

from core.errors import UserError
from db.clinic import ChangedElsewhereError, Clinic
from db.records.assessments import Record, is_assessed_on
from db.records.clients import Client, read_client, read_entry
from db.records.course.given_outcomes import carry_outcome
from db.records.course.validity import kept_possible
from db.records.discharges import Discharge, day_is_taken
from db.records.mergers import family
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.records.referrals import follow_assessments
from db.schema import assessments, discharges, imports, live, mergers, signatures


@dataclass(frozen=True)
class MergedEntry:
    """Another entry of a person, with the details that it was given."""

    client: Client
    made: Stamp


def merge_clients(clinic: Clinic, survivor: Client, duplicate: Client) -> None:
    """From now on the two are one person, known by the survivor's details."""
    with clinic.changing("clients_merged", client=survivor.id) as change:
        connection = change.connection
        kept, other = read_client(connection, survivor.id), read_client(connection, duplicate.id)
        if kept.id == other.id:
            raise UserError("These two are already one client.")
        clinic.log(connection, "clients_merged", client=other.id)
        with kept_possible(clinic, change, kept.id, other.id):
            change.add(mergers, client=other.id, survivor=kept.id)


def unmerge_client(clinic: Clinic, entry: MergedEntry) -> None:
    """The entry takes back its own records. Those made since the merger stay where they were made."""
    client = entry.client.id
    with clinic.changing("clients_unmerged", client=client) as change:
        query = select(mergers).where(live(mergers), mergers.c.client.in_(family(change.connection, client)))
        standing = change.connection.execute(query).all()
        undone = [row for row in standing if row.client == client]
        if not undone:
            raise ChangedElsewhereError("Someone else has already unmerged these clients.")
        # And any merger the other way round, from another workstation.
        others = {row.survivor for row in undone}
        for row in undone + [row for row in standing if row.client in others and row.survivor == client]:
            change.retire(row.id)
        for other in others:
            clinic.log(change.connection, "clients_unmerged", client=other)


def merged_entries(connection: Connection, client: Client) -> list[MergedEntry]:
    others = family(connection, client.id) - {client.id}
    rows = connection.execute(with_stamp(mergers).where(mergers.c.client.in_(others), live(mergers)))
    stamps = {row.client: as_stamp(row) for row in rows}
    return [MergedEntry(read_entry(connection, entry), made) for entry, made in stamps.items()]


def move_record(clinic: Clinic, record: Record | Discharge, to: Client, reason: str) -> None:
    """Supersede it by a copy under the right client. The copy keeps its author, time and result."""
    table = assessments if isinstance(record, Record) else discharges
    with clinic.changing("record_moved_away", client=record.client.id) as change:
        connection, to = change.connection, read_client(change.connection, to.id)
        if to.id in family(connection, record.client.id):
            raise UserError("The record is already this client's.")
        row = connection.execute(select(table).filter_by(id=record.id).where(live(table))).first()
        if row is None:
            raise ChangedElsewhereError("Someone else has changed this record. Open it again to see how.")
        if (
            day_is_taken(connection, to.id, record.date, record.disposition)
            if isinstance(record, Discharge)
            else row.date and is_assessed_on(connection, to.id, row.date)
        ):
            raise UserError(f"{to.title} already has such a record dated {row.date}.")
        clinic.log(connection, "record_moved_here", client=to.id)
        # Two workstations that make the same move make the same copy.
        copy = row._asdict() | {"id": uuid5(record.id, to.id.hex), "client": to.id}
        if isinstance(record, Record) and record.result:
            copy["region"] = to.region  # it was the wrong client's
        if connection.scalar(select(imports.c.id).filter_by(event=row.event)):
            copy["event"] = change.event  # no file says this, so it must not go with one that is withdrawn
        change.retire(record.id, successor=copy["id"], reason=reason)
        with kept_possible(clinic, change, to.id):
            connection.execute(insert(table), copy)
        if table is assessments:
            copy_signature(connection, record.id, copy["id"])
            carry_outcome(change, (row.client, row.date), (to.id, row.date))
            follow_assessments(change)


def copy_signature(connection: Connection, assessment: UUID, copy: UUID) -> None:
    for row in connection.execute(select(signatures).filter_by(assessment=assessment)).all():
        values = row._asdict() | {"id": uuid5(copy, "signature"), "assessment": copy}
        connection.execute(insert(signatures), values)
