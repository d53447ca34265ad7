"""A frozen server is given up on, and a slow one is not. A relay to the tests' server does the freezing."""

import select
import socket
import threading
from contextlib import suppress

import pytest
from sqlalchemy import text

from core.errors import UserError
from tests.clinics import SERVER
from tests.records import client_ids
from tests.visits import new_client

psycopg = pytest.importorskip("psycopg")


class Relay:
    """A frozen connection stays open, and takes what it is sent, as a stopped process's does."""

    def __init__(self, server):
        self.server, self.listener = server, socket.create_server(("127.0.0.1", 0))
        self.peers, self.frozen, self.answering, self.running = {}, set(), True, True
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def freeze(self, *, newcomers):
        self.frozen, self.answering = set(self.peers), not newcomers

    def run(self):
        while self.running:
            heard = [end for end in self.peers if end not in self.frozen] + [self.listener] * self.answering
            for end in select.select(heard, [], [], 0.01)[0]:
                if end is self.listener:
                    near, far = end.accept()[0], socket.create_connection(self.server)
                    self.peers |= {near: far, far: near}
                elif end not in self.frozen:
                    self.pass_on(end)
        for end in (*self.peers, self.listener):
            end.close()

    def pass_on(self, end):
        with suppress(OSError):
            if data := end.recv(65_536):
                self.peers[end].sendall(data)
                return
        self.frozen |= {end, self.peers[end]}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def relayed(new_server_location, make_clinic, monkeypatch):
    monkeypatch.setattr("db.engine.watchdog.SILENCE", 0.2)
    server = psycopg.conninfo.conninfo_to_dict(SERVER)
    relay = Relay((server["host"], int(server["port"])))
    yield relay, make_clinic(location=f"{new_server_location()}&port={relay.listener.getsockname()[1]}")
    relay.running = False
    relay.thread.join()


@pytest.mark.parametrize("whole_server", [True, False])
def test_a_frozen_server_is_said_plainly_and_work_goes_on_once_it_is_back(relayed, whole_server):
    relay, clinic = relayed

    def ask():
        with clinic.reading() as connection:
            relay.freeze(newcomers=whole_server)
            connection.execute(text("SELECT 1"))

    with pytest.raises(UserError, match="connection to the database server was lost"):
        ask()
    relay.answering = True
    new_client(clinic)
    assert client_ids(clinic) == ["1"]


def test_a_slow_query_is_waited_for(relayed):
    with relayed[1].reading() as connection:
        assert connection.scalar(text("SELECT 7 FROM pg_sleep(0.9)")) == 7


def test_a_query_that_never_ends_is_given_up_on(relayed, monkeypatch):
    monkeypatch.setattr("db.engine.watchdog.LONGEST", 0.3)
    with pytest.raises(UserError, match="was lost"), relayed[1].reading() as connection:
        connection.execute(text("SELECT pg_sleep(3)"))


def test_the_server_drops_a_workstation_that_takes_no_reply(relayed):
    with relayed[1].reading() as connection:
        assert connection.scalar(text("SHOW tcp_user_timeout")) == "30000"
