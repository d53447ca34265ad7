"""What a form holds: `drafts.body`, in JSON. And a parked draft's file, in MessagePack."""

from datetime import datetime
from uuid import UUID

from db.formats.stored import Format, Stored


class Content(Stored):
    date: str
    answers: dict[str, str]
    decision: str | None
    note: str
    amends: UUID | None
    reason: str
    discipline: str = "undecided"
    urgency: str = "routine"
    review: str = ""


class Save(Stored):
    id: UUID
    client: UUID | None
    user: UUID
    revision: int
    saved_at: datetime
    body: str
    follows: list[tuple[int, datetime | None]]


DRAFT, SAVE = Format(Content), Format(Save)
