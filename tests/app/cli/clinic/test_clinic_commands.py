import io

import pytest

from app.cli.clinic import signin
from db.access import accounts
from db.analysis.references import publish_default
from db.backup.write import back_up
from db.engine.folders import default_location
from db.engine.keys import Login
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.records import client_ids, fill
from tests.visits import new_client

OTHER = Login("User C", "another placeholder")


@pytest.fixture
def foreign_backup(make_clinic, tmp_path):
    """Of a workstation that only OTHER can open."""
    workstation = make_clinic(name="Workstation")
    new_client(workstation)
    accounts.add_account(workstation, OTHER.name, "supervisor", OTHER.password)
    accounts.disable_account(workstation, workstation.user)
    back_up(make_clinic.open(workstation, OTHER), tmp_path / "foreign")
    return tmp_path / "foreign"


@pytest.fixture
def terminal(monkeypatch):
    """Call it with what a person would type at the password prompts, and at the others."""

    def attach(*secrets, lines=""):
        typed, stdin = iter(secrets), io.StringIO(lines)
        stdin.isatty = lambda: True
        monkeypatch.delenv(signin.PASSWORD, raising=False)
        monkeypatch.setattr("sys.stdin", stdin)
        monkeypatch.setattr(signin, "getpass", lambda prompt: next(typed))

    return attach


def test_from_init_to_a_restore_elsewhere_without_a_terminal(make_clinic, cli, checks, tmp_path):
    here = "--clinic", make_clinic.new_location(), "--user", SUPERVISOR.name
    there = "--clinic", tmp_path / "there", "--user", SUPERVISOR.name
    code, key, _ = cli("init", *here)
    assert (code, len(key.strip())) == (0, 39)
    for command in (
        ("import", checks / "rai-hc-cohort.csv", *here),
        ("export", tmp_path / "here.csv", "--identified", *here),
        ("backup", tmp_path / "backup", *here),
        ("restore", tmp_path / "backup", *there),
        ("export", tmp_path / "there.csv", "--identified", *there),
    ):
        assert cli(*command)[:2] == (0, "")
    assert (tmp_path / "here.csv").read_text() == (tmp_path / "there.csv").read_text()
    assert (
        cli("evaluate", "--format", "csv", *there)[1]
        == cli("evaluate", checks / "rai-hc-cohort.csv", "--format", "csv")[1]
    )


def test_signing_in_is_refused_with_the_cause(make_clinic, clinic, clinician, cli, monkeypatch):
    def refusal(*options):
        code, out, error = cli("backup", *options)
        assert (code, out) == (1, "")
        return error

    options = make_clinic.options(clinic)
    assert "--user" in refusal(*options[:2])
    assert "no clinic" in refusal(*options[2:])
    assert "Only a supervisor" in refusal(*make_clinic.options(clinic, CLINICIAN))
    monkeypatch.setenv(signin.PASSWORD, "not the password")
    assert "wrong" in refusal(*options)
    monkeypatch.delenv(signin.PASSWORD)
    assert signin.PASSWORD in refusal(*options)


def test_the_clinic_may_be_named_before_the_command(make_clinic, clinic, cli):
    options = make_clinic.options(clinic)
    assert cli(*options[:2], "backup", *options[2:])[0] == 0


def test_init_at_a_terminal_wants_the_password_twice(cli, terminal):
    terminal(PASSWORD, PASSWORD + "!", PASSWORD, PASSWORD)
    assert "differ" in cli("init", "--user", "User")[2]
    assert cli("init", "--user", "User")[0] == 0


def test_merge_takes_a_second_login_from_the_environment(
    make_clinic, clinic, foreign_backup, cli, monkeypatch
):
    command = "merge", foreign_backup, *make_clinic.options(clinic)
    code, _, error = cli(*command)
    assert (code, signin.BACKUP_PASSWORD in error) == (1, True)
    monkeypatch.setenv(signin.BACKUP_PASSWORD, OTHER.password)
    command += "--backup-user", OTHER.name
    assert "Would merge Workstation" in cli(*command, "--preview")[2]
    assert client_ids(clinic) == []
    assert "+1 client" in cli(*command)[2]
    assert "already holds" in cli(*command)[2]


def test_merge_asks_for_a_second_login_at_a_terminal(make_clinic, clinic, foreign_backup, cli, terminal):
    terminal(PASSWORD, OTHER.password, lines=f"{OTHER.name}\n")
    assert cli("merge", foreign_backup, *make_clinic.options(clinic))[0] == 0
    assert client_ids(clinic) == ["1"]


def test_a_reference_travels_with_its_code(unproven, make_clinic, clinic, cli, tmp_path, monkeypatch):
    fill(clinic)
    publish_default(clinic)
    monkeypatch.setenv(
        "REHABLENS_TRANSFER_CODE", cli("reference", "send", tmp_path / "r", *make_clinic.options(clinic))[1]
    )
    said = cli("reference", "receive", tmp_path / "r", *make_clinic.options(make_clinic()))[2]
    assert "reference 1 of Example clinic, with 60 cases" in said


def test_after_a_move_this_computer_opens_the_server(new_server_location, cli, monkeypatch):
    monkeypatch.setenv(signin.PASSWORD, PASSWORD)
    url = new_server_location()
    assert cli("init", "--user", "User")[0] == cli("move", url, "--user", "User")[0] == 0
    assert default_location() == url
    assert "servers" in cli("backup", "--user", "User")[2]
