"""No command's output takes the place of what a clinic depends on."""

import shutil

import pytest

from core.errors import UserError
from core.saving import save_bytes
from db.analysis.references import publish_default
from db.backup.write import back_up, choose_backup_folder, list_backups
from db.engine.keys import Login, WrongPasswordError
from db.transfer.reference_file import send_reference
from tests.records import fill


@pytest.fixture
def database():
    return "sqlite"


def test_every_file_that_a_clinic_makes_is_protected(make_clinic, clinic, tmp_path):
    back_up(clinic)
    choose_backup_folder(clinic, tmp_path)
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic, Login(clinic.user.name, "wrong"))
    files = [path for path in clinic.folder.rglob("*") if path.is_file()]
    assert len(files) >= 10
    for path in (*files, clinic.folder / "KEYS.JSON", clinic.folder / "backups" / ".." / "clinic.db"):
        with pytest.raises(UserError, match="Choose another name"):
            save_bytes(b"", path)


def test_the_commands_refuse_whatever_the_file_is_called(cli, make_clinic, clinic, tmp_path):
    fill(clinic, 300)
    publish_default(clinic)
    backup, reference = back_up(clinic, tmp_path / "backup.xlsx"), tmp_path / "reference.csv"
    send_reference(clinic, reference)
    shutil.copy(backup, tmp_path / "backup.csv")
    signed_in, keys = make_clinic.options(clinic), clinic.folder / "keys.json"
    before = [path.read_bytes() for path in (backup, reference, keys)]
    for command in (
        ("evaluate", *signed_in, "--output", keys),
        ("evaluate", *signed_in, "--export-rule", clinic.folder / "clinic.db"),
        ("export", backup, *signed_in),
        ("export", reference, *signed_in),
        ("template", "--output", backup),
        ("demo-cohort", "--rows", 5, "--output", tmp_path / "backup.csv"),
        ("backup", reference, *signed_in),
        ("reference", "send", backup, *signed_in),
    ):
        code, _, said = cli(*command)
        assert (code, "Choose another name" in said) == (1, True), command
    assert [path.read_bytes() for path in (backup, reference, keys)] == before
    make_clinic.open(clinic)


def test_a_clinic_used_only_by_commands_gets_its_daily_backup(cli, make_clinic, clinic, tmp_path):
    for _ in range(2):
        assert cli("export", tmp_path / "a.csv", *make_clinic.options(clinic))[0] == 0
    assert [backup.kind for backup in list_backups(clinic)[1]] == ["daily"]
