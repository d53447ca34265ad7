"""The SQLite engine, and the two kinds of transaction that either database offers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlcipher3
from sqlalchemy import Connection, Engine, QueuePool, create_engine

from db.engine.errors import DamagedError, explained

PATIENCE = 60  # seconds that a writer waits for its turn
_PRAGMAS = (
    "journal_mode = WAL",
    # A commit is on the disk before it is acknowledged. macOS needs the second one to mean it.
    "synchronous = FULL",
    "fullfsync = ON",
    "temp_store = MEMORY",  # temporary files would not be encrypted
    "foreign_keys = ON",
    "cache_size = -65536",  # 64 MB, since a page read again must be decrypted again
    "journal_size_limit = 16777216",  # give back the space that a large import took
)
# How a reader and a writer begin. Writers take turns on both databases, so a check that a writer makes
# still holds when it commits.
_BEGIN = {
    "sqlite": ("BEGIN", "BEGIN IMMEDIATE"),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
        " SELECT pg_advisory_xact_lock(hashtext('rehablens'), hashtext(current_schema()))",
    ),
}


def sqlite_engine(path: Path, key: bytes | None) -> Engine:
    """Without a key the file is plain SQLite, as only the demo's is."""
    return create_engine(
        "sqlite://",
        module=sqlcipher3.dbapi2,
        creator=partial(connect_sqlite, path, key),
        poolclass=QueuePool,
        # Few connections stay open, and the last one used goes first, because each has its own cache.
        pool_size=2,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
        execution_options={"encrypted": key is not None},
    )


def connect_sqlite(path: Path, key: bytes | None) -> Any:
    """The driver's own connection."""
    connection = sqlcipher3.connect(path, timeout=PATIENCE, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA cipher_log_level = NONE")
        if key:
            connection.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
            connection.execute("PRAGMA cipher_page_size = 16384")  # part of the file format
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def read_from(engine: Engine) -> Iterator[Connection]:
    with explained(), engine.connect() as connection, _pages_checked(connection):
        connection.exec_driver_sql(_BEGIN[engine.name][0])
        yield connection


@contextmanager
def write_to(engine: Engine) -> Iterator[Connection]:
    with explained(), engine.begin() as connection, _pages_checked(connection):
        connection.exec_driver_sql(_BEGIN[engine.name][1])
        yield connection


@contextmanager
def temporary_engine(path: Path, key: bytes | None) -> Iterator[Engine]:
    """An engine for a file that is to be moved or packed afterwards, with nothing left in its journal."""
    engine = sqlite_engine(path, key)
    try:
        yield engine
        # Closing would do the same, but would say nothing if the disk were full.
        with explained(), engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    finally:
        engine.dispose()


@contextmanager
def _pages_checked(connection: Connection) -> Iterator[None]:
    """SQLCipher reads a damaged page as zeros, and at the end of a long value that raises no error."""
    driver: Any = connection.connection.driver_connection
    try:
        yield
    finally:
        encrypted = connection.get_execution_options().get("encrypted") and not connection.invalidated
        if encrypted and driver.execute("PRAGMA cipher_status").fetchone() == ("0",):
            connection.invalidate()  # it would refuse all further work, even the saving of a draft
            raise DamagedError from None
