"""A published reference: the frozen cases, method, K and threshold that the form predicts from."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from uuid import UUID

import msgspec
import numpy as np

from core.columns import UNKNOWN, Bits, factorize
from core.instruments.instrument import Instrument
from core.prediction.methods import METHODS
from core.prediction.methods.base import Training, Voter
from core.records.cases import Cases
from core.stats.confusion import Confusion
from core.stats.measured import MeasuredPair, MeasuredScores


@dataclass(frozen=True, eq=False)
class Reference:
    id: UUID
    number: int
    created: datetime
    source: str  # the name of the clinic whose cases these are
    synthetic: bool
    instrument: Instrument
    cases: Cases  # without their dates, which could help to identify them
    keys: Bits  # for each case, `client_key` of its client, so that nobody votes on themselves
    method: str
    k: int
    threshold: Fraction
    learned: bytes
    # By method name, the pooled result on held-out cases. Empty if there were too few to measure it.
    accuracy: dict[str, Confusion]
    scores: MeasuredScores | None = None  # the method's held-out estimates
    pair: MeasuredPair | None = None  # its held-out calls beside the CAP's
    run: UUID | None = None  # the evaluation that measured them

    @cached_property
    def voter(self) -> Voter:
        voting = METHODS[self.method].voting
        assert voting is not None, "only a method that votes can be published"
        training = Training.of(self.instrument, self.cases, self.threshold, self.k)
        return voting.build(training, self.learned)

    def own_row(self, client: UUID) -> int:
        """The client's own row among the cases, or UNKNOWN."""
        rows = np.flatnonzero(self.keys == client_key(client))
        return int(rows[0]) if len(rows) else UNKNOWN


def client_key(client: UUID) -> int:
    """The last eight bytes of the UUID, big-endian."""
    return int.from_bytes(client.bytes[8:])


class _Packed(msgspec.Struct):
    """Each column as little-endian bytes."""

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
    )
    return cases, np.frombuffer(packed.keys, "<u8").astype(np.uint64)


def _region_type(regions: list[str]) -> str:
    return "u1" if len(regions) <= 256 else "<u4"
