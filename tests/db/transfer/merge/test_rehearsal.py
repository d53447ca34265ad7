"""Both ways of merging against their twin, which compares every row and works everything out afresh."""

import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import Mock
from uuid import uuid4

import numpy as np
import pytest
from sqlalchemy import select

from core.errors import UserError
from db import schema
from db.access.late_events import log_now_or_later
from db.backup.write import back_up
from db.caseload.summary import summarise
from db.engine.bulk import all_rows
from db.erased import erasures_in
from db.records.assessments import strike_out
from db.records.clients import edit_client
from db.records.corrections import merge_clients, move_record
from db.records.timeline import view_client
from db.rights.erasure import erase_client, take_erasures
from db.transfer.imports import import_cohort
from db.transfer.merge import duplicates, merging, missing, rehearsal
from db.transfer.merge.conflicts import choose_version, list_conflicts
from db.transfer.merge.counts import RecordCounts
from db.transfer.merge.excerpt import excerpt_for
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.db.caseload.test_summary import TODAY, act, history, listed
from tests.records import actions, rows_of
from tests.visits import days_ago, new_client, visit

COUNTS = ("clients", "assessments", "discharges", "repeats", "erased")


@pytest.fixture
def other(make_clinic, tmp_path):
    return make_clinic(name="Workstation", location=tmp_path / "workstation")


def contents(connection, since=None):
    """Without what is random: the ids and times of the events `since` then, and of their records."""
    audit, found = schema.audit, {}
    own = set(connection.scalars(select(audit.c.id).where(audit.c.at >= since))) if since else set()
    for table in (*schema.APPEND_ONLY, schema.users, schema.duplicates, schema.caseload):
        rows = [row._asdict() for row in connection.execute(table.select())]
        for row in rows:
            if {row.get("id"), row.get("event")} & own:
                row |= dict.fromkeys(["id", "event", "at", "traces"])
        found[table.name] = sorted(map(repr, rows))
    return found


def work(clinic, chance, steps):
    for _ in range(steps):
        first, second = chance.sample(sorted(listed(clinic))[:6], 2)
        page = view_client(clinic, first, TODAY)
        with suppress(UserError):
            if chance.random() < 0.15:
                edit_client(clinic, page.client, replace(page.client, name=chance.choice(["Ab", "Cd"])))
            else:
                act(clinic, chance, page, second)
    for conflict in list_conflicts(clinic)[:1]:
        choose_version(clinic, conflict, chance.choice(conflict.versions))


def untouched(clinic):
    """The ids of those whom `work` leaves alone."""
    return [entry.client_id for _, entry in sorted(listed(clinic).items())[6:]]


def plain_duplicates(connection):
    """Every set of twins weighed, with no short cut."""
    fates, pairs = duplicates._Fates(connection), set()
    for table, sameness in duplicates._SAMENESS.items():
        groups = defaultdict(list)
        for row in connection.execute(table.select()).mappings():
            details = {name: row[name] for name in sameness.details}
            twin = duplicates._Twin(
                row["id"].bytes, row["event"].bytes, details, fates._decisions.get(row["id"].bytes)
            )
            groups[row["client"], row.get("client_id"), *(row[n] for n in sameness.identity)].append(twin)
        pairs.update(*(fates.copies(sameness, twins) for twins in groups.values()))
    return pairs


@pytest.fixture
def twinned(monkeypatch, tmp_path):
    """A merge whose result is set beside that of the twin, which is made first and rolled back."""
    monkeypatch.setattr(merging, "scrub", lambda clinic: True)
    monkeypatch.setattr(missing, "_RUN", 3)
    monkeypatch.setattr(duplicates, "_AT_ONCE", 100)
    real, seen = merging._Merge.rehearsed, {}

    def after_the_twin(self):
        seen["start"] = datetime.now(UTC)
        with self.clinic.writing() as target:
            lacking = missing.Missing(self.clinic, target, self.source)
            batches = list(lacking.batches())
            for table in set(schema.APPEND_ONLY) - {schema.erasures}:
                theirs, ours = (all_rows(c, table.c) for c in (self.source, target))
                held = {row[0] for row in ours}
                found = [row for each, rows in batches if each is table for row in rows]
                assert sorted(found) == sorted(row for row in theirs if row[0] not in held)
            before = RecordCounts(target)
            after, _ = self._unite(self.clinic, target, batches, lacking.total)
            assert after.gains(before) == RecordCounts(target).gains(before)
            assert set(all_rows(target, schema.duplicates.c)) == plain_duplicates(target)
            erased = take_erasures(self.clinic, target, erasures_in(self.source))
            summarise(self.clinic, target, None)
            seen.update(
                gains=[*RecordCounts(target).gains(before), erased], contents=contents(target, seen["start"])
            )
            target.rollback()
        return None if seen["in_place"] else real(self) or pytest.fail("It was not rehearsed")

    def concerned(*args):
        seen["excerpt"] = excerpt_for(*args)
        return seen["excerpt"]

    def merge(source, target, *, in_place=False):
        seen["in_place"] = in_place
        merged = merging.merge(target, back_up(source, tmp_path / uuid4().hex), SUPERVISOR)
        listed(target)
        with target.reading() as connection:
            assert contents(connection, seen["start"]) == seen["contents"]
        assert [getattr(merged, name) for name in COUNTS] == seen["gains"]
        if not in_place:
            whom = seen["excerpt"].clients
            assert merged.conflicts == sum(each.client.bytes in whom for each in list_conflicts(target))

    monkeypatch.setattr(merging._Merge, "rehearsed", after_the_twin)
    monkeypatch.setattr(merging, "excerpt_for", concerned)
    return merge


