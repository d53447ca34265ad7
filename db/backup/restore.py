"""Putting a backup in a clinic's place."""

import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy import Connection, delete, insert, update

from core.dates import local_time
from core.errors import UserError
from core.progress import Progress, quiet
from db import schema
from db.access.accounts import Account, accounts_in, clinic_key
from db.access.opening import NoClinicError, unlock_clinic
from db.actions import Action
from db.backup.read import HeldKey, last_activity, open_backup
from db.clinic import Clinic
from db.engine.connections import sqlite_engine, write_to
from db.engine.errors import DamagedError
from db.engine.folders import (
    DATABASE,
    claim,
    file_errors,
    folder_at,
    holds_clinic,
    make_private_folder,
    sync_folder,
)
from db.engine.integrity import check_integrity
from db.engine.keys import (
    KEY_FILE,
    RECOVERY,
    Keys,
    Login,
    WrongPasswordError,
    read_key_file,
    store_slots,
    stored_keys,
    write_key_file,
)
from db.engine.server import is_server
from db.migrations import stored_revision

_JOURNAL = f"{DATABASE}-wal"


@dataclass(frozen=True)
class Restored:
    message: str
    replaced: Path | None = None  # where the files that were there are kept

    def __str__(self) -> str:
        return self.message + (f" What it replaced is kept in {self.replaced}." if self.replaced else "")


@dataclass(frozen=True)
class _Present:
    """The clinic that is to be replaced, closed again."""

    clinic: Clinic
    accounts: list[Account]
    keys: Keys


def restore(
    path: Path, location: str, login: Login, backup_login: Login | None = None, progress: Progress = quiet
) -> Restored:
    """`login` must be a supervisor's in any clinic that is there and can be read.

    It is tried on the backup too, unless there is a `backup_login`.
    """
    if is_server(location):
        raise UserError("A backup is restored to a folder. From there `rehablens move` puts it on a server.")
    folder, present = folder_at(location), _present(location, login)
    backup_login, keys_here = backup_login or login, _readable_keys(folder)
    held = (
        HeldKey(present.clinic.id, clinic_key(present.clinic))
        if present
        else _key_in(keys_here, backup_login)
    )
    make_private_folder(folder)
    with (
        closing(claim(folder, alone=True)),
        file_errors(folder),
        TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch,
    ):
        with open_backup(path, Path(scratch), backup_login, held, progress) as backup:
            if keys_here is None and _rebuild_key_file(folder, backup):
                return Restored("Only the key file was damaged. It has been rebuilt, and no work was lost.")
            as_of, passwords = local_time(last_activity(backup)), "unchanged"
            with write_to(backup.engine) as connection:
                if present and present.clinic.id == backup.id:
                    _keep_accounts(connection, present)
                    backup = replace(backup, user=present.clinic.user)
                elif keys_here and keys_here.clinic == backup.id:
                    _keep_passwords(connection, backup, keys_here)
                else:
                    passwords = "those of that time"
                action: Action = "backup_restored" if backup_login.name else "backup_recovered"
                backup.log(connection, action, detail=f"{path.name}, of {as_of}")
                keys = stored_keys(connection)
        progress(1)  # the last chance to cancel
        message = f"Restored {backup.title} as it was at {as_of}. Passwords are {passwords}."
        return Restored(message, _swap(folder, Path(scratch), keys))


def _present(location: str, login: Login) -> _Present | None:
    with (
        suppress(NoClinicError, DamagedError),
        closing(unlock_clinic(location, login)) as clinic,
        clinic.reading("supervisor") as connection,
    ):
        return _Present(clinic, accounts_in(clinic, connection), stored_keys(connection))
    return None


def _readable_keys(folder: Path) -> Keys | None:
    with suppress(DamagedError):
        return read_key_file(folder)
    return None


def _key_in(keys: Keys | None, login: Login) -> HeldKey | None:
    """A damaged clinic's key file still opens with today's password, and the older one may be forgotten."""
    if keys:
        with suppress(WrongPasswordError):
            slot, key = keys.unlock(login)
            return HeldKey(keys.clinic, key, slot.user)
    return None


def _rebuild_key_file(folder: Path, backup: Clinic) -> bool:
    """If the database here is sound and the backup's key opens it, there is no need to go back in time."""
    if not (folder / DATABASE).exists():
        return False
    with (
        suppress(DamagedError),
        closing(replace(backup, engine=sqlite_engine(folder / DATABASE, backup.key))) as here,
    ):
        check_integrity(here.engine)
        with write_to(here.engine) as connection:
            if stored_revision(connection) and here.user.id in {a.id for a in accounts_in(here, connection)}:
                here.log(connection, "key_file_rebuilt")
                write_key_file(folder, stored_keys(connection))
                return True
    return False


def _keep_accounts(connection: Connection, present: _Present) -> None:
    """Going back in time must not revive a disabled account, or a password that was changed for a reason."""
    connection.execute(update(schema.users).values(disabled=True))
    for account in present.accounts:
        values = {**vars(account), "clinic": present.clinic.id}
        if not connection.execute(update(schema.users).filter_by(id=account.id).values(values)).rowcount:
            connection.execute(insert(schema.users), values)
    connection.execute(delete(schema.keys))
    store_slots(connection, present.keys.slots)


def _keep_passwords(connection: Connection, backup: Clinic, keys: Keys) -> None:
    """A damaged clinic's key file still has today's passwords, and none for those who are disabled."""
    accounts = accounts_in(backup, connection)
    owners = {RECOVERY, *(account.id for account in accounts)}
    store_slots(connection, (slot for slot in keys.slots if slot.owner in owners))
    active = owners & {slot.owner for slot in keys.slots}
    if not any(account.role == "supervisor" and account.id in active for account in accounts):
        active.add(backup.user.id)  # or nobody could manage the clinic
    connection.execute(update(schema.users).values(disabled=schema.users.c.id.not_in(active)))
    connection.execute(delete(schema.keys).where(schema.keys.c.owner.not_in(active)))


def _swap(folder: Path, scratch: Path, keys: Keys) -> Path | None:
    """All writing comes before the first renaming, so a full disk leaves the folder as it was."""
    write_key_file(scratch, keys)
    kept = None
    if holds_clinic(folder) or (folder / _JOURNAL).exists():
        kept = Path(mkdtemp(prefix=f"replaced-{datetime.now():%Y-%m-%d-%H%M}-", dir=folder))
        # Copied, so that a kill from here on leaves what looks like a damaged clinic, not an empty folder.
        with suppress(FileNotFoundError):
            shutil.copy(folder / KEY_FILE, kept)
        for name in (DATABASE, _JOURNAL, f"{DATABASE}-shm"):
            with suppress(FileNotFoundError):
                (folder / name).replace(kept / name)
        sync_folder(kept)
    for name in (KEY_FILE, DATABASE):
        (scratch / name).replace(folder / name)
    sync_folder(folder)
    return kept
