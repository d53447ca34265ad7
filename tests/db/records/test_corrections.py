"""Merged clients and moved records, through imports, references and merges of workstations."""

from dataclasses import replace
from datetime import date

import msgspec
import pytest

from core.columns import UNKNOWN
from core.errors import UserError
from core.records.cases import select_cases
from db.analysis.references import publish_default
from db.analysis.votes import reference_in_use
from db.backup.write import back_up
from db.records.assessments import amendment_of
from db.records.assignments import assign_client
from db.records.corrections import merge_clients, move_record, unmerge_client
from db.records.course.history import load_history
from db.records.discharges import record_discharge
from db.records.referrals import update_referral
from db.records.timeline import view_client
from db.transfer.imports import import_cohort
from db.transfer.merge.conflicts import choose_version, list_conflicts
from db.transfer.merge.merging import merge
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.cohorts import answers, cohort_of
from tests.evaluations import add_history
from tests.records import actions
from tests.visits import days_ago, found, listed, new_client, sign_draft, visit

TODAY = date.today()


@pytest.fixture
def other(make_clinic, tmp_path):
    return make_clinic(name="Workstation", location=tmp_path / "workstation")


@pytest.fixture
def send(tmp_path):
    # Where case is ignored, the bare name would be that of the workstation's own folder.
    return lambda source, target: merge(target, back_up(source, tmp_path / f"{source.name}.zip"), SUPERVISOR)


@pytest.fixture
def twice(clinic):
    """One person as two clients, each with an outcome: first improved, and later not."""
    first, second = new_client(clinic, "1", "Ann Example"), new_client(clinic, "2", "Anne Sample")
    for client, ago, later in ((second, 1500, 0), (first, 900, 4)):
        visit(clinic, client, ago, "do_not_refer", h2a=3, h2b=later)
        visit(clinic, client, ago - 365, "do_not_refer", h2a=later, h2b=later)
    return first, second


def page(clinic, client):
    return view_client(clinic, getattr(client, "client", None) or client.id, TODAY)


def cohort(clinic):
    with clinic.reading() as connection:
        return load_history(clinic, connection).cohort


def votes(clinic):
    return sorted(select_cases(cohort(clinic), TODAY)[0].outcome.tolist())


def amend(clinic, record, **content):
    draft = amendment_of(clinic, record)
    return sign_draft(
        clinic, replace(draft, content=msgspec.structs.replace(draft.content, reason="Slip", **content))
    )


def test_merged_clients_have_one_page_and_one_vote_until_they_are_unmerged(clinic, twice):
    first, second = twice
    merge_clients(clinic, first, second)
    assert votes(clinic) == [True]  # the earlier baseline, though it was the duplicate's
    assert [entry.client_id for text in ("sample", "2") for entry in found(clinic, text)] == ["1", "1"]
    merged = page(clinic, second)
    assert (merged.client, len(merged.live_records)) == (first, 4)
    with pytest.raises(UserError, match="already has an assessment"):
        visit(clinic, first, 1500)

    amend(clinic, merged.records[0], note="Mended while merged")
    unmerge_client(clinic, merged.merged[0])
    assert votes(clinic) == [False, True]
    assert [record.note for record in page(clinic, second).live_records] == ["Mended while merged", ""]
    assert {"clients_merged", "clients_unmerged"} <= set(actions(clinic))


def test_a_merge_or_a_move_that_cannot_be_true_is_refused(clinic, twice):
    first, second = twice
    record_discharge(clinic, second.id, days_ago(1000), "died")
    with pytest.raises(UserError, match="after the client died"):
        merge_clients(clinic, first, second)
    with pytest.raises(UserError, match="after the client died"):
        move_record(clinic, page(clinic, first).records[0], second, "Wrong client")
    assert len(page(clinic, first).live_records) == 2


def test_the_published_reference_gives_one_vote_and_never_ones_own(clinic, twice, unproven):
    first, second = twice
    add_history(clinic, 40)
    published = publish_default(clinic)
    earlier = published.cases.answers[published.own_row(second.id)]
    before = reference_in_use(clinic)
    assert reference_in_use(clinic, before) is before

    merge_clients(clinic, first, second)
    reference = reference_in_use(clinic, before).reference
    assert (len(reference.cases), reference.cases.answers[reference.own_row(first.id)]) == (41, earlier)
    unmerge_client(clinic, page(clinic, first).merged[0])
    assert len(reference_in_use(clinic).reference.cases) == 42

    move_record(clinic, page(clinic, second).records[0], new_client(clinic, "3"), "Wrong client")
    reference = reference_in_use(clinic).reference
    assert (len(reference.cases), reference.own_row(second.id)) == (41, UNKNOWN)


