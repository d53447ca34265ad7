"""Writing backups. A backup is one ZIP file, of the encrypted database and its key file."""

import hashlib
import os
import platform
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from sqlalchemy import Engine

from core.errors import UserError
from core.progress import Progress, part, quiet
from core.sheets import replacing
from db import migrations
from db.access.keyring import clinic_keys
from db.clinic import Clinic
from db.engine.bulk import copy_tables
from db.engine.connections import read_from, temporary_engine, write_to
from db.engine.encryption import copy_pages
from db.engine.errors import DamagedError
from db.engine.folders import (
    DATABASE,
    KEY_FILE,
    check_replaceable,
    file_errors,
    home_of,
    make_private_folder,
    read_note,
    sync_folder,
    write_note,
)
from db.engine.integrity import check_integrity
from db.engine.key_file import encode_keys, stored_keys

SUFFIX = "rlbackup"
# How many daily backups are kept: the last of each of so many days, weeks, months and years.
TIERS = {"%Y-%m-%d": 7, "%G-%V": 5, "%Y-%m": 12, "%Y": 3}
_NAME = re.compile(rf"([0-9]{{8}}T[0-9]{{6}}Z)-(daily|manual|upgrade)-([0-9a-f]{{8}})\.{SUFFIX}")
_START = b"PK\x03\x04\x14\0\0\0\0\0"  # of an uncompressed ZIP, unlike a workbook
_CHOSEN_FOLDER = "backup-folder.txt"


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    kind: str  # daily, manual or upgrade
    source: str  # see `_source`
    size: int


def back_up(clinic: Clinic, path: Path | None = None, progress: Progress = quiet) -> Path:
    """Write a backup to `path`, or else to the backup folder. It is never pruned."""
    key, home = clinic_keys(clinic)[0], home_of(clinic.id, clinic.folder)
    with clinic.reading("supervisor"):
        path = path or _new_path(backup_folder(home), "manual", home)
    check_replaceable(path, _START, "a backup")
    _write(clinic.engine, key, path, progress)
    with clinic.changing("backup_made", role="supervisor", detail=str(path)):
        return path


def back_up_daily(clinic: Clinic, progress: Progress = quiet) -> None:
    """Take today's backup unless it is there. Of a server's clinic, only supervisors' machines keep one."""
    if clinic.key is None or (clinic.folder is None and clinic.user.role != "supervisor"):
        return
    home = home_of(clinic.id, clinic.folder)
    chosen, spare = backup_folder(home), home / "backups"
    try:
        _take_daily(clinic, chosen, progress)
    except UserError as error:
        if chosen == spare or isinstance(error, DamagedError):
            raise
        _take_daily(clinic, spare, progress)
        # Not the error itself: it names a new file each time, and so would be told again every hour.
        why = f"Cannot write to {chosen}: its drive may be missing, full or read-only."
        raise UserError(f"{why} Today's backup went to {spare} instead.") from None


def back_up_before_upgrade(engine: Engine, folder: Path | None, key: bytes) -> None:
    with read_from(engine) as connection:
        home = home_of(stored_keys(connection).clinic, folder)
    _write(engine, key, _new_path(home / "backups", "upgrade", home), quiet)


def list_backups(clinic: Clinic) -> tuple[Path, list[Backup]]:
    """The backup folder, and this machine's backups of the clinic, latest first."""
    with clinic.reading("supervisor"):
        home = home_of(clinic.id, clinic.folder)
    return backup_folder(home), backups_of(home)


def backups_of(home: Path) -> list[Backup]:
    """Latest first. It needs no database, so it serves a damaged clinic too."""
    spare = home / "backups"
    # The chosen folder may be shared with other workstations.
    found = {*_found(spare), *(one for one in _found(backup_folder(home)) if one.source == _source(home))}
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def backup_folder(home: Path) -> Path:
    return Path(read_note(home / _CHOSEN_FOLDER) or home / "backups")


def choose_backup_folder(clinic: Clinic, folder: Path) -> None:
    clinic_keys(clinic)
    with clinic.changing("backup_folder_chosen", role="supervisor", detail=str(folder)):
        with file_errors(folder):
            TemporaryFile(dir=folder).close()
        write_note(home_of(clinic.id, clinic.folder) / _CHOSEN_FOLDER, str(folder.absolute()))


def worth_keeping(moments: Iterable[datetime]) -> set[datetime]:
    """Only periods that have a backup count, so a month's absence or a wrong clock prunes nothing extra."""
    oldest_first, kept = sorted(moments), set()
    for period, count in TIERS.items():
        last_of_each = {moment.astimezone().strftime(period): moment for moment in oldest_first}
        kept.update(list(last_of_each.values())[-count:])
    return kept


def _take_daily(clinic: Clinic, folder: Path, progress: Progress) -> None:
    home = home_of(clinic.id, clinic.folder)

    def dailies() -> list[Backup]:
        return [one for one in _found(folder) if (one.kind, one.source) == ("daily", _source(home))]

    if any(one.made.astimezone().date() == date.today() for one in dailies()):
        return
    path = _new_path(folder, "daily", home)
    _write(clinic.engine, clinic_keys(clinic)[0], path, progress)
    with clinic.changing("daily_backup_made", detail=str(path)), file_errors(folder):
        # Only now, with a new one verified.
        kept = worth_keeping(one.made for one in dailies())
        for old in dailies():
            if old.made not in kept and old.path != path:
                old.path.unlink(missing_ok=True)


def _write(engine: Engine, key: bytes, path: Path, progress: Progress) -> None:
    with replacing(path) as partial, TemporaryDirectory(prefix="rehablens-") as scratch:
        snapshot = Path(scratch) / DATABASE
        with temporary_engine(snapshot, key) as copy:
            _snapshot(engine, copy, part(progress, 0, 0.7))
            check_integrity(copy, part(progress, 0.7, 0.7))
            with read_from(copy) as connection:
                keys = stored_keys(connection)
        with zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(KEY_FILE, encode_keys(keys))
            archive.write(snapshot, DATABASE)
        progress(0.9)
        with zipfile.ZipFile(partial) as archive:
            if archive.testzip():
                raise UserError(f"{path} did not read back as it was written. Use another disk.")
    sync_folder(path.parent)


def _snapshot(engine: Engine, copy: Engine, progress: Progress) -> None:
    with read_from(engine) as source:
        # This first read fixes the moment that the backup shows.
        revision = migrations.stored_revision(source)
        assert revision
        if engine.name == "sqlite":
            copy_pages(source, copy, progress)
        else:
            with write_to(copy) as target:
                migrations.upgrade(target, revision)
                copy_tables(source, target, progress)


def _source(home: Path) -> str:
    """Tells apart the workstations that back up to one folder, so that none prunes another's."""
    return hashlib.blake2s(os.fsencode(f"{platform.node()} {home.resolve()}"), digest_size=4).hexdigest()


def _new_path(folder: Path, kind: str, home: Path) -> Path:
    # A chosen folder that is missing is an unplugged drive, and making it would hide that.
    if folder == home / "backups":
        make_private_folder(folder)
    return folder / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{kind}-{_source(home)}.{SUFFIX}"


def _found(folder: Path) -> list[Backup]:
    found = []
    for path in folder.glob(f"*.{SUFFIX}"):
        if match := _NAME.fullmatch(path.name):
            with suppress(OSError, ValueError):
                found.append(
                    Backup(path, datetime.fromisoformat(match[1]), match[2], match[3], path.stat().st_size)
                )
    return found
