from dataclasses import replace
from datetime import date
from itertools import permutations

import pytest

from core.errors import CancelledError
from db.backup.write import back_up
from db.clinic import ChangedElsewhereError, NotAllowedError
from db.records.assessments import amendment_of, read_records
from db.records.clients import edit_client
from db.records.discharges import record_discharge
from db.records.drafts import Draft, save_draft
from db.transfer.merge.merging import merge
from db.transfer.withdrawals import WithdrawalResult, past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.extracts import bring_in, contents, held
from tests.visits import new_client, search_clients, sign_draft, visit

LEFT = {"discharge_date": "2011-09-01", "disposition": "home"}


def row(client, day="2011-05-03", **more):
    return {"client_id": client, "name": f"Test {client}{client}", "assessment_date": day, **more}


def withdraw(clinic, name="extract.csv"):
    return withdraw_import(clinic, next(past for past in past_imports(clinic) if past.file_name == name))


def client_called(clinic, letter):
    [client] = search_clients(clinic, letter * 2)
    return client


def test_a_withdrawn_import_leaves_nothing_and_can_be_imported_again(clinic, tmp_path):
    tally = bring_in(clinic, tmp_path, row("A", **LEFT), row("B"))
    before = contents(held(clinic))
    assert withdraw(clinic) == WithdrawalResult(0, 0)
    assert not any(contents(held(clinic)).values())
    with pytest.raises(ChangedElsewhereError):
        withdraw(clinic)
    assert bring_in(clinic, tmp_path, row("A", **LEFT), row("B")) == tally
    assert contents(held(clinic)) == before
    assert [(past.added, past.withdrawn) for past in past_imports(clinic)] == [(tally, False), (tally, True)]


def test_work_done_since_stays(clinic, tmp_path):
    rows = [row(letter, region="North") for letter in "ABCDFG"]
    bring_in(clinic, tmp_path, *rows)
    visit(clinic, client_called(clinic, "A"))
    record_discharge(clinic, client_called(clinic, "B").id, date(2012, 1, 1), "home")
    save_draft(clinic, Draft(client_called(clinic, "C")))
    edit_client(clinic, client := client_called(clinic, "D"), replace(client, name="Test DD, corrected"))
    with clinic.reading() as connection:
        [record] = read_records(clinic, connection, client_called(clinic, "F"))
    draft = amendment_of(clinic, record)
    answers = draft.content.answers | {"h2a": "3"}
    content = type(draft.content)(
        date="2011-05-03", answers=answers, decision="refer", amends=record.id, reason="x"
    )
    sign_draft(clinic, replace(draft, content=content))

    assert withdraw(clinic) == WithdrawalResult(0, 4)
    found = contents(held(clinic))
    assert [[record[0] for record in table] for table in found.values()] == [[*"ABCDF"], ["A", "F"], ["B"]]
    tally = bring_in(clinic, tmp_path, *rows)
    assert (tally.clients, tally.assessments, tally.present) == (1, 5, 1)


FILES = {
    "first.csv": [row("A"), row("B", **LEFT), row("C")],
    "second.csv": [
        row("A", outcome="1"),
        row("B", **LEFT),
        row("C", "2012-05-03"),
        row("D"),
    ],
    "third.csv": [row("A"), row("B"), row("D", outcome="0"), row("E", **LEFT)],
}


@pytest.mark.parametrize("order", list(permutations(FILES)))
def test_what_is_left_is_what_the_other_files_alone_would_give(make_clinic, tmp_path, order):
    def clinic_of(names):
        clinic = make_clinic()
        for name in names:
            bring_in(clinic, tmp_path, *FILES[name], name=name)
        return clinic

    clinic = clinic_of(FILES)
    for done, name in enumerate(order, start=1):
        withdraw(clinic, name)
        assert contents(held(clinic)) == contents(held(clinic_of(order[done:])))


def test_details_that_the_import_filled_in_go_with_it(clinic, tmp_path):
    new_client(clinic, "A", region="North")
    bring_in(clinic, tmp_path, row("A", region="South"))
    assert client_called(clinic, "A").region == "South"
    withdraw(clinic)
    assert [(client.name, client.region) for client in search_clients(clinic, "A")] == [("", "North")]


def test_details_that_another_file_also_gave_stay(clinic, tmp_path):
    new_client(clinic, "A")
    bring_in(clinic, tmp_path, row("A", sex="F"))
    bring_in(clinic, tmp_path, row("A", "2012-05-03"), name="later.csv")
    withdraw(clinic)
    assert contents(held(clinic))["clients"] == [("A", "Test AA", None, "")]


def test_a_file_imported_on_two_workstations_needs_two_withdrawals(clinic, make_clinic, tmp_path):
    other, rows = make_clinic(), [row("A", **LEFT), row("B")]
    bring_in(clinic, tmp_path, *rows, name="here.csv")
    bring_in(other, tmp_path, *rows, name="there.csv")
    merge(clinic, back_up(other, tmp_path / "other.backup"), SUPERVISOR)
    withdraw(clinic, "here.csv")
    assert contents(held(clinic)) == contents(held(other))
    withdraw(clinic, "there.csv")
    assert not any(contents(held(clinic)).values())


def test_a_cancelled_or_forbidden_withdrawal_changes_nothing(clinic, clinician, tmp_path):
    def cancel(share):
        if share == 1:
            raise CancelledError

    bring_in(clinic, tmp_path, row("A"))
    [past] = past_imports(clinic)
    with pytest.raises(CancelledError):
        withdraw_import(clinic, past, cancel)
    with pytest.raises(NotAllowedError):
        withdraw_import(clinician, past)
    assert past_imports(clinic) == [past]
    assert len(held(clinic).assessments) == 1
