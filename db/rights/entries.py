"""Finding all that is one person's, including what no longer stands."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection, func, select

from core.errors import UserError
from db.clinic import Clinic
from db.records.mergers import family, people
from db.schema import audit, believed_time, clients, live


def client_with_id(clinic: Clinic, client_id: str) -> UUID:
    """Whoever has this id now; or else had it before a correction, or in an import that was withdrawn."""
    query = select(clients.c.client).where(clients.c.client_id == client_id.strip())
    with clinic.reading("supervisor") as connection:
        found = connection.scalars(query.where(live(clients))).all() or connection.scalars(query).all()
        persons = set(map(people(connection, found).survivor, found))
    if not persons:
        raise UserError(f"No client has the id {client_id}.")
    if len(persons) > 1:
        raise UserError(
            f"More than one client has the id {client_id}. Do this from their page in the window."
        )
    return persons.pop()


def entries_of(connection: Connection, client: UUID) -> set[UUID]:
    """Those merged with this one, and any that a withdrawn import made under one of their ids."""
    entries = family(connection, client)
    ids = connection.scalars(select(clients.c.client_id).where(clients.c.client.in_(entries))).all()
    if not ids:
        raise UserError("This client has already been erased.")
    namesakes = set(connection.scalars(select(clients.c.client).where(clients.c.client_id.in_(ids))))
    standing = select(clients.c.client).where(clients.c.client.in_(namesakes), live(clients))
    return entries | (namesakes - set(connection.scalars(standing)))


def first_entered(connection: Connection, entries: set[UUID]) -> datetime:
    query = select(func.min(believed_time())).join_from(clients, audit).where(clients.c.client.in_(entries))
    at: datetime = connection.execute(query).scalar_one()
    return at
