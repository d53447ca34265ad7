"""Drafts that were saved while another writer held the clinic, as a merge or an import does for seconds.

Each is parked in a file beside the database, under the same key, and whoever writes next takes it in first.
A server needs none of this: there a draft does not queue with the other writers.
"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, exists, insert, select, update

from core.saving import save_bytes
from db.engine.connections import file_of, write_to
from db.engine.folders import PARKED, sync_folder
from db.engine.keys import seal, unseal
from db.formats.drafts import SAVE
from db.schema import clients, drafts, users

UNSAVED = (0, None)  # the version of a draft that is not yet stored
_PURPOSE = b"RehabLens parked draft"


class Save(Struct, frozen=True):
    """A row of `drafts`, and the versions of it, by revision and time, whose place it may take."""

    id: UUID
    client: UUID | None
    user: UUID
    revision: int
    saved_at: datetime
    body: str
    follows: list[tuple[int, datetime | None]]


def placed(connection: Connection, save: Save) -> Save:
    """The same, or, if someone else has changed or removed its draft, a new draft beside that one."""
    row = connection.execute(select(drafts).filter_by(id=save.id).with_for_update()).first()
    version = (row.revision, row.saved_at) if row else UNSAVED
    if version in save.follows and (not row or row.user == save.user):
        return save
    return replace(save, id=uuid4(), follows=[UNSAVED])


def store(connection: Connection, save: Save) -> None:
    """It must have been `placed` in this transaction."""
    row = {name: value for name, value in asdict(save).items() if name in drafts.c}
    if not connection.execute(update(drafts).filter_by(id=save.id).values(row)).rowcount:
        connection.execute(insert(drafts), row)


def parked(engine: Engine) -> dict[Path, Save]:
    """The earliest first."""
    file, found = file_of(engine), {}
    if not (file and file.key):
        return {}
    with suppress(OSError):  # the database itself will tell of a disk that fails
        for path in file.path.parent.glob(PARKED):
            with suppress(OSError, ValueError):  # it has just been taken in, or is damaged
                found[path] = SAVE.from_msgpack(unseal(path.read_bytes(), (file.key,), _PURPOSE), Save)
    return dict(sorted(found.items(), key=lambda item: item[1].revision))


def park(connection: Connection, save: Save, earlier: dict[Path, Save]) -> Save:
    """`earlier` was read before this view of the clinic began, so that no draft slips between the two."""
    file = file_of(connection.engine)
    assert file
    assert file.key
    before = [
        p for p, its in earlier.items() if its.id == save.id and (its.revision, its.saved_at) in save.follows
    ]
    if before:
        save = replace(save, follows=[*save.follows, *earlier[before[0]].follows])
    else:
        save = placed(connection, save)
    path = file.path.with_name(PARKED.replace("*", uuid4().hex))
    save_bytes(seal(SAVE.to_msgpack(save), (file.key,), _PURPOSE), path, own=True)
    sync_folder(path.parent)
    _remove(before)
    return save


def take_in(engine: Engine, *, hurried: bool) -> None:
    if parked(engine):
        with write_to(engine, hurried=hurried) as connection:
            found = parked(engine)
            for save in found.values():
                if is_due(connection, save):
                    store(connection, placed(connection, save))
        _remove(list(found))


def is_due(connection: Connection, save: Save) -> bool:
    """Not if it has been taken in already, or its client has been erased meanwhile."""
    stored = select(drafts).filter_by(user=save.user, revision=save.revision, saved_at=save.saved_at)
    known = exists().where(users.c.id == save.user)
    if save.client:
        known = known.where(exists().where(clients.c.client == save.client))
    return bool(connection.scalar(select(known & ~stored.exists())))


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
