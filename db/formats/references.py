"""A published reference but for its cases, `reference_sets.head`, in JSON; and a reference file."""

from datetime import datetime
from uuid import UUID

import msgspec

from db.formats.statistics import Confusion, MeasuredPair, MeasuredScores
from db.formats.stored import Format, Plain, Stored


class Metadata(Stored):
    created: datetime
    source: str
    synthetic: bool
    size: int
    method: str
    k: int
    threshold: tuple[int, int]
    learned: bytes  # a `db.formats.learned.Learned` in JSON, or empty
    accuracy: dict[str, Confusion]
    scores: MeasuredScores | None
    pair: MeasuredPair | None


METADATA = Format(Metadata)


class FileContent(msgspec.Struct):
    """In JSON, sealed in a box that follows the file's first line. Each part carries its own version."""

    id: UUID
    number: int
    instrument: str  # its TOML
    head: Plain  # of METADATA
    cases: bytes  # of `db.formats.cases`
