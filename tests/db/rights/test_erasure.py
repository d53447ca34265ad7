import shutil
from contextlib import closing
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from msgspec import structs
from sqlalchemy import delete, event
from sqlalchemy.exc import DBAPIError

from app.text.clinic.workstations import now_in_use
from core.errors import CancelledError, UserError
from core.instruments.instrument import instrument_text
from db import schema
from db.access.audit import AuditFilter, read_audit
from db.access.keyring import finish_key_change
from db.access.opening import create_demo_clinic
from db.analysis.references import current_reference, publish_default
from db.backup.restore import restore
from db.backup.write import back_up
from db.clinic import NotAllowedError
from db.records.clients import Details, add_client
from db.records.corrections import move_record
from db.records.drafts import Draft, save_draft
from db.records.timeline import view_client
from db.rights import erasure
from db.rights.entries import client_with_id
from db.rights.erasure import erase_client
from db.transfer.imports import import_cohort
from db.transfer.merge.merging import merge
from db.transfer.reference_file import receive_reference, send_reference
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.formats.test_format_1 import FROZEN
from tests.marked import (
    BASELINE,
    BORN,
    ID,
    NAME,
    OTHERS,
    decrypted,
    extract,
    mark_everywhere,
    on_server,
    traces,
)
from tests.records import client_ids, damage, live_rows, rows_of
from tests.visits import complete_draft, found, new_client, sign_draft, visit

EVERY_MARK = {"id", "name", "note", "birth date", "second id", "answers"}
WHY = "At their request"
on_disk = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def marked(clinic):
    if clinic.folder:  # SQLCipher's own wiping would hide whether the free space is dealt with
        event.listen(
            clinic.engine, "checkout", lambda driver, *_: driver.execute("PRAGMA secure_delete = OFF")
        )
    return mark_everywhere(clinic)


def erase(clinic, client_id=ID):
    return erase_client(clinic, client_with_id(clinic, client_id), WHY)


def record_of(clinic, client_id):
    return view_client(clinic, client_with_id(clinic, client_id), date.today()).records[-1]


def test_nothing_of_them_is_left_and_everyone_else_is_whole(clinic, marked):
    about_clients = [table for table in schema.metadata.sorted_tables if "client" in table.c]
    # A new table about clients must be given a row in the fixture, and so come under this test.
    assert [t.name for t in about_clients if not rows_of(clinic, t, t.c.client == marked.id)] == ["mergers"]
    assert traces(clinic) == EVERY_MARK
    before, events, reference = (
        record_of(clinic, "N-1"),
        rows_of(clinic, schema.audit),
        current_reference(clinic),
    )

    assert clinic.folder or b"Zzname" in on_server(clinic)

    assert erase(clinic)

    assert traces(clinic) == set()
    assert clinic.folder or b"Zzname" not in on_server(clinic)
    assert not [t.name for t in about_clients if rows_of(clinic, t, t.c.client == marked.id)]
    assert rows_of(clinic, schema.mergers) == rows_of(clinic, schema.retirements) == []
    assert (len(client_ids(clinic)), len(found(clinic, "Near")), found(clinic, NAME)) == (OTHERS + 2, 1, [])
    assert len(current_reference(clinic, reference).cases) == len(reference.cases) - 1 == OTHERS
    was, now = before.result.similar, record_of(clinic, "N-1").result.similar
    assert (now.voters, now.positive, now.call) == (was.voters, was.positive, was.call)
    assert now.nearest == was.nearest[1:]
    assert {e.id for e in events} < {e.id for e in rows_of(clinic, schema.audit)}
    (logged,) = read_audit(clinic, AuditFilter(action="client_erased")).events
    assert (logged.user, logged.detail.text, logged.client_id) == (SUPERVISOR.name, WHY, "")
    with pytest.raises(DBAPIError, match="append-only"), clinic.writing() as connection:
        connection.execute(delete(schema.assessments))


def test_the_digests_of_imports_are_as_if_they_had_never_been_in_the_file(make_clinic, clinic):
    def digests(one):
        columns = schema.imports.c.marks, schema.extracts.c.clients
        blobs = [getattr(row, c.name) for c in columns for row in rows_of(one, c.table)]
        return sorted(np.frombuffer(b"".join(blobs), "<u8").tolist())

    never = make_clinic()
    for where, with_them in ((clinic, True), (never, False)):
        for note in ("One", "Two\nlines"):
            cohort = extract(note=note, with_them=with_them).ending(date.today())
            cohort.assessments.note[0] = note
            import_cohort(where, cohort, "extract.csv")
    assert digests(clinic) != digests(never)
    erase(clinic)
    assert digests(clinic) == digests(never)
    withdraw_import(clinic, past_imports(clinic)[-1])
    assert len(client_ids(clinic)) == OTHERS


