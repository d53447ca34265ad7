"""Saving a draft while another window holds the clinic for a long change."""

import shutil
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from core.errors import CancelledError, UserError
from db import schema
from db.access.keyring import change_key, finish_key_change
from db.backup.restore import restore
from db.backup.write import back_up
from db.caseload import worklists
from db.caseload.cover import workloads
from db.engine import connections
from db.records.clients import find_client
from db.records.drafts import Content, Draft, discard_draft, read_drafts, save_draft
from db.rights.erasure import erase_client
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.records import damage, fill, live_rows, rows_of
from tests.visits import complete_draft, new_client, sign_draft

on_disk = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def busy(make_clinic, clinic, monkeypatch):
    """Another window on the clinic. While it writes, a save that took its turn would wait for ever."""
    monkeypatch.setattr(connections, "_HURRY", 0.001)
    return make_clinic.open(clinic)


def noted(clinic, draft, note):
    return save_draft(clinic, replace(draft, content=Content(note=note)))


def notes(clinic):
    with clinic.reading() as connection:
        return sorted(draft.content.note for draft in read_drafts(clinic, connection))


def files(clinic):
    return list(clinic.folder.glob("*draft*")) if clinic.folder else []


@pytest.mark.parametrize("saved_before", [False, True])
def test_a_draft_is_saved_at_once_and_outlasts_its_window(make_clinic, clinic, busy, saved_before):
    first = draft = Draft(new_client(clinic))
    if saved_before:
        draft = noted(clinic, draft, "before")
    with pytest.raises(CancelledError), busy.writing():  # noqa: PT012
        for note in ("one", "two", "three words here"):
            draft = noted(clinic, draft, note)
        assert (draft.id, notes(clinic)) == (first.id, ["three words here"])
        assert [b"three words" in path.read_bytes() for path in files(clinic)] in ([], [False])
        raise CancelledError
    clinic.close()
    later = make_clinic.open(clinic)
    assert [(row.id, row.revision) for row in rows_of(later, schema.drafts)] == [(first.id, 3 + saved_before)]
    assert (noted(later, draft, "four").id, notes(later), files(later)) == (first.id, ["four"], [])


def test_a_draft_that_is_signed_straight_afterwards_does_not_come_back(clinic, busy):
    draft = complete_draft(new_client(clinic))
    with busy.writing():
        draft = save_draft(clinic, draft)
    sign_draft(clinic, draft)
    assert (notes(clinic), files(clinic), len(rows_of(clinic, schema.assessments))) == ([], [], 1)


@pytest.mark.parametrize("both_parked", [False, True])
def test_two_windows_on_one_draft_keep_both(clinic, busy, both_parked):
    start = noted(clinic, Draft(), "start")
    if not both_parked:
        theirs = noted(clinic, start, "theirs")
    with busy.writing():
        if both_parked:
            theirs = noted(clinic, start, "theirs")
        ours = noted(clinic, noted(clinic, start, "our first"), "ours")
        assert notes(clinic) == ["ours", "theirs"]
    assert notes(clinic) == ["ours", "theirs"]
    noted(clinic, ours, "ours again")
    noted(clinic, theirs, "theirs again")
    assert notes(clinic) == ["ours again", "theirs again"]


@contextmanager
def held(attempt):
    """As on Windows, while another program has the parked files open."""
    real = getattr(Path, attempt)

    def refused(path, *args):
        if path.suffix == ".parked":
            raise PermissionError
        return real(path, *args)

    with patch.object(Path, attempt, refused):
        yield


@on_disk
@pytest.mark.parametrize("then", ["saved", "signed", "discarded"])
def test_files_that_cannot_be_removed_bring_nothing_back(clinic, busy, then):
    """A kill before their removal leaves the same."""
    draft = complete_draft(new_client(clinic))
    with held("unlink"):
        with busy.writing():
            draft = save_draft(clinic, save_draft(clinic, draft))
        if then == "saved":
            assert noted(clinic, draft, "later").id == draft.id
        else:
            (sign_draft if then == "signed" else discard_draft)(clinic, draft)
        with held("read_bytes"), busy.writing():
            noted(clinic, Draft(), "another")
        new_client(clinic, "2")
        assert len(files(clinic)) == 3
        assert notes(clinic) == (expected := ["another", "later"] if then == "saved" else ["another"])
    new_client(clinic, "3")
    assert (notes(clinic), files(clinic)) == (expected, [])


@on_disk
def test_the_key_does_not_change_under_a_draft_that_cannot_be_read_yet(clinic, busy):
    with held("read_bytes"):
        with busy.writing():
            noted(clinic, Draft(), "one")
        busy.close()
        assert not change_key(clinic)
    assert finish_key_change(clinic)
    assert (notes(clinic), files(clinic)) == (["one"], [])


@on_disk
def test_an_erasure_takes_what_a_kill_or_damage_left_of_a_draft(clinic, busy):
    client = new_client(clinic)
    with busy.writing():
        noted(clinic, Draft(client), "one")
        (path,) = files(clinic)
        shutil.copy(path, f"{path}.0123abcd.part")
        damage(path)
    busy.close()
    erase_client(clinic, client.id, "Asked")
    assert files(clinic) == []


def test_a_parked_draft_is_counted_and_is_in_the_next_backup(make_clinic, clinic, busy, tmp_path):
    with busy.writing():
        noted(clinic, Draft(), "one")
        with clinic.reading() as connection:
            assert worklists._count(clinic, connection, worklists.OwnDrafts(), worklists.ALL) == 1
    restore(back_up(clinic, tmp_path / "backup"), str(tmp_path / "new"), SUPERVISOR)
    assert notes(make_clinic.open(tmp_path / "new")) == ["one"]


def test_a_draft_begun_as_its_clients_import_is_withdrawn_can_still_be_finished(clinic, busy):
    fill(clinic, 5)
    client = find_client(clinic, live_rows(clinic, schema.clients)[0].client)
    withdraw_import(
        busy, past_imports(busy)[0], lambda share: share == 1 and noted(clinic, Draft(client), "one")
    )
    assert notes(clinic) == ["one"]
    assert [draft.client for load in workloads(clinic) for draft in load.drafts] == [None]


def test_a_draft_saved_during_its_clients_erasure_goes_too(clinic, busy):
    draft = Draft(new_client(clinic))

    def save():
        with suppress(UserError):
            noted(clinic, draft, "during")

    def meanwhile(share):
        typist.start()
        typist.join(0.5 if clinic.folder else 0.1)  # on a server it has to wait

    typist = threading.Thread(target=save)
    erase_client(busy, draft.client.id, "Asked", meanwhile)
    typist.join()
    assert (rows_of(clinic, schema.drafts), notes(clinic), files(clinic)) == ([], [], [])
    with busy.writing(), pytest.raises(UserError, match="erased"):
        noted(clinic, draft, "after")
