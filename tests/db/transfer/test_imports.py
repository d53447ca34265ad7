from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from sqlalchemy import func, select

from core.errors import CancelledError, UserError
from core.files.choices import Choices
from core.files.import_plan import ImportCounts
from core.records.matching.hashing import answer_hashes
from core.records.synthetic.cohorts import synthetic_cohort
from db import schema
from db.clinic import NotAllowedError
from db.records.assessments import read_records, strike_out
from db.records.clients import edit_client
from db.transfer.imports import import_cohort, plan_import, remember_choices, remembered_choices
from tests.extracts import bring_in, cohort_in, contents, extract, held, reading, saved
from tests.visits import days_ago, new_client, search_clients, visit

A = {"client_id": "A", "name": "Test Zoë", "region": "North", "assessment_date": "2011-05-03"}
B = {"client_id": "B", "birth_date": "1930-01-01", "assessment_date": "2011-06-01", "outcome": "1"}
LEFT = {"discharge_date": "2011-09-01", "disposition": "home"}


def row_counts(clinic):
    with clinic.reading() as connection:
        return [connection.scalar(select(func.count()).select_from(table)) for table in schema.APPEND_ONLY]


def test_the_clinic_holds_what_the_file_said_and_the_same_file_adds_nothing(clinic, tmp_path):
    cohort = cohort_in(saved(tmp_path, extract(A | LEFT | {"h3": "", "note": "seen"}, B)))
    assert import_cohort(clinic, cohort, "a.csv") == ImportCounts(2, 2, 1, 0, 0, 0)
    assert contents(held(clinic)) == contents(cohort)
    assert [(c.client_id, c.region) for c in search_clients(clinic, "zoe")] == [("A", "North")]
    before = row_counts(clinic)
    assert import_cohort(clinic, cohort, "a.csv") == ImportCounts(0, 0, 0, 0, 2, 0)
    assert row_counts(clinic) == before


def test_many_rows_arrive_whole(make_clinic):
    clinic, cohort = make_clinic(synthetic=True), synthetic_cohort(6_001)
    import_cohort(clinic, cohort, "a.csv")
    assert contents(held(clinic)) == contents(cohort)


@pytest.mark.parametrize("when", [0.3, 0.9, 1])
def test_a_cancelled_import_leaves_nothing(clinic, tmp_path, when):
    def progress(share):
        if share >= when:
            raise CancelledError

    before = row_counts(clinic)
    with pytest.raises(CancelledError):
        import_cohort(clinic, cohort_in(saved(tmp_path, extract(A | LEFT, B))), "a.csv", progress)
    assert row_counts(clinic) == before


@pytest.mark.parametrize(
    ("change", "wrong"),
    [({}, 1), ({"name": ""}, 1), ({"h2a": "4"}, 1), ({"name": "Test B"}, 0), ({"name": "", "h2a": "4"}, 0)],
)
def test_ids_that_lost_their_zeros_do_not_double_a_client(clinic, tmp_path, change, wrong):
    bring_in(clinic, tmp_path, A | {"client_id": "001017"}, B)
    read, plan = plan_import(clinic, reading(saved(tmp_path, extract(A | {"client_id": "1017"} | change))))
    assert ["leading zeros" in problem.why for problem in read.problems] == [True] * wrong
    assert plan.counts.clients == 1 - wrong


def test_a_corrected_region_does_not_pass_for_already_present(clinic, tmp_path):
    bring_in(clinic, tmp_path, A)
    for same in ("NORTH", ""):
        assert bring_in(clinic, tmp_path, A | {"region": same}).present == 1
    with pytest.raises(UserError, match="in another region"):
        bring_in(clinic, tmp_path, A | {"region": "South"})


def test_row_numbers_do_not_match_across_files(clinic, tmp_path):
    rows = [{"h2a": "1"}, {"h2a": "1"}, {"h2a": "2"}]
    assert bring_in(clinic, tmp_path, *rows).clients == 3
    assert not bring_in(clinic, tmp_path, *rows[::-1], name="sorted.csv")
    assert bring_in(clinic, tmp_path, *rows[:2]).clients == 2


@pytest.mark.parametrize(
    ("change", "column", "why"),
    [
        (
            {"name": "Someone Else", "assessment_date": "2012-01-01"},
            "client_id",
            "another name or birth date",
        ),
        ({"birth_date": "1931-01-01"}, "client_id", "another name or birth date"),
        ({"h2a": "5"}, "client_id", "other answers"),
        ({"outcome": "0"}, "outcome", "opposite outcome"),
        ({"disposition": "died"}, "disposition", "another disposition"),
    ],
)
def test_a_row_that_disagrees_with_the_clinic_is_reported(clinic, tmp_path, change, column, why):
    row = A | LEFT | {"outcome": "1", "birth_date": "1930-01-01"}
    bring_in(clinic, tmp_path, row)
    before, read = contents(held(clinic)), reading(saved(tmp_path, extract(B, row | change)))
    with pytest.raises(UserError, match=why):
        import_cohort(clinic, read.cohort, "b.csv")
    assert contents(held(clinic)) == before

    read, plan = plan_import(clinic, read)
    assert [(problem.row, problem.column) for problem in read.problems] == [(3, column)]
    assert import_cohort(clinic, read.cohort, "b.csv") == plan.counts == ImportCounts(1, 1, 0, 0, 0, 0)


