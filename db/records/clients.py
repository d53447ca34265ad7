"""Reading, adding and editing clients, and the regions that they are in."""

from dataclasses import dataclass, fields
from datetime import date
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Select, select

from core.errors import UserError
from core.records.matching.identity import client_uuid, search_text
from core.records.matching.spelling import as_region
from db import schema
from db.clinic import Change, Clinic
from db.erased import is_erased
from db.records.assignments import assign
from db.records.course.validity import kept_possible
from db.records.mergers import people

_clients = schema.clients.c


class NotOnFileError(UserError):
    pass


@dataclass(frozen=True)
class Details:
    client_id: str
    name: str
    birth_date: date | None
    sex: str
    region: str


@dataclass(frozen=True)
class Client(Details):
    id: UUID  # the same for good
    version: UUID  # of these details

    @property
    def title(self) -> str:
        return self.name or self.client_id


DETAILS = [_clients[field.name] for field in fields(Details)]
# Live clients, each row as the fields of a Client.
_CLIENTS: Select[*tuple[Any, ...]] = select(*DETAILS, _clients.client, _clients.id).where(
    schema.live(schema.clients)
)


def read_client(connection: Connection, client: UUID) -> Client:
    """If this entry has been merged, the one that stands for the person."""
    return read_entry(connection, people(connection, [client]).survivor(client))


def read_entry(connection: Connection, client: UUID) -> Client:
    # A merge can leave two versions until someone chooses. This is the one that `history` takes too.
    row = connection.execute(_CLIENTS.where(_clients.client == client).order_by(_clients.id)).first()
    if row is None:
        raise NotOnFileError(
            "This client is no longer on file: they were erased, or their import was withdrawn."
        )
    return Client(*row)


def find_client(clinic: Clinic, client: UUID) -> Client:
    with clinic.changing("client_viewed", client=client) as change:
        return read_client(change.connection, client)


def add_client(clinic: Clinic, details: Details, clinician: UUID | None = None) -> Client:
    born = details.birth_date.isoformat() if details.birth_date else ""
    client = UUID(bytes=client_uuid(details.client_id, details.name, born))
    with clinic.reading() as connection:
        # These were once the details of somebody else, since corrected, or of someone who was erased.
        taken = connection.execute(_CLIENTS.where(_clients.client == client)).first()
        if taken or is_erased(connection, client):
            client = uuid4()
    with clinic.changing("client_added", client=client) as change:
        _require_free_id(change.connection, details.client_id)
        if clinician:
            assign(change, client, clinician)
        return _add_version(change, client, details)


def edit_client(clinic: Clinic, client: Client, details: Details) -> Client:
    with clinic.changing("client_edited", client=client.id) as change:
        if details.client_id != client.client_id:
            _require_free_id(change.connection, details.client_id)
        with kept_possible(clinic, change, client.id):
            edited = _add_version(change, client.id, details)
            change.retire(client.version, successor=edited.version)
        return edited


def _add_version(change: Change, client: UUID, details: Details) -> Client:
    if not details.client_id or not details.region:
        raise UserError("A client needs an id and a region.")
    values = {field.name: getattr(details, field.name) for field in fields(Details)}
    values["region"] = as_region(details.region, regions_in(change.connection))
    search = search_text(details.client_id, details.name)
    version = change.add(schema.clients, client=client, search=search, **values)
    return Client(**values, id=client, version=version)


def _require_free_id(connection: Connection, client_id: str) -> None:
    if row := connection.execute(_CLIENTS.where(_clients.client_id == client_id)).first():
        raise UserError(
            f"The id {client_id} is taken by {row.name}." if row.name else f"The id {client_id} is taken."
        )


def known_regions(clinic: Clinic) -> list[str]:
    with clinic.reading() as connection:
        return regions_in(connection)


def regions_in(connection: Connection) -> list[str]:
    query = select(_clients.region).where(schema.live(schema.clients), _clients.region != "").distinct()
    return sorted(connection.scalars(query))
