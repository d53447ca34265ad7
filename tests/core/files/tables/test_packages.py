"""SPSS, Stata and SAS files give what the same table gives as CSV."""

from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyreadstat
import pytest

from core.errors import UserError
from core.files.questions import About
from core.files.tables import packages
from core.instruments.instrument import rai_hc
from tests.extracts import cohort_in, column, contents, matched, reading, saved

BASE = Path(__file__).parents[1] / "extracts" / "base.csv"
DATES = ["birth_date", "assessment_date", "discharge_date"]
WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


@pytest.fixture
def frame():
    frame = pd.read_csv(BASE, parse_dates=DATES)
    return frame.fillna({"disposition": "", "note": ""})


def written(frame, folder, kind, **options):
    WRITERS[kind](frame, path := folder / f"a.{kind}", **options)
    return path


def same_as_base(path):
    return contents(cohort_in(path)) == contents(cohort_in(BASE))


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("block", [1, 3, 100])
def test_dates_accents_and_gaps(frame, tmp_path, monkeypatch, kind, block):
    monkeypatch.setattr(packages, "_BLOCK", block)
    assert same_as_base(written(frame, tmp_path, kind))


@pytest.mark.parametrize("stretch", [1, 3, 4, 8])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("sav", {}), ("sav", {"row_compress": True}), ("sav", {"compress": True}), ("dta", {})],
)
def test_each_row_is_read_once_whatever_the_stretch(frame, tmp_path, monkeypatch, kind, options, stretch):
    monkeypatch.setattr(packages, "_STRETCH", stretch)
    path = written(frame, tmp_path, kind, **options)
    assert same_as_base(path)
    assert matched(path).grid.numbers.tolist() == list(range(1, len(frame) + 1))


@pytest.mark.parametrize("stretch", [1, 3, 4, 8, 100])
@pytest.mark.parametrize("compressed", [False, True])
def test_an_spss_file_that_does_not_count_its_rows(frame, tmp_path, monkeypatch, compressed, stretch):
    monkeypatch.setattr(packages, "_STRETCH", stretch)
    content = (path := written(frame, tmp_path, "sav", row_compress=compressed)).read_bytes()
    path.write_bytes(content[:80] + b"\xff" * 4 + content[84:])
    assert same_as_base(path)
    assert len(matched(path).grid) == len(frame)


def test_a_file_from_another_writer(frame, tmp_path):
    frame["region"] = frame["region"].astype("category")
    frame.to_stata(path := tmp_path / "a.dta", write_index=False, convert_dates=dict.fromkeys(DATES, "td"))
    assert same_as_base(path)


def test_names_cut_to_eight_letters(frame, tmp_path):
    assert same_as_base(
        written(frame.rename(columns=lambda n: n[:8]), tmp_path, "xpt", file_format_version=5)
    )


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels_say_what_local_codes_mean(frame, tmp_path, kind):
    codings = {
        "region": {1: "North", 2: "Montréal"},
        "sex": {1: "Male", 2: "Female"},
        "disposition": {1: "Home", 2: "Long-term care"},
        "h3": {1: "Yes", 2: "No"},
        "k8b": {0: "Yes", 1: "No"},
        "outcome": {1: "No", 2: "Yes"},
        "p6": {int(code) + 1: label for code, label in rai_hc().item("p6").codes.items()},
        "h2a": {0: "Indép.", 1: "Set-up help", 5: "Aide maximale"},
    }
    frame["region"] = frame["region"].map({"North": 1, "Montréal": 2})
    frame["sex"] = frame["sex"].map({"M": 1, "F": 2})
    frame["disposition"] = frame["disposition"].map({"home": 1, "long_term_care": 2})
    frame = frame.assign(h3=2 - frame.h3, k8b=1 - frame.k8b, outcome=frame.outcome + 1, p6=frame.p6 + 1)
    assert same_as_base(written(frame, tmp_path, kind, variable_value_labels=codings))


def test_a_code_between_labelled_ends_is_not_taken_at_face_value(frame, tmp_path):
    labels = {"h2a": {1: "Independent", 7: "Total dependence"}}
    path = written(frame.assign(h2a=frame.h2a + 1), tmp_path, "sav", variable_value_labels=labels)
    assert {problem.value for problem in reading(path).problems} == {"2 (no label)", "6 (no label)"}


