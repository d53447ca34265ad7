"""Full and read-only disks, garbage in the small files, and what a kill leaves behind."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, nullcontext

import pytest
from sqlalchemy import event

from core.errors import UserError
from db.analysis.references import publish_default
from db.analysis.runs import open_run, past_runs, record_report, study_for_export
from db.backup.restore import restore
from db.backup.write import back_up, back_up_daily, list_backups
from db.caseload.worklists import ALL, UNSORTED, Search, copy_of_list
from db.engine.connections import connect_sqlite, file_of
from db.engine.folders import data_folder, default_location, make_private_folder
from db.engine.locks import alone_in, scratch_folder
from db.transfer.exports import export_cohort
from db.transfer.reference_file import send_reference
from tests.clinics import SUPERVISOR
from tests.records import actions, client_ids, fill
from tests.visits import new_client, visit

# In mounts of its own, it puts a clinic and the temporary folder on one small disk, and spoils that.
_ON_A_BAD_DISK = """
set -e; python=$1 clinic=$2 disk=$3 out=$4
mount -t tmpfs -o size=8m small "$disk"; cp -r "$clinic" "$disk/clinic"; export TMPDIR="$disk"
%s
"$python" -m app backup "$out/saved" --clinic "$disk/clinic" --user "Supervisor A"
"""


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("spoil", ['cat /dev/zero > "$disk/filler" || true', 'mount -o remount,ro "$disk"'])
def test_a_clinic_on_a_bad_disk_is_backed_up_to_a_good_one(make_clinic, clinic, tmp_path, spoil, killed):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("this system gives no private mounts")
    (tmp_path / "disk").mkdir()
    with clinic.reading() if killed else nullcontext():  # a reader keeps the client in the journal
        new_client(clinic)
        if not killed:
            clinic.close()
        places = [sys.executable, clinic.folder, tmp_path / "disk", tmp_path]
        subprocess.run(["unshare", "-rm", "sh", "-c", _ON_A_BAD_DISK % spoil, "sh", *places], check=True)
    restore(tmp_path / "saved", str(tmp_path / "restored"), SUPERVISOR)
    # Folding in a journal frees some room, and the event may then be logged on the bad disk itself.
    assert killed or "backup_made" in actions(make_clinic.open(clinic))
    assert client_ids(make_clinic.open(tmp_path / "restored")) == ["1"]


def test_a_database_is_read_with_its_journal_and_without_any_lock(clinic):
    """As on a bad disk, on systems where the test above cannot make one."""
    file = file_of(clinic.engine)
    with clinic.reading():
        new_client(clinic)
        with closing(connect_sqlite(file.path, file.key, read_only=True)) as driver:
            assert driver.execute("SELECT client_id FROM clients").fetchall() == [("1",)]


def test_an_export_that_cannot_be_logged_now_is_logged_at_the_next_sign_in(make_clinic, clinic, tmp_path):
    visit(clinic, new_client(clinic))
    event.listen(clinic.engine, "checkout", lambda driver, *_: driver.execute("PRAGMA query_only = ON"))
    assert export_cohort(clinic, tmp_path / "marker.csv", identified=True) == 1
    (waiting,) = data_folder().glob("rehablens-event-*")
    assert b"marker" not in waiting.read_bytes()
    make_clinic.open(clinic)
    assert actions(make_clinic.open(clinic)).count("exported_identified") == 1


@pytest.mark.usefixtures("unproven")
def test_lists_predictions_reports_and_references_leave_a_clinic_that_cannot_be_written(
    make_clinic, clinic, tmp_path
):
    fill(clinic)
    publish_default(clinic)
    run = open_run(clinic, past_runs(clinic)[0].id).run
    event.listen(clinic.engine, "checkout", lambda driver, *_: driver.execute("PRAGMA query_only = ON"))
    assert copy_of_list(clinic, Search(""), ALL, UNSORTED, "list_exported", "All")
    study_for_export(clinic, run.settings)
    record_report(clinic, run, "report.pdf")
    send_reference(clinic, tmp_path / "sent")
    late = {"list_exported", "exported_identified", "report_saved", "reference_sent"}
    assert not late & set(actions(clinic))
    assert late <= set(actions(make_clinic.open(clinic)))


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json"])
def test_a_kill_at_any_step_of_an_export_leaves_its_event_and_no_name(clinic, tmp_path, monkeypatch, kind):
    visit(clinic, new_client(clinic, name="Marker" * 3_000))
    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(out))
    monkeypatch.setattr("core.files.export.writing._BATCH", 1)
    visit(clinic, new_client(clinic, "2"))
    seen = []

    def look(share):
        if share > 0.3:
            seen.append(
                (
                    "exported_identified" in actions(clinic),
                    [p.stat().st_size for p in out.rglob("*") if os.name != "nt" or p.suffix],
                )
            )

    export_cohort(clinic, out / f"a.{kind}", identified=True, progress=look)
    assert seen == [(True, [0])]


def test_a_killed_working_copy_goes_at_the_next_sign_in_and_a_live_one_stays(
    make_clinic, clinic, tmp_path, monkeypatch
):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    die = (
        "import os, pathlib, sys; from db.engine.locks import scratch_folder as scratch\n"
        "with scratch(pathlib.Path(sys.argv[1])), scratch(pathlib.Path(sys.argv[2])): os._exit(0)"
    )
    with scratch_folder() as live:
        subprocess.run([sys.executable, "-c", die, temporary, clinic.folder], check=True)
        assert len([*temporary.iterdir(), *clinic.folder.glob("*scratch*")]) == 3
        make_clinic.open(clinic)
        assert [*temporary.iterdir(), *clinic.folder.glob("*scratch*")] == [live]
    assert not live.exists()


GARBAGE = [b"\0" * 600, bytes(range(256)) * 9, b"\xff\xfe\x80", b"0001-01-01T00:00+05:00 %s", None]


@pytest.mark.parametrize("garbage", GARBAGE, ids=range(len(GARBAGE)))
def test_garbage_in_the_small_files_keeps_nobody_out(make_clinic, clinic, garbage):
    clinic.close()
    names = ("in-use.lock", "door.lock", "failed-sign-ins.txt", "backup-folder.txt", "backup-sources.json")
    make_private_folder(data_folder())
    for path in (
        *(clinic.folder / n for n in (*names, "clinic.db-count")),
        data_folder() / "clinic-location.txt",
    ):
        path.unlink(missing_ok=True)
        path.write_bytes(garbage.replace(b" %s", f" {clinic.user.id}".encode())) if garbage else path.mkdir()
    assert "\0" not in default_location()
    opened = make_clinic.open(clinic)
    new_client(opened)
    with pytest.raises(UserError, match="choose it again") if garbage else nullcontext():
        back_up_daily(opened)
    back_up(opened)
    assert [backup.kind for backup in list_backups(opened)[1]] == ["manual", "daily"]
    with (
        pytest.raises(UserError, match="Another window" if garbage else "or delete it"),
        alone_in(clinic.folder),
    ):
        pass


def test_folders_are_private_except_on_windows_where_colleagues_inherit_them(tmp_path, monkeypatch):
    modes = []
    with monkeypatch.context() as patch:
        patch.setattr(os, "mkdir", lambda path, mode: modes.append(mode))
        make_private_folder(tmp_path / "clinic")
    assert modes == [0o777 if os.name == "nt" else 0o700]
