"""Putting a backup in a clinic's place."""

import secrets
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, delete, insert, update

from core.errors import UserError
from core.progress import Progress, quiet
from core.saving import rename
from db import schema
from db.access.accounts import Account, accounts_in
from db.access.keyring import own_slot
from db.access.opening import NoClinicError, unlock_clinic
from db.actions import Action
from db.backup.read import HeldKeys, keys_opened, last_activity, open_backup
from db.clinic import Clinic
from db.engine.connections import check_integrity, sqlite_engine, write_to
from db.engine.encryption import key_of, reencrypt
from db.engine.errors import DamagedError
from db.engine.folders import (
    DATABASE,
    KEY_FILE,
    PARKED,
    REPLACED,
    SPARE_KEY_FILE,
    file_errors,
    folder_at,
    holds_clinic,
    make_private_folder,
    sync_folder,
)
from db.engine.key_file import add_key, read_key_file, store_slots, stored_keys, write_key_file
from db.engine.keys import RECOVERY, Keys, Login, Ring
from db.engine.locks import alone_in, scratch_folder
from db.engine.server import is_server
from db.erased import Erasure, erasures_in
from db.formats.details import Detail
from db.migrations import stored_revision
from db.rights.erasure import noted_erasures, take_erasures
from db.rights.opt_outs import keep_opt_outs, opted_out

_JOURNAL = f"{DATABASE}-wal"


@dataclass(frozen=True)
class Restored:
    clinic: str  # its name
    synthetic: bool
    as_of: datetime
    passwords_kept: bool  # or else they are those of the backup's time
    replaced: Path | None  # where the files that were there are kept


class KeyFileRebuilt:
    """Nothing else was damaged, so the clinic did not go back in time."""


@dataclass(frozen=True)
class _Present:
    """The clinic that is to be replaced, closed again."""

    clinic: Clinic
    accounts: list[Account]
    keys: Keys
    ring: Ring = field(repr=False)
    erasures: list[Erasure]
    opted_out: set[UUID]


def restore(
    path: Path, location: str, login: Login, backup_login: Login | None = None, progress: Progress = quiet
) -> Restored | KeyFileRebuilt:
    """`login` must be a supervisor's in any clinic that is there and can be read.

    It is tried on the backup too, unless there is a `backup_login`.
    """
    if is_server(location):
        raise UserError("A backup is restored to a folder. From there `rehablens move` puts it on a server.")
    folder, present = folder_at(location), _present(location, login)
    backup_login, keys_here = backup_login or login, _readable_keys(folder, KEY_FILE, SPARE_KEY_FILE)
    # A damaged clinic's key file still opens with today's password, and the older one may be forgotten.
    held = HeldKeys(present.clinic.id, present.ring) if present else keys_opened(keys_here, backup_login)
    make_private_folder(folder)
    with (
        alone_in(folder),
        file_errors(folder),
        scratch_folder(folder) as scratch,
    ):
        with open_backup(path, scratch, backup_login, held, progress) as (backup, ring):
            if not present and (_rebuild_key_file(folder, backup, ring) or (not held and _use_spare(folder))):
                return KeyFileRebuilt()
            as_of, passwords_kept = last_activity(backup), True
            ring = _joined(ring, held.ring if held and held.clinic == backup.id else ())
            with write_to(backup.engine) as connection:
                if present and present.clinic.id == backup.id:
                    _keep_accounts(connection, present)
                    backup = replace(backup, user=present.clinic.user)
                    take_erasures(backup, connection, present.erasures)
                elif keys_here and keys_here.clinic == backup.id:
                    _keep_passwords(connection, backup, keys_here, backup_login)
                    take_erasures(backup, connection, noted_erasures(folder, ring))
                else:
                    passwords_kept = False
                action: Action = "backup_restored" if backup_login.name else "backup_recovered"
                change = backup.log(connection, action, detail=Detail(path.name, as_of=as_of))
                if present and present.clinic.id == backup.id:
                    keep_opt_outs(change, present.opted_out)
                # The backup's key is known to everyone who had a password then.
                ring = add_key(connection, ring)
                keys = stored_keys(connection)
            reencrypt(backup.engine, ring[0])
        progress(1)  # the last chance to cancel
        return Restored(backup.name, backup.synthetic, as_of, passwords_kept, _swap(folder, scratch, keys))


