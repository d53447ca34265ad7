"""Drafts that were saved while another writer held the clinic, as a merge or an import does for seconds.

Each is parked in a file beside the database, under the same key, and every writer takes those in. The
database notes which it has taken, so a file that outstays that, after a kill or because another program
holds it, cannot bring back a draft that has since been signed or discarded.

A server needs none of this: there a draft does not queue with the other writers.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, exists, insert, select, update

from core.errors import UserError
from core.saving import save_bytes
from db.engine.connections import file_of, write_to
from db.engine.folders import PARKED, sync_folder
from db.engine.keys import seal, unseal
from db.formats.drafts import SAVE
from db.schema import clients, drafts, users
from db.settings import read_setting, write_setting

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


Parked = dict[Path, Save | None]  # None for a file that is damaged


def placed(connection: Connection, save: Save) -> Save:
    """The same, or, if someone else has changed or removed its draft, a new draft beside that one."""
    row = connection.execute(select(drafts).filter_by(id=save.id).with_for_update()).first()
    version = (row.revision, row.saved_at) if row else UNSAVED
    return save if version in save.follows and (not row or row.user == save.user) else _beside(save)


def store(connection: Connection, save: Save) -> None:
    """It must have been `placed` in this transaction."""
    row = {name: value for name, value in asdict(save).items() if name in drafts.c}
    if not connection.execute(update(drafts).filter_by(id=save.id).values(row)).rowcount:
        connection.execute(insert(drafts), row)


def parked(engine: Engine) -> Parked:
    found: Parked = {}
    for path in _files(engine):
        with suppress(OSError):  # it has just been taken in, or another program holds it
            found[path] = _opened(engine, path.read_bytes())
    return found


def waiting(connection: Connection, found: Parked) -> dict[Path, Save]:
    """Those that are yet to be taken in, the earliest first."""
    taken = _taken(connection) if found else set()
    due = {
        path: save
        for path, save in found.items()
        if save and path.name not in taken and _has_a_place(connection, save)
    }
    return dict(sorted(due.items(), key=lambda item: item[1].revision))


def park(connection: Connection, save: Save, earlier: Parked) -> Save:
    """`earlier` was read before this view of the clinic began, so that no draft slips between the two."""
    file = file_of(connection.engine)
    assert file
    assert file.key
    before = {path: its for path, its in waiting(connection, earlier).items() if its.id == save.id}
    if not before:
        save = placed(connection, save)
    elif ((last := [*before.values()][-1]).revision, last.saved_at) in save.follows:
        save = replace(save, follows=[*save.follows, *last.follows])
    else:  # another window has parked it
        save, before = _beside(save), {}
    path = file.path.with_name(PARKED.replace("*", uuid4().hex))
    save_bytes(seal(SAVE.to_msgpack(save), (file.key,), _PURPOSE), path, own=True)
    sync_folder(path.parent)
    _remove(before)
    return save


def take_in(connection: Connection) -> list[Path]:
    """Returns the files that are needed no longer once this is committed."""
    if not (found := parked(connection.engine)):
        return []
    for save in waiting(connection, found).values():
        store(connection, placed(connection, save))
    taken, names = _taken(connection), {path.name for path in found}
    if names - taken:
        unread = taken.intersection(path.name for path in _files(connection.engine))
        write_setting(connection, "parked_drafts_taken", sorted(names | unread))
    return list(found)


def clear_parked(engine: Engine) -> None:
    """After a writer's turn, in which more may have been parked. What fails is left to the next writer."""
    if _files(engine):
        with suppress(UserError):
            with write_to(engine, hurried=True) as connection:
                spent = take_in(connection)
            _remove(spent)


def ready_for_new_key(connection: Connection) -> bool:
    """Not while a draft waits under the old one. Call it alone in the clinic, after `take_in`."""
    _remove(_files(connection.engine, ".*.part"))  # which a kill left, perhaps of a client since erased
    return {path.name for path in _files(connection.engine)} <= _taken(connection)


def _beside(save: Save) -> Save:
    return replace(save, id=uuid4(), follows=[UNSAVED])


def _has_a_place(connection: Connection, save: Save) -> bool:
    """Not if its client has been erased meanwhile, or the database is an older copy without its user."""
    known = exists().where(users.c.id == save.user)
    if save.client:
        known = known.where(exists().where(clients.c.client == save.client))
    return bool(connection.scalar(select(known)))


def _taken(connection: Connection) -> set[str]:
    return read_setting(connection, "parked_drafts_taken", set[str]) or set()


def _files(engine: Engine, ending: str = "") -> list[Path]:
    if (file := file_of(engine)) and file.key:
        with suppress(OSError):  # the database itself will tell of a disk that fails
            return list(file.path.parent.glob(PARKED + ending))
    return []


def _opened(engine: Engine, sealed: bytes) -> Save | None:
    if (file := file_of(engine)) and file.key:
        with suppress(ValueError):
            return SAVE.from_msgpack(unseal(sealed, (file.key,), _PURPOSE), Save)
    return None


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
