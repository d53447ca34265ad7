"""The little that is kept of an erased client: enough to know them again, too little to say who they were."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from hashlib import blake2s
from typing import NamedTuple
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, select

from core.columns import Bits, Ints
from core.records.cases import Cases
from core.records.cohort import Cohort
from core.records.matching.identity import plain_words
from core.records.matching.sameness import id_keys
from db import schema
from db.formats.erasures import ERASURE


class Identity(NamedTuple):
    """Digests. Those of the name and birth date are one byte, so that trying them all reveals neither."""

    client_id: bytes
    name: bytes  # these two are empty if not known
    birth_date: bytes

    @classmethod
    def of(cls, client_id: str, name: str, birth_date: date | None) -> "Identity":
        (key,) = id_keys([client_id])
        return cls(_digest(key, 8), _digest(plain_words(name), 1), _digest(str(birth_date or ""), 1))

    def could_be(self, other: "Identity") -> bool:
        return all(ours == theirs for ours, theirs in zip(self, other, strict=True) if ours and theirs)


class RemovedCase(NamedTuple):
    """A case taken out of a reference. It finds the same case in a workstation's copy, which has no key."""

    size: int  # of the reference before
    row: int
    rest: bytes  # a digest of the cases that remained


@dataclass(frozen=True)
class Erasure:
    id: UUID
    clients: list[UUID]
    day: date
    identities: list[Identity]
    cuts: list[RemovedCase]
    misfiled: list[UUID]  # their records, which elsewhere may still stand under the wrong client


def erasures_in(connection: Connection) -> list[Erasure]:
    return [
        ERASURE.from_msgpack(each, Erasure) for each in connection.scalars(select(schema.erasures.c.traces))
    ]


def cuts_of(erasures: Iterable[Erasure]) -> list[RemovedCase]:
    return [cut for erasure in erasures for cut in erasure.cuts]


def is_erased(connection: Connection, client: UUID) -> bool:
    return any(client in erasure.clients for erasure in erasures_in(connection))


def remaining_cases(
    cases: Cases, keys: Bits, gone: Bits, known: Sequence[RemovedCase]
) -> tuple[Ints, list[RemovedCase]]:
    """The rows of a reference that stay, and the cuts that were not yet `known`."""
    rows = np.arange(len(cases))

    def cut(row: int) -> RemovedCase:
        rest = np.delete(rows, row)
        content = cases.pattern[rest].astype("<u8").tobytes() + cases.outcome[rest].tobytes()
        return RemovedCase(len(rows), row, blake2s(content, digest_size=16).digest())

    made: list[RemovedCase] = []
    while True:
        if replayed := next(
            (each for each in known if each.size == len(rows) and cut(each.row) == each), None
        ):
            rows = np.delete(rows, replayed.row)
        elif len(found := np.flatnonzero(np.isin(keys[rows], gone))):
            made.append(cut(int(found[0])))
            rows = np.delete(rows, found[0])
        else:
            return rows, made


def without_erased(connection: Connection, cohort: Cohort) -> tuple[Cohort, int]:
    """A file's cohort without those who were erased, and how many it had.

    Of one who has since been entered again by hand, it keeps what is dated after the erasure.
    """
    known = [(identity, each.day) for each in erasures_in(connection) for identity in each.identities]
    if not known:
        return cohort, 0
    clients, ids = cohort.clients, {identity.client_id for identity, _ in known}
    erased, back = np.full(len(clients), "NaT", "M8[D]"), np.zeros(len(clients), bool)
    on_file = select(schema.clients.c.id).where(schema.live(schema.clients))
    for row, key in enumerate(id_keys(clients.client_id)):
        if _digest(key, 8) in ids:
            theirs = Identity.of(clients.client_id[row], clients.name[row], clients.birth_date[row].item())
            if days := [day for identity, day in known if identity.could_be(theirs)]:
                erased[row] = max(days)
                back[row] = bool(connection.scalar(on_file.filter_by(client_id=clients.client_id[row])))
    listed, table, ended = ~np.isnat(erased), cohort.assessments, cohort.discharges
    cohort = replace(
        cohort,
        assessments=table.take(~listed[table.client] | (table.date > erased[table.client])),
        discharges=ended.take(~listed[ended.client] | (ended.date > erased[ended.client])),
    )
    return cohort.without(listed & ~back), int(np.count_nonzero(listed))


def _digest(text: str, size: int) -> bytes:
    return blake2s(text.encode(), digest_size=size).digest() if text else b""
