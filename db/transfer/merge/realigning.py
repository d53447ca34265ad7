"""A workstation that added other items than its clinic keeps its answers in another order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace
from sqlalchemy import Column, Connection, bindparam, select, update

from core.columns import UNKNOWN
from core.instruments.instrument import Instrument
from core.instruments.versions import joined_alike, rejoin
from core.prediction.result import Result
from core.records.matching.hashing import find
from core.records.matching.sameness import ASSESSMENT
from db.engine.arrays import load_columns
from db.formats.imports import pack_hashes, unpack_hashes
from db.formats.results import RESULT
from db.rights.purge import possible_hashes
from db.rights.scrubbing import changeable
from db.schema import assessments, imports, signatures


def realign(copy: Connection, theirs: Instrument, ours: Instrument) -> None:
    """In a scratch copy of their backup, rewrite all that depends on the order."""
    if joined_alike(theirs, ours):
        return
    before = load_columns(copy, select(assessments))
    answers = np.array([rejoin(theirs, ours, each).encode() for each in before["answers"]], np.bytes_)
    old, new = (possible_hashes(ASSESSMENT, rows) for rows in (before, before | {"answers": answers}))

    def rehashed(stored: bytes) -> bytes:
        hashes = unpack_hashes(stored).copy()
        places = find(hashes, old)
        hashes[places != UNKNOWN] = new[places[places != UNKNOWN]]
        return pack_hashes(hashes)

    def reshown(stored: str) -> str:
        result = RESULT.from_json(stored, Result)
        if not result.similar:
            return stored
        nearest = tuple(replace(n, answers=rejoin(theirs, ours, n.answers)) for n in result.similar.nearest)
        return RESULT.to_json(replace(result, similar=replace(result.similar, nearest=nearest)))

    with changeable(copy, [assessments, signatures, imports]):
        _rewrite(copy, assessments.c.answers, lambda stored: rejoin(theirs, ours, stored))
        _rewrite(copy, signatures.c.shown, reshown)
        _rewrite(copy, imports.c.marks, rehashed)


def _rewrite(connection: Connection, column: Column[Any], anew: Callable[[Any], object]) -> None:
    table = column.table
    rows = connection.execute(select(table.c.id, column).where(column.is_not(None)))
    if changed := [{"row": row, column.name: new} for row, old in rows if (new := anew(old)) != old]:
        connection.execute(update(table).where(table.c.id == bindparam("row")), changed)
