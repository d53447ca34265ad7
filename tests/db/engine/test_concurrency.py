import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from core.errors import UserError
from db import schema
from db.access import accounts
from db.clinic import ChangedElsewhereError
from db.engine import connections, server
from db.engine.keys import Login
from db.records.clients import edit_client, find_client
from tests.clinics import PASSWORD
from tests.records import actions, client_ids, live_rows
from tests.visits import new_client, visit

WRITERS = 20


def all_at_once(work, windows):
    start = threading.Barrier(len(windows))

    def run(number):
        start.wait()
        return work(windows[number], number)

    with ThreadPoolExecutor(len(windows)) as pool:
        return list(pool.map(run, range(len(windows))))


def test_twenty_writers_lose_nothing(make_clinic, clinic):
    shared = new_client(clinic, "shared")

    def work(window, number):
        client = new_client(window, str(number))
        for ago in range(3):
            visit(window, client, ago)
        # All edit one name. Whoever is told that it has changed reads it again.
        while True:
            seen = find_client(window, shared.id)
            try:
                return edit_client(window, seen, replace(seen, name=f"{seen.name} {number}"))
            except ChangedElsewhereError:
                continue

    all_at_once(work, [make_clinic.open(clinic) for _ in range(WRITERS)])
    assert sorted(map(int, find_client(clinic, shared.id).name.split())) == list(range(WRITERS))
    assert len(client_ids(clinic)) == WRITERS + 1
    assert len(live_rows(clinic, schema.signatures)) == 3 * WRITERS
    events = Counter(actions(clinic))
    assert (events["assessment_signed"], events["client_edited"]) == (3 * WRITERS, WRITERS)


def test_passwords_changed_at_once_all_hold(make_clinic, clinic):
    users = [accounts.add_account(clinic, f"User {number}", "clinician", PASSWORD) for number in range(5)]
    windows = [make_clinic.open(clinic, Login(user.name, PASSWORD)) for user in users]
    all_at_once(
        lambda window, number: accounts.change_password(window, PASSWORD, f"{PASSWORD} {number}"), windows
    )
    for number, user in enumerate(users):
        assert make_clinic.open(clinic, Login(user.name, f"{PASSWORD} {number}")).user == user


def test_a_reader_sees_one_moment_and_holds_up_no_writer(clinic):
    count = select(func.count()).select_from(schema.clients)
    with clinic.reading() as connection:
        new_client(clinic)
        assert connection.scalar(count) == 0
    assert client_ids(clinic) == ["1"]


def test_a_writer_that_waits_too_long_is_told_so(make_clinic, clinic, monkeypatch):
    for module in (connections, server):
        monkeypatch.setattr(module, "PATIENCE", 0.05)
    impatient = make_clinic.open(clinic)
    with clinic.writing(), pytest.raises(UserError, match="in the middle of a long change"):
        new_client(impatient)
    new_client(impatient)