def test_a_moved_record_keeps_its_signature_and_takes_its_referral(clinic, clinician):
    wrong, right = new_client(clinic, "1"), new_client(clinic, "2", region="South")
    signed = visit(clinician, wrong, 5, h2a=3)
    move_record(clinic, signed, right, "Typed the wrong id")
    (left,), (moved,) = page(clinic, wrong).records, page(clinic, right).records
    assert (left.ending.kind, moved.moved_here.made.by) == ("moved", clinic.user.name)
    assert (moved.made, moved.result, moved.signer, moved.region) == (
        signed.made,
        signed.result,
        signed.signer,
        "South",
    )
    assert [entry.client_id for entry in listed(clinic, "Referrals waiting")] == ["2"]
    assert page(clinic, wrong).referrals == []


def test_a_workstation_that_still_uses_the_duplicate_adds_to_the_same_person(clinic, other, send, twice):
    first, second = twice
    send(clinic, other)
    merge_clients(clinic, first, second)
    visit(other, second, 3)
    send(other, clinic), send(clinic, other)
    for each in (clinic, other):
        assert [(entry.client_id, entry.assessed) for entry in listed(each, "Referrals waiting")] == [
            ("1", days_ago(3))
        ]
        assert votes(each) == [True]


def test_opposite_merges_on_two_workstations_leave_one_person(clinic, other, send, twice):
    send(clinic, other)
    merge_clients(clinic, *twice), merge_clients(other, *reversed(twice))
    send(other, clinic), send(clinic, other)
    (here,), (there,) = listed(clinic, "Clients"), listed(other, "Clients")
    assert here.client == there.client
    unmerge_client(clinic, page(clinic, here).merged[0])
    assert len(listed(clinic, "Clients")) == 2


@pytest.mark.parametrize("there", ["the same move", "an amendment"])
def test_a_move_survives_a_merge_of_workstations_and_counts_once(clinic, other, send, there):
    record, right = visit(clinic, new_client(clinic, "1"), 5), new_client(clinic, "2")
    send(clinic, other)
    move_record(clinic, record, right, "Wrong client")
    move_record(other, record, right, "Wrong client") if there == "the same move" else amend(
        other, record, note="x"
    )
    send(other, clinic)
    for conflict in list_conflicts(clinic):
        choose_version(clinic, conflict, next(v for v in conflict.versions if v.values["client"] == right.id))
    assert {entry.client_id: entry.assessed for entry in listed(clinic, "Clients")} == {
        "1": None,
        "2": days_ago(5),
    }
    assert [entry.client_id for entry in listed(clinic, "Referrals waiting")] == ["2"]


@pytest.mark.parametrize("here", ["moved", "amended, then moved", "moved, and amended there"])
def test_a_referral_updated_elsewhere_follows_its_assessment(clinic, other, send, here):
    wrong, right = new_client(clinic, "1"), new_client(clinic, "2")
    record = visit(clinic, wrong, 5)
    send(clinic, other)
    (referral,) = page(other, wrong).referrals
    course = replace(referral.course, discipline="other", urgency="urgent", sent=days_ago(4))
    update_referral(other, referral, course)
    if here == "moved, and amended there":
        amend(other, record, note="x")
    if here == "amended, then moved":
        record = amend(clinic, record, note="x")
    move_record(clinic, record, right, "Wrong client")
    send(other, clinic)
    for conflict in list_conflicts(clinic):
        choose_version(clinic, conflict, next(v for v in conflict.versions if v.values["client"] == right.id))
    send(clinic, other)
    for each in (clinic, other):
        waiting = listed(each, "Referrals waiting")
        assert [(entry.client_id, entry.sent) for entry in waiting] == [("2", days_ago(4))]
        assert [referral.course for referral in page(each, right).referrals] == [course]
        assert page(each, wrong).referrals == []


def test_a_file_imported_again_undoes_neither_a_merge_nor_a_move(clinic):
    file = cohort_of([(n, n, answers(h2a=n), None) for n in range(3)])
    import_cohort(clinic, file, "extract.csv")
    first, second, third = (page(clinic, entry) for entry in listed(clinic, "Clients"))
    merge_clients(clinic, first.client, second.client)
    move_record(clinic, third.records[0], first.client, "Wrong client")
    for again in (file, cohort(clinic)):  # the second is what an export holds
        assert not import_cohort(clinic, again, "again.csv")
    assert len(page(clinic, first.client).live_records) == 3


def test_being_assigned_does_not_keep_a_client_whose_import_is_withdrawn(clinic):
    import_cohort(clinic, cohort_of([(0, 0, answers(), None)]), "extract.csv")
    assign_client(clinic, listed(clinic, "Clients")[0].client, clinic.user.id)
    withdraw_import(clinic, past_imports(clinic)[0])
    assert listed(clinic, "Clients") == []
