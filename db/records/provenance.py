"""Who made a record and when, and who ended it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, select

from db.schema import audit, duplicates, retirements, users

EndingKind = Literal["superseded", "moved", "struck_out", "withdrawn", "second_copy"]
# Stored as the reason of a retirement that nobody typed one for, so never rename one.
Cause = Literal["(completed)", "(withdrawn)", "(kept)", "(chosen)"]


@dataclass(frozen=True)
class Stamp:
    by: str
    at: datetime


@dataclass(frozen=True)
class Ending:
    kind: EndingKind
    reason: Cause | str
    made: Stamp
    successor: UUID | None = None


def with_stamp(table: Table, *columns: ColumnElement[Any]) -> Select[Any]:
    """A query for the table's rows, or only these columns of them, which `as_stamp` can read."""
    stamp = users.c.name.label("made_by"), audit.c.at.label("made_at")
    query = select(*(columns or table.c), *stamp).select_from(table)
    return query.join(audit, audit.c.id == table.c.event).join(users, users.c.id == audit.c.user)


def as_stamp(row: Row[Any]) -> Stamp:
    return Stamp(row.made_by, row.made_at)


def read_endings(connection: Connection, records: Sequence[Row[Any]]) -> dict[UUID, Ending]:
    """By record id, how each was retired, if it was. They are all that one person has in a table."""
    keys = {key for record in records for key in (record.id, record.event)}
    query = with_stamp(retirements).where(retirements.c.record.in_(keys))
    retired = {row.record: row for row in connection.execute(query)}
    repeated = set(connection.scalars(select(duplicates.c.record).where(duplicates.c.record.in_(keys))))
    endings = {}
    for record in records:
        if row := retired.get(record.id):
            kind: EndingKind = (
                "superseded" if row.successor in keys else "moved" if row.successor else "struck_out"
            )
            endings[record.id] = Ending(kind, row.reason, as_stamp(row), row.successor)
        elif row := retired.get(record.event):
            endings[record.id] = Ending("withdrawn", row.reason, as_stamp(row))
        elif record.id in repeated:
            endings[record.id] = Ending("second_copy", "", as_stamp(record))
    return endings


def read_arrivals(connection: Connection, records: Sequence[Row[Any]]) -> dict[UUID, Ending]:
    """By record id, how each was moved from another client, if it was."""
    ids = {record.id for record in records}
    query = with_stamp(retirements).where(retirements.c.successor.in_(ids), retirements.c.record.not_in(ids))
    return {row.successor: Ending("moved", row.reason, as_stamp(row)) for row in connection.execute(query)}
