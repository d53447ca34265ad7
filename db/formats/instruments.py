"""A stored instrument. It is the user's own TOML, whose keys are documented and only ever added to."""

from functools import lru_cache

import msgspec

from core.instruments.instrument import Instrument, unchecked_instrument
from db.formats.stored import NewerFormatError


@lru_cache(maxsize=32)
def stored_instrument(toml: str) -> Instrument:
    """It passed the checks of its day. It is not put through today's, which could lock its clinic out."""
    try:
        return unchecked_instrument(toml)
    except msgspec.ValidationError:
        raise NewerFormatError from None