def test_weeks_of_work_merge_as_in_the_twin(make_clinic, clinic, other, twinned, tmp_path):
    chance, whole = random.Random(1), history(14, 1)
    earlier = {
        name: (rows := getattr(whole, name)).take(rows.date < np.datetime64(days_ago(300)))
        for name in ("assessments", "discharges")
    }
    third = make_clinic(location=tmp_path / "third")
    for each in (clinic, other, third):
        import_cohort(each, replace(whole, **earlier), "both.csv")
    for week in range(6):
        if week == 1:  # to clients whose records are all held twice
            import_cohort(other, whole.of(np.isin(whole.clients.client_id, untouched(other))), "later.csv")
        for each in (clinic, other):
            work(each, chance, 3)
        if week == 2:
            import_cohort(other, history(3, 2), "more.csv")
        if week == 3:
            erase_client(clinic, min(listed(clinic)), "Asked")
        if week in (3, 5):  # first one that only the workstation made, then one of two alike
            withdraw_import(other, past_imports(other)[0 if week == 3 else -1])
        twinned(*((clinic, other) if week in (2, 4) else (other, clinic)))
        if week == 1:  # a third copy of each record
            twinned(third, clinic)
    twinned(clinic, third, in_place=True)


def test_an_excerpt_follows_corrections_and_mergers_no_further_than_they_lead(clinic, other, tmp_path):
    first, moved_to, merged, apart = (new_client(clinic, str(number)) for number in range(4))
    for client in (first, apart):
        visit(clinic, client, 5)
    move_record(clinic, view_client(clinic, first.id, TODAY).live_records[0], moved_to, "Wrong client")
    strike_out(clinic, view_client(clinic, apart.id, TODAY).live_records[0], "In error")
    merge_clients(clinic, moved_to, merged)
    new_client(other, "unrelated")
    merging.merge(clinic, back_up(other, tmp_path / "b"), SUPERVISOR)
    new_client(other, "0")
    changed_here = new_client(clinic, "4")
    with clinic.reading() as target, clinic.reading() as later, other.reading() as source:
        excerpt = excerpt_for(target, later, missing.Missing(clinic, target, source), [])
    assert excerpt.clients == {client.id.bytes for client in (first, moved_to, merged, changed_here)}


@pytest.mark.parametrize(("same_client", "times", "stages"), [(False, 1, 1), (True, 1, 2), (True, 3, 3)])
def test_work_done_during_a_rehearsal_is_kept(
    clinic, other, tmp_path, monkeypatch, same_client, times, stages
):
    ours = new_client(clinic, "1")
    visit(other, new_client(other, "1"), 1)
    seen = []

    def interrupted(*args):
        seen.append(rehearsal.Rehearsal(*args))
        if len(seen) <= times:  # this would wait for ever if the rehearsal held writers up
            visit(clinic, ours if same_client else new_client(clinic, "2"), len(seen))
            log_now_or_later(clinic, "signed_in")
        return seen[-1]

    monkeypatch.setattr(merging, "Rehearsal", interrupted)
    merged = merging.merge(clinic, back_up(other, tmp_path / "b"), SUPERVISOR)
    assert len(seen) == stages
    assert len(rows_of(clinic, schema.assessments)) == times + 1
    assert actions(clinic).count("backup_merged") == 1
    assert (merged.assessments, merged.repeats) == ((0, 2) if same_client else (1, 1))
    listed(clinic)
    with clinic.writing() as connection:
        before = contents(connection)
        duplicates.find_duplicates(connection)
        summarise(clinic, connection, None)
        assert contents(connection) == before


@pytest.mark.parametrize("step", ["merging.summarise", "merging.take_erasures", "rehearsal.delete"])
def test_a_merge_that_fails_as_it_is_written_leaves_nothing(clinic, other, tmp_path, monkeypatch, step):
    """Beside the thread that writes, after it, or in it."""
    visit(other, new_client(other))
    monkeypatch.setattr(f"db.transfer.merge.{step}", Mock(side_effect=UserError("Stopped")))
    with pytest.raises(UserError, match="Stopped"):
        merging.merge(clinic, back_up(other, tmp_path / "b"), SUPERVISOR)
    assert (actions(clinic), rows_of(clinic, schema.caseload)) == (["clinic_created"], [])
