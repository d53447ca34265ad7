"""A client's wish not to be anyone's neighbour."""

from uuid import UUID

import numpy as np
from sqlalchemy import Connection, select

from core.columns import Bits
from core.errors import UserError
from core.records.matching.hashing import keys_of_clients
from db.changes import Change
from db.clinic import Clinic
from db.erased import erasures_in
from db.records.clients import read_client
from db.records.mergers import people
from db.schema import live, opt_outs


def opt_out(clinic: Clinic, client: UUID) -> None:
    with clinic.changing("opted_out", client=client) as change:
        change.add(opt_outs, client=read_client(change.connection, client).id)


def opt_in(clinic: Clinic, client: UUID) -> None:
    with clinic.changing("opted_in", client=client) as change:
        theirs = people(change.connection, [client]).own(opt_outs)
        for record in change.connection.scalars(select(opt_outs.c.id).where(theirs, live(opt_outs))).all():
            change.retire(record)


def opted_out(connection: Connection) -> set[UUID]:
    return set(connection.scalars(select(opt_outs.c.client).where(live(opt_outs))))


def keep_opt_outs(change: Change, clients: set[UUID]) -> None:
    """A restore must not take back what a client has asked for since."""
    for client in clients - opted_out(change.connection):
        change.add(opt_outs, client=client)


def unwilling(connection: Connection) -> Bits:
    """The keys of all who have opted out or been erased."""
    persons = people(connection)
    out = set(map(persons.survivor, opted_out(connection)))
    out |= {entry for entry, survivor in persons.survivors.items() if survivor in out}
    return keys_of_clients(out | {client for each in erasures_in(connection) for client in each.clients})


def check_willing(connection: Connection, keys: Bits) -> None:
    """Before a reference with these cases is put in use."""
    if np.isin(keys, unwilling(connection)).any():
        raise UserError(
            "One of these clients has since opted out or been erased. Evaluate again, and publish that."
        )
