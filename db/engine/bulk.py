"""Rows by the hundred thousand, as the driver's own values: ids as bytes and dates as ISO text."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from threading import Lock
from typing import Any

import msgspec
from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    Connection,
    Date,
    DateTime,
    LargeBinary,
    MetaData,
    Select,
    Table,
    Text,
    any_,
    cast,
    func,
    literal,
    literal_column,
    select,
    type_coerce,
)

from core.errors import UserError
from core.progress import Progress, quiet

# Small enough that no single call keeps the window's thread from the interpreter for long.
BATCH = 5_000
Rows = Sequence[Sequence[Any]]
ROWID: ColumnElement[int] = literal_column("rowid")  # SQLite's own numbering, in order of arrival
# The driver lets go of the interpreter at every row, so two threads fetch sooner in turn than at once.
_FETCHING = Lock()


def insert_rows(
    connection: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, columns))})"
    cursor: Any = connection.connection.cursor()
    with closing(cursor):
        if connection.dialect.name == "sqlite":
            # Many rows to a statement take a third less time than `executemany`.
            one, rest = f"({','.join('?' * len(columns))})", iter(rows)
            while values := list(chain.from_iterable(islice(rest, 500))):
                marks = ",".join([one] * (len(values) // len(columns)))
                cursor.execute(f"INSERT INTO {target} VALUES {marks}", values)
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def read_rows(
    connection: Connection, columns: Iterable[ColumnElement[Any]], *where: ColumnElement[bool]
) -> Iterator[Rows]:
    """Rows in batches, as `insert_rows` takes them."""
    with connection.execute(select(*map(_plain, columns)).where(*where)) as result:
        while rows := result.cursor.fetchmany(BATCH):
            yield rows


def all_rows(
    connection: Connection,
    columns: Iterable[ColumnElement[Any]],
    *where: ColumnElement[bool],
    order: Column[Any] | None = None,
) -> list[Sequence[Any]]:
    with connection.execute(select(*map(_plain, columns)).where(*where).order_by(order)) as result, _FETCHING:
        return list(chain.from_iterable(iter(lambda: result.cursor.fetchmany(BATCH), [])))


def end_to_end(ids: ColumnElement[Any]) -> ColumnElement[bytes]:
    """An aggregate: the ids as one value, which is read far sooner than a row for each."""
    return cast(func.string_agg(ids, literal_column("''")), LargeBinary)


def among(connection: Connection, column: Column[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """For any number of ids or texts, as the driver's own values. They are sent as one."""
    if connection.dialect.name != "sqlite":
        kind = _stored_type(column)
        return type_coerce(column, kind) == any_(literal(list(values), ARRAY(kind)))
    return column.in_(as_query(column, values))


def as_query(column: Column[Any], values: Collection[Any]) -> Select[Any]:
    """These values of the column, for SQLite. To bind thousands one by one takes longer than to find them."""
    as_hex = isinstance(_stored_type(column), LargeBinary)
    listed = msgspec.json.encode(sorted(map(bytes.hex, values) if as_hex else values)).decode()
    value = func.json_each(listed).table_valued("value").c.value
    return select(func.unhex(value) if as_hex else value)


def copy_tables(source: Connection, target: Connection, progress: Progress = quiet) -> None:
    """Copy every row into new tables of the same revision, which need not be the latest."""
    found = MetaData()
    found.reflect(source)
    tables = [table for table in found.sorted_tables if table.name != "alembic_version"]
    total, done = sum(count_rows(source, table) for table in tables), 0
    for table in tables:
        if count_rows(target, table):  # a migration has put a first row there
            target.execute(table.delete())
        for rows in read_rows(source, table.c):
            insert_rows(target, table, table.c.keys(), rows)
            done += len(rows)
            progress(done / total)
        if count_rows(target, table) != count_rows(source, table):
            raise UserError(f"The copy of {table.name} is not whole, so nothing was kept.")


def count_rows(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _plain(column: ColumnElement[Any]) -> ColumnElement[Any]:
    return cast(column, Text) if isinstance(_stored_type(column), Date | DateTime) else column


def _stored_type(column: ColumnElement[Any]) -> Any:
    return getattr(column.type, "impl_instance", column.type)
