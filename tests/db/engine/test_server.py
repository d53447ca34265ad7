"""What is particular to PostgreSQL. The tests of addresses only read them, and connect to nothing."""

from dataclasses import replace

import pytest
from sqlalchemy import text

from core.errors import UserError
from core.instruments.instrument import instrument_text
from db import schema
from db.access.opening import NoClinicError, create_clinic
from db.analysis.references import current_reference, publish_default
from db.engine.server import ServerPasswordError, connection_options, server_engine
from db.records.drafts import Content, Draft, save_draft
from db.transfer.moving import move_to_server
from tests.clinics import CLINICIAN, SERVER, SUPERVISOR
from tests.records import client_ids, fill, rows_of
from tests.visits import new_client, visit

psycopg = pytest.importorskip("psycopg")


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def on_server(new_server_location, make_clinic):
    return make_clinic(location=new_server_location())


@pytest.mark.parametrize(
    ("url", "sslmode"),
    [
        ("postgresql://server.invalid/db", "verify-full"),
        ("postgresql://localhost,server.invalid/db", "verify-full"),
        ("postgresql://localhost/db?host=server.invalid", "verify-full"),
        ("postgresql://localhost/db?hostaddr=192.0.2.1", "verify-full"),
        ("postgresql:///db?service=clinic", "verify-full"),
        ("postgresql+psycopg://localhost/db", None),
        ("postgres://role@[::1]:5433/db", None),
        ("postgresql:///db?host=/run/postgresql", None),
    ],
)
def test_only_this_machine_goes_without_verified_tls(url, sslmode):
    assert connection_options(url).get("sslmode") == sslmode


def test_a_host_from_the_environment_counts_too(monkeypatch):
    monkeypatch.setenv("PGHOST", "server.invalid")
    assert connection_options("postgresql:///db")["sslmode"] == "verify-full"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://role:SECRET@server.invalid/db", "password out of the URL"),
        ("postgresql://role:SECRET/1@server.invalid/db", "password out of the URL"),
        ("postgresql://role:SECRET/1?a=@server.invalid/db", "URL|postgresql://ROLE"),
        ("postgresql://localhost/db?password=SECRET", "password out of the URL"),
        ("postgresql://server.invalid/db?sslmode=require", "verified TLS"),
        ("mysql://role:SECRET@server.invalid/db", "postgresql://ROLE"),
    ],
)
def test_an_unsafe_address_is_refused_without_being_repeated(url, cause):
    with pytest.raises(UserError, match=cause) as caught:
        connection_options(url)
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("path", [r"C:\Program Files\RehabLens\root.crt", r"C:\Users\a@clinic\root.crt"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_certificate_is_named_as_windows_gives_it(path, quote):
    options = connection_options(f"postgresql://server.invalid:5433/db?sslrootcert={quote}{path}{quote}")
    assert (options["host"], options["sslrootcert"]) == ("server.invalid", path)


def test_a_refused_password_is_known_in_any_language(monkeypatch):
    def refuse(*args, **options):
        said = "FATAL:  Passwort-Authentifizierung für Benutzer »clinic« fehlgeschlagen"
        raise psycopg.OperationalError(said, pgconn=psycopg.errors.FinishedPGconn(used_password=True))

    monkeypatch.setattr("db.engine.watchdog.WatchedConnection.open", refuse)
    with pytest.raises(ServerPasswordError, match="fehlgeschlagen"):
        server_engine("postgresql://server.invalid/db", "wrong").connect()


def test_an_empty_or_occupied_database_is_named_as_such(make_clinic, on_server, new_server_location):
    with pytest.raises(NoClinicError):
        make_clinic.open(new_server_location())
    with pytest.raises(UserError, match="already holds a clinic"):
        make_clinic(location=make_clinic.locations[on_server.id])
    with pytest.raises(UserError, match="cannot be reached"):
        make_clinic.open(f"{make_clinic.locations[on_server.id]}&sslmode=verify-full")


def test_a_dropped_connection_is_said_plainly_and_the_next_try_works(on_server):
    def drop(connection):
        pid = connection.scalar(text("SELECT pg_backend_pid()"))
        with psycopg.connect(SERVER) as other:
            other.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])

    with (
        pytest.raises(UserError, match="connection to the database server was lost"),
        on_server.writing() as writer,
    ):
        drop(writer)
    new_client(on_server)
    assert client_ids(on_server) == ["1"]


def test_the_servers_own_password_is_asked_for(new_server_location):
    """The cluster of `.ci/postgresql` wants a password from the role `guarded`."""
    url = f"{new_server_location()}&user=guarded"
    with psycopg.connect(SERVER, autocommit=True) as server:
        if not server.execute("SELECT 1 FROM pg_hba_file_rules WHERE user_name = '{guarded}'").fetchall():
            pytest.skip("this server has no such role")
        server.execute("CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'placeholder'")
        try:
            for wrong in ("", "wrong"):
                with pytest.raises(ServerPasswordError):
                    create_clinic(url, "Name", instrument_text(), replace(SUPERVISOR, server_password=wrong))
            clinic, _ = create_clinic(
                url, "Name", instrument_text(), replace(SUPERVISOR, server_password="placeholder")
            )
            clinic.close()
            assert "placeholder" not in repr(clinic)
        finally:
            server.execute("DROP OWNED BY guarded; DROP ROLE guarded")


def test_a_clinic_moves_whole(new_server_location, make_clinic, clinic, clinician, unproven):
    fill(clinic)
    reference, client = publish_default(clinic), new_client(clinician, "Ünïcode\t\\N", "Line\nbreak")
    visit(clinician, client)
    save_draft(clinician, Draft(client, Content(note="unsigned")))
    url = new_server_location()
    with pytest.raises(UserError, match="Only a supervisor"):
        move_to_server(clinician, url)
    move_to_server(clinic, url)
    with pytest.raises(UserError, match="already holds a clinic"):
        move_to_server(clinic, url)

    moved = make_clinic.open(url, CLINICIAN)
    assert moved.engine.name == "postgresql"
    for table in schema.metadata.sorted_tables:
        signing_in = [table.c.action != "signed_in"] if table is schema.audit else []
        assert rows_of(moved, table, *signing_in) == rows_of(clinic, table, *signing_in)
    assert current_reference(moved).id == reference.id
