"""What a form holds: `drafts.body`, in JSON."""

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


DRAFT = Format(Content)
