"""Versioned conversion between live values and what is stored."""

from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

from core.errors import UserError

Live = TypeVar("Live")
Plain = dict[str, Any]
Ratio = str  # a Fraction, such as "103/287"


class NewerFormatError(UserError):
    def __init__(self) -> None:
        super().__init__("This was written by a newer RehabLens. Update RehabLens; nothing was changed.")


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Format:
    """A kind of stored value. Its first upgrade turns version 1 into 2, its second 2 into 3."""

    def __init__(self, shape: type[Stored], *upgrades: Callable[[Plain], Plain]) -> None:
        self._shape, self._upgrades, self._version = shape, upgrades, len(upgrades) + 1

    def dump(self, value: object) -> Plain:
        return self._shaped(_plain(value)) | {"format": self._version}

    def load(self, stored: Plain, kind: type[Live]) -> Live:
        stored = dict(stored)
        version = stored.pop("format", 1)  # the first release wrote none
        if version > self._version:
            raise NewerFormatError
        for upgrade in self._upgrades[version - 1 :]:
            stored = upgrade(stored)
        try:
            stored = self._shaped(stored)
        except msgspec.ValidationError:
            raise NewerFormatError from None  # such as a field that a later release added
        return msgspec.convert(stored, kind, dec_hook=lambda _, text: Fraction(text))

    def to_json(self, value: object) -> str:
        return msgspec.json.encode(self.dump(value)).decode()

    def from_json(self, text: str | bytes, kind: type[Live]) -> Live:
        return self.load(msgspec.json.decode(text), kind)

    def to_msgpack(self, value: object) -> bytes:
        return msgspec.msgpack.encode(self.dump(value))

    def from_msgpack(self, blob: bytes, kind: type[Live]) -> Live:
        return self.load(msgspec.msgpack.decode(blob), kind)

    def _shaped(self, plain: Plain) -> Plain:
        return _plain(msgspec.convert(plain, self._shape))


def _plain(value: object) -> Plain:
    plain: Plain = msgspec.to_builtins(value, builtin_types=(bytes, datetime), enc_hook=str)
    return plain