@on_disk
def test_it_leaves_nothing_though_another_window_is_open(clinic, clinician, marked):
    assert erase(clinic)
    assert traces(clinic) == set()
    with pytest.raises(UserError, match="erased"):
        save_draft(clinician, Draft(marked))
    with pytest.raises(UserError, match="erased"):
        visit(clinician, marked)


@on_disk
def test_a_kill_before_the_file_is_cleared_only_delays_that(make_clinic, clinic, marked, monkeypatch):
    monkeypatch.setattr(erasure, "scrub", lambda clinic: False)
    erase(clinic)
    assert traces(clinic)
    clinic.close()
    assert traces(make_clinic.open(clinic)) == set()


def test_it_needs_a_supervisor_and_a_reason_and_can_be_cancelled(clinic, clinician):
    def cancel(share):
        raise CancelledError

    client = new_client(clinic, ID, NAME)
    with pytest.raises(NotAllowedError):
        erase_client(clinician, client.id, WHY)
    for reason, cause in (
        (" ", "Give the reason"),
        ("ZZNAME, Zzmarker asked", "leave the client's name out"),
    ):
        with pytest.raises(UserError, match=cause):
            erase_client(clinic, client.id, reason)
    with pytest.raises(CancelledError):
        erase_client(clinic, client.id, WHY, cancel)
    assert client_ids(clinic) == [ID]
    with pytest.raises(DBAPIError, match="append-only"), clinic.writing() as connection:
        connection.execute(delete(schema.clients))


def test_a_record_moved_away_from_them_stays_with_its_owner(clinic):
    owner = new_client(clinic, "O-1")
    move_record(clinic, visit(clinic, new_client(clinic, ID, NAME)), owner, "Wrong client")
    erase(clinic)
    timeline = view_client(clinic, owner.id, date.today())
    assert ([r.decision for r in timeline.live_records], len(timeline.referrals)) == (["refer"], 1)


@pytest.mark.parametrize("moved_back", [False, True])
def test_their_record_does_not_return_to_the_client_for_whom_it_was_entered(
    make_clinic, clinic, tmp_path, moved_back
):
    """The workstation has entered it for the wrong client too, and has not heard of the move."""
    station = make_clinic()
    for each in (clinic, station):
        visit(each, wrong := new_client(each, "W-1"), decision="do_not_refer")
    merge(clinic, old := back_up(station, tmp_path / "old"), SUPERVISOR)
    (record,) = view_client(clinic, wrong.id, date.today()).live_records
    move_record(clinic, record, new_client(clinic, ID, NAME), "Wrong client")
    if moved_back:
        move_record(clinic, record_of(clinic, ID), wrong, "Right after all")
    erase(clinic)
    merge(clinic, old, SUPERVISOR)
    merge(station, back_up(clinic, tmp_path / "new"), SUPERVISOR)
    for each in (clinic, station):
        assert len(live_rows(each, schema.assessments)) == moved_back
        assert [bool(entry.assessed) for entry in found(each, "W-1")] == [moved_back]
        assert moved_back or not rows_of(each, schema.assessments)


def test_what_a_withdrawn_import_held_under_their_id_goes_too_but_only_here(make_clinic, clinic, tmp_path):
    import_cohort(clinic, extract(), "wrong.csv")
    withdraw_import(clinic, past_imports(clinic)[0])
    import_cohort(clinic, extract(named=False), "right.csv")
    erase(clinic)
    assert traces(clinic) == set()
    new_client(elsewhere := make_clinic(), ID, NAME, BORN)
    assert merge(elsewhere, back_up(clinic, tmp_path / "b"), SUPERVISOR).erased == 0


@on_disk
def test_a_format_1_client_is_erased_and_the_rest_reads_as_it_did(make_clinic, tmp_path):
    clinic = make_clinic.open(shutil.copytree(FROZEN / "clinic", tmp_path / "clinic"))
    before, reference = record_of(clinic, "S-none"), current_reference(clinic)
    signed = view_client(clinic, client_with_id(clinic, "S-knn"), date.today()).records[0]
    nearest = signed.result.similar.nearest[0].answers
    (client,) = {row.client for row in rows_of(clinic, schema.assessments) if row.answers == nearest}
    erase_client(clinic, client, WHY)
    assert merge(clinic, FROZEN / "clinic.rlbackup", SUPERVISOR).kept_out == 1
    assert nearest.encode() not in decrypted(clinic)
    now = view_client(clinic, signed.client.id, date.today()).records[0].result
    assert now == structs.replace(
        signed.result,
        similar=structs.replace(signed.result.similar, nearest=signed.result.similar.nearest[1:]),
    )
    assert (record_of(clinic, "S-none"), len(current_reference(clinic).cases)) == (
        before,
        len(reference.cases) - 1,
    )


def test_the_demo_can_erase_too(tmp_path):
    with closing(create_demo_clinic(tmp_path / "demo", instrument_text())) as demo:
        visit(demo, new_client(demo, ID, NAME))
        assert erase(demo)
        assert not any(NAME.encode() in path.read_bytes() for path in demo.folder.glob("clinic.db*"))


