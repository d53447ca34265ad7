import json
import shutil
from pathlib import Path

import pytest

from core.instruments.instrument import instrument_text
from tests.clinics import PASSWORD, SUPERVISOR
from tests.core.instruments.test_interrai_hc import SKIPPED_IN_COMA, WELL

FORMAT_1 = Path(__file__).parents[3] / "formats" / "format1"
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


def test_rewording_needs_its_own_option(cli, released, tmp_path):
    toml = tmp_path / "instrument.toml"
    cli("instrument", "export", toml, *released)
    toml.write_text(toml.read_text("utf-8").replace('"Set-up help"', '"Some help"', 1), "utf-8")
    code, _, notes = cli("instrument", "update", toml, *released, "--yes")
    assert code == 1
    assert "Code 1 of h2a would read “Some help”, not “Set-up help”" in notes
    assert cli("instrument", "update", toml, *released, "--same-meaning")[0] == 0


def test_another_form_is_no_correction(cli, released):
    code, _, notes = cli("instrument", "update", "interrai-hc", *released)
    assert code == 1
    assert "alter the meaning of stored answers" in notes


@pytest.fixture
def interrai_file(cli, tmp_path):
    path = tmp_path / "interrai.csv"
    assert cli("demo-cohort", "--instrument", "interrai-hc", "--rows", 500, "--output", path)[0] == 0
    return path


def test_predict_gives_the_level_and_says_that_it_is_a_reconstruction(cli, interrai_file, tmp_path):
    needy = WELL | {"iG2b": "3"}
    clients = [
        WELL,
        needy,
        needy | {"iJ1": "2", "iJ6b": "1"},
        needy | {"iJ1": "", "iJ6b": "1"},  # a fall would decide it
        needy | {"iJ6c": ""},  # level 0 or 1
        needy | {"iC1": "5"} | dict.fromkeys(SKIPPED_IN_COMA, ""),
    ]
    rows = [[name.replace("iG8a", "iG8a2") for name in WELL], *(each.values() for each in clients)]
    (new := tmp_path / "new.csv").write_text("\n".join(map(",".join, rows)))
    options = "--reference", interrai_file, "--instrument", "interrai-hc", "--format", "json"
    _, out, notes = cli("predict", new, *options)
    found = json.loads(out)
    assert [(row["cap_level"], row["cap"], row["unanswered"]) for row in found] == [
        *[(0, 0, 0), (1, 0, 0), (2, 1, 0)],
        *[(None, None, 1), (None, 0, 1), (0, 0, 0)],
    ]
    assert all(row["knn"] is not None for row in found)
    assert "ADL CAP here is a reconstruction" in notes


def test_a_file_needs_a_column_only_for_what_is_read(cli, make_clinic, tmp_path):
    row = {"client_id": "a"} | {item: code for item, code in WELL.items() if item != "iN3ea"}
    (extract := tmp_path / "extract.csv").write_text(f"{','.join(row)}\n{','.join(row.values())}")
    code, _, notes = cli("import", extract, *make_clinic.options(make_clinic("interrai-hc")))
    assert code == 1
    assert "iN3ea. If no extract can have such an item, take it out of the instrument's rule" in notes
    lines = instrument_text("interrai-hc").splitlines()
    (toml := tmp_path / "ours.toml").write_text("\n".join(x for x in lines if "{ iN3ea" not in x), "utf-8")
    assert cli("import", extract, *make_clinic.options(make_clinic(toml)))[0] == 0


def test_agreement_with_a_vendors_own_results_is_reported(cli, make_clinic, tmp_path):
    needy = WELL | {"iG2b": "3"}  # level 1, Hierarchy 2, Long Form 2
    rows = [
        ["client_id", *WELL, "CADL", "sADLH", "sADLLF"],
        ["a", *WELL.values(), "0", "0", ""],
        ["b", *needy.values(), "1", "2.0", ""],
        ["c", *needy.values(), "2", "2", ""],
        ["d", *(needy | {"iJ6c": ""}).values(), "1", "2", ""],  # our level is open
        ["e", *needy.values(), "", "NA", ""],
    ]
    (extract := tmp_path / "extract.csv").write_text("\n".join(map(",".join, rows)))
    code, _, notes = cli("import", extract, *make_clinic.options(make_clinic("interrai-hc")))
    assert code == 0
    assert "ADL CAP (reconstruction) agrees with the file's cADL on 2 of 3 rows (66.7%)" in notes
    assert "The first rows that differ: 4." in notes
    assert "ADL Hierarchy agrees with the file's sADLH on 4 of 4 rows" in notes
    assert "No row has both a number in sADLLF" in notes
    assert "Ignored" not in notes
