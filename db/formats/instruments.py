"""A stored instrument. It is the user's own TOML, whose keys are documented and only ever added to."""

import tomllib

import msgspec

from core.instruments.instrument import Instrument
from db.formats.stored import NewerFormatError


def stored_instrument(toml: str) -> Instrument:
    """It passed the checks of its day. It is not put through today's, which could lock its clinic out."""
    try:
        return msgspec.convert(tomllib.loads(toml), Instrument)
    except msgspec.ValidationError:
        raise NewerFormatError from None
