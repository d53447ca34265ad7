"""Accounts, their passwords and the recovery key."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, insert, select, update

from core.errors import UserError
from core.records.identity import plain_words
from db import schema
from db.actions import Action
from db.clinic import Clinic, Role, User
from db.engine.connections import write_to
from db.engine.folders import file_errors, sync_folder
from db.engine.keys import (
    KEY_FILE,
    RECOVERY,
    Keys,
    Login,
    Slot,
    WrongPasswordError,
    make_slot,
    new_code,
    read_key_file,
    store_slots,
    stored_keys,
    write_key_file,
)
from db.engine.settings import read_setting, write_setting

DEFAULT_IDLE_MINUTES = 10


@dataclass(frozen=True)
class Account(User):
    disabled: bool


def list_accounts(clinic: Clinic) -> list[Account]:
    with clinic.reading("supervisor") as connection:
        return accounts_in(clinic, connection)


def accounts_in(clinic: Clinic, connection: Connection) -> list[Account]:
    """The clinic's own, without the names that merging brought in."""
    rows = connection.execute(select(schema.users).filter_by(clinic=clinic.id))
    accounts = [Account(row.id, row.name, row.role, row.disabled) for row in rows]
    return sorted(accounts, key=lambda account: (account.disabled, plain_words(account.name)))


def add_account(clinic: Clinic, name: str, role: Role, password: str) -> User:
    user = User(uuid4(), checked_name(name), role)
    slot = _slot(clinic, user.id, Login(user.name, password))
    with _changing_keys(clinic, "account_added", f"{user.name}, {role}", slot) as connection:
        if plain_words(name) in {plain_words(account.name) for account in accounts_in(clinic, connection)}:
            raise UserError(f"There is already an account called {user.name}.")
        connection.execute(insert(schema.users), {**vars(user), "clinic": clinic.id, "disabled": False})
    return user


def change_password(clinic: Clinic, present: str, new: str) -> None:
    slot = _slot(clinic, clinic.user.id, Login(clinic.user.name, new))
    check_password(clinic, present)
    with _changing_keys(clinic, "password_changed", "", slot, role="clinician"):
        pass


def reset_password(clinic: Clinic, user: User, password: str) -> None:
    """Give someone else a new password. It also enables a disabled account."""
    if user.id == clinic.user.id:
        raise UserError("To change your own password, give the present one under My password.")
    slot = _slot(clinic, user.id, Login(user.name, password))
    with _changing_keys(clinic, "password_reset", user.name, slot) as connection:
        if _update(clinic, connection, user, disabled=False).disabled:
            clinic.log(connection, "account_enabled", detail=user.name)


def disable_account(clinic: Clinic, user: User) -> None:
    with _changing_keys(clinic, "account_disabled", user.name, None) as connection:
        _update(clinic, connection, user, disabled=True)
        connection.execute(delete(schema.keys).filter_by(owner=user.id))


def set_role(clinic: Clinic, user: User, role: Role) -> None:
    with clinic.changing("role_changed", role="supervisor", detail=f"{user.name}, {role}") as change:
        _update(clinic, change.connection, user, role=role)


def replace_recovery_key(clinic: Clinic, password: str) -> str:
    """A new recovery key, in place of one that was lost or seen by others."""
    code = new_code()
    slot = _slot(clinic, RECOVERY, Login("", code))
    check_password(clinic, password)
    with _changing_keys(clinic, "recovery_key_replaced", "", slot):
        return code


def recover_account(clinic: Clinic, login: Login) -> None:
    """Set a password, in a clinic that the recovery key has unlocked. It is logged as that user's doing."""
    with clinic.reading("supervisor") as connection:
        active = [account for account in accounts_in(clinic, connection) if not account.disabled]
    user = next((account for account in active if plain_words(account.name) == plain_words(login.name)), None)
    if user is None:
        supervisors = ", ".join(account.name for account in active if account.role == "supervisor")
        raise UserError(f"No active account is called {login.name}. The supervisors are: {supervisors}.")
    slot = _slot(clinic, user.id, login)
    with _changing_keys(replace(clinic, user=user), "password_recovered", "", slot, role="clinician"):
        pass


