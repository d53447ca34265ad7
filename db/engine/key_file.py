"""Where the slots are kept: in the database, which decides, and in the key file that opens it."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select

from core.errors import UserError
from core.saving import save_bytes
from db import schema
from db.engine.errors import DamagedError
from db.engine.folders import KEY_FILE, SPARE_KEY_FILE, file_errors, sync_folder
from db.engine.keys import Keys, Ring, Slot, new_key
from db.formats.keys import keys_from_file, keys_to_file, slot_from_json, slot_to_json


def stored_keys(connection: Connection) -> Keys:
    texts = connection.scalars(select(schema.keys.c.slot).order_by(schema.keys.c.owner))
    slots = tuple(slot_from_json(text, Slot) for text in texts)
    return Keys(connection.execute(select(schema.clinic.c.id)).scalar_one(), slots)


def store_slots(connection: Connection, slots: Iterable[Slot]) -> None:
    for slot in slots:
        connection.execute(delete(schema.keys).filter_by(owner=slot.owner))
        connection.execute(insert(schema.keys), {"owner": slot.owner, "slot": slot_to_json(slot)})


def add_key(connection: Connection, ring: Ring) -> Ring:
    """Give the clinic a new key, which only the slots now in force can reach."""
    ring = (new_key(), *ring)
    store_slots(connection, [slot.holding(ring) for slot in stored_keys(connection).slots])
    return ring


def parse_keys(content: bytes) -> Keys:
    """Raises ValueError if it is no key file."""
    return keys_from_file(content, Keys)


def read_key_file(folder: Path, name: str = KEY_FILE) -> Keys:
    try:
        return parse_keys((folder / name).read_bytes())
    except (FileNotFoundError, ValueError):
        raise DamagedError("The clinic's key file is missing or damaged.") from None
    except OSError as error:
        raise UserError(f"Cannot read the clinic in {folder}: {error.strerror}.") from None


def write_key_file(folder: Path, keys: Keys) -> None:
    """Twice, because no backup has a key that was taken after it."""
    content = keys_to_file(keys)
    with file_errors(folder):
        for path in (folder / KEY_FILE, folder / SPARE_KEY_FILE):
            if not path.exists() or path.read_bytes() != content:
                save_bytes(content, path, own=True)
                sync_folder(folder)
            # A kill can leave a half-placed copy, with slots that are no longer in force.
            for leftover in folder.glob(f"*{path.name}.*.part"):
                leftover.unlink()
