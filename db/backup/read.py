"""Opening a backup. The file itself is only read: all work is on a copy, which stays encrypted."""

import hashlib
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import Engine, literal_column, select

from core.errors import UserError
from core.progress import Progress, quiet
from db import migrations, schema
from db.access.opening import load_clinic
from db.clinic import Clinic
from db.engine.connections import check_integrity, read_from, temporary_engine, write_to
from db.engine.encryption import key_of
from db.engine.errors import DamagedError
from db.engine.folders import DATABASE, KEY_FILE, file_errors
from db.engine.key_file import parse_keys, stored_keys
from db.engine.keys import Keys, Login, Ring, WrongPasswordError, unseal
from db.snapshots.catalogue import ZIP_DAMAGE
from db.snapshots.writing import SEAL, SEAL_DIGEST, SEAL_PURPOSE

_UNSEALED = "0001"  # the revision of format 1, whose backups had no seal
_PIECE = 2**20  # bytes


class BackupLoginError(UserError):
    """The backup needs the login of one of its own supervisors."""

    def __init__(self) -> None:
        super().__init__(
            "That name and password do not open this backup. It needs those of a supervisor of its own"
            " clinic, as they were when it was made, or that clinic's recovery key."
        )


@dataclass(frozen=True)
class HeldKeys:
    """A clinic's keys, which open that clinic's earlier backups without the passwords of their time."""

    clinic: UUID
    ring: Ring = field(repr=False)
    # Whose it is, if the backup must show them to be a supervisor because the clinic no longer can.
    unproven: UUID | None = None


def keys_opened(keys: Keys | None, login: Login) -> HeldKeys | None:
    if keys:
        with suppress(WrongPasswordError):
            own = keys.unlock(login)
            return HeldKeys(keys.clinic, own.ring, own.slot.user)
    return None


@contextmanager
def open_backup(
    path: Path, scratch: Path, login: Login, held: HeldKeys | None, progress: Progress = quiet
) -> Iterator[tuple[Clinic, Ring]]:
    """The backup as a clinic in `scratch`, checked and brought up to date, and open as a supervisor."""
    with _reading(path) as archive, ThreadPoolExecutor(1) as meanwhile:
        keys = parse_keys(archive.read(KEY_FILE))
        seal = archive.read(SEAL) if SEAL in archive.namelist() else None
        extracted = meanwhile.submit(_extract, archive, scratch)
        ours = held if held and held.clinic == keys.clinic else None
        held = ours or keys_opened(keys, login)
        digest = extracted.result()
    # A copy of the clinic, or the clinic at a later time, has keys that are not held here.
    if ours and not key_of(scratch / DATABASE, ours.ring):
        held = keys_opened(keys, login)
    if held is None or (held.unproven and held.unproven not in {slot.owner for slot in keys.slots}):
        raise BackupLoginError
    if (key := key_of(scratch / DATABASE, held.ring)) is None:
        raise _unusable(path)
    with temporary_engine(scratch / DATABASE, key) as engine:
        try:
            _check(engine, seal, key, digest, progress)
            with read_from(engine) as connection:
                if stored_keys(connection) != keys:  # the two are written together
                    raise DamagedError
                backup = load_clinic(connection, held.unproven, None, None)
        except DamagedError:
            raise _unusable(path) from None
        if backup.user.role != "supervisor":
            raise BackupLoginError
        yield backup, held.ring


def last_activity(backup: Clinic) -> datetime:
    """The time of the event that was added last. The highest time may be that of a wrong clock."""
    query = select(schema.audit.c.at).order_by(literal_column("rowid").desc()).limit(1)
    with backup.reading() as connection:
        at: datetime = connection.execute(query).scalar_one()
    return at


def _extract(archive: zipfile.ZipFile, scratch: Path) -> bytes:
    """Returns the database's digest."""
    digest = hashlib.new(SEAL_DIGEST)
    with file_errors(scratch), archive.open(DATABASE) as packed:
        (scratch / DATABASE).touch(mode=0o600)
        with (scratch / DATABASE).open("wb") as copy, ThreadPoolExecutor(1) as meanwhile:
            piece = packed.read(_PIECE)
            while piece:
                written = meanwhile.submit(copy.write, piece)
                digest.update(piece)
                piece = packed.read(_PIECE)
                written.result()
    return digest.digest()


def _check(engine: Engine, seal: bytes | None, key: bytes, digest: bytes, progress: Progress) -> None:
    with write_to(engine) as connection:
        revision = migrations.stored_revision(connection)
        if revision is None or not (_vouches(seal, key, digest) if seal else revision == _UNSEALED):
            raise DamagedError
        if revision == migrations.HEAD:
            return
        migrations.upgrade(connection)
    check_integrity(engine, progress)


def _vouches(seal: bytes, key: bytes, digest: bytes) -> bool:
    with suppress(ValueError):
        return unseal(seal, (key,), SEAL_PURPOSE) == digest
    return False


@contextmanager
def _reading(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with file_errors(path), zipfile.ZipFile(path) as archive:
            yield archive
    except ZIP_DAMAGE:
        raise _unusable(path) from None


def _unusable(path: Path) -> UserError:
    return UserError(f"{path.name} is not a RehabLens backup, or it is damaged. Nothing was changed.")
