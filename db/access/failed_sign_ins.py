"""Failed sign-ins. Without a right password the audit log is shut, so they wait in a file beside it."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from core.errors import UserError
from db.access.accounts import accounts_in
from db.clinic import Clinic
from db.engine.folders import home_of, read_note, write_note
from db.engine.keys import Keys, Login

_WAITING = "failed-sign-ins.txt"


def note_failure(keys: Keys, login: Login, folder: Path | None) -> None:
    """Only an account's id is kept. A name that is nobody's may be a password typed in the wrong place."""
    path = home_of(keys.clinic, folder) / _WAITING
    for user in {slot.user for slot in keys.slots_of(login.name) if slot.user}:
        with suppress(UserError):  # the user must hear of the wrong password, not of this
            write_note(path, f"{read_note(path)}\n{datetime.now(UTC).isoformat()} {user}")


def log_failures(clinic: Clinic) -> None:
    """Move them into the audit log, each under its own account and time."""
    path = home_of(clinic.id, clinic.folder) / _WAITING
    if not (lines := read_note(path).splitlines()):
        return
    # Whatever has become of the file, it must keep nobody out.
    with suppress(UserError, OSError), clinic.writing() as connection:
        accounts = {account.id: account for account in accounts_in(clinic, connection)}
        for line in lines:
            with suppress(ValueError, KeyError, OverflowError):
                text, user = line.split()
                # Windows cannot show a time before 1970.
                if 1970 < (at := datetime.fromisoformat(text).astimezone(UTC)).year < 3000:
                    replace(clinic, user=accounts[UUID(user)]).log(connection, "sign_in_failed", at=at)
        path.unlink()
