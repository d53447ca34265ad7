import shutil
from datetime import UTC, datetime, timedelta

import pytest

from db.backup.restore import restore
from db.backup.write import back_up
from db.snapshots import catalogue
from db.snapshots.catalogue import BackupKind, backups_of, new_path, prune, set_backup_folder, worth_keeping
from tests.clinics import SUPERVISOR
from tests.formats.test_format_1 import FROZEN


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Call it to make the daily backups of some days, as the clock then has them. They are empty files."""

    class Clock(datetime):
        @classmethod
        def now(cls, zone=None):
            return cls.shows

    def days(first, count, home=tmp_path / "clinic"):
        set_backup_folder(home, tmp_path)
        for day in range(count):
            Clock.shows = datetime.fromisoformat(f"{first}T12:00").astimezone(UTC) + timedelta(day)
            new_path(home, tmp_path, BackupKind.DAILY).touch()
            prune(home, tmp_path)
        return [f"{backup.made.astimezone():%Y-%m-%d}" for backup in backups_of(home)]

    monkeypatch.setattr(catalogue, "datetime", Clock)
    return days


def test_pruning_keeps_days_then_weeks_then_months_then_years():
    last = datetime(2026, 12, 16, 12).astimezone()  # a Wednesday
    kept = worth_keeping([last - timedelta(days) for days in range(2_000)])
    assert sorted(f"{moment:%Y-%m-%d}" for moment in kept) == [
        *("2024-12-31", "2025-12-31"),
        *(f"2026-{n:02}-{day}" for n, day in enumerate((31, 28, 31, 30, 31, 30, 31, 31, 30, 31), 1)),
        *("2026-11-22", "2026-11-29", "2026-11-30", "2026-12-06"),
        *(f"2026-12-{day}" for day in range(10, 17)),
    ]


@pytest.mark.parametrize("wrong", ["2037-03-02", "2026-08-03", "2001-01-01"])
def test_after_a_wrong_clock_the_latest_comes_first_and_a_real_week_is_kept(work, wrong):
    work("2026-06-01", 7)
    assert work(wrong, 7)[0][:7] == wrong[:7]
    assert work("2026-06-15", 1)[0] == "2026-06-15"
    assert work("2026-06-16", 6)[:7] == [f"2026-06-{day}" for day in range(21, 14, -1)]


def test_a_leap_of_years_pushes_nothing_out(work):
    real = work("2026-06-01", 7)
    assert work("2037-03-02", 7)[7:] == real


def test_a_first_release_backup_dated_in_the_future_is_not_taken_for_the_latest(tmp_path):
    (tmp_path / "backups").mkdir()
    for year in (2020, 2937):
        (tmp_path / "backups" / f"{year}0101T120000Z-daily-00000000.rlbackup").touch()
    assert [backup.made.year for backup in backups_of(tmp_path)] == [2020, 2937]


def test_a_restore_is_dated_by_the_last_event_and_not_the_highest(clinic, tmp_path):
    with clinic.writing() as connection:
        clinic.log(connection, "signed_in", at=datetime(2937, 1, 1, tzinfo=UTC))
        clinic.log(connection, "signed_in", at=datetime(2026, 1, 1, tzinfo=UTC))
    assert restore(back_up(clinic), str(tmp_path / "new"), SUPERVISOR).as_of.year == 2026


def test_a_new_host_name_keeps_the_earlier_backups(work, monkeypatch):
    work("2026-06-01", 2)
    monkeypatch.setattr("platform.node", lambda: "renamed")
    assert work("2026-06-03", 1) == ["2026-06-03", "2026-06-02", "2026-06-01"]


def test_an_upgrade_finds_the_backups_of_a_former_host_name(make_clinic, clinic, tmp_path):
    folder = shutil.copytree(FROZEN / "clinic", tmp_path / "format1")
    set_backup_folder(folder, tmp_path)
    ours = shutil.copy(FROZEN / "clinic.rlbackup", tmp_path / "20260101T120000Z-daily-0000000a.rlbackup")
    back_up(clinic, tmp_path / "20260102T120000Z-daily-0000000b.rlbackup")  # another clinic's
    make_clinic.open(folder)
    assert [backup.path for backup in backups_of(folder)][1:] == [ours]


def test_a_copied_clinic_neither_lists_nor_prunes_what_the_original_makes_later(work, tmp_path):
    work("2026-06-01", 1)
    copy = shutil.copytree(tmp_path / "clinic", tmp_path / "copy")
    work("2026-06-02", 2)
    assert "2026-06-02" not in work("2026-06-04", 9, copy)
    assert {"2026-06-02", "2026-06-03"} <= set(work("2026-06-04", 0))
