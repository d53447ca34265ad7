"""A clinic's random key, wrapped under each password and under the recovery key."""

import base64
import hashlib
import os
import re
import secrets
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated
from uuid import UUID

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Meta, Struct
from sqlalchemy import Connection, delete, insert, select

from core.errors import UserError
from core.records.identity import plain_words
from core.sheets import save_bytes
from db import schema
from db.engine.errors import DamagedError
from db.formats.stored import NewerFormatError

KEY_FILE = "keys.json"
FORMAT = 1  # of the key file, and so of backups
RECOVERY = UUID(int=0)  # the owner of the recovery key's slot
MIN_PASSWORD = 10
# Argon2id, as RFC 9106's second recommendation but with twice the memory. Each box keeps its own cost.
MEMORY_KIB, PASSES, LANES = 131_072, 3, 4


class WrongPasswordError(UserError):
    pass


@dataclass(frozen=True)
class Login:
    """A user's name and password; or, without a name, the recovery key."""

    name: str
    password: str = field(repr=False)
    server_password: str = field(default="", repr=False)


class Box(Struct, frozen=True):
    """Bytes under AES-256-GCM, with a key that Argon2id derives from a secret."""

    memory_kib: Annotated[int, Meta(ge=8 * LANES, le=2**21)]
    passes: Annotated[int, Meta(ge=1, le=64)]
    salt: Annotated[bytes, Meta(min_length=16)]
    nonce: Annotated[bytes, Meta(min_length=12, max_length=12)]
    content: bytes = b""

    def open(self, secret: str, purpose: bytes) -> bytes | None:
        try:
            return self._cipher(secret).decrypt(self.nonce, self.content, purpose)
        except InvalidTag:
            return None

    @classmethod
    def seal(cls, content: bytes, secret: str, purpose: bytes) -> "Box":
        box = cls(MEMORY_KIB, PASSES, secrets.token_bytes(16), secrets.token_bytes(12))
        return msgspec.structs.replace(box, content=box._cipher(secret).encrypt(box.nonce, content, purpose))

    def _cipher(self, secret: str) -> AESGCM:
        kdf = Argon2id(
            salt=self.salt, length=32, iterations=self.passes, lanes=LANES, memory_cost=self.memory_kib
        )
        # Keyboards differ in how they spell an accented letter.
        return AESGCM(kdf.derive(os.fsencode(unicodedata.normalize("NFKC", secret))))


class Slot(Struct, frozen=True):
    owner: UUID
    tag: bytes  # finds the slot from a user's name without showing the name
    box: Box

    @property
    def user(self) -> UUID | None:
        """None for the recovery key."""
        return None if self.owner == RECOVERY else self.owner


class Keys(Struct, frozen=True):
    """All that is kept outside the encryption."""

    clinic: UUID
    slots: tuple[Slot, ...]

    def slots_of(self, name: str) -> list[Slot]:
        """Two in the middle of a change of password; none for a disabled account."""
        return [slot for slot in self.slots if slot.tag == _tag(self.clinic, name)]

    def unlock(self, login: Login) -> tuple[Slot, bytes]:
        """The slot that the login opens, and the key in it."""
        for slot in self.slots_of(login.name):
            if key := slot.box.open(_secret(login), self.clinic.bytes + slot.owner.bytes):
                return slot, key
        raise refusal(login)


def refusal(login: Login) -> WrongPasswordError:
    if login.name:
        return WrongPasswordError("The user name or the password is wrong, or the account is disabled.")
    return WrongPasswordError("That is not this clinic's recovery key.")


def new_key() -> bytes:
    return secrets.token_bytes(32)


def new_code() -> str:
    """160 random bits for a person to copy, as in ABCD-EFGH-…."""
    return "-".join(re.findall("....", base64.b32encode(secrets.token_bytes(20)).decode()))


def tidy_code(text: str) -> str:
    """A code as it was made, however it was spaced. It has no 0, 1 or 8, so those are misread letters."""
    return re.sub(r"[\W_]", "", text).upper().translate(str.maketrans("018", "OIB"))


def make_slot(clinic: UUID, owner: UUID, login: Login, key: bytes) -> Slot:
    if len(login.password) < MIN_PASSWORD:
        raise UserError(f"Use a password of at least {MIN_PASSWORD} characters. A few words do well.")
    # Bound to its owner, so that editing the key file cannot turn one account into another.
    return Slot(owner, _tag(clinic, login.name), Box.seal(key, _secret(login), clinic.bytes + owner.bytes))


def stored_keys(connection: Connection) -> Keys:
    texts = connection.scalars(select(schema.keys.c.slot).order_by(schema.keys.c.owner))
    slots = tuple(msgspec.json.decode(text, type=Slot) for text in texts)
    return Keys(connection.execute(select(schema.clinic.c.id)).scalar_one(), slots)


def store_slots(connection: Connection, slots: Iterable[Slot]) -> None:
    for slot in slots:
        connection.execute(delete(schema.keys).filter_by(owner=slot.owner))
        text = msgspec.json.encode(slot).decode()
        connection.execute(insert(schema.keys), {"owner": slot.owner, "slot": text})


def parse_keys(content: bytes) -> Keys:
    """Raises ValueError if it is no key file."""
    if msgspec.json.decode(content, type=_Format).format > FORMAT:
        raise NewerFormatError
    file = msgspec.json.decode(content, type=_KeyFile)
    # Without a checksum, damage would pass for a wrong password.
    if file.crc != zlib.crc32(msgspec.json.encode(file.keys)):
        raise ValueError("the checksum differs")
    return file.keys


def encode_keys(keys: Keys) -> bytes:
    return msgspec.json.encode(_KeyFile(FORMAT, keys, zlib.crc32(msgspec.json.encode(keys))))


def read_key_file(folder: Path) -> Keys:
    try:
        return parse_keys((folder / KEY_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        raise DamagedError("The clinic's key file is missing or damaged.") from None
    except OSError as error:
        raise UserError(f"Cannot read the clinic in {folder}: {error.strerror}.") from None


def write_key_file(folder: Path, keys: Keys) -> None:
    save_bytes(encode_keys(keys), folder / KEY_FILE)


class _Format(Struct):
    format: int


class _KeyFile(_Format):
    keys: Keys
    crc: int


def _tag(clinic: UUID, name: str) -> bytes:
    return hashlib.sha256(clinic.bytes + os.fsencode(plain_words(name))).digest()


def _secret(login: Login) -> str:
    return login.password if login.name else tidy_code(login.password)
