"""Whose client each is."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, select

from core.errors import UserError
from core.records.matching.identity import plain_words
from db.clinic import Change, Clinic
from db.records.mergers import People, people
from db.schema import assignments, audit, live, users


@dataclass(frozen=True)
class Colleague:
    id: UUID
    name: str
    available: bool  # they can sign in here


def colleagues(clinic: Clinic) -> list[Colleague]:
    with clinic.reading() as connection:
        return read_colleagues(connection)


def read_colleagues(connection: Connection) -> list[Colleague]:
    """Every account, and the users of workstations that were merged in."""
    found = [Colleague(row.id, row.name, not row.disabled) for row in connection.execute(select(users))]
    return sorted(found, key=lambda colleague: (not colleague.available, plain_words(colleague.name)))


def assign_client(clinic: Clinic, client: UUID, clinician: UUID | None) -> None:
    with clinic.changing("client_assigned", client=client) as change:
        assign(change, client, clinician)


def assign(change: Change, client: UUID, clinician: UUID | None) -> None:
    require_available(change.connection, clinician)
    earlier = select(assignments.c.id).where(
        people(change.connection, [client]).own(assignments), live(assignments)
    )
    for record in change.connection.scalars(earlier).all():
        change.retire(record)
    change.add(assignments, client=client, clinician=clinician)


def require_available(connection: Connection, clinician: UUID | None) -> None:
    if clinician and connection.scalar(select(users.c.disabled).filter_by(id=clinician)) is not False:
        raise UserError("That account is disabled. Choose another colleague.")


def read_assignments(connection: Connection, whose: People) -> dict[UUID, UUID | None]:
    """Each person's clinician. Where a merge has left two, the later counts."""
    query = (
        select(*assignments.c["client", "clinician"])
        .join(audit)
        .where(whose.own(assignments), live(assignments))
    )
    rows = connection.execute(query.order_by(audit.c.at, assignments.c.id))
    return {whose.survivor(client): clinician for client, clinician in rows}


def clinician_of(connection: Connection, client: UUID) -> Colleague | None:
    assigned = read_assignments(connection, people(connection, [client])).values()
    return next((each for each in read_colleagues(connection) if each.id in assigned), None)
