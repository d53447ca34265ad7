"""The SQLite engine, the two kinds of transaction that either database offers, and noticing damage."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Condition
from typing import Any

import sqlcipher3
from sqlalchemy import Connection, Engine, QueuePool, create_engine

from core.errors import CancelledError
from core.progress import Progress, quiet
from db.engine.errors import DamagedError, UnwritableError, explained
from db.engine.journal import JOURNAL_SIZE, counted_change, lost_changes
from db.engine.locks import Claim, InUseError

PAGE_SIZE = 16_384  # part of the file format
PATIENCE = 60  # seconds that a writer waits for its turn
_HURRY = 0.05  # and that a draft does
_PRAGMAS = (
    "journal_mode = WAL",
    # A commit is on the disk before it is acknowledged. macOS needs the second one to mean it.
    "synchronous = FULL",
    "fullfsync = ON",
    # Temporary files would not be encrypted, and a VACUUM that spills into one damages the database.
    "temp_store = MEMORY",
    "foreign_keys = ON",
    "cache_size = -65536",  # 64 MB, since a page read again must be decrypted again
    f"journal_size_limit = {JOURNAL_SIZE}",  # give back the space that a large import took
)
# In this mode the journal's index is kept in memory.
_READ_ONLY_PRAGMAS = ("locking_mode = EXCLUSIVE", *_PRAGMAS[1:])
_SERVER_WRITE = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
# How a reader and a writer begin. Writers take turns on both databases, so a check that a writer makes
# still holds when it commits.
_BEGIN = {
    "sqlite": ("BEGIN", "BEGIN IMMEDIATE"),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        f"{_SERVER_WRITE}; SELECT pg_advisory_xact_lock(hashtext('rehablens'), hashtext(current_schema()))",
    ),
}
# Without an adapter the driver searches for one at every id and null, which takes four times as long.
sqlcipher3.register_adapter(bytes, bytes)
sqlcipher3.register_adapter(type(None), lambda nothing: nothing)


class SqliteFile:
    """What an engine connects to. The file and its key can be replaced while no transaction is open."""

    def __init__(self, path: Path, key: bytes | None, claim: Claim | None) -> None:
        self.path, self.key, self.claim = path, key, claim
        self._transactions, self._turn = 0, Condition()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._turn:
            self._transactions += 1
        try:
            yield
        finally:
            with self._turn:
                self._transactions -= 1
                self._turn.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other program has the clinic open, and this one's other threads wait."""
        with self.claim.alone(patience=0) if self.claim else nullcontext(), self._turn:
            if not self._turn.wait_for(lambda: not self._transactions, timeout=2):
                raise InUseError
            yield


def file_of(engine: Engine) -> SqliteFile | None:
    """None on a server."""
    return engine.get_execution_options().get("file")


def driver_of(connection: Connection) -> Any:
    return connection.connection.driver_connection


def sqlite_engine(path: Path, key: bytes | None, claim: Claim | None = None) -> Engine:
    """Without a key the file is plain SQLite, as only the demo's is."""
    file, read_only = SqliteFile(path, key, claim), bool(claim) and opens_read_only(path, key)
    return create_engine(
        "sqlite://",
        module=sqlcipher3.dbapi2,
        creator=lambda: connect_sqlite(path, file.key, read_only=read_only),
        poolclass=QueuePool,
        # Few connections stay open, and the last one used goes first, because each has its own cache.
        pool_size=2,
        max_overflow=-1,
        pool_use_lifo=True,
        pool_recycle=0 if read_only else -1,  # it would not notice what others write once the disk is mended
        hide_parameters=True,
        execution_options={"encrypted": key is not None, "file": file},
    )


def opens_read_only(path: Path, key: bytes | None) -> bool:
    """Whether its disk refuses even the index that readers share. Raises DamagedError for a wrong key."""
    with suppress(UnwritableError), explained():
        connect_sqlite(path, key).close()
        return False
    with explained():
        connect_sqlite(path, key, read_only=True).close()
    return True


