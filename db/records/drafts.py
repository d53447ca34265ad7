"""Assessments in progress. Each belongs to the user who began it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Any, Literal
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import Connection, Row, delete, select

from core.errors import UserError
from core.records.referrals import Discipline, Urgency
from db.clinic import ChangedElsewhereError, Clinic
from db.engine.errors import BusyError
from db.erased import is_erased
from db.formats.drafts import DRAFT
from db.parking import Save, park, parked, placed, store, waiting
from db.records.clients import Client, NotOnFileError, read_client
from db.records.mergers import family
from db.schema import clients, drafts

Decision = Literal["refer", "do_not_refer", "defer"]


class Content(msgspec.Struct, frozen=True, kw_only=True):
    """What the form holds."""

    date: str = msgspec.field(default_factory=lambda: date.today().isoformat())  # as typed
    answers: dict[str, str] = {}
    decision: Decision | None = None
    note: str = ""
    amends: UUID | None = None  # the assessment that this one is to supersede
    reason: str = ""  # for amending it
    discipline: Discipline = "undecided"  # these two go with a decision to refer
    urgency: Urgency = "routine"
    review: str = ""  # as typed, and with one to defer


@dataclass(frozen=True)
class Draft:
    client: Client | None = None
    content: Content = field(default_factory=Content)
    id: UUID = field(default_factory=uuid4)
    revision: int = 0  # 0 until first saved
    saved_at: datetime | None = None


def save_draft(clinic: Clinic, draft: Draft) -> Draft:
    """Store the draft. If another window changed it meanwhile, both are kept and this one gets a new id."""
    client, body = draft.client.id if draft.client else None, DRAFT.to_json(draft.content)
    follows = [(draft.revision, draft.saved_at)]
    save = Save(draft.id, client, clinic.user.id, draft.revision + 1, datetime.now(UTC), body, follows)
    try:
        with clinic.writing(hurried=True) as connection:
            save = placed(connection, save)
            _check_not_erased(connection, save)
            store(connection, save)
    except BusyError:
        if not clinic.folder or not clinic.key:
            raise
        earlier = parked(clinic.engine)
        with clinic.reading() as connection:
            _check_not_erased(connection, save)
            save = park(connection, save, earlier)
    return replace(draft, id=save.id, revision=save.revision, saved_at=save.saved_at)


def discard_draft(clinic: Clinic, draft: Draft) -> None:
    with clinic.changing("draft_discarded", client=draft.client.id if draft.client else None) as change:
        remove_draft(clinic, change.connection, draft)
        if change.connection.scalar(select(drafts.c.id).filter_by(id=draft.id)):
            raise ChangedElsewhereError(
                "Another window has added to this draft. Open it again from My drafts."
            )


def remove_draft(clinic: Clinic, connection: Connection, draft: Draft) -> None:
    """Remove it, unless another window has added to it since."""
    unchanged = {"revision": draft.revision, "saved_at": draft.saved_at}
    connection.execute(delete(drafts).filter_by(id=draft.id, user=clinic.user.id, **unchanged))


def read_drafts(clinic: Clinic, connection: Connection, client: UUID | None = None) -> list[Draft]:
    """This user's drafts, of one client or of all, latest first."""
    query = select(drafts).filter_by(user=clinic.user.id)
    rows: dict[UUID, Row[Any] | Save] = {row.id: row for row in connection.execute(query)}
    saves = waiting(connection, parked(clinic.engine)).values()
    rows |= {save.id: save for save in saves if save.user == clinic.user.id}
    entries = family(connection, client) if client else None
    return [
        Draft(
            client_of_draft(connection, row.client),
            DRAFT.from_json(row.body, Content),
            row.id,
            row.revision,
            row.saved_at,
        )
        for row in sorted(rows.values(), key=lambda row: row.saved_at, reverse=True)
        if entries is None or row.client in entries
    ]


def client_of_draft(connection: Connection, client: UUID | None) -> Client | None:
    """None too if their import was withdrawn as the draft was first saved. Its owner then chooses again."""
    with suppress(NotOnFileError):
        return read_client(connection, client) if client else None
    return None


def _check_not_erased(connection: Connection, save: Save) -> None:
    on_file = select(clients.c.id).filter_by(client=save.client).limit(1)
    if save.client and not connection.scalar(on_file) and is_erased(connection, save.client):
        raise UserError("This client has been erased, so nothing more is kept of them.")
