"""An open clinic with its signed-in user. Every read and write goes through it, and so past the roles."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import Connection, Engine, insert, select

from core.errors import UserError
from core.instruments.instrument import Instrument
from db import schema
from db.actions import Action, changes_caseload
from db.changes import Change as Change
from db.changes import ChangedElsewhereError as ChangedElsewhereError
from db.engine.connections import read_from, write_to
from db.engine.keys import Keyholder
from db.formats.details import Detail
from db.parking import clear_parked, take_in

Role = Literal["clinician", "supervisor"]


class NotAllowedError(UserError):
    pass


@dataclass(frozen=True)
class User:
    id: UUID
    name: str
    role: Role


@dataclass(frozen=True)
class Clinic:
    """Safe to share between threads."""

    engine: Engine
    id: UUID
    name: str
    instrument: Instrument
    synthetic: bool
    user: User
    folder: Path | None  # None on a server
    key: Keyholder | None  # None in the demo, and in a backup

    @contextmanager
    def reading(self, role: Role = "clinician") -> Iterator[Connection]:
        """A consistent view of the clinic. It does not hold up writers."""
        with read_from(self.engine) as connection:
            self._check(connection, role)
            yield connection

    @contextmanager
    def writing(self, role: Role = "clinician", *, hurried: bool = False) -> Iterator[Connection]:
        """A transaction that no other writer overlaps. Only drafts and preferences go unaudited.

        `hurried` is for saving a draft: see `write_to`.
        """
        with write_to(self.engine, hurried=hurried) as connection:
            self._check(connection, role)
            take_in(connection)
            yield connection
        clear_parked(self.engine)

    @contextmanager
    def changing(
        self,
        action: Action,
        *,
        role: Role = "clinician",
        client: UUID | None = None,
        detail: Detail | str = "",
    ) -> Iterator[Change]:
        """An audited transaction."""
        with self.writing(role) as connection:
            yield self.log(connection, action, client=client, detail=detail)

    def note(
        self,
        action: Action,
        *,
        role: Role = "clinician",
        client: UUID | None = None,
        detail: Detail | str = "",
    ) -> None:
        """An audit event that comes with no change."""
        with self.writing(role) as connection:
            self.log(connection, action, client=client, detail=detail)

    def log(
        self,
        connection: Connection,
        action: Action,
        *,
        client: UUID | None = None,
        detail: Detail | str = "",
        at: datetime | None = None,
    ) -> Change:
        """Add an audit event within `writing`, for work whose detail is not known at its start."""
        event, detail = uuid4(), Detail(detail) if isinstance(detail, str) else detail
        who = {"clinic": self.id, "at": at or datetime.now(UTC), "user": self.user.id}
        what = {"action": action, "client": client, **detail.columns()}
        connection.execute(insert(schema.audit), {"id": event, **who, **what})
        if changes_caseload(action, names_client=client is not None):
            connection.execute(insert(schema.stale), {"cause": event})
        return Change(connection, event)

    def close(self) -> None:
        self.engine.dispose()

    def _check(self, connection: Connection, role: Role) -> None:
        # Read afresh each time: a supervisor may have changed the account since it signed in.
        account = connection.execute(select(schema.users).filter_by(id=self.user.id)).one()
        if account.disabled:
            raise NotAllowedError("This account is disabled. Ask a supervisor.")
        if role == "supervisor" and account.role != role:
            raise NotAllowedError("Only a supervisor may do this.")
