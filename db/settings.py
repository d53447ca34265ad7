"""The clinic's preferences, kept inside its database so that they are encrypted with it."""

from typing import Literal, TypeVar

import msgspec
from sqlalchemy import Connection, delete, insert, select

from db.schema import settings

T = TypeVar("T")
# These are stored, so never rename one.
Key = Literal["idle_minutes", "reassessment_days", "import_choices", "parked_drafts_taken"]


def read_setting(connection: Connection, key: Key, kind: type[T]) -> T | None:
    text = connection.scalar(select(settings.c.value).filter_by(key=key))
    return None if text is None else msgspec.json.decode(text, type=kind)


def write_setting(connection: Connection, key: Key, value: object) -> None:
    connection.execute(delete(settings).filter_by(key=key))
    connection.execute(insert(settings), {"key": key, "value": msgspec.json.encode(value).decode()})
