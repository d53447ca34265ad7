"""Database errors that are the environment's fault, in words that a user can act on."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from core.errors import UserError


class DamagedError(UserError):
    """The remedy is to restore a backup."""

    def __init__(self, cause: str = "The clinic's database is damaged.") -> None:
        super().__init__(f"{cause} Restore a backup; the present files will be kept.")


class UnwritableError(UserError):
    """The clinic's disk is full or read-only. It may still be read."""


class BusyError(UserError):
    """Another writer has not finished."""


_FULL = "The disk is full, so this was not saved. Earlier work is safe. Free some space and try again."
_BUSY = "Another window or workstation is in the middle of a long change. Nothing was saved; try again."
_FORBIDDEN = (
    "The clinic's files cannot be written, so this was not saved. Their disk may be full or read-only."
    " Backups and exports to another disk still work. Put the disk right, then sign in again."
)
_FAILING = (
    "The disk could not be written or read; it may be full or unplugged. This was not saved."
    " Earlier work is safe."
)
_SERVER_FULL = "The database server's disk is full, so this was not saved. Earlier work is safe."
_SERVER_READ_ONLY = "The database server is read-only at present, so this was not saved."
_LOST = (
    "The connection to the database server was lost, so this may not have been saved."
    " What you entered is still here; try again when the server is back."
)
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_READONLY: _FORBIDDEN,
    sqlite3.SQLITE_CANTOPEN: _FORBIDDEN,
    sqlite3.SQLITE_PERM: _FORBIDDEN,
    sqlite3.SQLITE_IOERR: _FAILING,
}
# By SQLSTATE, or by its first two characters.
_BY_SERVER_CODE = {
    "08": _LOST,
    "57": _LOST,
    "25P03": _LOST,
    "53100": _SERVER_FULL,
    "53": "The database server is short of memory or connections, so this was not done. Try again.",
    "55P03": _BUSY,
    "25006": _SERVER_READ_ONLY,
    "42501": "The server's role lacks a privilege that RehabLens needs. Ask the server's administrator.",
    "3F000": "The server's role has no schema to create tables in. Ask the server's administrator.",
    "22021": "Some text holds a NUL character, which PostgreSQL cannot store. Nothing was saved.",
}


@contextmanager
def explained() -> Iterator[None]:
    """Raise the environment's faults as UserErrors. Any other error is a bug of ours, and passes."""
    try:
        yield
    except Exception as error:
        # Bulk work uses the driver's own cursor, whose errors SQLAlchemy does not wrap.
        fault = _fault(error.orig if isinstance(error, DBAPIError) and error.orig else error)
        if fault is None:
            raise
        raise fault from None


def _fault(error: BaseException) -> UserError | None:
    message = None
    if hasattr(error, "sqlite_errorcode"):
        code = error.sqlite_errorcode & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return DamagedError()
        message = _BY_SQLITE_CODE.get(code)
    elif hasattr(error, "sqlstate"):
        # An error on the client's side has no code.
        state = error.sqlstate or {"OperationalError": "08", "DataError": "22021"}.get(
            type(error).__name__, ""
        )
        message = _BY_SERVER_CODE.get(state) or _BY_SERVER_CODE.get(state[:2])
    if message in (_FULL, _FORBIDDEN, _FAILING, _SERVER_FULL, _SERVER_READ_ONLY):
        return UnwritableError(message)
    if message == _BUSY:
        return BusyError(message)
    return UserError(message) if message else None
