"""Accounts, their passwords and the recovery key."""

from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, insert, select, update

from core.errors import UserError
from core.records.matching.identity import plain_words
from db import schema
from db.access.keyring import changing_keys, finish_key_change, key_change_waits, keyholder, own_slot
from db.actions import Action
from db.clinic import Clinic, Role, User
from db.engine.key_file import add_key, stored_keys
from db.engine.keys import RECOVERY, Login, Unlocked, WrongPasswordError, make_slot, new_code
from db.formats.details import Detail
from db.settings import read_setting, write_setting

DEFAULT_IDLE_MINUTES = 10


@dataclass(frozen=True)
class Account(User):
    disabled: bool


@dataclass(frozen=True)
class PendingKeys:
    """What still lets a former password, with a file of its time, open today's records."""

    file: bool  # it is still under a former key
    # These two have not been given since format 1, so they are still under the key that all users shared.
    accounts: list[str]
    recovery_key: bool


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
    with changing_keys(clinic, "account_added", Detail(user.name, role=role), slot) as connection:
        if plain_words(name) in {plain_words(account.name) for account in accounts_in(clinic, connection)}:
            raise UserError(f"There is already an account called {user.name}.")
        connection.execute(insert(schema.users), {**vars(user), "clinic": clinic.id, "disabled": False})
    return user


def change_password(clinic: Clinic, present: str, new: str) -> None:
    slot = _slot(clinic, clinic.user.id, Login(clinic.user.name, new))
    check_password(clinic, present)
    _replace_slot(clinic, "password_changed", slot, role="clinician")


def reset_password(clinic: Clinic, user: User, password: str) -> None:
    """Give someone else a new password. It also enables a disabled account."""
    if user.id == clinic.user.id:
        raise UserError("To change your own password, give the present one under My password.")
    slot = _slot(clinic, user.id, Login(user.name, password))
    with changing_keys(clinic, "password_reset", user.name, slot) as connection:
        if _update(clinic, connection, user, disabled=False).disabled:
            clinic.log(connection, "account_enabled", detail=user.name)


def disable_account(clinic: Clinic, user: User) -> None:
    with changing_keys(clinic, "account_disabled", user.name, None) as connection:
        _update(clinic, connection, user, disabled=True)
        connection.execute(delete(schema.keys).filter_by(owner=user.id))


def set_role(clinic: Clinic, user: User, role: Role) -> None:
    with clinic.changing("role_changed", role="supervisor", detail=Detail(user.name, role=role)) as change:
        _update(clinic, change.connection, user, role=role)
        # Or a backup from their time as a supervisor would let them restore, and export, later ones.
        if role == "clinician" and clinic.key:
            add_key(change.connection, own_slot(clinic, change.connection).ring)
    with suppress(UserError):  # it is tried again at the next sign-in
        finish_key_change(clinic)


def replace_recovery_key(clinic: Clinic, password: str) -> str:
    """A new recovery key, in place of one that was lost or seen by others."""
    code = new_code()
    slot = _slot(clinic, RECOVERY, Login("", code))
    check_password(clinic, password)
    _replace_slot(clinic, "recovery_key_replaced", slot)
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
    _replace_slot(replace(clinic, user=user), "password_recovered", slot, role="clinician")


def give_own_key(clinic: Clinic, login: Login) -> None:
    """Replace a format-1 slot by one with a key pair. `login` is the one that unlocked the clinic."""
    with clinic.reading() as connection:
        slot = own_slot(clinic, connection).slot
    if slot.shared:
        _replace_slot(clinic, "own_key_made", _slot(clinic, slot.owner, login), role="clinician")


def confirm_recovery_key(clinic: Clinic, code: str) -> None:
    """The same for the recovery key, which stays as it was printed."""
    login = Login("", code)
    with clinic.reading("supervisor") as connection:
        slot = stored_keys(connection).unlock(login).slot
    if slot.shared:
        _replace_slot(clinic, "recovery_key_confirmed", _slot(clinic, RECOVERY, login))


def pending_keys(clinic: Clinic) -> PendingKeys:
    with clinic.reading("supervisor") as connection:
        shared = {slot.owner for slot in stored_keys(connection).slots if slot.shared}
        names = [account.name for account in accounts_in(clinic, connection) if account.id in shared]
    return PendingKeys(key_change_waits(clinic), names, RECOVERY in shared)


def check_password(clinic: Clinic, password: str) -> None:
    """Make sure that the signed-in user is the one at the keyboard. A wrong password is logged."""
    with clinic.reading() as connection:
        keys = stored_keys(connection)
    try:
        keyholder(clinic).add(keys.unlock(Login(clinic.user.name, password)))
    except WrongPasswordError:
        clinic.note("wrong_password")
        raise WrongPasswordError("That password is wrong.") from None


def unlock_window(clinic: Clinic, password: str) -> None:
    check_password(clinic, password)
    # A full disk must not keep someone from the form that they have yet to save.
    with suppress(UserError):
        clinic.note("window_unlocked")


def idle_minutes(clinic: Clinic) -> int:
    """How long a window may stand idle before it locks."""
    with clinic.reading() as connection:
        return read_setting(connection, "idle_minutes", int) or DEFAULT_IDLE_MINUTES


def set_idle_minutes(clinic: Clinic, minutes: int) -> None:
    with clinic.changing("idle_lock_set", role="supervisor", detail=Detail(number=minutes)) as change:
        write_setting(change.connection, "idle_minutes", minutes)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not plain_words(name) or not name.isprintable() or len(name) > 64:
        raise UserError("Give a user name of 1 to 64 ordinary characters.")
    return name


def _slot(clinic: Clinic, owner: UUID, login: Login) -> Unlocked:
    keyholder(clinic)  # the demo has none
    return make_slot(clinic.id, owner, login)


def _replace_slot(clinic: Clinic, action: Action, new: Unlocked, role: Role = "supervisor") -> None:
    with changing_keys(clinic, action, "", new, role):
        pass


def _update(clinic: Clinic, connection: Connection, user: User, **values: object) -> Account:
    """Change an account, and return it as it was."""
    before = next((account for account in accounts_in(clinic, connection) if account.id == user.id), None)
    if before is None:
        raise UserError(f"{user.name} has no account in this clinic.")
    connection.execute(update(schema.users).filter_by(id=user.id).values(values))
    if not any(one.role == "supervisor" and not one.disabled for one in accounts_in(clinic, connection)):
        raise UserError(f"{user.name} is the last supervisor. Make someone else a supervisor first.")
    return before