def _present(location: str, login: Login) -> _Present | None:
    with (
        suppress(NoClinicError, DamagedError),
        closing(unlock_clinic(location, login)) as clinic,
        clinic.reading("supervisor") as connection,
    ):
        ring = own_slot(clinic, connection).ring
        return _Present(
            clinic,
            accounts_in(clinic, connection),
            stored_keys(connection),
            ring,
            erasures_in(connection),
            opted_out(connection),
        )
    return None


def _readable_keys(folder: Path, *names: str) -> Keys | None:
    for name in names:
        with suppress(DamagedError):
            return read_key_file(folder, name)
    return None


def _joined(one: Ring, other: Ring) -> Ring:
    """Both are of one clinic, whose first key stays last."""
    return tuple(dict.fromkeys((*other, *one)[::-1]))[::-1]


def _rebuild_key_file(folder: Path, backup: Clinic, ring: Ring) -> bool:
    """If the database here is sound and these keys open it, there is no need to go back in time."""
    if not (folder / DATABASE).exists() or not (key := key_of(folder / DATABASE, ring)):
        return False
    with (
        suppress(DamagedError),
        closing(replace(backup, engine=sqlite_engine(folder / DATABASE, key))) as here,
    ):
        check_integrity(here.engine)
        with write_to(here.engine) as connection:
            if stored_revision(connection) and here.user.id in {a.id for a in accounts_in(here, connection)}:
                here.log(connection, "key_file_rebuilt")
                write_key_file(folder, stored_keys(connection))
                return True
    return False


def _use_spare(folder: Path) -> bool:
    """For a password that has ended, and so cannot try the database. It needs none to copy the spare."""
    if _readable_keys(folder, KEY_FILE) or not (spare := _readable_keys(folder, SPARE_KEY_FILE)):
        return False
    write_key_file(folder, spare)
    return True


def _keep_accounts(connection: Connection, present: _Present) -> None:
    """Going back in time must not revive a disabled account, or a password that was changed for a reason."""
    connection.execute(update(schema.users).values(disabled=True))
    for account in present.accounts:
        values = {**vars(account), "clinic": present.clinic.id}
        if not connection.execute(update(schema.users).filter_by(id=account.id).values(values)).rowcount:
            connection.execute(insert(schema.users), values)
    connection.execute(delete(schema.keys))
    store_slots(connection, present.keys.slots)


def _keep_passwords(connection: Connection, backup: Clinic, keys: Keys, login: Login) -> None:
    """A damaged clinic's key file still has today's passwords, and none for those who are disabled."""
    accounts = accounts_in(backup, connection)
    owners = {RECOVERY, *(account.id for account in accounts)}
    store_slots(connection, (slot for slot in keys.slots if slot.owner in owners))
    active = owners & {slot.owner for slot in keys.slots}
    with_password = set(active)
    if not any(account.role == "supervisor" and account.id in active for account in accounts):
        active.add(backup.user.id)  # or nobody could manage the clinic
        # Their password has ended. Unless it is all that the user has, the recovery key can set a new one.
        if login.name:
            with_password.add(backup.user.id)
    connection.execute(update(schema.users).values(disabled=schema.users.c.id.not_in(active)))
    connection.execute(delete(schema.keys).where(schema.keys.c.owner.not_in(with_password)))


def _swap(folder: Path, scratch: Path, keys: Keys) -> Path | None:
    """All writing comes before the first renaming, so a full disk leaves the folder as it was."""
    write_key_file(scratch, keys)
    kept = None
    if holds_clinic(folder) or (folder / _JOURNAL).exists():
        kept = folder / f"{REPLACED}{datetime.now():%Y-%m-%d-%H%M}-{secrets.token_hex(4)}"
        make_private_folder(kept)
        # Copied, so that a kill from here on leaves what looks like a damaged clinic, not an empty folder.
        for name in (KEY_FILE, SPARE_KEY_FILE):
            with suppress(FileNotFoundError):
                shutil.copy(folder / name, kept)
        for name in (DATABASE, _JOURNAL, f"{DATABASE}-shm", *(path.name for path in folder.glob(PARKED))):
            with suppress(FileNotFoundError):
                rename(folder / name, kept / name)
        sync_folder(kept)
    for name in (KEY_FILE, SPARE_KEY_FILE, DATABASE):
        rename(scratch / name, folder / name)
    sync_folder(folder)
    return kept
