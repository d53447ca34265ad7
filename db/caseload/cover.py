"""Cover: who has which clients and drafts, and handing them to a colleague."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Select, func, select, update

from core.errors import UserError
from core.records.episodes import Status
from db.access.accounts import disable_account, list_accounts
from db.caseload.summary import catch_up, reading_caseload
from db.clinic import Clinic, User
from db.engine.arrays import add_records, load_columns
from db.formats.details import Detail
from db.records.assignments import Colleague, read_colleagues, require_available
from db.records.clients import Client
from db.records.drafts import client_of_draft
from db.records.mergers import people
from db.schema import assignments, caseload, drafts, live, retirements


@dataclass(frozen=True)
class OpenDraft:
    """Whose it is and for whom. What it says stays its owner's."""

    id: UUID
    client: Client | None
    saved_at: datetime


@dataclass(frozen=True)
class Workload:
    clinician: Colleague | None  # None for the clients who have no clinician
    clients: int  # on service
    drafts: list[OpenDraft]  # oldest first


def workloads(clinic: Clinic) -> list[Workload]:
    """Of everyone who can sign in or still has work, and last of nobody."""
    on_service = select(caseload.c.clinician, func.count()).where(caseload.c.status < Status.DISCHARGED)
    with reading_caseload(clinic, "supervisor") as connection:
        counts = dict(connection.execute(on_service.group_by(caseload.c.clinician)).all())
        rows = connection.execute(select(drafts).order_by(drafts.c.saved_at)).all()
        begun = [
            (row.user, OpenDraft(row.id, client_of_draft(connection, row.client), row.saved_at))
            for row in rows
        ]
        found = [
            Workload(each, counts.get(each.id, 0), [draft for user, draft in begun if user == each.id])
            for each in read_colleagues(connection)
        ]
    busy = [
        load for load in found if load.clients or load.drafts or (load.clinician and load.clinician.available)
    ]
    return [*busy, Workload(None, counts.get(None, 0), [])]


def hand_over(
    clinic: Clinic,
    giver: UUID | None,
    taker: UUID | None,
    *,
    clients: bool = False,
    region: str | None = None,
    open_drafts: Collection[UUID] = (),
) -> None:
    """Give another the `giver`'s clients on service, in one region or all, and these drafts of theirs."""
    if giver == taker:
        raise UserError("Choose another colleague.")
    if open_drafts and taker is None:
        raise UserError("Choose the colleague who is to finish the drafts.")
    with clinic.writing("supervisor") as connection:
        require_available(connection, taker)
        names = {each.id: each.name for each in read_colleagues(connection)}
        detail = " → ".join(names[user] if user else "–" for user in (giver, taker))
        theirs = drafts.c.id.in_(open_drafts) & (drafts.c.user == giver)
        for client in connection.scalars(select(drafts.c.client).where(theirs)).all():
            clinic.log(connection, "draft_handed_over", client=client, detail=detail)
        connection.execute(update(drafts).where(theirs).values(user=taker, revision=drafts.c.revision + 1))
        if clients:
            catch_up(clinic, connection)
            chosen = select(caseload.c.client).where(
                caseload.c.clinician == giver, caseload.c.status < Status.DISCHARGED
            )
            chosen = chosen.where(caseload.c.region == region) if region else chosen
            _reassign(clinic, connection, chosen, taker, detail)


def disable_and_hand_over(clinic: Clinic, user: User, taker: UUID | None) -> None:
    """Without a `taker`, their clients and drafts wait for a supervisor."""
    # Someone else is disabled first, so that they can begin nothing more. One's own account must go last.
    own = user.id == clinic.user.id
    if not own:
        disable_account(clinic, user)
    elif not any(
        each.role == "supervisor" and not each.disabled and each.id != user.id
        for each in list_accounts(clinic)
    ):
        taker = None  # it will be refused, and so nothing is to move
    if taker:
        with clinic.reading() as connection:
            theirs = connection.scalars(select(drafts.c.id).filter_by(user=user.id)).all()
        hand_over(clinic, user.id, taker, clients=True, open_drafts=theirs)
    if own:
        disable_account(clinic, user)


def _reassign(
    clinic: Clinic, connection: Connection, chosen: Select[Any], taker: UUID | None, detail: str
) -> None:
    columns = load_columns(connection, chosen)
    if not (size := len(columns["client"])):
        return
    change = clinic.log(connection, "clients_handed_over", detail=Detail(detail, size))
    earlier = select(assignments.c.id).where(people(connection, chosen).own(assignments), live(assignments))
    ended = load_columns(connection, earlier)["id"]
    add_records(change, retirements, {"record": ended, "reason": np.full(len(ended), "", object)})
    if taker:
        columns["clinician"] = np.full(size, taker.bytes, "S16")
    add_records(change, assignments, columns)
    catch_up(clinic, connection)