def check_password(clinic: Clinic, password: str) -> None:
    """Make sure that the signed-in user is the one at the keyboard. A wrong password is logged."""
    with clinic.reading() as connection:
        keys = stored_keys(connection)
    try:
        keys.unlock(Login(clinic.user.name, password))
    except WrongPasswordError:
        with clinic.changing("wrong_password"):
            pass
        raise WrongPasswordError("That password is wrong.") from None


def unlock_window(clinic: Clinic, password: str) -> None:
    check_password(clinic, password)
    # A full disk must not keep someone from the form that they have yet to save.
    with suppress(UserError), clinic.changing("window_unlocked"):
        pass


def idle_minutes(clinic: Clinic) -> int:
    """How long a window may stand idle before it locks."""
    with clinic.reading() as connection:
        return read_setting(connection, "idle_minutes", int) or DEFAULT_IDLE_MINUTES


def set_idle_minutes(clinic: Clinic, minutes: int) -> None:
    with clinic.changing("idle_lock_set", role="supervisor", detail=f"{minutes} min") as change:
        write_setting(change.connection, "idle_minutes", minutes)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not plain_words(name) or not name.isprintable() or len(name) > 64:
        raise UserError("Give a user name of 1 to 64 ordinary characters.")
    return name


def clinic_key(clinic: Clinic) -> bytes:
    if clinic.key is None:
        raise UserError("The demo has no passwords and no backups. Create a clinic to use them.")
    return clinic.key


def refresh_key_file(clinic: Clinic, connection: Connection) -> None:
    """Make the key file match the database. The caller is writing, so no other change is under way."""
    if clinic.folder is None:
        return
    if (keys := stored_keys(connection)) != read_key_file(clinic.folder):
        write_key_file(clinic.folder, keys)
    # A kill can leave a half-placed copy, with slots that are no longer in force.
    with file_errors(clinic.folder):
        for leftover in clinic.folder.glob(f".{KEY_FILE}.*"):
            leftover.unlink()


@contextmanager
def _changing_keys(
    clinic: Clinic, action: Action, detail: str, slot: Slot | None, role: Role = "supervisor"
) -> Iterator[Connection]:
    """An audited change that adds or replaces a slot, or in which the caller removes one.

    The key file holds both the old slot and the new one while the database commits. So wherever a kill
    falls, the password that the database then expects also opens the file.
    """
    with clinic.changing(action, role=role, detail=detail) as change:
        before = stored_keys(change.connection)
        yield change.connection
        if slot:
            store_slots(change.connection, [slot])
        if slot and clinic.folder:
            write_key_file(clinic.folder, Keys(clinic.id, (*before.slots, slot)))
            sync_folder(clinic.folder)
    # The change has been made. If the old slot cannot be dropped now, the next sign-in drops it.
    with suppress(UserError), write_to(clinic.engine) as connection:
        refresh_key_file(clinic, connection)


def _slot(clinic: Clinic, owner: UUID, login: Login) -> Slot:
    return make_slot(clinic.id, owner, login, clinic_key(clinic))


def _update(clinic: Clinic, connection: Connection, user: User, **values: object) -> Account:
    """Change an account, and return it as it was."""
    before = next((account for account in accounts_in(clinic, connection) if account.id == user.id), None)
    if before is None:
        raise UserError(f"{user.name} has no account in this clinic.")
    connection.execute(update(schema.users).filter_by(id=user.id).values(values))
    if not any(one.role == "supervisor" and not one.disabled for one in accounts_in(clinic, connection)):
        raise UserError(f"{user.name} is the last supervisor. Make someone else a supervisor first.")
    return before
