"""Records as numpy columns, to and from the database by the hundred thousand."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Date,
    Select,
    SmallInteger,
    String,
    Table,
    Text,
    cast,
    func,
    select,
    true,
)

from core.columns import Arrays, iso_dates
from core.progress import Progress, quiet
from db.changes import Change
from db.engine.bulk import BATCH, ROWID, end_to_end, insert_rows
from db.schema import DERIVED, Codes, Id, Label

Uuids = NDArray[np.bytes_]  # of 16 bytes each
_STRETCH = 16_000  # rows
_LONG_SCAN = 32  # stretches, which are about as large as a connection's cache
# By a column's type. The first that it is an instance of applies.
_DTYPES: dict[type, DTypeLike] = {
    Date: "M8[D]",
    Codes: np.bytes_,
    String: object,
    SmallInteger: np.int16,
    Boolean: bool,
}


def add_records(change: Change, table: Table, columns: Arrays, progress: Progress = quiet) -> Uuids:
    """Add a record for each row of the columns, and return their ids."""
    ids = _new_ids(len(next(iter(columns.values()))))
    columns = {name: column for name, column in columns.items() if name not in DERIVED}
    event = np.broadcast_to(np.array(change.event.bytes, "S16"), len(ids))
    insert_columns(change.connection, table, {**columns, "id": ids, "event": event}, progress)
    return ids


def insert_columns(connection: Connection, table: Table, columns: Arrays, progress: Progress = quiet) -> None:
    size = len(next(iter(columns.values())))
    # A column without any date is left to its default, since the driver is slow to bind None.
    columns = {n: c for n, c in columns.items() if c.dtype.kind != "M" or not np.isnat(c).all()}
    columns |= {name: iso_dates(c, None) for name, c in columns.items() if c.dtype.kind == "M"}
    for start in range(0, size, BATCH):
        values = [_plain(table.c[name], column[start : start + BATCH]) for name, column in columns.items()]
        insert_rows(connection, table, list(columns), zip(*values, strict=True))
        progress(min(1, (start + BATCH) / size))


def load_columns(
    connection: Connection, query: Select[Any], progress: Progress = quiet, scanned: Table | None = None
) -> dict[str, NDArray[Any]]:
    """The result as an array for each column. A query that reads all of a table names it as `scanned`.

    The database hands over each column as one value, in half the time that rows would take.
    """
    listed = func.json_group_array if connection.dialect.name == "sqlite" else func.json_agg

    def fetch(stretch: ColumnElement[bool]) -> Sequence[Any]:
        columns = query.where(stretch).subquery().c
        packed = (end_to_end(c) if isinstance(c.type, Id) else cast(listed(c), Text) for c in columns)
        return connection.execute(select(*packed)).one()

    names, stretches, parts = query.selected_columns.keys(), _stretches(connection, scanned), []
    # The next stretch is read and decrypted while this one is converted.
    with ThreadPoolExecutor(1) as reader:
        for row in (reader.map if len(stretches) > 1 else map)(fetch, stretches):
            parts.append(list(map(_array, query.selected_columns, row)))
            progress(len(parts) / len(stretches))
    if len(stretches) >= _LONG_SCAN:  # the cache now holds only pages that are done with
        connection.exec_driver_sql("PRAGMA shrink_memory")
    return {name: _joined([part.pop(0) for part in parts]) for name in names}


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Part by part, since numpy blocks the window while it joins texts."""
    whole, end = np.empty(sum(map(len, parts)), np.result_type(*{part.dtype for part in parts})), 0
    while parts:
        start, end = end, end + len(parts[0])
        whole[start:end] = parts.pop(0)
    return whole


def _stretches(connection: Connection, table: Table | None) -> list[ColumnElement[bool]]:
    """Conditions that divide its rows among them. A server does not number rows, and sends all at once."""
    if table is None or connection.dialect.name != "sqlite":
        return [true()]
    last = connection.scalar(select(func.max(ROWID)).select_from(table)) or 1
    return [ROWID.between(first, first + _STRETCH - 1) for first in range(1, last + 1, _STRETCH)]


def _new_ids(count: int) -> Uuids:
    """From a random start, in sequence, so that they fill their index from one end."""
    words = np.empty((count, 2), ">u8")
    words[:] = np.frombuffer(os.urandom(16), ">u8")
    words[:, 1] = words[:, 1] // 2 + np.arange(count, dtype=np.uint64)
    return words.view("S16").ravel()


def _plain(target: ColumnElement[Any], column: NDArray[Any]) -> list[Any]:
    """The column as values that a driver takes."""
    if isinstance(target.type, Codes):
        return list(map(bytes.decode, column.tolist()))
    if isinstance(target.type, Id):
        if not column.strides[0]:  # one value throughout
            return [bytearray(column[:1].tobytes())] * len(column)
        # As V, or they would lose their trailing zeros. The driver binds a bytearray far sooner than bytes.
        return list(map(bytearray, column.view("V16").tolist()))
    values: list[Any] = (column.view(np.int64) if column.dtype == np.uint64 else column).tolist()
    return values


def _array(column: ColumnElement[Any], packed: Any) -> NDArray[Any]:
    if isinstance(column.type, Id):
        return np.frombuffer(packed or b"", "S16")
    values = msgspec.json.decode(packed or "[]")
    if isinstance(column.type, Label):  # each distinct text is held once
        return np.fromiter(map({}.setdefault, values, values), object, len(values))
    if isinstance(column.type, Codes):
        values = list(map(str.encode, values))
    return np.array(values, next(dtype for kind, dtype in _DTYPES.items() if isinstance(column.type, kind)))
