import os
import subprocess
import sys
import tempfile
from dataclasses import replace

import msgspec
import pytest
from sqlalchemy import text

from core.errors import UserError
from core.instruments.instrument import instrument_text
from db import schema
from db.access import accounts, keyring, opening
from db.backup.restore import restore
from db.backup.write import back_up, back_up_daily, list_backups
from db.engine.connections import check_integrity
from db.engine.errors import DamagedError
from db.engine.key_file import read_key_file, write_key_file
from db.engine.keys import Keys, Login, WrongPasswordError
from db.formats.stored import NewerFormatError
from db.records.drafts import Content, Draft, save_draft
from db.transfer.merge.merging import merge
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.records import client_ids, damage, fill, rows_of
from tests.visits import new_client, visit

MARKER = "Zzmarkername"


@pytest.fixture
def database():
    return "sqlite"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_marker_name_is_in_no_files_bytes(make_clinic, tmp_path, monkeypatch, capfd):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    seen = {}

    def look(share=0):
        seen.update({content: path for path, content in contents(tmp_path).items()})

    clinic = make_clinic(name=MARKER)
    accounts.add_account(clinic, MARKER, "clinician", PASSWORD)
    client = new_client(clinic, MARKER, MARKER)
    visit(clinic, client)
    save_draft(clinic, Draft(client, Content(note=MARKER)))
    # Looked at in the middle of each, while its journals and temporary files exist.
    back_up_daily(clinic, look)
    backup = back_up(clinic, tmp_path / "backup", look)
    merge(make_clinic(), backup, SUPERVISOR, progress=look)
    restore(backup, str(tmp_path / "restored"), SUPERVISOR, progress=look)
    look()

    assert any(path.name.endswith("-wal") for path in seen.values())
    assert any("temporary" in path.parts for path in seen.values())
    (key,) = keyring.clinic_keys(clinic)
    secrets = [MARKER, PASSWORD, make_clinic.recovery_keys[clinic.id], key.hex()]
    needles = [secret.lower().encode(code) for secret in secrets for code in ("utf-8", "utf-16-le")]
    assert [path for content, path in seen.items() if any(n in content.lower() for n in needles)] == []
    assert not any(key in content for content in seen)
    assert capfd.readouterr() == ("", "")
    assert key.hex() not in repr(clinic) + repr(clinic.engine.url)


@pytest.mark.skipif(os.name != "posix", reason="these are POSIX permissions")
def test_files_are_the_owners_only(make_clinic, tmp_path):
    before = os.umask(0)
    try:
        clinic = make_clinic(location=tmp_path / "made")
        restore(back_up(clinic), str(tmp_path / "restored"), SUPERVISOR)
    finally:
        os.umask(before)
    assert [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077] == []


def test_an_error_of_ours_quotes_no_values(clinic):
    with pytest.raises(Exception, match="no such table") as caught, clinic.reading() as connection:
        connection.execute(text("SELECT :name FROM nowhere"), {"name": MARKER})
    assert MARKER not in str(caught.value)


def test_commits_are_durable_and_nothing_spills_to_plain_files(clinic):
    with clinic.reading() as connection:
        asked = [
            connection.scalar(text(f"PRAGMA {p}")) for p in ("journal_mode", "synchronous", "temp_store")
        ]
    assert asked == ["wal", 2, 2]


def test_a_clinic_is_never_created_over_another(make_clinic, clinic):
    new_client(clinic)
    with pytest.raises(UserError, match="already holds a clinic"):
        make_clinic(location=clinic.folder)
    assert client_ids(make_clinic.open(clinic)) == ["1"]


def test_a_refused_set_up_and_a_mistyped_folder_leave_nothing(tmp_path):
    with pytest.raises(UserError, match="at least"):
        opening.create_clinic(str(tmp_path / "new"), "Name", instrument_text(), Login("User", "short"))
    with pytest.raises(UserError, match="no clinic"):
        opening.open_clinic(str(tmp_path / "new"), SUPERVISOR)
    assert not (tmp_path / "new").exists()


def test_editing_the_key_file_does_not_make_a_clinician_a_supervisor(make_clinic, clinic, clinician):
    slots = [
        msgspec.structs.replace(slot, owner=clinic.user.id) for slot in read_key_file(clinic.folder).slots
    ]
    write_key_file(clinic.folder, Keys(clinic.id, tuple(slots)))
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic, CLINICIAN)