def connect_sqlite(path: Path, key: bytes | None, *, read_only: bool = False) -> Any:
    """The driver's own connection."""
    name = f"{path.absolute().as_uri()}?mode=ro&{_read_only_way(path)}" if read_only else path
    connection = sqlcipher3.connect(
        name, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=read_only
    )
    try:
        connection.execute("PRAGMA cipher_log_level = NONE")
        if key:
            connection.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
            connection.execute(f"PRAGMA cipher_page_size = {PAGE_SIZE}")
        for pragma in _READ_ONLY_PRAGMAS if read_only else _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def read_from(engine: Engine) -> Iterator[Connection]:
    with _in_use(engine), explained(), engine.connect() as connection, _pages_checked(connection):
        connection.exec_driver_sql(_BEGIN[engine.name][0])
        yield connection


@contextmanager
def write_to(engine: Engine, *, hurried: bool = False) -> Iterator[Connection]:
    """If `hurried`, it takes no turn on a server, and in an encrypted file it soon raises BusyError."""
    with _in_use(engine), explained(), engine.begin() as connection:
        file, driver = file_of(engine), driver_of(connection)
        if hurried and not file:
            connection.exec_driver_sql(_SERVER_WRITE)
        else:
            with _waiting_briefly(driver) if hurried and file and file.key else nullcontext():
                connection.exec_driver_sql(_BEGIN[engine.name][1])
        counting = (
            counted_change(driver, file.path, hurried=hurried) if file and file.claim else nullcontext()
        )
        with counting, _pages_checked(connection):
            yield connection


def changes_lost(engine: Engine) -> int:
    """See `db.engine.journal`. A server looks after its own."""
    if not (file := file_of(engine)):
        return 0
    with file.in_use(), explained(), engine.connect() as connection:
        return lost_changes(driver_of(connection), file.path)


@contextmanager
def temporary_engine(path: Path, key: bytes | None) -> Iterator[Engine]:
    """An engine for a file that is to be moved or packed afterwards, with nothing left in its journal."""
    engine = sqlite_engine(path, key)
    try:
        yield engine
        empty_journal(engine)  # closing would do the same, but would say nothing if the disk were full
    finally:
        engine.dispose()


def empty_journal(engine: Engine) -> None:
    with _in_use(engine), explained(), engine.connect() as connection:
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            raise InUseError


def _read_only_way(path: Path) -> str:
    """Without locks, which nobody can be holding. A journal that a kill has left must be read too."""
    if path.with_name(f"{path.name}-wal").exists():
        return "vfs=win32-none" if os.name == "nt" else "vfs=unix-none"
    return "immutable=1"


@contextmanager
def _waiting_briefly(driver: Any) -> Iterator[None]:
    driver.execute(f"PRAGMA busy_timeout = {_HURRY * 1000:.0f}")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000:.0f}")


def _in_use(engine: Engine) -> AbstractContextManager[None]:
    return file.in_use() if (file := file_of(engine)) else nullcontext()


@contextmanager
def _pages_checked(connection: Connection) -> Iterator[None]:
    """SQLCipher reads a damaged page as zeros, and at the end of a long value that raises no error."""
    driver = driver_of(connection)
    try:
        yield
    finally:
        encrypted = connection.get_execution_options().get("encrypted") and not connection.invalidated
        if encrypted and driver.execute("PRAGMA cipher_status").fetchone() == ("0",):
            connection.invalidate()  # it would refuse all further work, even the saving of a draft
            raise DamagedError from None


def check_integrity(engine: Engine, progress: Progress = quiet) -> None:
    """Raises DamagedError. Every encrypted page has a checksum, so reading them all finds any damage."""
    if engine.name != "sqlite":  # a server looks after its own files
        return

    def cancelled() -> bool:
        try:
            progress(0)
        except CancelledError:
            return True
        return False

    with read_from(engine) as connection:
        driver = driver_of(connection)
        # Pages in the cache would be taken on trust.
        driver.execute("PRAGMA shrink_memory")
        driver.set_progress_handler(cancelled, 500_000)
        try:
            verdict = driver.execute("PRAGMA quick_check(1)").fetchall()
        finally:
            driver.set_progress_handler(None, 0)
            progress(0)  # if it was cancelled, say so in place of the driver's "interrupted"
    if verdict != [("ok",)]:
        raise DamagedError
