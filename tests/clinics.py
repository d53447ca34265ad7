"""Fixtures that give a test a clinic: on SQLite, and also on the server in REHABLENS_TEST_POSTGRESQL."""

import itertools
import os
from uuid import uuid4

import pytest

from core.instruments.instrument import instrument_text
from db.access.accounts import add_account
from db.access.opening import create_clinic, open_clinic
from db.engine import keys
from db.engine.keys import Login

SERVER = os.environ.get("REHABLENS_TEST_POSTGRESQL")
DATABASES = ["sqlite", "postgresql"] if SERVER else ["sqlite"]
on_both_databases = pytest.mark.parametrize("database", DATABASES, indirect=True)
PASSWORD = "placeholder password"
SUPERVISOR = Login("Supervisor A", PASSWORD)
CLINICIAN = Login("Clinician B", PASSWORD)


class Clinics:
    """Call it to make an empty clinic, signed in as its first supervisor."""

    def __init__(self, new_location):
        self.new_location = new_location
        self.opened, self.locations, self.recovery_keys = [], {}, {}

    def __call__(self, instrument=None, *, synthetic=False, name="Example clinic", location=None):
        location = str(location or self.new_location())
        clinic, code = create_clinic(
            location, name, instrument_text(instrument), SUPERVISOR, synthetic=synthetic
        )
        self.opened.append(clinic)
        self.locations[clinic.id], self.recovery_keys[clinic.id] = location, code
        return clinic

    def open(self, where, login=SUPERVISOR):
        """Sign in again to a clinic that was made here, or to a location."""
        location = self.locations[where.id] if hasattr(where, "id") else str(where)
        self.opened.append(open_clinic(location, login))
        return self.opened[-1]

    def options(self, clinic, login=SUPERVISOR):
        """What a command needs to sign in."""
        return "--clinic", self.locations[clinic.id], "--user", login.name


@pytest.fixture(autouse=True)
def cheap_passwords(monkeypatch):
    monkeypatch.setattr(keys, "MEMORY_KIB", 64)


@pytest.fixture
def new_server_location():
    """Gives URLs, each of an empty schema of its own."""
    if not SERVER:
        pytest.skip("REHABLENS_TEST_POSTGRESQL names no server")
    import psycopg

    schemas = []
    with psycopg.connect(SERVER, autocommit=True) as server:

        def new():
            schemas.append(f"test_{uuid4().hex}")
            server.execute(f"CREATE SCHEMA {schemas[-1]}")
            return f"{SERVER}{'&' if '?' in SERVER else '?'}options=-csearch_path%3D{schemas[-1]}"

        yield new
        for name in schemas:
            server.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=DATABASES if SERVER else None)
def database(request):
    """Override this with "sqlite" in tests that are about a clinic's files."""
    return getattr(request, "param", "sqlite")


@pytest.fixture
def make_clinic(request, database, tmp_path, monkeypatch):
    monkeypatch.setenv("REHABLENS_PASSWORD", PASSWORD)
    folders = (str(tmp_path / f"clinic-{number}") for number in itertools.count())
    on_server = database == "postgresql"
    clinics = Clinics(request.getfixturevalue("new_server_location") if on_server else folders.__next__)
    yield clinics
    for clinic in clinics.opened:
        clinic.close()


@pytest.fixture
def clinic(make_clinic):
    return make_clinic()


@pytest.fixture
def clinician(make_clinic, clinic):
    """The same clinic, signed in as a clinician."""
    add_account(clinic, CLINICIAN.name, "clinician", CLINICIAN.password)
    return make_clinic.open(clinic, CLINICIAN)
