"""What opens a clinic, in JSON: each `keys.slot`, and the key file, which a backup holds too."""

import zlib
from typing import Annotated, TypeVar
from uuid import UUID

import msgspec
from msgspec import Meta, Struct

from db.formats.stored import NewerFormatError

Live = TypeVar("Live")
FORMAT = 2  # of the key file, and so of backups


class Box(Struct):
    """Also the body of a reference file. The limits keep a damaged one from taking all memory."""

    memory_kib: Annotated[int, Meta(ge=32, le=2**21)]
    passes: Annotated[int, Meta(ge=1, le=64)]
    salt: Annotated[bytes, Meta(min_length=16)]
    nonce: Annotated[bytes, Meta(min_length=12, max_length=12)]
    content: bytes = b""


class Slot(Struct, omit_defaults=True):
    owner: UUID
    tag: bytes
    box: Box
    public: bytes = b""  # format 1 had neither of these
    wrapped: bytes = b""


class Keys(Struct):
    clinic: UUID
    slots: tuple[Slot, ...]


class _Versioned(Struct):
    format: int


class _KeyFile(_Versioned):
    keys: Keys
    crc: int  # without it, damage would pass for a wrong password


def slot_to_json(slot: object) -> str:
    return msgspec.json.encode(_converted(slot, Slot)).decode()


def slot_from_json(text: str, kind: type[Live]) -> Live:
    return _converted(msgspec.json.decode(text, type=Slot), kind)


def box_to_msgpack(box: object) -> bytes:
    return msgspec.msgpack.encode(_converted(box, Box))


def box_from_msgpack(blob: bytes, kind: type[Live]) -> Live:
    return _converted(msgspec.msgpack.decode(blob, type=Box), kind)


def keys_to_file(keys: object) -> bytes:
    stored = _converted(keys, Keys)
    # The backup taken before an upgrade must still suit the release that wrote the clinic.
    version = FORMAT if any(slot.wrapped for slot in stored.slots) else 1
    return msgspec.json.encode(_KeyFile(version, stored, _checksum(stored)))


def keys_from_file(content: bytes, kind: type[Live]) -> Live:
    if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
        raise NewerFormatError
    file = msgspec.json.decode(content, type=_KeyFile)
    if file.crc != _checksum(file.keys):
        raise ValueError("the checksum differs")
    return _converted(file.keys, kind)


def _checksum(keys: Keys) -> int:
    return zlib.crc32(msgspec.json.encode(keys))


def _converted(value: object, kind: type[Live]) -> Live:
    return msgspec.convert(value, kind, from_attributes=True)
