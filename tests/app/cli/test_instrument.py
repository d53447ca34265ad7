import shutil
from pathlib import Path

import pytest

from tests.clinics import PASSWORD, SUPERVISOR

FORMAT_1 = Path(__file__).parents[2] / "formats" / "format1"
ADL_CUT = 'present = ["2", "3", "4", "5", "6", "8"]'


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The options that sign in to a copy of the clinic that the first release made."""
    monkeypatch.setenv("REHABLENS_PASSWORD", PASSWORD)
    return "--clinic", shutil.copytree(FORMAT_1 / "clinic", tmp_path / "clinic"), "--user", SUPERVISOR.name


def test_a_cut_corrected_in_a_format_1_clinic_evaluates_as_a_fresh_file_does(cli, released, tmp_path):
    toml, cohort = tmp_path / "instrument.toml", tmp_path / "cohort.csv"
    _, before, _ = cli("evaluate", *released, "--format", "csv")
    assert cli("export", cohort, *released)[0] == cli("instrument", "export", toml, *released)[0] == 0
    assert toml.read_text("utf-8").startswith("# The 19 RAI-HC items")
    toml.write_text(toml.read_text("utf-8").replace(ADL_CUT, "present = [4, 5, 6, 8]"), "utf-8")

    _, preview, notes = cli("instrument", "update", toml, *released, "--preview")
    assert "h2a, present when: 2, 3, 4, 5, 6, 8 → 4, 5, 6, 8" in preview
    assert "CAP: the call would change for" in preview
    assert cli("evaluate", *released, "--format", "csv")[1] == before

    code, report, notes = cli("instrument", "update", toml, *released)
    assert (code, report) == (0, preview)
    assert "version 2" in notes
    assert "publish again" in notes
    _, after, _ = cli("evaluate", *released, "--format", "csv")
    assert before != after == cli("evaluate", cohort, "--instrument", toml, "--format", "csv")[1]
    assert "nothing was changed" in cli("instrument", "update", toml, *released)[2]


def test_another_form_is_no_correction(cli, released):
    code, _, notes = cli("instrument", "update", "interrai-hc", *released)
    assert code == 1
    assert "alter the meaning of stored answers" in notes
