"""A reference: `reference_sets.head` in JSON, its `cases` by column in MessagePack, and its file."""

import zlib
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, factorize
from core.prediction.published_cases import PublishedCases, withheld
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
    cases: bytes  # of `pack_cases`
    erasures: list[bytes] = []  # of `db.formats.erasures`


# Each column's stored type, and its value in a reference of the first release.
_FURTHER = {
    "age": ("i1", UNKNOWN),
    "score": ("<i2", UNKNOWN),
    "later_score": ("<i2", UNKNOWN),
    "limited": ("<u8", 0),
    "regained": ("<u8", 0),
}


class _Packed(msgspec.Struct):
    """Each column as little-endian bytes. A new one needs a default, for the references that lack it."""

    pattern: memoryview
    keys: memoryview
    outcome: memoryview
    reason: memoryview
    region: memoryview
    regions: list[str]
    answers: memoryview  # compressed
    width: int  # of each case's answers
    compressed: dict[str, bytes] = {}  # the columns of _FURTHER


def pack_cases(cases: PublishedCases, keys: Bits) -> bytes:
    regions, region = factorize(cases.region)
    columns = vars(cases) | {"age": np.nan_to_num(cases.age, nan=UNKNOWN)}
    packed = _Packed(
        pattern=cases.pattern.astype("<u8").data,
        keys=keys.astype("<u8").data,
        outcome=cases.outcome.astype("u1").data,
        reason=cases.reason.astype("u1").data,
        region=region.astype(_region_type(regions)).data,
        regions=regions,
        answers=memoryview(zlib.compress(cases.answers.tobytes(), level=1)),
        width=cases.answers.itemsize,
        compressed={
            name: zlib.compress(columns[name].astype(stored).tobytes(), level=1)
            for name, (stored, _) in _FURTHER.items()
        },
    )
    return msgspec.msgpack.encode(packed)


def unpack_cases(blob: bytes) -> tuple[PublishedCases, Bits]:
    packed = msgspec.msgpack.decode(blob, type=_Packed)
    size = len(packed.outcome)

    def column(name: str, stored: str, absent: int) -> NDArray[Any]:
        if name not in packed.compressed:
            return np.full(size, absent, stored)
        return np.frombuffer(zlib.decompress(packed.compressed[name]), stored).copy()

    further = {name: column(name, *kind) for name, kind in _FURTHER.items()}
    further["age"] = np.where(further["age"] == UNKNOWN, np.nan, further["age"])
    cases = PublishedCases(
        **withheld(size),
        **further,
        pattern=np.frombuffer(packed.pattern, "<u8").astype(np.uint64),
        outcome=np.frombuffer(packed.outcome, "u1").astype(bool),
        reason=np.frombuffer(packed.reason, "u1").astype(np.int8),
        answers=np.frombuffer(
            zlib.decompress(packed.answers, bufsize=size * packed.width), f"S{packed.width}"
        ),
        region=np.array(packed.regions, object)[np.frombuffer(packed.region, _region_type(packed.regions))],
    )
    return cases, np.frombuffer(packed.keys, "<u8").astype(np.uint64)


def _region_type(regions: list[str]) -> str:
    return "u1" if len(regions) <= 256 else "<u4"
