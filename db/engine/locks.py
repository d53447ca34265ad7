"""Who has a clinic open, and which working copies are still in use. A lock ends with its process."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from core.errors import UserError
from db.engine.folders import file_errors, make_private_folder

_LOCK, _DOOR = "in-use.lock", "door.lock"
_SCRATCH, _READY = "rehablens-scratch-", "locked"  # the second marks one whose maker has taken its lock


class InUseError(UserError):
    def __init__(self) -> None:
        super().__init__("Another window or command is using this clinic. Close it and try again.")


class Claim:
    """Marks a clinic as in use until it is closed. Whoever replaces its files must be `alone`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock: sqlite3.Connection | None = self._share()

    def close(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None

    @contextmanager
    def alone(self, patience: float = 1) -> Iterator[None]:
        if self._lock is None:
            raise InUseError
        # One at a time, or another could replace the files between our letting go and taking hold again.
        with closing(_lock(self._folder / _DOOR, patience, exclusive=True)):
            self.close()
            try:
                with closing(_lock(self._folder / _LOCK, patience, exclusive=True)):
                    yield
            finally:
                self._lock = self._share()

    def _share(self) -> sqlite3.Connection:
        return _lock(self._folder / _LOCK, 60, exclusive=False)  # time for a large clinic to change its key


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    with closing(Claim(folder)) as claim, claim.alone():
        yield


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder for a working copy, by default among the system's temporary files."""
    with file_errors(parent or Path("the temporary folder")):
        folder = (parent or Path(tempfile.gettempdir())) / f"{_SCRATCH}{secrets.token_hex(8)}"
    clear_scratch(folder.parent)
    make_private_folder(folder)
    try:
        with closing(_lock(folder / _LOCK, 1, exclusive=False)):
            with file_errors(folder):
                (folder / _READY).touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_scratch(parent: Path | None = None) -> None:
    """Remove the working copies of processes that were killed."""
    with suppress(OSError):
        for folder in (parent or Path(tempfile.gettempdir())).glob(f"{_SCRATCH}*"):
            with suppress(OSError, UserError):
                if not folder.is_symlink() and (folder / _READY).exists():
                    _lock(folder / _LOCK, 0, exclusive=True).close()
                    shutil.rmtree(folder)


def _lock(path: Path, patience: float, *, exclusive: bool) -> sqlite3.Connection:
    """SQLite's lock on an empty file, which works on every system."""
    with suppress(OSError):
        # Neither opens a file that is there: closing any handle on it would drop this process's locks.
        if not path.exists():
            path.touch(mode=0o600)
        elif path.stat().st_size:
            os.truncate(path, 0)
    lock = None
    try:
        lock = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE" if exclusive else "BEGIN")
        lock.execute("SELECT * FROM sqlite_master").fetchall()
    except sqlite3.Error as error:
        if lock:
            lock.close()
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise InUseError from None
        if exclusive:
            raise UserError(
                f"Cannot use {path}. Check its drive and its permissions, or delete it."
            ) from None
        # Where this lock cannot be had, nobody can have the other, and so nobody can replace the files.
        return sqlite3.connect(":memory:", check_same_thread=False)
    return lock
