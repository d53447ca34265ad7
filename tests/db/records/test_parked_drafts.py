"""Saving a draft while another window holds the clinic for a long change."""

import threading
from contextlib import suppress
from dataclasses import replace

import pytest

from core.errors import UserError
from db import parking, schema
from db.engine import connections
from db.records.drafts import Content, Draft, read_drafts, save_draft
from db.rights.erasure import erase_client
from tests.records import rows_of
from tests.visits import complete_draft, new_client, sign_draft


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
    with busy.writing() as connection:
        for note in ("one", "two", "three words here"):
            draft = noted(clinic, draft, note)
        assert (draft.id, notes(clinic)) == (first.id, ["three words here"])
        assert [b"three words" in path.read_bytes() for path in files(clinic)] in ([], [False])
        connection.rollback()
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
    new_client(clinic)
    assert notes(clinic) == ["ours", "theirs"]
    noted(clinic, ours, "ours again")
    noted(clinic, theirs, "theirs again")
    assert {"ours again", "theirs again"} <= set(notes(clinic))


def test_a_kill_as_it_is_taken_in_does_not_make_it_two(clinic, busy, monkeypatch):
    with busy.writing():
        draft = noted(clinic, Draft(), "one")
    with monkeypatch.context() as killed:
        killed.setattr(parking, "_remove", lambda paths: None)
        new_client(clinic, "1")
    assert (noted(clinic, draft, "two").id, notes(clinic), files(clinic)) == (draft.id, ["two"], [])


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
