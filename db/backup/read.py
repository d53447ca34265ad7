"""Opening a backup. The file itself is only read: all work is on a copy, which stays encrypted."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import Engine, func, select

from core.errors import UserError
from core.progress import Progress, quiet
from db import migrations, schema
from db.access.opening import load_clinic
from db.clinic import Clinic
from db.engine.connections import read_from, temporary_engine, write_to
from db.engine.errors import DamagedError
from db.engine.folders import DATABASE, file_errors
from db.engine.integrity import check_integrity
from db.engine.keys import KEY_FILE, Login, WrongPasswordError, parse_keys, stored_keys


class BackupLoginError(UserError):
    """The backup needs the login of one of its own supervisors."""

    def __init__(self) -> None:
        super().__init__(
            "That name and password do not open this backup. It needs those of a supervisor of its own"
            " clinic, as they were when it was made, or that clinic's recovery key."
        )


@dataclass(frozen=True)
class HeldKey:
    """A clinic's key, which opens that clinic's backups without the passwords of their time."""

    clinic: UUID
    key: bytes = field(repr=False)
    # Whose it is, if the backup must show them to be a supervisor because the clinic no longer can.
    unproven: UUID | None = None


@contextmanager
def open_backup(
    path: Path, scratch: Path, login: Login, held: HeldKey | None, progress: Progress = quiet
) -> Iterator[Clinic]:
    """The backup as a clinic in `scratch`, checked and brought up to date, and open as a supervisor."""
    with _reading(path) as archive:
        keys = parse_keys(archive.read(KEY_FILE))
    if held is None or held.clinic != keys.clinic:
        try:
            slot, key = keys.unlock(login)
        except WrongPasswordError:
            raise BackupLoginError from None
        held = HeldKey(keys.clinic, key, slot.user)
    if held.unproven and held.unproven not in {slot.owner for slot in keys.slots}:
        raise BackupLoginError
    with _reading(path) as archive, file_errors(scratch):
        (scratch / DATABASE).touch(mode=0o600)
        archive.extract(DATABASE, scratch)
    with temporary_engine(scratch / DATABASE, held.key) as engine:
        try:
            _check(engine, progress)
            with read_from(engine) as connection:
                if stored_keys(connection) != keys:  # the two are written together
                    raise DamagedError
                backup = load_clinic(connection, held.unproven, None, held.key)
        except DamagedError:
            raise _unusable(path) from None
        if backup.user.role != "supervisor":
            raise BackupLoginError
        yield backup


def last_activity(clinic: Clinic) -> datetime:
    with clinic.reading() as connection:
        at: datetime = connection.execute(select(func.max(schema.audit.c.at))).scalar_one()
    return at


def _check(engine: Engine, progress: Progress) -> None:
    with write_to(engine) as connection:
        revision = migrations.stored_revision(connection)
        if revision is None:
            raise DamagedError
        if revision != migrations.HEAD:
            migrations.upgrade(connection)
    check_integrity(engine, progress)


@contextmanager
def _reading(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with file_errors(path), zipfile.ZipFile(path) as archive:
            yield archive
    # What a ZIP reader makes of damage depends on which byte it is.
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, ValueError):
        raise _unusable(path) from None


def _unusable(path: Path) -> UserError:
    return UserError(f"{path.name} is not a RehabLens backup, or it is damaged. Nothing was changed.")