def test_missing_values_are_unanswered(frame, tmp_path):
    frame.loc[:1, "h2a"] = [8, 99]
    options = {"missing_ranges": {"h2a": [8]}, "variable_value_labels": {"h2a": {99: "Refused"}}}
    assert column(cohort_in(written(frame, tmp_path, "sav", **options)), "h2a")[:3] == [None, None, "0"]
    frame["h2a"] = ["a", *[1] * 7]
    path = written(frame, tmp_path, "dta", missing_user_values={"h2a": ["a"]})
    assert column(cohort_in(path), "h2a")[:2] == [None, "1"]


def test_a_variable_is_known_by_its_label(frame, tmp_path):
    frame = frame.rename(columns={"h2a": "V7"}).assign(V8=6)
    labels = {"V7": "Bed mobility", "V8": "Transfer"}
    assert same_as_base(written(frame, tmp_path, "sav", column_labels=labels))


@pytest.mark.parametrize("kind", ["dta", "xpt"])
def test_dates_without_a_format_count_from_1960(frame, tmp_path, kind):
    days = {name: (frame[name] - pd.Timestamp(date(1960, 1, 1))).dt.days for name in DATES}
    assert same_as_base(written(frame.assign(**days), tmp_path, kind))
    assert len(reading(written(frame.assign(birth_date=1941), tmp_path, kind)).problems) == 8


def test_a_transport_file_in_an_old_code_page_is_asked_about(frame, tmp_path):
    path = written(frame.assign(name="", region="Montr#al"), tmp_path, "xpt")
    path.write_bytes(path.read_bytes().replace(b"Montr#al", "Montréal".encode("cp1252")))
    assert [question.about for question in matched(path).questions] == [About.ENCODING]
    assert set(cohort_in(path, encoding="windows-1252").assessments.region) == {"Montréal"}


@pytest.mark.parametrize("kind", [*WRITERS, "sas7bdat"])
def test_a_damaged_file(tmp_path, kind):
    with pytest.raises(UserError, match="is damaged"):
        matched(saved(tmp_path, BASE.read_bytes(), f"a.{kind}"))


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("stretch", [1, 7, 1000])
def test_a_file_that_was_cut_short(frame, tmp_path, monkeypatch, kind, stretch):
    monkeypatch.setattr(packages, "_STRETCH", stretch)
    path = written(pd.concat([frame] * 20), tmp_path, kind)
    path.write_bytes(path.read_bytes()[:-3001])
    with pytest.raises(UserError, match="is damaged"):
        matched(path)


def test_statas_short_numbers_keep_their_decimals(tmp_path):
    pd.DataFrame({"x": [5.1, 0.3]}, dtype="float32").to_stata(path := tmp_path / "a.dta", write_index=False)
    assert matched(path).grid.columns[0].codes == ["5.1", "0.3"]


@pytest.mark.parametrize(
    ("name", "labels", "sound"),
    [
        ("outcome", ["Improved", "Not improved"], False),
        ("outcome", ["Did not improve", "Improved"], True),
        ("p6", ["Better", "Unchanged", "Worse"], False),
        ("p6", ["Inchangé", "Amélioré", "Détérioré"], True),
    ],
)
def test_labels_that_the_package_numbered_are_not_taken_for_our_codes(frame, tmp_path, name, labels, sound):
    path = written(frame, tmp_path, "dta", variable_value_labels={name: dict(enumerate(labels))})
    assert same_as_base(path) if sound else reading(path).problems.wrong_rows == 8


def test_statas_months_are_no_days_and_its_milliseconds_are(frame, tmp_path):
    frame.to_stata(path := tmp_path / "b.dta", write_index=False, convert_dates={"assessment_date": "tm"})
    assert reading(path).problems[0].value == "708 (%tm)"
    clock = {name: (frame[name] - pd.Timestamp(1960, 1, 1)).dt.total_seconds() * 1000 for name in DATES}
    shown = dict.fromkeys(DATES, "%tcCCYY-NN-DD_HH:MM:SS")
    assert same_as_base(written(frame.assign(**clock), tmp_path, "dta", variable_format=shown))


@pytest.mark.parametrize("shown", ["YESNO", "yesno3."])
def test_a_sas_format_finds_its_labels_whatever_its_width(frame, tmp_path, monkeypatch, shown):
    # The library cannot write a catalogue. This is what it reads from one.
    about = SimpleNamespace(value_labels={"YESNO.": {0.0: "Yes", 1.0: "No"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda file: (None, about))
    saved(tmp_path, b"", "formats.sas7bcat")
    assert same_as_base(
        written(frame.assign(h3=1 - frame.h3), tmp_path, "xpt", variable_format={"h3": shown})
    )
