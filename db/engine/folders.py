"""Where a clinic lives on disk, and the notes that are kept beside it."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

import platformdirs

from core.errors import UserError
from core.instruments.instrument import BUILT_IN
from core.saving import check_not_clinic_file, save_bytes

DATABASE = "clinic.db"
PARKED = f"{DATABASE}-draft-*.parked"  # see `db.parking`
REPLACED = "replaced-"  # begins the name of a folder that a restore has set aside
KEY_FILE, SPARE_KEY_FILE = "keys.json", "keys.spare.json"
_LAST_LOCATION = "clinic-location.txt"


def data_folder() -> Path:
    home = os.environ.get("REHABLENS_HOME")
    return Path(home) if home else platformdirs.user_data_path("RehabLens", appauthor=False)


def home_of(clinic: UUID, folder: Path | None) -> Path:
    """Where this machine keeps what it has of a clinic. One on a server has no `folder`."""
    return folder or data_folder() / "servers" / clinic.hex


def default_location() -> str:
    last = read_note(data_folder() / _LAST_LOCATION)
    return last if last and min(last) >= " " else str(data_folder() / "clinic")  # or it is damaged


def set_default_location(location: str) -> None:
    write_note(data_folder() / _LAST_LOCATION, location)


def read_note(path: Path) -> str:
    """A preference of this machine that is needed before any database is open; "" if none can be read."""
    with suppress(OSError):
        return path.read_bytes().decode("utf-8-sig", "surrogateescape").strip()
    return ""


def write_note(path: Path, text: str) -> None:
    make_private_folder(path.parent)
    save_bytes(text.encode("utf-8", "surrogateescape"), path, own=True)


def folder_at(location: str) -> Path:
    return Path(location).expanduser().absolute()


def holds_clinic(folder: Path) -> bool:
    """Either file counts, so that a damaged clinic is never taken for an empty folder."""
    with file_errors(folder):
        return (folder / DATABASE).exists() or (folder / KEY_FILE).exists()


def demo_folder(instrument: str) -> Path:
    return data_folder().absolute() / ("demo" if instrument == BUILT_IN[0] else f"demo-{instrument}")


def is_demo(folder: Path) -> bool:
    return folder in map(demo_folder, BUILT_IN)


def make_private_folder(folder: Path) -> None:
    """On Windows it takes its parent's permissions: 0o700 would shut out colleagues who share the clinic."""
    with file_errors(folder):
        folder.mkdir(mode=0o777 if os.name == "nt" else 0o700, parents=True, exist_ok=True)


def check_replaceable(path: Path, is_earlier: Callable[[Path], bool], kind: str) -> None:
    """Refuse to write a backup or a reference file over anything but an earlier one."""
    with file_errors(path):
        check_not_clinic_file(path)
        if path.exists() and path.stat().st_size and not is_earlier(path):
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
