"""Which backups a clinic has on this machine, in which order they were made, and which are worth keeping.

A name holds the time, the kind, the source and a serial number. The order comes from the number, because
a clock can be wrong.
"""

import hashlib
import os
import platform
import re
import time
import zipfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from itertools import pairwise
from pathlib import Path
from uuid import UUID

import msgspec

from core.errors import UserError
from db.engine.folders import KEY_FILE, make_private_folder, read_note, write_note
from db.engine.key_file import parse_keys

SUFFIX = "rlbackup"
# What a ZIP reader makes of damage depends on which byte it is.
ZIP_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, ValueError)
# How many daily backups are kept: the last of each of so many days, weeks, months and years.
TIERS = {"%Y-%m-%d": 7, "%G-%V": 5, "%Y-%m": 12, "%Y": 3}
# A longer gap than the tiers ever leave. One side of it was probably dated by a wrong clock.
_LEAP = timedelta(days=800)
_NAME = re.compile(rf"([0-9]{{8}}T[0-9]{{6}}Z)-([a-z]+)-([0-9a-f]{{8}})(?:-([0-9]+))?\.{SUFFIX}")
_CHOSEN_FOLDER, _SOURCES = "backup-folder.txt", "backup-sources.json"


class BackupKind(StrEnum):
    DAILY = auto()
    MANUAL = auto()
    UPGRADE = auto()


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    kind: BackupKind
    source: str  # see `_source`
    serial: int  # 0 in format 1
    size: int


def spare_folder(home: Path) -> Path:
    return home / "backups"


def backup_folder(home: Path) -> Path:
    return spare_folder(home) if choice_is_damaged(home) else Path(_choice(home) or spare_folder(home))


def choice_is_damaged(home: Path) -> bool:
    chosen = _choice(home)
    return bool(chosen) and ("\0" in chosen or not Path(chosen).is_absolute())


def set_backup_folder(home: Path, folder: Path) -> None:
    write_note(home / _CHOSEN_FOLDER, str(folder.absolute()))


def backups_of(home: Path) -> list[Backup]:
    """Latest first. It needs no database, so it serves a damaged clinic too."""
    return _latest_first({*_found(spare_folder(home)), *_ours(home, backup_folder(home))})


def dailies_in(home: Path, folder: Path) -> list[Backup]:
    return _latest_first({backup for backup in _ours(home, folder) if backup.kind is BackupKind.DAILY})


def new_path(home: Path, folder: Path, kind: BackupKind) -> Path:
    # A chosen folder that is missing is an unplugged drive, and making it would hide that.
    if folder == spare_folder(home):
        make_private_folder(folder)
    sources, source = _sources(home), _source(home)
    serial = 1 + max([0, *sources.values(), *(backup.serial for backup in backups_of(home))])
    _keep_sources(home, sources | {source: serial})
    return folder / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{kind}-{source}-{serial}.{SUFFIX}"


def is_backup_of(clinic: UUID, path: Path) -> bool:
    with suppress(UserError, OSError, *ZIP_DAMAGE), zipfile.ZipFile(path) as archive:
        return parse_keys(archive.read(KEY_FILE)).clinic == clinic
    return False


def adopt_format_1(home: Path, clinic: UUID) -> None:
    """Format 1 kept no note of its sources, so those under former host names are known by their content."""
    unnumbered = (one for one in _found(backup_folder(home)) if not one.serial)
    former = {one.source: 0 for one in unnumbered if is_backup_of(clinic, one.path)}
    _keep_sources(home, former | _sources(home))


def prune(home: Path, folder: Path) -> None:
    """Call it only once a new daily backup is verified. What will not go now is tried again tomorrow."""
    dailies = dailies_in(home, folder)
    kept = worth_keeping([backup.made for backup in dailies])
    for old in (backup.path for backup in dailies if backup.made not in kept):
        with suppress(OSError):
            old.unlink()
    for killed in folder.glob(f"*-{_source(home)}-*.{SUFFIX}.*.part"):
        with suppress(OSError):
            if abs(time.time() - killed.stat().st_mtime) > 3_600:
                killed.unlink()


def worth_keeping(latest_first: Sequence[datetime]) -> set[datetime]:
    """Only periods that have a backup count, so a month's absence prunes nothing extra.

    Backups on either side of a leap in the dates are counted apart, so that neither pushes the other out.
    """
    leaps = [after for before, after in pairwise(sorted(latest_first)) if after - before > _LEAP]
    kept: set[datetime] = set()
    for period, count in TIERS.items():
        eras: dict[int, dict[str, datetime]] = defaultdict(dict)
        for moment in latest_first:
            eras[bisect(leaps, moment)].setdefault(moment.astimezone().strftime(period), moment)
        for last_of_each in eras.values():
            kept.update(list(last_of_each.values())[:count])
    return kept


def _choice(home: Path) -> str:
    return read_note(home / _CHOSEN_FOLDER)


def _source(home: Path) -> str:
    """Tells apart the workstations that back up to one folder, so that none prunes another's."""
    return hashlib.blake2s(os.fsencode(f"{platform.node()} {home.resolve()}"), digest_size=4).hexdigest()


def _sources(home: Path) -> dict[str, int]:
    """Each source that this clinic has been, under other host names or paths, and its last serial number."""
    with suppress(ValueError):
        return msgspec.json.decode(read_note(home / _SOURCES), type=dict[str, int])
    return {}


def _keep_sources(home: Path, sources: dict[str, int]) -> None:
    with suppress(UserError):  # the clinic's own disk may be full
        write_note(home / _SOURCES, msgspec.json.encode(sources).decode())


def _ours(home: Path, folder: Path) -> list[Backup]:
    """If this clinic is a copy, its former source goes on with higher numbers, and those are not ours."""
    source, former = _source(home), _sources(home)
    return [one for one in _found(folder) if one.source == source or one.serial <= former.get(one.source, -1)]


def _latest_first(backups: set[Backup]) -> list[Backup]:
    now = datetime.now(UTC)  # among those without a number, one dated in the future cannot be the latest
    return sorted(backups, key=lambda backup: (backup.serial, backup.made <= now, backup.made), reverse=True)


def _found(folder: Path) -> list[Backup]:
    found = []
    with suppress(OSError):  # a drive that is missing or shut has none to show
        for path in folder.iterdir():
            if match := _NAME.fullmatch(path.name):
                with suppress(OSError, ValueError):
                    made, kind, serial = (
                        datetime.fromisoformat(match[1]),
                        BackupKind(match[2]),
                        int(match[4] or 0),
                    )
                    found.append(Backup(path, made, kind, match[3], serial, path.stat().st_size))
    return found
