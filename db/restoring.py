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
from db.accounts import Account, accounts_in
from db.archives import last_activity, open_backup
from db.clinic import Clinic
from db.engines import write_to
from db.faults import DamagedError
from db.folders import DATABASE, claim, file_errors, folder_at, holds_clinic, make_private_folder, sync_folder
from db.keys import KEY_FILE, Keys, Login, read_key_file, store_slots, stored_keys, write_key_file
from db.opening import NoClinicError, unlock_clinic
from db.server import is_server

_JOURNAL = f"{DATABASE}-wal"


@dataclass(frozen=True)
class Restored:
    name: str
    as_of: datetime
    same_passwords: bool
    replaced: Path | None  # where the files that were there are kept

    def __str__(self) -> str:
        passwords = "are unchanged" if self.same_passwords else "are those of that time"
        kept = f" What it replaced is kept in {self.replaced}." if self.replaced else ""
        return f"Restored {self.name} as it was at {local_time(self.as_of)}. Passwords {passwords}.{kept}"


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
    make_private_folder(folder)
    with (
        closing(claim(folder, alone=True)),
        file_errors(folder),
        TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch,
    ):
        signed_in = present.clinic if present else None
        opening = open_backup(
            path, Path(scratch), backup_login or login, signed_in=signed_in, progress=progress
        )
        with opening as backup:
            as_of, same = last_activity(backup), present is not None and present.clinic.id == backup.id
            with write_to(backup.engine) as connection:
                if present and same:
                    _keep_accounts(connection, present)
                    backup = replace(backup, user=present.clinic.user)
                else:
                    _keep_disabled(connection, backup, folder)
                action = "Restored a backup" + ("" if login.name else " with the recovery key")
                backup.log(connection, action, detail=f"{path.name}, of {local_time(as_of)}")
                keys = stored_keys(connection)
        progress(1)  # the last chance to cancel
        return Restored(backup.title, as_of, same, _swap(folder, Path(scratch), keys))


def _present(location: str, login: Login) -> _Present | None:
    with (
        suppress(NoClinicError, DamagedError),
        closing(unlock_clinic(location, login)) as clinic,
        clinic.reading("supervisor") as connection,
    ):
        return _Present(clinic, accounts_in(clinic, connection), stored_keys(connection))
    return None


def _keep_accounts(connection: Connection, present: _Present) -> None:
    """Going back in time must not revive a disabled account, or a password that was changed for a reason."""
    connection.execute(update(schema.users).values(disabled=True))
    for account in present.accounts:
        values = {**vars(account), "clinic": present.clinic.id}
        if not connection.execute(update(schema.users).filter_by(id=account.id).values(values)).rowcount:
            connection.execute(insert(schema.users), values)
    connection.execute(delete(schema.keys))
    store_slots(connection, present.keys.slots)


def _keep_disabled(connection: Connection, backup: Clinic, folder: Path) -> None:
    """Even a damaged clinic's key file tells who has been disabled since the backup."""
    try:
        keys = read_key_file(folder)
    except DamagedError:
        return
    if keys.clinic != backup.id:
        return
    active = {slot.owner for slot in keys.slots}
    supervisors = {a.id for a in accounts_in(backup, connection) if a.role == "supervisor" and not a.disabled}
    if not supervisors & active:
        active.add(backup.user.id)  # or nobody could manage the clinic
    connection.execute(update(schema.users).where(schema.users.c.id.not_in(active)).values(disabled=True))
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
