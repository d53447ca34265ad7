"""Assessments in progress. Each belongs to the user who began it."""

from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Literal
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from core.errors import UserError
from core.records.referrals import Discipline, Urgency
from db.clinic import ChangedElsewhereError, Clinic
from db.erased import is_erased
from db.formats.drafts import DRAFT
from db.records.clients import Client, read_client
from db.records.mergers import people
from db.schema import drafts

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
    saved = replace(draft, revision=draft.revision + 1, saved_at=datetime.now(UTC))
    values = {
        "client": draft.client and draft.client.id,
        "revision": saved.revision,
        "saved_at": saved.saved_at,
        "body": DRAFT.to_json(draft.content),
    }
    with clinic.writing() as connection:
        if connection.execute(update(drafts).where(_unchanged(clinic, draft)).values(values)).rowcount:
            return saved
        if draft.client and is_erased(connection, draft.client.id):
            raise UserError("This client has been erased, so nothing more is kept of them.")
        if draft.revision or connection.scalar(select(drafts.c.id).filter_by(id=draft.id)):
            saved = replace(saved, id=uuid4())
        connection.execute(insert(drafts), {"id": saved.id, "user": clinic.user.id, **values})
    return saved


def discard_draft(clinic: Clinic, draft: Draft) -> None:
    with clinic.changing("draft_discarded", client=draft.client.id if draft.client else None) as change:
        remove_draft(clinic, change.connection, draft)
        if change.connection.scalar(select(drafts.c.id).filter_by(id=draft.id)):
            raise ChangedElsewhereError(
                "Another window has added to this draft. Open it again from My drafts."
            )


def remove_draft(clinic: Clinic, connection: Connection, draft: Draft) -> None:
    """Remove it, unless another window has added to it since."""
    connection.execute(delete(drafts).where(_unchanged(clinic, draft)))


def read_drafts(clinic: Clinic, connection: Connection, client: UUID | None = None) -> list[Draft]:
    """This user's drafts, of one client or of all, latest first."""
    query = select(drafts).filter_by(user=clinic.user.id).order_by(drafts.c.saved_at.desc())
    if client:
        query = query.where(people(connection, [client]).own(drafts))
    return [
        Draft(
            row.client and read_client(connection, row.client),
            DRAFT.from_json(row.body, Content),
            row.id,
            row.revision,
            row.saved_at,
        )
        for row in connection.execute(query).all()
    ]


def _unchanged(clinic: Clinic, draft: Draft) -> ColumnElement[bool]:
    return (
        (drafts.c.id == draft.id) & (drafts.c.user == clinic.user.id) & (drafts.c.revision == draft.revision)
    )
