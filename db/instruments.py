"""The version of the instrument that is in force. `db.records.instrument_versions` changes it."""

from sqlalchemy import Connection, select

from core.instruments.instrument import Instrument
from db import schema
from db.clinic import ChangedElsewhereError, Clinic
from db.formats.instruments import stored_instrument


def text_in_force(connection: Connection) -> str:
    toml: str = connection.execute(select(schema.clinic.c.instrument)).scalar_one()
    return toml


def in_force(connection: Connection) -> Instrument:
    return stored_instrument(text_in_force(connection))


def check_in_force(clinic: Clinic, connection: Connection) -> None:
    """An open clinic keeps the version that it opened with. Once replaced, that must decide nothing."""
    if (version := in_force(connection).version) != clinic.instrument.version:
        raise ChangedElsewhereError(
            f"A supervisor has just corrected the instrument, to version {version}. Reload, and try again."
        )