@pytest.mark.parametrize(("first", "again"), [(True, True), (True, False), (False, True)])
def test_importing_the_old_file_does_not_bring_them_back(clinic, first, again):
    import_cohort(clinic, extract(named=first), "extract.csv")
    erase(clinic)
    cohort = extract(named=again)
    cohort.clients.client_id[-1] = ID.upper()
    counts = import_cohort(clinic, cohort, "extract.csv")
    assert (bool(counts), counts.erased, traces(clinic)) == (False, 1, set())


def test_nor_does_a_file_without_ids(clinic):
    import_cohort(clinic, cohort := replace(extract(), has_ids=False), "extract.csv")
    erase_client(clinic, found(clinic, NAME)[0].client, WHY)
    assert (import_cohort(clinic, cohort, "extract.csv").erased, traces(clinic)) == (1, set())


def test_someone_else_may_have_their_id_and_they_may_return(make_clinic, clinic, tmp_path):
    import_cohort(clinic, extract(), "extract.csv")
    old = back_up(clinic, tmp_path / "old")
    erase(clinic)
    back = add_client(clinic, Details(ID, NAME, BORN, "", "North"))
    visit(clinic, back)
    import_cohort(clinic, extract(), "extract.csv")
    merge(clinic, old, SUPERVISOR)
    assert [record.date for record in view_client(clinic, back.id, date.today()).records] == [date.today()]
    erase(clinic)
    other = extract()
    other.clients.name[-1], other.clients.birth_date[-1] = "Another Person", date(1950, 1, 1)
    assert import_cohort(clinic, other, "later.csv").clients == 1


def test_merging_an_older_backup_does_not_bring_them_back(make_clinic, clinic, marked, tmp_path):
    old = back_up(clinic, tmp_path / "old")
    restore(old, str(tmp_path / "copy"), SUPERVISOR)
    copy = make_clinic.open(tmp_path / "copy")
    visit(copy, marked, **BASELINE)
    sign_draft(
        copy, complete_draft(new_client(copy, "N-2"), **BASELINE | {"h2a": 5}), current_reference(copy)
    )
    erase(clinic)
    assert merge(clinic, old, SUPERVISOR).rows == 0
    merged = merge(clinic, back_up(copy, tmp_path / "later"), SUPERVISOR)
    assert (merged.clients, merged.assessments, merged.kept_out, traces(clinic)) == (1, 1, 1, set())

    # And the other way round, the erasure reaches the copy.
    ours = back_up(clinic, tmp_path / "ours")
    assert (merge(copy, ours, SUPERVISOR, preview=True).erased, traces(copy)) == (1, EVERY_MARK)
    assert (merge(copy, ours, SUPERVISOR).erased, traces(copy)) == (1, set())
    assert merge(copy, ours, SUPERVISOR).rows == 0


@on_disk
@pytest.mark.parametrize("damaged", [False, True])
def test_nor_does_restoring_one(make_clinic, clinic, marked, tmp_path, damaged):
    old = back_up(clinic, tmp_path / "old")
    with closing(make_clinic.open(clinic)):  # so that the file is still under the former key
        erase(clinic)
    clinic.close()
    if damaged:
        damage(clinic.folder / "clinic.db", 0)
    restore(old, str(clinic.folder), SUPERVISOR)
    assert traces(now := make_clinic.open(clinic)) == set()
    assert len(client_ids(now)) == OTHERS + 2


@pytest.mark.parametrize(("named", "seen_there"), [(True, True), (False, False)])
def test_it_reaches_a_workstation_with_the_next_reference(make_clinic, clinic, tmp_path, named, seen_there):
    """Without a name and a birth date, their case travels without a key."""
    import_cohort(clinic, extract(named=named), "extract.csv")
    publish_default(clinic)
    station, old = make_clinic(), tmp_path / "old.rlreference"
    if seen_there:
        import_cohort(station, extract(named=named), "extract.csv")
    receive_reference(station, old, old_code := send_reference(clinic, old))
    near = complete_draft(new_client(station, "N-1"), **BASELINE | {"h2a": 6})
    sign_draft(station, near, current_reference(station))
    assert "answers" in traces(station)
    erase(clinic, "C0")
    erase(clinic)

    merge(clinic, back_up(station, tmp_path / "station"), SUPERVISOR)
    assert traces(clinic) == set()
    new = tmp_path / "new.rlreference"
    received = receive_reference(station, new, send_reference(clinic, new))
    assert received.erased == 2 * seen_there
    assert now_in_use(received).endswith("erased here too: 2.") == seen_there
    finish_key_change(station)
    assert traces(station) == set()
    assert receive_reference(station, old, old_code).head.size == OTHERS - 1
    assert traces(station) == set()
