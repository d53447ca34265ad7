"""The rows of a backup that a clinic lacks. Only ids are compared, and those come from the indexes.

That the clinic holds an event does not settle it: a withdrawal or a choice adds rows under an older one.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, false, func, select, true

from core.columns import Bools, Ints
from db import schema
from db.clinic import Clinic
from db.engine.arrays import Uuids
from db.engine.bulk import BATCH, Rows, all_rows, among, end_to_end
from db.records.course.history import uuid_at

_RUN = 100  # so many ids in sequence are sooner counted than looked up


class Missing:
    """`source` is the backup's connection, and `target` the clinic's."""

    def __init__(self, clinic: Clinic, target: Connection, source: Connection) -> None:
        self._source = source
        wanted = {
            # A restored copy publishes under this clinic's id, and must not change the reference in use.
            schema.publications: schema.publications.c.clinic != clinic.id,
            schema.erasures: false(),  # these are carried out, not copied
        }

        def offered(table: Table) -> tuple[Table, Uuids]:
            return table, _ids_in(source, table, wanted.get(table, true()))

        with ThreadPoolExecutor(1) as reader:  # of the next table, while this one is looked up
            tables = reader.map(offered, schema.APPEND_ONLY)
            self._ids = {table: ids[~_held(target, table, ids)] for table, ids in tables}
        self.total = sum(map(len, self._ids.values()))

    def count(self, table: Table) -> int:
        return len(self._ids[table])

    def batches(self) -> Iterator[tuple[Table, Rows]]:
        """The audit log's come first."""
        for table, lacking in self._ids.items():
            for start in range(0, len(lacking), BATCH):
                ids = lacking[start : start + BATCH]
                chosen = (
                    _among(self._source, table, ids) if len(_run_starts(ids)) > 1 else _between(table, ids)
                )
                yield table, all_rows(self._source, table.c, chosen)


def _held(target: Connection, table: Table, ids: Uuids) -> Bools:
    """An import's ids run in sequence, so one count shows that the clinic has all of them, or none."""
    held, unsure = np.zeros(len(ids), bool), np.ones(len(ids), bool)
    starts = _run_starts(ids)
    ends = np.append(starts[1:], len(ids))
    for run in map(slice, starts[ends - starts >= _RUN], ends[ends - starts >= _RUN]):
        count = target.scalar(select(func.count()).where(_between(table, ids[run])))
        held[run], unsure[run] = bool(count), count not in (0, len(ids[run]))
    rest = np.flatnonzero(unsure)
    for start in range(0, len(rest), BATCH):
        some = rest[start : start + BATCH]
        held[some] = np.isin(ids[some], _ids_in(target, table, _among(target, table, ids[some])))
    return held


def _run_starts(ids: Uuids) -> Ints:
    """The places of those that are not the one before plus one."""
    high, low = ids.view(">u8").reshape(-1, 2).T
    return np.flatnonzero(np.append(True, (high[1:] != high[:-1]) | (low[1:] - low[:-1] != 1)))


def _ids_in(connection: Connection, table: Table, *where: ColumnElement[bool]) -> Uuids:
    """Sorted."""
    joined = connection.scalar(select(end_to_end(table.c.id)).where(*where))
    return np.sort(np.frombuffer(joined or b"", "S16"), kind="stable")


def _between(table: Table, run: Uuids) -> ColumnElement[bool]:
    return table.c.id.between(uuid_at(run, 0), uuid_at(run, len(run) - 1))


def _among(connection: Connection, table: Table, ids: Uuids) -> ColumnElement[bool]:
    return among(connection, table.c.id, ids.view("V16").tolist())
