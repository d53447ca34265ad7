"""Deleting for good, in a database that otherwise only adds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, Table

from db.engine.connections import empty_journal, file_of
from db.engine.errors import explained


@contextmanager
def changeable(connection: Connection, tables: Sequence[Table]) -> Iterator[None]:
    """Lift the guards of append-only tables, for this transaction alone. On an error it is rolled back."""
    if connection.dialect.name == "postgresql":
        lift, put_back = (
            [f"ALTER TABLE {t.name} {verb} TRIGGER append_only" for t in tables]
            for verb in ("DISABLE", "ENABLE")
        )
    else:
        triggers = connection.exec_driver_sql(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
        ).all()
        lift, put_back = [f"DROP TRIGGER {name}" for name, _ in triggers], [sql for _, sql in triggers]
    for statement in lift:
        connection.exec_driver_sql(statement)
    yield
    for statement in put_back:
        connection.exec_driver_sql(statement)


def compact(engine: Engine, tables: Sequence[Table]) -> None:
    """Write the live rows afresh, so that nothing deleted is left in free space or in the journal."""
    if file := file_of(engine):
        with file.in_use(), explained(), engine.connect() as connection:
            # It holds the whole clinic in memory, so no cache is kept beside that.
            engine.pool.dispose()
            connection.detach()
            connection.exec_driver_sql("PRAGMA cache_size = -2048")
            connection.exec_driver_sql("VACUUM")
        empty_journal(engine)
    else:
        # The planner's statistics hold samples of each column.
        with explained(), engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(table.name for table in tables)}")
