"""The rows of a backup that a clinic lacks. Only ids are compared, and those come from the indexes."""

from collections.abc import Iterator

import msgspec
import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, func, literal_column, select

from core.columns import Ints
from db import schema
from db.clinic import Clinic
from db.engine.arrays import Uuids
from db.engine.bulk import Rows, end_to_end, read_rows

ROWID: ColumnElement[int] = literal_column("rowid")  # SQLite's own numbering, in order of arrival


class Missing:
    """`source` is the backup's connection, and `target` the clinic's."""

    def __init__(self, clinic: Clinic, target: Connection, source: Connection) -> None:
        self.source = source
        self._rowids: dict[Table, Ints] = {}
        for table in schema.APPEND_ONLY:
            query = select(end_to_end(table.c.id), func.json_group_array(ROWID)).select_from(table)
            if table is schema.publications:
                # A restored copy publishes under this clinic's id, and must not change the reference in use.
                query = query.where(table.c.clinic != clinic.id)
            ids, rowids = source.execute(query).one()
            new = absent(np.frombuffer(ids or b"", "S16"), ids_in(target, table))
            self._rowids[table] = np.array(msgspec.json.decode(rowids), int)[new]

    def count(self, *tables: Table) -> int:
        return sum(len(self._rowids[table]) for table in tables)

    def rows(self, table: Table) -> Iterator[Rows]:
        """In batches."""
        listed = func.json_each(msgspec.json.encode(self._rowids[table].tolist()).decode())
        return read_rows(self.source, table.c, ROWID.in_(select(listed.table_valued("value"))))


def ids_in(connection: Connection, table: Table) -> Uuids:
    """Sorted."""
    return np.sort(
        np.frombuffer(connection.scalar(select(end_to_end(table.c.id))) or b"", "S16"), kind="stable"
    )


def absent(ids: Uuids, held: Uuids) -> Ints:
    """The places of the ids that are not among the sorted ones that are `held`."""
    if not len(held):
        return np.arange(len(ids))
    return np.flatnonzero(held[np.searchsorted(held, ids).clip(max=len(held) - 1)] != ids)
