import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from core.errors import UserError
from db import schema
from db.access.opening import open_clinic
from db.backup.write import back_up
from tests.clinics import SUPERVISOR
from tests.kills import survive
from tests.records import actions, client_ids, fill, rows_of
from tests.visits import new_client

on_disk = pytest.mark.parametrize("database", ["sqlite"])


def test_kills_lose_no_acknowledged_write_and_lock_nobody_out(make_clinic):
    assert survive(make_clinic.new_location(), 4, random.Random(1)) >= 4


@on_disk
def test_a_full_disk_is_said_plainly_and_loses_nothing(clinic):
    new_client(clinic)
    with clinic.reading() as connection:
        limit = [connection.exec_driver_sql("PRAGMA page_count").scalar()]
    # SQLite reports this limit exactly as it does a full disk.
    event.listen(
        clinic.engine, "checkout", lambda driver, *_: driver.execute(f"PRAGMA max_page_count = {limit[0]}")
    )
    with pytest.raises(UserError, match="The disk is full"):
        fill(clinic, 2_000)
    assert (client_ids(clinic), actions(clinic)[-1]) == (["1"], "client_added")
    limit[0] *= 100
    fill(clinic, 2_000)
    assert len(rows_of(clinic, schema.clients)) == 2_001


@on_disk
def test_when_the_system_refuses_to_write_nothing_is_lost(make_clinic, clinic, tmp_path):
    pytest.importorskip("resource")
    new_client(clinic)
    backup = back_up(clinic, tmp_path / "backup")
    before = backup.read_bytes()
    clinic.close()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        messages = child.submit(short_of_room, str(clinic.folder), backup).result()
    assert [("disk" in message, "not saved" in message) for message in messages] == [(True, True)] * 2
    assert client_ids(make_clinic.open(clinic)) == ["1"]
    assert backup.read_bytes() == before


def short_of_room(location, backup):
    """In a process of its own, since the limit is for good."""
    import resource

    messages = []
    with closing(open_clinic(location, SUPERVISOR)) as clinic:
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        for work in (lambda: fill(clinic, 2_000), lambda: back_up(clinic, backup)):
            with pytest.raises(UserError) as caught:
                work()
            messages.append(str(caught.value))
    return messages
