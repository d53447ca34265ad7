"""Details that later files add, and that a withdrawal takes back."""

import random
from dataclasses import replace

import pytest
from sqlalchemy import select

from core.errors import UserError
from core.files.import_plan import ImportCounts
from db import schema
from db.backup.write import back_up
from db.transfer import imports
from db.transfer.imports import import_cohort, plan_import
from db.transfer.merge.merging import merge
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.extracts import bring_in, cohort_in, contents, extract, held, reading, saved
from tests.visits import days_ago, new_client, search_clients, visit

A = {"client_id": "A1", "assessment_date": "2011-05-03"}
B = {"client_id": "B2", "assessment_date": "2011-05-03"}
WRONG = {"name": "Test Wrong", "note": "wrong", "region": "South", "sex": "M", "birth_date": "1931-01-01"}
RIGHT = {"name": "Test Right", "note": "right", "region": "North", "sex": "F", "birth_date": "1930-01-01"}


def withdraw(clinic, name):
    withdraw_import(clinic, next(past for past in past_imports(clinic) if past.file_name == name))


def everything(clinic):
    table = held(clinic).assessments
    with clinic.reading() as connection:
        regions = connection.execute(
            select(*schema.clients.c["client_id", "region"]).where(schema.live(schema.clients))
        )
        return contents(held(clinic)), sorted(regions), sorted(zip(table.assessor, table.age, strict=True))


def notes(clinic):
    return [row[5] for row in contents(held(clinic))["assessments"]]


@pytest.mark.parametrize("later", [{}, {"outcome": "1"}, {"age": "80"}])
def test_what_was_withdrawn_is_gone_and_the_corrected_file_is_taken(clinic, tmp_path, later):
    bring_in(clinic, tmp_path, A | WRONG, name="wrong.csv")
    bring_in(clinic, tmp_path, A | later, B, name="plain.csv")
    withdraw(clinic, "wrong.csv")
    assert contents(held(clinic)) == contents(cohort_in(tmp_path / "plain.csv"))
    assert not search_clients(clinic, "wrong")
    bring_in(clinic, tmp_path, A | RIGHT)
    assert contents(held(clinic)) == contents(cohort_in(saved(tmp_path, extract(A | RIGHT | later, B))))


@pytest.mark.parametrize("seed", range(2))
def test_what_is_left_is_what_the_other_files_alone_would_give(make_clinic, tmp_path, seed):
    chance = random.Random(seed)
    facts = RIGHT | {"outcome": "1", "assessor": "Test N", "age": "81"}
    files = {
        f"{number}.csv": [
            *(
                A
                | {"client_id": f"C{n}"}
                | {name: value for name, value in facts.items() if chance.random() < 0.4}
                for n in chance.sample(range(20), 14)
            ),
            B | {"client_id": f"N{number}"},
        ]
        for number in range(4)
    }

    def clinic_of(names):
        clinic = make_clinic()
        for name in sorted(names):
            bring_in(clinic, tmp_path, *files[name], name=name)
        return clinic

    clinic, order = clinic_of(files), chance.sample(list(files), 4)
    for done, name in enumerate(order, start=1):
        withdraw(clinic, name)
        assert everything(clinic) == everything(clinic_of(order[done:]))


def test_a_later_note_is_added_once_and_goes_with_its_file(clinic, tmp_path):
    bring_in(clinic, tmp_path, A | {"note": "one", "sex": "M"}, name="1.csv")
    assert bring_in(clinic, tmp_path, A | {"note": "two\nthree", "sex": "F"}, name="2.csv") == ImportCounts(
        0, 0, 0, 0, 1, 0, 1
    )
    assert notes(clinic) == ["one\ntwo\nthree"]
    assert not bring_in(clinic, tmp_path, A | {"note": "two"})
    withdraw(clinic, "1.csv")
    assert contents(held(clinic)) == contents(cohort_in(tmp_path / "2.csv"))


def test_a_note_that_cannot_be_added_is_announced(clinic, tmp_path):
    visit(clinic, new_client(clinic, "A1"), ago=5)
    counts = bring_in(clinic, tmp_path, A | {"assessment_date": days_ago(5), "note": "seen"})
    assert (bool(counts), counts.left_out, notes(clinic)) == (False, 1, [""])


