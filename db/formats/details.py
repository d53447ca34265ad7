"""What an audit event says besides its action: `audit.detail`, and `audit.facts` in JSON."""

from datetime import date, datetime
from uuid import UUID

import msgspec

from db.actions import Action
from db.formats.stored import Ratio


class RunOutline(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What tells one evaluation from another in a list. The last three are KNN's, in 100 clients."""

    clients: int
    k: int
    threshold: Ratio
    start: date | None = None
    end: date | None = None
    capacity: Ratio | None = None
    test_from: date | None = None
    paper_protocol: bool = False
    sampled: int | None = None
    cross_validated: bool = False
    other_methods: tuple[str, ...] = ()
    called: int
    found: int
    missed: int


class Detail(msgspec.Struct, frozen=True, omit_defaults=True):
    # A name or a typed reason, and so all that an erasure need search. Format 1 put the whole detail here.
    text: str = ""
    number: int | None = None
    role: str = ""
    as_of: datetime | None = None  # of a backup
    synthetic: bool = False
    run: RunOutline | None = None

    @classmethod
    def read(cls, text: str, facts: str) -> "Detail":
        return (
            msgspec.structs.replace(msgspec.json.decode(facts, type=cls), text=text) if facts else cls(text)
        )

    def columns(self) -> dict[str, str]:
        facts = msgspec.structs.replace(self, text="")
        return {
            "detail": self.text,
            "facts": "" if facts == Detail() else msgspec.json.encode(facts).decode(),
        }


class LateEvent(msgspec.Struct):
    """One that waits in a sealed file of its own, in JSON. See `db.access.late_events`."""

    at: datetime
    user: UUID
    action: Action
    client: UUID | None
    detail: Detail | str
