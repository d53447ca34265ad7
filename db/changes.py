"""Adding and retiring records, under the audit event of their transaction."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Table, insert, select

from core.errors import UserError
from db import schema


class ChangedElsewhereError(UserError):
    """Someone else changed the record after this user read it."""


@dataclass(frozen=True)
class Change:
    """One user action: a transaction, and the audit event that is committed with it."""

    connection: Connection
    event: UUID

    def add(self, table: Table, **values: Any) -> UUID:
        record: UUID = values.pop("id", None) or uuid4()
        self.connection.execute(insert(table), {"id": record, "event": self.event, **values})
        return record

    def retire(self, record: UUID, *, successor: UUID | None = None, reason: str = "") -> None:
        """Supersede or strike out a record, unless someone else already has."""
        if self.connection.scalar(select(schema.retirements.c.id).filter_by(record=record).limit(1)):
            raise ChangedElsewhereError("Someone else has changed this record. Open it again to see how.")
        # Copies that a merge brought in go the same way, or one would take the record's place.
        copies = select(schema.duplicates.c.record).filter_by(original=record)
        copies = copies.where(schema.duplicates.c.record.not_in(select(schema.retirements.c.record)))
        for each in (record, *self.connection.scalars(copies)):
            self.add(schema.retirements, record=each, successor=successor, reason=reason)
