import os
import shutil

import pytest

from core.errors import CancelledError, UserError
from db import schema
from db.backup.restore import restore
from db.backup.write import back_up, back_up_daily, choose_backup_folder, list_backups
from db.records.drafts import Content, Draft, save_draft
from tests.clinics import SUPERVISOR
from tests.records import client_ids, fill, rows_of
from tests.visits import new_client, visit


def made(clinic):
    return list_backups(clinic)[1]


def test_a_backup_holds_every_row(make_clinic, clinic, tmp_path):
    fill(clinic)
    client = new_client(clinic, "Ünïcode\t\\N", "Line\nbreak")
    visit(clinic, client)
    save_draft(clinic, Draft(client, Content(note="unsigned")))
    before = {table: rows_of(clinic, table) for table in schema.metadata.sorted_tables}
    restore(back_up(clinic, tmp_path / "b"), str(tmp_path / "elsewhere"), SUPERVISOR)
    restored = make_clinic.open(tmp_path / "elsewhere")
    assert set(before.pop(schema.audit)) < set(rows_of(restored, schema.audit))
    del before[schema.keys]  # a restored clinic takes a new key
    assert before == {table: rows_of(restored, table) for table in before}


def test_a_backup_shows_one_moment_while_others_write(make_clinic, clinic, tmp_path):
    new_client(clinic, "before")
    numbers = iter(range(1_000))
    path = back_up(clinic, tmp_path / "b", lambda share: new_client(clinic, str(next(numbers))))
    restore(path, str(tmp_path / "elsewhere"), SUPERVISOR)
    assert client_ids(make_clinic.open(tmp_path / "elsewhere")) == ["before"]


def test_a_cancelled_backup_leaves_the_earlier_file(clinic, tmp_path):
    def cancel(share):
        if share > 0.7:
            raise CancelledError

    path = back_up(clinic, tmp_path / "b")
    before = path.read_bytes()
    with pytest.raises(CancelledError):
        back_up(clinic, path, cancel)
    assert path.read_bytes() == before
    assert back_up(clinic, path).read_bytes() != before
    assert not list(tmp_path.glob("*.part"))


def test_a_backup_is_never_written_over_another_kind_of_file(make_clinic, tmp_path):
    clinic = make_clinic(location=tmp_path / "here")
    for name in ("clinic.db", "clinic.db-wal", "keys.json"):
        with pytest.raises(UserError, match="Choose another name"):
            back_up(clinic, clinic.folder / name)
    make_clinic.open(clinic)


def test_the_daily_backup_is_taken_once_and_prunes_only_its_own(clinic):
    back_up_daily(clinic)
    back_up_daily(clinic)
    (today,) = made(clinic)
    folder = today.path.parent
    ours = [folder / f"20010101T{hour}0000Z-daily-{today.source}.rlbackup" for hour in (11, 12)]
    others = [
        folder / f"20010101T100000Z-{kind}.rlbackup" for kind in (f"manual-{today.source}", "daily-00000000")
    ]
    for path in (*ours, *others):
        shutil.copy(today.path, path)
    today.path.unlink()
    back_up_daily(clinic)
    assert [path.exists() for path in (*ours, *others)] == [False, True, True, True]


def test_with_the_chosen_drive_unplugged_the_backup_stays_at_home(clinic, tmp_path):
    drive = tmp_path / "drive"
    with pytest.raises(UserError, match="Cannot write"):
        choose_backup_folder(clinic, drive)
    drive.mkdir()
    choose_backup_folder(clinic, drive)
    drive.rmdir()
    with pytest.raises(UserError, match="instead"):
        back_up_daily(clinic)
    drive.mkdir()
    back_up_daily(clinic)
    assert sorted(backup.path.parent.name for backup in made(clinic)) == ["backups", "drive"]


def test_a_clinicians_machine_backs_up_its_own_clinic_but_not_a_servers(clinic, clinician):
    back_up_daily(clinician)
    assert len(made(clinic)) == (clinic.folder is not None)


def test_a_backup_replaces_only_an_earlier_one_of_its_own_clinic(make_clinic, clinic, tmp_path):
    theirs = back_up(make_clinic(), tmp_path / "theirs")
    before = theirs.read_bytes()
    with pytest.raises(UserError, match="not a backup of this clinic"):
        back_up(clinic, theirs)
    assert theirs.read_bytes() == before


def test_a_shut_backup_folder_still_leaves_the_spare_backup(clinic, tmp_path, monkeypatch):
    def refused(real):
        def call(path, *args, **options):
            if str(tmp_path / "shut") in str(path):
                raise PermissionError(13, "Permission denied")
            return real(path, *args, **options)

        return call

    (tmp_path / "shut").mkdir()
    choose_backup_folder(clinic, tmp_path / "shut")
    with monkeypatch.context() as patch:
        for name in ("stat", "open", "listdir", "scandir"):
            patch.setattr(os, name, refused(getattr(os, name)))
        with pytest.raises(UserError, match="instead"):
            back_up_daily(clinic)
        assert [backup.path.parent.name for backup in made(clinic)] == ["backups"]
