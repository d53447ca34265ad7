"""A published reference but for its cases, `reference_sets.head`, in JSON; and a reference file."""

from datetime import datetime
from uuid import UUID

import msgspec

from db.formats.learned import Learned, learned_from_1
from db.formats.statistics import Confusion, JointCounts, MeasuredScores
from db.formats.stored import Format, Plain, Stored


class Metadata(Stored):
    created: datetime
    source: str
    synthetic: bool
    size: int
    method: str
    k: int
    threshold: tuple[int, int]
    learned: Learned | None
    accuracy: dict[str, Confusion]
    scores: MeasuredScores | None
    joint: tuple[JointCounts, JointCounts] | None


def _from_1(head: Plain) -> Plain:
    learned, pair = msgspec.convert(head["learned"], bytes), head.pop("pair")
    head["joint"] = pair and (pair["among_positive"], pair["among_negative"])
    return head | {"learned": learned_from_1(msgspec.json.decode(learned)) if learned else None}


METADATA = Format(Metadata, _from_1)


class FileContent(msgspec.Struct):
    """In JSON, sealed in a box that follows the file's first line. Each part carries its own version."""

    id: UUID
    number: int
    instrument: str  # its TOML
    head: Plain  # of METADATA
    cases: bytes  # of `db.formats.cases`
    erasures: list[bytes] = []  # of `db.formats.erasures`
