"""Changing the clinic's key, so that a password which has ended opens nothing that is written afterwards.

The new key joins the ring in the very transaction that ends the password, and backups use it from then on.
The database file follows as soon as no other window has it open.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from core.errors import UserError
from core.progress import Progress, quiet
from db.actions import Action
from db.clinic import Clinic, NotAllowedError, Role
from db.engine.connections import file_of, write_to
from db.engine.encryption import reencrypt
from db.engine.key_file import add_key, store_slots, stored_keys, write_key_file
from db.engine.keys import Keyholder, Keys, Ring, Unlocked
from db.engine.locks import InUseError
from db.formats.details import Detail
from db.parking import ready_for_new_key


def keyholder(clinic: Clinic) -> Keyholder:
    if clinic.key is None:
        raise UserError("The demo has no passwords and no backups. Create a clinic to use them.")
    return clinic.key


def clinic_keys(clinic: Clinic) -> Ring:
    with clinic.reading() as connection:
        return own_slot(clinic, connection).ring


def own_slot(clinic: Clinic, connection: Connection) -> Unlocked:
    if own := keyholder(clinic).find(stored_keys(connection)):
        return own
    raise NotAllowedError("Your password has been changed since you signed in. Sign in again.")


def change_key(clinic: Clinic, progress: Progress = quiet) -> bool:
    """Returns whether the database file has followed."""
    with clinic.changing("key_changed", role="supervisor") as change:
        add_key(change.connection, own_slot(clinic, change.connection).ring)
        # The key file can wait: it opens the database file until `finish_key_change`, which writes it first.
    return finish_key_change(clinic, progress)


def key_change_waits(clinic: Clinic) -> bool:
    file = file_of(clinic.engine)
    return bool(file and file.key and file.key != clinic_keys(clinic)[0])


def finish_key_change(clinic: Clinic, progress: Progress = quiet) -> bool:
    """Put the database file under the newest key. False if that must wait for other windows to close."""
    if (file := file_of(clinic.engine)) and key_change_waits(clinic):
        try:
            with file.alone():
                with clinic.writing() as connection:
                    key = own_slot(clinic, connection).ring[0]
                    refresh_key_file(clinic, connection)
                    if not ready_for_new_key(connection):
                        return False
                if key != file.key:  # unless another thread has just seen to it
                    reencrypt(clinic.engine, key, progress)
                    clinic.note("clinic_reencrypted")
        except InUseError:
            return False
    return True


def refresh_key_file(clinic: Clinic, connection: Connection) -> None:
    """Make the key file match the database. The caller is writing, so no other change is under way."""
    if clinic.folder:
        write_key_file(clinic.folder, stored_keys(connection))


@contextmanager
def changing_keys(
    clinic: Clinic, action: Action, detail: Detail | str, new: Unlocked | None, role: Role = "supervisor"
) -> Iterator[Connection]:
    """An audited change that adds or replaces a slot, or in which the caller removes one.

    The key file holds both the old slot and the new one while the database commits. So wherever a kill
    falls, the password that the database then expects also opens the file.
    """
    with clinic.changing(action, role=role, detail=detail) as change:
        connection = change.connection
        before, own = stored_keys(connection), own_slot(clinic, connection)
        yield connection
        added = [new.slot.holding(own.ring)] if new else []
        store_slots(connection, added)
        if set(before.slots) - set(stored_keys(connection).slots):
            add_key(connection, own.ring)
        if new and new.slot.owner == own.slot.owner:
            keyholder(clinic).add(new)
        if clinic.folder:
            write_key_file(clinic.folder, Keys(clinic.id, (*before.slots, *added)))
    # The change has been made. What cannot be finished now is finished at the next sign-in.
    with suppress(UserError):
        with write_to(clinic.engine) as connection:
            refresh_key_file(clinic, connection)
        finish_key_change(clinic)
