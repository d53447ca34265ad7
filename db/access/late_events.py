"""Audit events of work that must go on while the clinic's disk is full or read-only.

They wait elsewhere on this machine, under the clinic's key, and join the log at the next sign-in that can.
"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID, uuid4

import msgspec

from core.errors import UserError
from core.saving import save_bytes
from db.access.accounts import accounts_in
from db.access.keyring import clinic_keys
from db.actions import Action
from db.clinic import Clinic, Role
from db.engine.errors import UnwritableError
from db.engine.folders import data_folder, make_private_folder
from db.engine.keys import seal, unseal
from db.formats.details import Detail, LateEvent

_PURPOSE = b"RehabLens late event"


def log_now_or_later(
    clinic: Clinic,
    action: Action,
    *,
    role: Role = "clinician",
    client: UUID | None = None,
    detail: Detail | str = "",
) -> bool:
    """For signing in, backups and exports, which change no record. Returns whether it was now."""
    with suppress(UnwritableError):
        clinic.note(action, role=role, client=client, detail=detail)
        return True
    with clinic.reading(role):
        event = msgspec.json.encode(LateEvent(datetime.now(UTC), clinic.user.id, action, client, detail))
    if clinic.key:
        sealed = seal(event, clinic_keys(clinic), _PURPOSE)
        for folder in _places():
            with suppress(UserError):
                make_private_folder(folder)
                save_bytes(sealed, folder / f"{_prefix(clinic)}{uuid4().hex}")
                break
    return False


def log_late_events(clinic: Clinic) -> None:
    """Whatever has become of their files, they keep nobody out."""
    for path in (path for folder in _places() for path in folder.glob(f"{_prefix(clinic)}*")):
        with suppress(ValueError, KeyError, OSError, UserError):
            event = msgspec.json.decode(
                unseal(path.read_bytes(), clinic_keys(clinic), _PURPOSE), type=LateEvent
            )
            with clinic.writing() as connection:
                user = {account.id: account for account in accounts_in(clinic, connection)}[event.user]
                theirs = replace(clinic, user=user)
                theirs.log(connection, event.action, client=event.client, detail=event.detail, at=event.at)
            path.unlink()


def _places() -> Iterator[Path]:
    yield data_folder()
    with suppress(OSError):
        yield Path(tempfile.gettempdir())


def _prefix(clinic: Clinic) -> str:
    return f"rehablens-event-{clinic.id.hex}-"
