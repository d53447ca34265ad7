"""A clinic's random keys, and the slots that give them to each password and to the recovery key.

A password opens a private key, and the clinic's keys are wrapped for the matching public one. So the clinic
can take a new key without knowing anyone's password.
"""

import base64
import hashlib
import os
import re
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Struct

from core.errors import UserError
from core.records.matching.identity import plain_words

RECOVERY = UUID(int=0)  # the owner of the recovery key's slot
MIN_PASSWORD = 10
# Argon2id, as RFC 9106's second recommendation but with twice the memory. Each box keeps its own cost.
MEMORY_KIB, PASSES, LANES = 131_072, 3, 4
_KEY_BYTES = 32
_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)

# Every key that a clinic has had, newest first. The former ones still open its older backups.
Ring = tuple[bytes, ...]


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

    memory_kib: int
    passes: int
    salt: bytes
    nonce: bytes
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
    box: Box  # holds the private key
    # Format 1 had neither of these, and its box holds the clinic's first key. That key, which every user of
    # the time knows, serves as the private one until the owner next gives their password.
    public: bytes = b""
    wrapped: bytes = b""

    @property
    def shared(self) -> bool:
        return not self.public

    def holding(self, ring: Ring) -> "Slot":
        public = X25519PublicKey.from_public_bytes(self.public or _public(ring[-1]))
        return msgspec.structs.replace(self, wrapped=_HPKE.encrypt(b"".join(ring), public, self.owner.bytes))

    def ring(self, secret: bytes) -> Ring:
        keys = _HPKE.decrypt(self.wrapped, _private(secret), self.owner.bytes) if self.wrapped else secret
        return tuple(keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES))

    @property
    def user(self) -> UUID | None:
        """None for the recovery key."""
        return None if self.owner == RECOVERY else self.owner


@dataclass(frozen=True)
class Unlocked:
    slot: Slot
    secret: bytes = field(repr=False)  # what its box holds

    @property
    def ring(self) -> Ring:
        return self.slot.ring(self.secret)


class Keys(Struct, frozen=True):
    """All that is kept outside the encryption."""

    clinic: UUID
    slots: tuple[Slot, ...]

    def slots_of(self, name: str) -> list[Slot]:
        """Two in the middle of a change of password; none for a disabled account."""
        return [slot for slot in self.slots if slot.tag == _tag(self.clinic, name)]

    def unlock(self, login: Login) -> Unlocked:
        for slot in self.slots_of(login.name):
            if secret := slot.box.open(_secret(login), self.clinic.bytes + slot.owner.bytes):
                return Unlocked(slot, secret)
        raise refusal(login)


class Keyholder:
    """What a signed-in user has unlocked. With it they get each new key that the clinic takes."""

    def __init__(self, *unlocked: Unlocked) -> None:
        self._secrets = {each.slot.box: each.secret for each in unlocked}

    def add(self, unlocked: Unlocked) -> None:
        self._secrets[unlocked.slot.box] = unlocked.secret

    def find(self, keys: Keys) -> Unlocked | None:
        """None once their password has been changed elsewhere."""
        held = (Unlocked(slot, self._secrets[slot.box]) for slot in keys.slots if slot.box in self._secrets)
        return next(held, None)


def refusal(login: Login) -> WrongPasswordError:
    if login.name:
        return WrongPasswordError("The user name or the password is wrong, or the account is disabled.")
    return WrongPasswordError("That is not this clinic's recovery key.")


def new_key() -> bytes:
    return secrets.token_bytes(_KEY_BYTES)


def seal(content: bytes, ring: Ring, purpose: bytes) -> bytes:
    """For the little that a clinic keeps outside its database."""
    nonce = secrets.token_bytes(12)
    return nonce + AESGCM(ring[0]).encrypt(nonce, content, purpose)


def unseal(sealed: bytes, ring: Ring, purpose: bytes) -> bytes:
    """Raises ValueError if it is damaged, or under none of these keys."""
    for key in ring:
        with suppress(InvalidTag):
            return AESGCM(key).decrypt(sealed[:12], sealed[12:], purpose)
    raise ValueError("no key opens it")


def new_code() -> str:
    """160 random bits for a person to copy, as in ABCD-EFGH-…."""
    return "-".join(re.findall("....", base64.b32encode(secrets.token_bytes(20)).decode()))


def tidy_code(text: str) -> str:
    """A code as it was made, however it was spaced. It has no 0, 1 or 8, so those are misread letters."""
    return re.sub(r"[\W_]", "", text).upper().translate(str.maketrans("018", "OIB"))


def make_slot(clinic: UUID, owner: UUID, login: Login) -> Unlocked:
    """It has a new key pair, since an older password may have given the last one away."""
    if len(login.password) < MIN_PASSWORD:
        raise UserError(f"Use a password of at least {MIN_PASSWORD} characters. A few words do well.")
    # Bound to its owner, so that editing the key file cannot turn one account into another.
    box = Box.seal(secret := new_key(), _secret(login), clinic.bytes + owner.bytes)
    return Unlocked(Slot(owner, _tag(clinic, login.name), box, _public(secret)), secret)


def _private(secret: bytes) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(hashlib.sha256(secret).digest())


def _public(secret: bytes) -> bytes:
    return _private(secret).public_key().public_bytes_raw()


def _tag(clinic: UUID, name: str) -> bytes:
    return hashlib.sha256(clinic.bytes + os.fsencode(plain_words(name))).digest()


def _secret(login: Login) -> str:
    return login.password if login.name else tidy_code(login.password)
