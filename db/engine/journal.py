"""Keeping acknowledged changes safe from a damaged journal, which SQLite drops without a word.

Each change is moved on into the database as soon as it is committed. A long read elsewhere can hold that
up, so changes are also counted twice: in the database, and in a file beside it. If the file has counted
more, some are lost.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlcipher3

JOURNAL_SIZE = 2**24  # bytes. It is cut back to this once a long change has been moved on.


@contextmanager
def counted_change(driver: Any, database: Path, *, hurried: bool) -> Iterator[None]:
    """Wraps the body of a write transaction, and commits it. If `hurried`, it moves no backlog on."""
    before = driver.total_changes
    yield
    if not driver.in_transaction or driver.total_changes == before:
        return
    count = _count(driver) + 1
    driver.execute(f"PRAGMA user_version = {count}")
    driver.execute("PRAGMA wal_autocheckpoint = 0")  # it is done below
    driver.commit()
    # The change is safe on the disk, whatever becomes of these two.
    with (
        suppress(OSError),
        os.fdopen(os.open(_count_file(database), os.O_RDWR | os.O_CREAT, 0o600), "wb") as file,
    ):
        file.write(_line(driver, count))  # in place, which needs no room
    with suppress(sqlcipher3.Error, OSError):
        if not hurried or database.with_name(f"{database.name}-wal").stat().st_size <= JOURNAL_SIZE:
            driver.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def lost_changes(driver: Any, database: Path) -> int:
    """How many were acknowledged and are not there. Ask outside a transaction, and before writing."""
    with suppress(OSError, ValueError):
        line = _count_file(database).read_bytes()
        acknowledged = int(line[:10])
        if line == _line(driver, acknowledged):
            return max(0, acknowledged - _count(driver))
    return 0


def _count(driver: Any) -> int:
    count: int = driver.execute("PRAGMA user_version").fetchone()[0]
    return count


def _line(driver: Any, count: int) -> bytes:
    """Its checksum fails if it is damaged, or belongs to a database that this one has replaced."""
    salt = driver.execute("PRAGMA cipher_salt").fetchall()
    return f"{count:010} {zlib.crc32(f'{count} {salt}'.encode()):08x}\n".encode()


def _count_file(database: Path) -> Path:
    return database.with_name(f"{database.name}-count")
