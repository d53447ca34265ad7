"""The one way in which files are written: whole or not at all, and never over what a clinic depends on."""

import glob
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, TypeVar

from core.errors import UserError

# These go by name, since opening and closing a clinic's live file would drop SQLite's locks on it.
_CLINIC_FILES = (
    "clinic.db*",
    "keys.json",
    "keys.spare.json",
    "*.lock",
    "backup-folder.txt",
    "backup-sources.json",
    "clinic-location.txt",
    "failed-sign-ins.txt",
)
REFERENCE_START = b"RehabLens reference, format "
_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8)

T = TypeVar("T")


def save_bytes(content: bytes, path: Path, *, own: bool = False) -> None:
    with replacing(path, own=own) as partial:
        partial.write_bytes(content)


@contextmanager
def replacing(path: Path, *, own: bool = False) -> Iterator[Path]:
    """A private file to write, which takes the place of `path` only once it is whole and on disk.

    `own` is for the storage code alone, when it writes a clinic's file, a backup or a reference file.
    """
    if not own:
        check_output(path)
    with _writing(path), _partial(path) as partial:
        yield partial
        with _when_free(path, lambda: partial.open("rb+")) as written:
            os.fsync(written.fileno())
        rename(partial, path)


@contextmanager
def streamed_into(partial: Path) -> Iterator[IO[bytes]]:
    """For what is slow to write and too large for memory. Until it is whole, a kill leaves none of it."""
    with tempfile.TemporaryFile(dir=partial.parent) as nameless:
        yield nameless
        nameless.seek(0)
        with partial.open("wb") as file:
            shutil.copyfileobj(nameless, file)


def check_output(path: Path) -> None:
    """Raise what writing would, as far as that can be told before the work is done."""
    with _writing(path):
        check_not_clinic_file(path)
        if path.exists() and (is_backup(path) or is_reference_file(path)):
            raise UserError(f"{path} is a backup or a reference file. Choose another name.")
    check_writable(path)


def refuse_to_overwrite(output: Path | None, *inputs: Path | None) -> None:
    """A link, or a disk that ignores case, can give a file more than one name."""
    read = (path for path in inputs if path and path.exists())
    if output and output.exists() and any(map(output.samefile, read)):
        raise UserError(f"{output} is being read, so it cannot be written too. Choose another name.")


def check_not_clinic_file(path: Path) -> None:
    name = Path(os.path.realpath(path)).name.casefold()
    if any(fnmatchcase(name, pattern) for pattern in _CLINIC_FILES):
        raise UserError(f"{path.name} is the name of one of a clinic's own files. Choose another name.")
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is a folder or a device. Give the name of a file.")


def check_writable(path: Path) -> None:
    with _writing(path), _partial(path):
        pass


def is_backup(path: Path) -> bool:
    """An uncompressed ZIP, unlike a workbook, whose first member is the key file."""
    return path.suffix.casefold() == ".rlbackup" or _start(path)[30:].startswith(b"keys.json")


def is_reference_file(path: Path) -> bool:
    return path.suffix.casefold() == ".rlreference" or _start(path).startswith(REFERENCE_START)


def rename(source: Path, target: Path) -> None:
    _when_free(target, lambda: source.replace(target))


def _when_free(path: Path, attempt: Callable[[], T]) -> T:
    """Windows refuses a file that is open elsewhere. A virus scanner soon lets go; Excel does not."""
    for wait in (*_WAITS, 0):
        with suppress(PermissionError):
            return attempt()
        time.sleep(wait)
    raise UserError(
        f"Cannot replace {path}. Another program, such as Excel, has it open, or it is read-only."
        " Close it there and try again."
    )


@contextmanager
def _partial(path: Path) -> Iterator[Path]:
    """In plain sight beside its target, so that one left by a kill is noticed. The next try removes it."""
    for leftover in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            leftover.unlink()
    partial = path.parent / f"{path.name}.{secrets.token_hex(4)}.part"
    # Not `tempfile`: before Python 3.13, it retries for ever in a Windows folder that refuses writing.
    partial.touch(mode=0o600, exist_ok=False)
    try:
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def _start(path: Path) -> bytes:
    with _when_free(path, lambda: path.open("rb")) as file:
        return file.read(64)
