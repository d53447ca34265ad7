"""What was acknowledged is there after a kill and a damaged journal, or its loss is reported."""

import shutil
import subprocess
import sys

import pytest

from core.errors import UserError
from tests.records import actions, client_ids
from tests.visits import new_client, visit


@pytest.fixture
def database():
    return "sqlite"


def as_killed(clinic, folder, flip_at):
    """A copy of its files as they stand. Another process makes it, or ours would lose its locks."""
    copy = (
        "import shutil, sys; shutil.copytree(*sys.argv[1:], ignore=shutil.ignore_patterns('*-shm', '*.lock'))"
    )
    subprocess.run([sys.executable, "-S", "-c", copy, clinic.folder, folder], check=True)
    journal = bytearray((folder / "clinic.db-wal").read_bytes())
    journal[flip_at] ^= 1
    (folder / "clinic.db-wal").write_bytes(journal)
    return folder


def sign_ten(clinic):
    for number in range(10):
        visit(clinic, new_client(clinic, str(number)))


def test_a_flipped_bit_loses_nothing(make_clinic, clinic, tmp_path):
    sign_ten(clinic)
    for at in (20, 100, 20_000):
        opened = make_clinic.open(as_killed(clinic, tmp_path / str(at), at))
        assert actions(opened).count("assessment_signed") == len(client_ids(opened)) == 10


def test_what_a_long_read_kept_in_the_journal_is_reported_once(make_clinic, clinic, tmp_path):
    new_client(clinic, "safe")
    clinic.close()
    clinic = make_clinic.open(clinic)
    with clinic.reading():
        sign_ten(clinic)
        folder = as_killed(clinic, tmp_path / "killed", 100)
    with pytest.raises(UserError, match="lost its last 20 saved changes"):
        make_clinic.open(folder)
    opened = make_clinic.open(folder)
    assert (client_ids(opened), actions(opened)[-2:]) == (["safe"], ["changes_lost", "signed_in"])


def test_an_older_copy_put_in_the_databases_place_is_reported(make_clinic, clinic, tmp_path):
    clinic.close()
    shutil.copy(clinic.folder / "clinic.db", tmp_path / "older")
    make_clinic.open(clinic).close()
    shutil.copy(tmp_path / "older", clinic.folder / "clinic.db")
    with pytest.raises(UserError, match="lost its last 1 saved change,"):
        make_clinic.open(clinic)


def test_a_damaged_count_raises_no_false_alarm(make_clinic, clinic):
    new_client(clinic)
    count = clinic.folder / "clinic.db-count"
    count.write_bytes(b"7" + count.read_bytes()[1:])
    assert client_ids(make_clinic.open(clinic)) == ["1"]