@pytest.mark.parametrize(("others", "named"), [([B], 1), ([A, B], 0)])
def test_a_client_who_was_seen_here_keeps_their_name_unless_a_file_remains(clinic, tmp_path, others, named):
    bring_in(clinic, tmp_path, A | WRONG, name="1.csv")
    bring_in(clinic, tmp_path, *others)
    visit(clinic, search_clients(clinic, "wrong")[0])
    withdraw(clinic, "1.csv")
    assert (len(search_clients(clinic, "wrong")), set(notes(clinic))) == (named, {""})
    if not named:
        bring_in(clinic, tmp_path, A | RIGHT, name="2.csv")
        assert len(search_clients(clinic, "right")) == 1


def test_what_was_added_to_an_import_of_format_1_is_withdrawn(clinic, tmp_path, monkeypatch):
    hashes = imports._hashes
    with monkeypatch.context() as patch:
        patch.setattr(imports, "_hashes", lambda *args: hashes(*args)[1:])
        bring_in(clinic, tmp_path, A | {"note": "old"})
    bring_in(clinic, tmp_path, A | WRONG, name="1.csv")
    withdraw(clinic, "1.csv")
    assert [(row[2], row[5]) for row in contents(held(clinic))["assessments"]] == [("", "old")]


def test_an_import_of_format_1_may_have_had_the_region_and_the_note(clinic, tmp_path, monkeypatch):
    bring_in(clinic, tmp_path, A | RIGHT, name="1.csv")
    hashes = imports._hashes
    with monkeypatch.context() as patch:
        patch.setattr(imports, "_hashes", lambda *args: hashes(*args)[1:])
        bring_in(clinic, tmp_path, A, B)
    withdraw(clinic, "1.csv")
    assert [(row[2], row[5]) for row in contents(held(clinic))["assessments"]] == [
        ("North", "right"),
        ("", ""),
    ]


def test_a_merge_takes_the_fuller_of_the_same_records(clinic, make_clinic, tmp_path):
    other = make_clinic()
    bring_in(clinic, tmp_path, A, B | {"note": "b", "region": "north"})
    bring_in(other, tmp_path, A | {"note": "a", "sex": "F", "age": "80"}, B | {"region": "North"})
    assert merge(clinic, back_up(other, tmp_path / "other.backup"), SUPERVISOR).conflicts == 0
    assert (notes(clinic), sorted(held(clinic).clients.sex)) == (["a", "b"], ["", "F"])


def test_discharges_and_outcomes_in_a_file_of_their_own(clinic, tmp_path):
    bring_in(clinic, tmp_path, A, B)
    before = held(clinic)
    text = "client_id,discharge_date,disposition,outcome\nA1,2011-09-01,home,\n"
    text += "B2,2011-08-01,hospital,0\nB2,2011-09-09,died,0"
    import_cohort(clinic, cohort_in(saved(tmp_path, text)), "ends.csv")
    found = contents(held(clinic))
    assert ([row[4] for row in found["assessments"]], len(found["discharges"])) == ([-1, 0], 3)
    assert held(clinic).until.tolist() == before.until.tolist()
    withdraw(clinic, "ends.csv")
    assert contents(held(clinic)) == contents(before)


@pytest.mark.parametrize(("rows", "why"), [("A1,1", "several assessments"), ("B2,1\nB2,0", "Another row")])
def test_an_outcome_that_cannot_be_placed(clinic, tmp_path, rows, why):
    bring_in(clinic, tmp_path, A, A | {"assessment_date": "2012-01-01"}, B)
    read = reading(saved(tmp_path, f"client_id,outcome\n{rows}"))
    with pytest.raises(UserError, match=why):
        import_cohort(clinic, read.cohort, "ends.csv")
    read, plan = plan_import(clinic, read)
    assert (read.problems.wrong.all(), bool(plan.counts)) == (True, False)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("spelling", ["a1", "A001", "A-1"])
def test_a_known_client_under_another_spelling_of_their_id(clinic, tmp_path, spelling, step):
    first, second = (A | RIGHT, A | RIGHT | {"client_id": spelling, "assessment_date": "2012-01-01"})[::step]
    bring_in(clinic, tmp_path, first)
    with pytest.raises(UserError, match="another spelling"):
        bring_in(clinic, tmp_path, second)


def test_an_id_that_the_clinic_holds_with_a_decimal(clinic, tmp_path):
    cohort = cohort_in(saved(tmp_path, extract(A | {"client_id": "17.0"})))
    as_before = replace(cohort.clients, client_id=cohort.clients.client_id + ".0")
    import_cohort(clinic, replace(cohort, clients=as_before), "a.csv")
    assert not import_cohort(clinic, cohort, "a.csv")
