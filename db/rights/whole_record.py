"""All that the clinic holds about one person, for them to have a copy."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any
from uuid import UUID

from sqlalchemy import Column, Connection, Row, Table, or_, select

from db import schema
from db.access.late_events import log_now_or_later
from db.actions import Action
from db.clinic import Clinic
from db.formats.drafts import DRAFT
from db.records.clients import DETAILS, Details, read_client
from db.records.drafts import Content
from db.records.mergers import family
from db.records.provenance import Ending, Stamp, as_stamp, with_stamp
from db.records.timeline import Timeline, read_timeline
from db.rights.entries import first_entered


@dataclass(frozen=True)
class WholeRecord:
    """Each list is oldest first."""

    timeline: Timeline
    details: list[tuple[Details, Stamp]]  # every version
    drafts: list[tuple[Content, Stamp]]  # of every user
    assignments: list[tuple[str | None, Stamp]]  # the clinician's name
    access: list[tuple[Action, Stamp]]


def whole_record(clinic: Clinic, client: UUID, file_name: str) -> WholeRecord:
    """The copy itself is the last event that it lists."""
    with clinic.reading("supervisor") as connection:
        client = read_client(connection, client).id
    log_now_or_later(clinic, "record_copied", role="supervisor", client=client, detail=file_name)
    with clinic.reading("supervisor") as connection:
        entries = family(connection, client)
        names = {user.id: user.name for user in connection.execute(select(schema.users))}
        drafts = select(schema.drafts).where(schema.drafts.c.client.in_(entries)).order_by("saved_at")
        details = _rows(connection, schema.clients, entries, *DETAILS)
        assigned = _rows(connection, schema.assignments, entries)
        return WholeRecord(
            _own(read_timeline(clinic, connection, client, date.today())),
            [(Details(*row[: len(DETAILS)]), as_stamp(row)) for row in details],
            [
                (DRAFT.from_json(row.body, Content), Stamp(names[row.user], row.saved_at))
                for row in connection.execute(drafts)
            ],
            [(names.get(row.clinician), as_stamp(row)) for row in assigned],
            [(row.action, Stamp(names[row.user], row.at)) for row in _events(connection, entries)],
        )


def _own(timeline: Timeline) -> Timeline:
    """What was entered for them by mistake, and then moved, is somebody else's."""

    def stayed(ending: Ending | None) -> bool:
        return not ending or ending.kind != "moved"

    theirs = {record.id for record in timeline.records if stayed(record.ending)}
    for record in sorted(timeline.records, key=lambda record: record.made.at, reverse=True):
        if record.ending and record.ending.successor and record.ending.successor not in theirs:
            theirs.discard(record.id)  # an earlier version of one that was moved
    return replace(
        timeline,
        records=[record for record in timeline.records if record.id in theirs],
        discharges=[each for each in timeline.discharges if stayed(each.ending)],
    )


def _rows(connection: Connection, table: Table, entries: set[UUID], *columns: Column[Any]) -> list[Row[Any]]:
    query = with_stamp(table, *columns).where(table.c.client.in_(entries))
    return list(connection.execute(query.order_by(schema.audit.c.at)))


def _events(connection: Connection, entries: set[UUID]) -> list[Row[Any]]:
    """Those that name them, the imports that brought their records, and the exports that held them."""
    audit = schema.audit.c
    exported = (audit.action == "exported_identified") & (audit.at >= first_entered(connection, entries))
    tables = schema.clients, schema.assessments, schema.discharges
    made = (audit.id.in_(select(table.c.event).where(table.c.client.in_(entries))) for table in tables)
    wanted = or_(audit.client.in_(entries), exported, *made)
    return list(connection.execute(select(schema.audit).where(wanted).order_by(audit.at)))