def test_an_old_key_file_does_not_revive_a_disabled_account(make_clinic, clinic, clinician):
    old = read_key_file(clinic.folder)
    accounts.disable_account(clinic, clinician.user)
    assert clinician.user.id not in {slot.owner for slot in read_key_file(clinic.folder).slots}
    write_key_file(clinic.folder, old)
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic, CLINICIAN)
    make_clinic.open(clinic)
    assert len(read_key_file(clinic.folder).slots) == 2


@pytest.mark.parametrize(("stop_at", "committed"), [("write_key_file", False), ("refresh_key_file", True)])
def test_a_password_change_cut_short_leaves_exactly_one_password(
    make_clinic, clinic, monkeypatch, stop_at, committed
):
    def stop(*args):
        if not committed:
            write_key_file(*args)
        raise KeyboardInterrupt

    new = replace(SUPERVISOR, password="another placeholder")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(keyring, stop_at, stop)
        accounts.change_password(clinic, PASSWORD, new.password)
    right, wrong = (new, SUPERVISOR) if committed else (SUPERVISOR, new)
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic, wrong)
    assert make_clinic.open(clinic, right).user == clinic.user


@pytest.mark.parametrize(
    "harm",
    [
        *(lambda folder, at=at: damage(folder / "clinic.db", at) for at in (0, 0.01, 0.3, 0.6, 0.99)),
        lambda folder: os.truncate(folder / "clinic.db", 100_000),
        lambda folder: os.truncate(folder / "clinic.db", 0),
        lambda folder: (folder / "clinic.db").unlink(),
        lambda folder: (folder / "keys.json").unlink(),
        lambda folder: (folder / "keys.json").write_text("{}"),
        lambda folder: (folder / "keys.json").write_text(
            (folder / "keys.json").read_text().replace(":3,", ":2,")
        ),
    ],
)
def test_damage_is_noticed_at_opening(make_clinic, clinic, harm, capfd):
    fill(clinic)
    clinic.close()
    harm(clinic.folder)
    with pytest.raises(DamagedError, match="Restore a backup"):
        make_clinic.open(clinic)
    assert capfd.readouterr() == ("", "")


def test_a_large_clinic_opens_unchecked_and_the_later_check_finds_damage(make_clinic, clinic, monkeypatch):
    fill(clinic, 3_000)
    clinic.close()
    damage(clinic.folder / "clinic.db", 0.8)
    monkeypatch.setattr(opening, "CHECKED_AT_ONCE", 0)
    opened = make_clinic.open(clinic)
    with pytest.raises(DamagedError):
        check_integrity(opened.engine)
    with pytest.raises(DamagedError):
        back_up(make_clinic.open(clinic))
    assert list((clinic.folder / "backups").iterdir()) == []


def test_damage_at_the_end_of_a_long_value_is_never_read_or_backed_up(make_clinic, clinic, monkeypatch):
    with clinic.changing("client_edited") as change:
        change.add(schema.runs, title="", body=b"x" * 100_000)
    clinic.close()
    damage(clinic.folder / "clinic.db", 0.995)
    monkeypatch.setattr(opening, "CHECKED_AT_ONCE", 0)
    opened = make_clinic.open(clinic)
    for work in (
        lambda: rows_of(opened, schema.runs),
        lambda: check_integrity(opened.engine),
        lambda: back_up(opened),
    ):
        with pytest.raises(DamagedError):
            work()
    assert list_backups(opened)[1] == []
    assert save_draft(opened, Draft()).revision == 1


@pytest.mark.parametrize("newer", ["database", "key file"])
def test_a_newer_format_is_refused_untouched(make_clinic, clinic, newer):
    if newer == "database":
        with clinic.writing() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    else:
        (clinic.folder / "keys.json").write_text('{"format": 3, "anything": []}')
    clinic.close()
    before = contents(clinic.folder)
    with pytest.raises(NewerFormatError):
        make_clinic.open(clinic)
    assert contents(clinic.folder) == before


def test_opening_imports_nothing_slow(clinic):
    script = (
        "import sys; from db.access.opening import *; open_clinic(sys.argv[1], Login(*sys.argv[2:])).close();"
        "print({'alembic', 'pandas', 'psycopg'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, str(clinic.folder), SUPERVISOR.name, PASSWORD]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"
