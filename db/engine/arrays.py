"""Records as numpy columns, to and from the database by the hundred thousand."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    Connection,
    Date,
    Float,
    Integer,
    Select,
    SmallInteger,
    String,
    Table,
    Text,
    cast,
)

from core.columns import iso_dates
from core.progress import Progress, quiet
from db.changes import Change
from db.engine.bulk import BATCH, insert_rows
from db.schema import DERIVED, Codes, Id, Label

Uuids = NDArray[np.bytes_]  # of 16 bytes each
Arrays = Mapping[str, NDArray[Any]]
_Convert = Callable[[Sequence[Any]], NDArray[Any]]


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
    connection: Connection, query: Select[Any], progress: Progress = quiet, size: int = 0
) -> dict[str, NDArray[Any]]:
    """The result as an array for each column. `size` is about how many rows to expect."""
    columns = {name: _converter(column) for name, column in query.selected_columns.items()}
    # Dates come as text, which numpy reads far more quickly than date objects.
    chosen = [cast(c, Text) if isinstance(c.type, Date) else c for c in query.selected_columns]
    parts = {name: [convert(())] for name, convert in columns.items()}
    done = 0
    with connection.execute(query.with_only_columns(*chosen)) as result:
        # The driver's own rows: making a Row and UUIDs of each would take several times as long.
        while rows := result.cursor.fetchmany(BATCH):
            for (name, convert), values in zip(columns.items(), zip(*rows, strict=True), strict=True):
                parts[name].append(convert(values))
            done += len(rows)
            progress(min(1, done / max(1, size)))
    return {name: np.concatenate(parts.pop(name)) for name in columns}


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


def _uuids(values: Sequence[bytes]) -> Uuids:
    return np.frombuffer(b"".join(values), "S16")


def _texts(values: Sequence[str]) -> NDArray[Any]:
    return np.array(values, object)


def _labels(values: Sequence[str]) -> NDArray[Any]:
    """Texts with few distinct values, each held once."""
    seen: dict[str, str] = {}
    return _texts(list(map(seen.setdefault, values, values)))


def _encoded(values: Sequence[str]) -> NDArray[Any]:
    return np.array(list(map(str.encode, values)), np.bytes_)


def _dates(values: Sequence[str | None]) -> NDArray[Any]:
    return np.array(values, "M8[D]")


def _bits(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int64).view(np.uint64)


def _small(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int16)


def _flags(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, bool)


def _floats(values: Sequence[float | None]) -> NDArray[Any]:
    return np.array(values, np.float64)


def _whole(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int64)


# By a column's type. The first that it is an instance of applies.
_CONVERTERS: dict[type, _Convert] = {
    Id: _uuids,
    Date: _dates,
    Label: _labels,
    Codes: _encoded,
    String: _texts,
    BigInteger: _bits,
    SmallInteger: _small,
    Integer: _whole,
    Float: _floats,
    Boolean: _flags,
}


def _converter(column: ColumnElement[Any]) -> _Convert:
    return next(convert for kind, convert in _CONVERTERS.items() if isinstance(column.type, kind))
