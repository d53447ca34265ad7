"""A found rule as an instrument file, for a new clinic or for `--instrument`."""

from pathlib import Path

import msgspec

from core.errors import UserError
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import FoundRule
from core.sheets import save_bytes


def save_instrument(instrument: Instrument, found: FoundRule, path: Path, *, synthetic: bool) -> None:
    """The same items and outcome, with the found rule as the protocol."""
    if found.rule == instrument.protocol:
        raise UserError(f"The search found no better rule, so {path.name} was not written.")
    source = "synthetic" if synthetic else "past"
    changed = msgspec.structs.replace(
        instrument,
        id=f"{instrument.id}-found-rule",
        title=f"{instrument.title}, with a rule found on {source} clients",
        protocol=found.rule,
    )
    header = (
        f"# The rule below was found by search on {found.found.total:,} {source} clients."
        " It has no clinical validation.\n"
        "# The rest is copied from the instrument that they were assessed with, less that file's comments.\n"
    )
    save_bytes(header.encode() + msgspec.toml.encode(changed), path)
