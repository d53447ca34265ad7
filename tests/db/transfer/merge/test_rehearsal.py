"""A rehearsed merge against its twin, the plain one that is made in place."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from core.errors import UserError
from db import schema
from db.backup.write import back_up
from db.caseload.summary import catch_up, summarise
from db.records.clients import edit_client
from db.records.timeline import view_client
from db.rights.erasure import erase_client
from db.transfer.imports import import_cohort
from db.transfer.merge import merging, rehearsal
from db.transfer.merge.census import Census
from db.transfer.merge.conflicts import choose_version, list_conflicts
from db.transfer.merge.duplicates import find_duplicates
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.db.caseload.test_summary import TODAY, act, history, listed
from tests.records import actions, rows_of
from tests.visits import new_client, visit


@pytest.fixture
def other(make_clinic, tmp_path):
    return make_clinic(name="Workstation", location=tmp_path / "workstation")


def contents(connection):
    """All but what names the merge's own event, whose id is random."""
    audit = schema.audit
    merges = audit.select().where(audit.c.action == "backup_merged").with_only_columns(audit.c.id)
    found = {}
    for table in (*schema.APPEND_ONLY, schema.users, schema.duplicates, schema.caseload):
        own = {row.id for row in connection.execute(merges)}
        rows = [row._asdict() for row in connection.execute(table.select())]
        for row in rows:
            if {row.get("id"), row.get("event")} & own:
                row |= dict.fromkeys(["id", "event", "at"])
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


def test_a_rehearsed_merge_leaves_the_same_clinic_as_one_in_place(clinic, other, tmp_path, monkeypatch):
    chance, expected, rehearsed = random.Random(1), {}, []
    real = merging._Merge.rehearsed

    def after_a_trial_in_place(self):
        with self.clinic.writing() as target:
            missing = merging.Missing(self.clinic, target, self.source)
            expected["merged"], changed = self._unite(self.clinic, target, missing, Census(target))
            catch_up(self.clinic, target, changed=changed)
            expected["clinic"] = contents(target)
            summarise(self.clinic, target, None)
            assert contents(target) == expected["clinic"]
            target.rollback()
        rehearsed.append(real(self))
        return rehearsed[-1]

    monkeypatch.setattr(merging._Merge, "rehearsed", after_a_trial_in_place)
    for each in (clinic, other):
        import_cohort(each, history(14, 1), "both.csv")
    for week in range(7):
        for each in (clinic, other):
            work(each, chance, 4)
        if week == 1:
            import_cohort(other, history(3, 2), "more.csv")
        if week == 2:
            erase_client(clinic, max(listed(clinic)), "Asked")
        if week == 3:
            withdraw_import(clinic, past_imports(clinic)[-1])
        source, target = (clinic, other) if week in (1, 4) else (other, clinic)
        merged = merging.merge(target, back_up(source, tmp_path / f"week-{week}"), SUPERVISOR)
        if rehearsed[-1]:
            with target.reading() as connection:
                assert contents(connection) == expected["clinic"]
            assert replace(merged, kept_out=0) == expected["merged"]
    assert [bool(each) for each in rehearsed] == [True] * 4 + [False, True, True]


@pytest.mark.parametrize(("same_client", "times", "stages"), [(False, 1, 1), (True, 1, 2), (True, 3, 3)])
def test_work_done_during_a_rehearsal_is_kept(
    clinic, other, tmp_path, monkeypatch, same_client, times, stages
):
    ours, apart = new_client(clinic, "1"), new_client(clinic, "2")
    visit(other, new_client(other, "1"), 1)
    seen = []

    def interrupted(*args):
        seen.append(rehearsal.Rehearsal(*args))
        if len(seen) <= times:  # this would wait for ever if the rehearsal held writers up
            visit(clinic, ours if same_client else apart, len(seen))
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
        find_duplicates(connection)
        summarise(clinic, connection, None)
        assert contents(connection) == before


def test_a_merge_that_fails_as_it_is_written_leaves_nothing(clinic, other, tmp_path, monkeypatch):
    visit(other, new_client(other))
    perform = rehearsal.Rehearsal.perform

    def failing(self, target):
        perform(self, target)
        raise UserError("Stopped")

    monkeypatch.setattr(rehearsal.Rehearsal, "perform", failing)
    with pytest.raises(UserError, match="Stopped"):
        merging.merge(clinic, back_up(other, tmp_path / "b"), SUPERVISOR)
    assert (actions(clinic), rows_of(clinic, schema.caseload)) == (["clinic_created"], [])
