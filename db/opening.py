"""Making a clinic and signing in to one."""

from pathlib import Path
from uuid import uuid4

from sqlalchemy import URL, Engine, create_engine, insert, select

from core.instrument import parse_instrument
from db import schema
from db.clinic import Clinic, User


def create_demo_clinic(folder: Path, instrument_toml: str) -> Clinic:
    """An empty synthetic clinic. It alone is not encrypted and needs no password."""
    folder.mkdir(parents=True, exist_ok=True)
    engine, clinic = _engine(folder), uuid4()
    schema.metadata.create_all(engine)
    with engine.begin() as connection:
        about = {"name": "Synthetic demo clinic", "instrument": instrument_toml, "synthetic": True}
        connection.execute(insert(schema.clinic), {"id": clinic, **about})
        account = {"name": "demo", "role": "supervisor", "disabled": False}
        connection.execute(insert(schema.users), {"id": uuid4(), "clinic": clinic, **account})
    engine.dispose()
    return open_demo_clinic(folder)


def open_demo_clinic(folder: Path) -> Clinic:
    engine = _engine(folder)
    with engine.connect() as connection:
        about = connection.execute(select(schema.clinic)).one()
        account = connection.execute(select(schema.users)).one()
    user = User(account.id, account.name, account.role)
    return Clinic(engine, about.id, about.name, parse_instrument(about.instrument), about.synthetic, user)


def _engine(folder: Path) -> Engine:
    return create_engine(URL.create("sqlite", database=str(folder / "clinic.db")))
