"""Where a clinic lives on disk, and who has it open."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import UUID

import platformdirs

from core.errors import UserError
from core.sheets import save_bytes

DATABASE = "clinic.db"
KEY_FILE, SPARE_KEY_FILE = "keys.json", "keys.spare.json"
_LOCK, _DOOR = "in-use.lock", "door.lock"
_LAST_LOCATION = "clinic-location.txt"


def data_folder() -> Path:
    home = os.environ.get("REHABLENS_HOME")
    return Path(home) if home else platformdirs.user_data_path("RehabLens", appauthor=False)


def home_of(clinic: UUID, folder: Path | None) -> Path:
    """Where this machine keeps what it has of a clinic. One on a server has no `folder`."""
    return folder or data_folder() / "servers" / clinic.hex


def default_location() -> str:
    return read_note(data_folder() / _LAST_LOCATION) or str(data_folder() / "clinic")


def set_default_location(location: str) -> None:
    write_note(data_folder() / _LAST_LOCATION, location)


def read_note(path: Path) -> str:
    """A preference of this machine that is needed before any database is open; "" if there is none."""
    with file_errors(path):
        return os.fsdecode(path.read_bytes()).strip() if path.exists() else ""


def write_note(path: Path, text: str) -> None:
    make_private_folder(path.parent)
    save_bytes(os.fsencode(text), path)


def folder_at(location: str) -> Path:
    return Path(location).expanduser().absolute()


def holds_clinic(folder: Path) -> bool:
    """Either file counts, so that a damaged clinic is never taken for an empty folder."""
    with file_errors(folder):
        return (folder / DATABASE).exists() or (folder / KEY_FILE).exists()


def is_demo(folder: Path) -> bool:
    return folder == data_folder().absolute() / "demo"


def make_private_folder(folder: Path) -> None:
    with file_errors(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def check_replaceable(path: Path, start: bytes, kind: str) -> None:
    """Refuse to write over any file but an earlier one of the same kind, which begins with `start`."""
    with file_errors(path):
        if not path.exists():
            return
        # By name first: opening and closing a clinic's live file would drop SQLite's locks on it.
        if not path.name.startswith((DATABASE, _LOCK, _DOOR)):
            with path.open("rb") as file:
                if file.read(len(start)) in (start, b""):
                    return
    raise UserError(f"{path} is there already and is not {kind}. Choose another name.")


def sync_folder(folder: Path) -> None:
    """Make the renamings in a folder survive a power cut. Windows has no such call."""
    if os.name == "posix":
        with file_errors(folder):
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            except OSError as error:
                if error.errno != errno.EINVAL:  # some network drives have none either
                    raise
            finally:
                os.close(handle)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot use {path}: {error.strerror}.") from None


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


def _lock(path: Path, patience: float, *, exclusive: bool) -> sqlite3.Connection:
    """SQLite's lock on an empty file, which works on every system and ends with its process."""
    with file_errors(path.parent):
        # Only if absent: closing any handle on the file would drop this process's locks on it.
        if not path.exists():
            path.touch(mode=0o600)
    lock = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE" if exclusive else "BEGIN")
        lock.execute("SELECT * FROM sqlite_master").fetchall()
    except sqlite3.OperationalError:
        lock.close()
        raise InUseError from None
    return lock
