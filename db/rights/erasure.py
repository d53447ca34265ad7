"""Erasing a client, here and wherever the news of it arrives."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import Connection, select

from core.errors import UserError
from core.progress import Progress, quiet
from core.saving import save_bytes
from db import schema
from db.access.keyring import finish_key_change, key_change_waits, own_slot, refresh_key_file
from db.changes import Change
from db.clinic import Clinic
from db.engine.folders import DATABASE
from db.engine.key_file import add_key
from db.engine.keys import Ring, seal, unseal
from db.erased import Erasure, cuts_of, erasures_in
from db.formats.erasures import ERASURE
from db.records.mergers import family
from db.rights.entries import entries_of
from db.rights.purge import Purged, names_any, purge
from db.rights.scrubbing import compact

_NOTE, _PURPOSE = f"{DATABASE}-erasures", b"RehabLens erasures"


def erase_client(clinic: Clinic, client: UUID, reason: str, progress: Progress = quiet) -> bool:
    """Returns whether the database's free space has been cleared too. See `scrub`."""
    if not (reason := " ".join(reason.split())):
        raise UserError("Give the reason for erasing this client.")
    with clinic.writing("supervisor") as connection:
        entries = entries_of(connection, client)
        names = select(schema.clients.c.name).where(schema.clients.c.client.in_(entries))
        if names_any(reason, connection.scalars(names).all()):
            raise UserError("The reason stays in the audit log, so leave the client's name out of it.")
        person = family(connection, client)
        # What a withdrawn import left under their id may be someone else's, who must not be erased elsewhere.
        if leftovers := entries - person:
            purge(connection, leftovers, [])
        _forget(clinic, clinic.log(connection, "client_erased", detail=reason), person)
        progress(0.5)  # the last chance to cancel
    return scrub(clinic)


def take_erasures(clinic: Clinic, connection: Connection, erasures: Sequence[Erasure]) -> int:
    """Carry out those that are news here, and return how many clients that removed. Then call `scrub`."""
    if not (new := unknown_erasures(connection, erasures)):
        return 0
    change = clinic.log(connection, "erasures_received")
    for erasure in new:
        _keep(change, erasure)
    return _forget(clinic, change, _clients(new), _misfiled(new)).people


def purge_copy(connection: Connection, erasures: Sequence[Erasure]) -> int:
    """The same in a backup's working copy, before anything is taken from it. It leaves no event."""
    if not (new := unknown_erasures(connection, erasures)):
        return 0
    return purge(connection, _clients(new), cuts_of(erasures), _misfiled(new)).people


def scrub(clinic: Clinic) -> bool:
    """Clear what an erasure has left in free space and the journal. False if that could not be done now.

    An encrypted file is rewritten under its new key in any case, when it is next alone, so a kill or a
    failure here only delays it.
    """
    with suppress(UserError):
        _note_erasures(clinic)
    with suppress(UserError):
        if not (key_change_waits(clinic) and finish_key_change(clinic)):
            compact(clinic.engine, schema.metadata.sorted_tables)
        return True
    return False


def noted_erasures(folder: Path, ring: Ring) -> list[Erasure]:
    """Those of a clinic whose database can no longer be read."""
    with suppress(OSError, ValueError):
        noted = msgspec.msgpack.decode(unseal((folder / _NOTE).read_bytes(), ring, _PURPOSE))
        return [ERASURE.from_msgpack(each, Erasure) for each in noted]
    return []


def _note_erasures(clinic: Clinic) -> None:
    """Beside the database, so that restoring an older backup over its ruins brings nobody back."""
    if clinic.key and clinic.folder:
        with clinic.writing() as connection:
            refresh_key_file(clinic, connection)  # or it would lack the key that opens the note
            noted = msgspec.msgpack.encode(connection.scalars(select(schema.erasures.c.traces)).all())
            sealed = seal(noted, own_slot(clinic, connection).ring, _PURPOSE)
            save_bytes(sealed, clinic.folder / _NOTE, own=True)


def _forget(
    clinic: Clinic, change: Change, clients: Collection[UUID], misfiled: Collection[UUID] = ()
) -> Purged:
    connection, before = change.connection, erasures_in(change.connection)
    found = purge(connection, clients, cuts_of(before), misfiled)
    for other in found.others:
        clinic.log(connection, "erasures_received", client=other)
    # What only this clinic knew of them must reach the others too.
    identities = set(found.identities) - {identity for each in before for identity in each.identities}
    if identities or found.cuts or {*found.clients, *found.misfiled} - _clients(before) - _misfiled(before):
        traces = found.identities, found.cuts, found.misfiled
        _keep(change, Erasure(uuid4(), found.clients, date.today(), *traces))
    if clinic.key and clinic.folder:
        add_key(connection, own_slot(clinic, connection).ring)
    return found


def _keep(change: Change, erasure: Erasure) -> None:
    change.add(schema.erasures, id=erasure.id, traces=ERASURE.to_msgpack(erasure))


def unknown_erasures(connection: Connection, erasures: Sequence[Erasure]) -> list[Erasure]:
    held = set(connection.scalars(select(schema.erasures.c.id)))
    return [erasure for erasure in erasures if erasure.id not in held]


def _clients(erasures: Sequence[Erasure]) -> set[UUID]:
    return {client for erasure in erasures for client in erasure.clients}


def _misfiled(erasures: Sequence[Erasure]) -> set[UUID]:
    return {record for erasure in erasures for record in erasure.misfiled}
