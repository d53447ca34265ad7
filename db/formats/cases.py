"""A reference's cases: `reference_sets.cases`, in MessagePack and by column."""

import zlib

import msgspec
import numpy as np

from core.columns import UNKNOWN, Bits, factorize
from core.records.cases import Cases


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


def pack_cases(cases: Cases, keys: Bits) -> bytes:
    regions, region = factorize(cases.region)
    packed = _Packed(
        pattern=cases.pattern.astype("<u8").data,
        keys=keys.astype("<u8").data,
        outcome=cases.outcome.astype("u1").data,
        reason=cases.reason.astype("u1").data,
        region=region.astype(_region_type(regions)).data,
        regions=regions,
        answers=memoryview(zlib.compress(cases.answers.tobytes(), level=1)),
        width=cases.answers.itemsize,
    )
    return msgspec.msgpack.encode(packed)


def unpack_cases(blob: bytes) -> tuple[Cases, Bits]:
    packed = msgspec.msgpack.decode(blob, type=_Packed)
    size = len(packed.outcome)
    # The casts copy, which aligns each column in memory and lets the blob go.
    cases = Cases(
        client=np.arange(size),
        pattern=np.frombuffer(packed.pattern, "<u8").astype(np.uint64),
        outcome=np.frombuffer(packed.outcome, "u1").astype(bool),
        reason=np.frombuffer(packed.reason, "u1").astype(np.int8),
        answers=np.frombuffer(
            zlib.decompress(packed.answers, bufsize=size * packed.width), f"S{packed.width}"
        ),
        region=np.array(packed.regions, object)[np.frombuffer(packed.region, _region_type(packed.regions))],
        date=np.broadcast_to(np.datetime64("NaT", "D"), size),
        age=np.broadcast_to(np.nan, size),
        assessor=np.broadcast_to(np.array("", object), size),
        score=np.broadcast_to(np.int16(UNKNOWN), size),
        later_score=np.broadcast_to(np.int16(UNKNOWN), size),
        later_answers=np.broadcast_to(np.bytes_(), size),
    )
    return cases, np.frombuffer(packed.keys, "<u8").astype(np.uint64)


def _region_type(regions: list[str]) -> str:
    return "u1" if len(regions) <= 256 else "<u4"
