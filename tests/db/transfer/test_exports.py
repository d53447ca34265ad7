import csv
import random
from dataclasses import replace
from datetime import date, timedelta

import pytest
from sqlalchemy import select

from app.text.clinic.audit import detail_of
from core.errors import CancelledError
from core.instruments.instrument import DISPOSITIONS
from db import schema
from db.clinic import NotAllowedError
from db.formats.details import Detail
from db.transfer.exports import export_cohort
from db.transfer.imports import import_cohort
from tests.cohorts import answers, cohort_of
from tests.extracts import ITEMS, bring_in, cases_of, cohort_in, contents, held
from tests.visits import new_client, search_clients

KINDS = ["csv", "tsv", "xlsx", "json"]
TEXTS = [
    "=1+1",
    "+1",
    "@x",
    "-5",
    "-x",
    "'=1+1",
    "'t Test",
    "001017",
    "1017",
    "12E3",
    "NA",
    'Zoë, "Z"',
    "a\nb",
    "<r>&</r>",
    "a\rb",
    "_x000D_",
    "NULL",
    "Total",
    "17.0",
    "na",
]


def histories(clients=150):
    """With follow-ups, several discharges, gaps, and clients who have no assessment."""
    chance = random.Random(6)
    for number in range(clients):
        client = {"client_id": f"REAL{number}", "region": chance.choice(["North", "NA", "Montréal"])}
        start = date(2011, 1, 1) + timedelta(chance.randrange(900))
        for days in chance.sample([0, 100, 300, 365, 700], chance.randrange(4)):
            codes = {item: chance.choice("0001") for item in ITEMS} | {"h2a": chance.choice([*"0234568", ""])}
            yield (
                client
                | codes
                | {"assessment_date": start + timedelta(days), "outcome": chance.choice("01   ")}
            )
        blank = client | dict.fromkeys(ITEMS, "")
        yield blank
        for days in chance.sample([-20, 0, 50, 60, 700], chance.randrange(3)):
            yield blank | {
                "discharge_date": start + timedelta(days),
                "disposition": chance.choice([d for d in DISPOSITIONS if d != "died" or days == 700]),
            }


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_has_the_clinics_own_cases_in_their_order(clinic, tmp_path, kind):
    bring_in(clinic, tmp_path, *histories())
    path, expected = tmp_path / f"out.{kind}", cases_of(held(clinic))
    assert 20 < expected[1].cases < expected[1].clients < 150
    export_cohort(clinic, path)
    cases, census = cases_of(cohort_in(path))
    assert (cases, census.decided) == (expected[0], expected[1].decided)
    export_cohort(clinic, path, identified=True)
    assert contents(cohort_in(path)) == contents(held(clinic))
    assert not import_cohort(clinic, cohort_in(path), path.name)


@pytest.mark.parametrize("kind", KINDS)
def test_text_comes_back_unchanged(clinic, make_clinic, tmp_path, kind):
    cohort = cohort_of([(number, 0, answers(), 1) for number in range(len(TEXTS))])
    cohort.clients.client_id[:] = cohort.clients.name[:] = cohort.assessments.note[:] = TEXTS
    import_cohort(clinic, cohort, "a.csv")
    new_client(clinic, "unassessed", region="=East")
    path, other = tmp_path / f"out.{kind}", make_clinic()
    export_cohort(clinic, path, identified=True)
    import_cohort(other, cohort_in(path), path.name)
    assert contents(held(other)) == contents(held(clinic))
    assert search_clients(other, "unassessed")[0].region == "=East"
    if kind == "csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-5"}


def test_by_default_nothing_identifies_a_client(clinic, tmp_path):
    row = {"client_id": "MARKER1", "name": "MARKER2", "note": "MARKER3", "birth_date": "1931-02-03"}
    bring_in(clinic, tmp_path, row)
    ids = set()
    for name in ("one.csv", "two.csv"):
        export_cohort(clinic, tmp_path / name)
        assert not any(value in (tmp_path / name).read_text() for value in row.values())
        ids |= set(cohort_in(tmp_path / name).clients.client_id)
    assert len(ids) == 2


def test_records_that_only_a_merge_could_leave_survive_an_export(clinic, tmp_path):
    twice = [(0, 0, answers(h2a=3), 1), (0, 0, answers(), 0), (0, 0, answers(), 0), (1, 0, answers(), None)]
    cohort = cohort_of(twice, [(1, 9, "home"), (1, 9, "died"), (1, 9, "died")])
    cohort.clients.client_id[:], cohort.clients.name[:] = "SAME", ["Test A", "Test B"]
    import_cohort(clinic, cohort, "a.csv")
    export_cohort(clinic, tmp_path / "out.csv", identified=True)
    assert cases_of(cohort_in(tmp_path / "out.csv")) == cases_of(held(clinic))


def test_an_export_is_audited_and_a_cancelled_one_leaves_no_file(clinic, clinician, tmp_path):
    def cancel(share):
        if any(folder.glob("cancelled*")):  # once writing has begun
            raise CancelledError

    folder = tmp_path / "out"
    folder.mkdir()
    assert export_cohort(clinic, folder / "empty.csv") == 0
    bring_in(clinic, tmp_path, {"client_id": "A"})
    export_cohort(clinic, folder / "named.csv", identified=True)
    with pytest.raises(CancelledError):
        export_cohort(clinic, folder / "cancelled.csv", progress=cancel)
    with pytest.raises(NotAllowedError):
        export_cohort(clinician, folder / "forbidden.csv")
    with clinic.reading() as connection:
        log = connection.execute(select(schema.audit).order_by(schema.audit.c.at)).all()
    assert [
        (event.action, detail_of(event.action, Detail.read(event.detail, event.facts)))
        for event in log
        if "export" in event.action
    ] == [
        ("exported_deidentified", "empty.csv: 0 clients"),
        ("exported_identified", "named.csv: 1 client"),
        ("exported_deidentified", "cancelled.csv: 1 client"),
    ]
    assert sorted(path.name for path in folder.iterdir()) == ["empty.csv", "named.csv"]


def test_a_synthetic_clinics_export_says_so(make_clinic, tmp_path):
    clinic = make_clinic(synthetic=True)
    import_cohort(clinic, replace(cohort_of([(0, 0, answers(), 1)]), synthetic=True), "a.csv")
    export_cohort(clinic, tmp_path / "out.csv")
    assert cohort_in(tmp_path / "out.csv").synthetic


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "note", ["é😀 " * 13_333 + "end", 'line, with\r"all"\n' * 20_000 + "end"], ids=["long", "longer"]
)
def test_a_note_of_any_length_comes_back(clinic, tmp_path, kind, note):
    cohort = cohort_of([(0, 0, answers(), 1), (1, 0, answers(), 0)])
    cohort.assessments.note[:] = [note, "short"]
    import_cohort(clinic, cohort, "a.csv")
    export_cohort(clinic, path := tmp_path / f"out.{kind}", identified=True)
    assert contents(cohort_in(path)) == contents(cohort)
    assert not import_cohort(clinic, cohort_in(path), path.name)