def test_a_plan_that_another_import_has_overtaken_is_made_again(clinic, tmp_path):
    read, plan = plan_import(clinic, reading(saved(tmp_path, extract(A, B))))
    bring_in(clinic, tmp_path, A)
    assert plan.counts.clients == 2
    assert import_cohort(clinic, read.cohort, "b.csv", plan=plan) == ImportCounts(1, 1, 0, 0, 1, 0)
    assert len(held(clinic).assessments) == 2


def test_only_the_records_of_a_small_files_clients_are_read(clinic, tmp_path, monkeypatch):
    bring_in(clinic, tmp_path, A | LEFT, B)
    read = reading(saved(tmp_path, extract(A | {"note": "seen"})))
    few = plan_import(clinic, read)[1]
    monkeypatch.setattr("db.transfer.existing.FEW", 0)
    whole = plan_import(clinic, read)[1]
    assert (len(few.held.assessments), len(whole.held.assessments)) == (1, 2)
    assert (few.counts, few.held.regions) == (whole.counts, whole.held.regions)


def test_a_later_extract_brings_outcomes_discharges_and_details(clinic, tmp_path):
    bring_in(clinic, tmp_path, A | {"note": "seen"})
    later = A | LEFT | {"outcome": "1", "name": "TEST  ZOE", "region": "north", "birth_date": "1930-01-01"}
    assert bring_in(clinic, tmp_path, later) == ImportCounts(0, 0, 1, 1, 1, 1)
    found = contents(held(clinic))
    assert found["clients"] == [("A", "Test Zoë", date(1930, 1, 1), "")]
    assert [(row[2], *row[4:]) for row in found["assessments"]] == [("North", 1, "seen")]
    assert not bring_in(clinic, tmp_path, A)


def test_a_clients_region_is_that_of_their_latest_assessment(clinic, tmp_path):
    def region_after(*visits):
        bring_in(clinic, tmp_path, *(A | {"assessment_date": day, "region": to} for day, to in visits))
        return [client.region for client in search_clients(clinic, "A")]

    assert region_after(("2012-01-01", "East"), ("2011-01-01", "North")) == ["East"]
    assert region_after(("2010-01-01", "West")) == ["East"]
    assert region_after(("2013-01-01", "north")) == ["North"]


def test_an_old_file_does_not_undo_corrections(clinic, tmp_path):
    bring_in(clinic, tmp_path, A)
    [client] = search_clients(clinic, "zoe")
    client = edit_client(clinic, client, replace(client, name="Test Corrected", client_id="A1"))
    with clinic.reading() as connection:
        [record] = read_records(clinic, connection, client)
    strike_out(clinic, record, "Wrong client")
    assert not bring_in(clinic, tmp_path, A | {"outcome": "1"})


def test_a_file_cannot_replace_a_signed_assessment(clinic, tmp_path):
    visit(clinic, new_client(clinic, "A"), ago=5)
    row = {"client_id": "A", "assessment_date": days_ago(5)}
    assert bring_in(clinic, tmp_path, row) == ImportCounts(0, 0, 0, 0, 1, 0)
    with pytest.raises(UserError, match="signed here"):
        bring_in(clinic, tmp_path, row | {"outcome": "1"})


def test_synthetic_and_real_data_never_mix(clinic, make_clinic, tmp_path):
    with pytest.raises(UserError, match="never go into a real clinic"):
        bring_in(clinic, tmp_path, A | {"synthetic": "yes"})
    with pytest.raises(UserError, match="takes only synthetic files"):
        bring_in(make_clinic(synthetic=True), tmp_path, A)


def test_only_a_supervisor_imports(clinician, tmp_path):
    with pytest.raises(NotAllowedError):
        bring_in(clinician, tmp_path, A)


def test_columns_and_codes_are_remembered_but_not_the_order_of_dates(clinic):
    columns, codes = {"site": ":region"}, {"h2a": {"indep": "0"}}
    remember_choices(clinic, Choices(columns=columns, codes=codes, date_orders={":birth_date": "dmy"}))
    assert remembered_choices(clinic) == Choices(columns=columns, earlier_codes=codes)


def test_marks_are_as_existing_clinics_stored_them():
    hashes = answer_hashes(np.array([7]), np.array(["2011-05-03"], "M8[D]"), np.array([b"0|3||8"]))
    assert hashes.tolist() == [988843284589853874]
