"""What an erasure leaves behind, to keep its client out: `erasures.traces`, and in a reference file."""

from datetime import date
from uuid import UUID

from db.formats.stored import Format, Stored


class Identity(Stored, array_like=True):
    client_id: bytes
    name: bytes
    birth_date: bytes


class RemovedCase(Stored, array_like=True):
    size: int
    row: int
    rest: bytes


class Erasure(Stored):
    id: UUID
    clients: list[UUID]
    day: date
    identities: list[Identity]
    cuts: list[RemovedCase]
    misfiled: list[UUID]


ERASURE = Format(Erasure)
