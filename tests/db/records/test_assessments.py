from dataclasses import replace
from datetime import date

import msgspec
import pytest

from app.text.outcomes import explain_outcome
from core.errors import UserError
from core.prediction.result import assess
from db.analysis.references import publish_default
from db.clinic import ChangedElsewhereError
from db.records.assessments import amendment_of, sign, strike_out
from db.records.discharges import record_discharge, strike_out_discharge
from db.records.drafts import Content, Draft, discard_draft, save_draft
from db.records.timeline import read_background, view_client
from tests.cohorts import answers
from tests.evaluations import add_history
from tests.visits import complete_draft, days_ago, listed, new_client, sign_draft, visit

TODAY = date.today()


@pytest.fixture
def client(clinic):
    return new_client(clinic, "1", "Example", date(1940, 1, 1))


def changed(draft, **fields):
    return replace(draft, content=msgspec.structs.replace(draft.content, **fields))


def drafts_of(clinic):
    return [entry.draft for entry in listed(clinic, "My drafts")]


def test_a_draft_is_its_users_own_and_needs_no_client_yet(clinic, clinician):
    saved = save_draft(clinician, Draft(None, Content(answers={"h2a": "8"}, note="Hb <7")))
    assert (drafts_of(clinician), drafts_of(clinic)) == ([saved], [])
    discard_draft(clinician, saved)
    assert drafts_of(clinician) == []


def test_two_windows_on_one_draft_lose_neither(clinic, client):
    shared = save_draft(clinic, Draft(client))
    save_draft(clinic, changed(shared, note="first window"))
    save_draft(clinic, changed(shared, note="second window"))
    assert {draft.content.note for draft in drafts_of(clinic)} == {"first window", "second window"}


def test_signing_keeps_the_result_as_shown_when_the_reference_moves_on(clinic, client):
    add_history(clinic, 300)
    reference, draft = publish_default(clinic), save_draft(clinic, complete_draft(client, h2j=4, h7a=1))
    shown = assess(clinic.instrument, draft.content.answers, reference)
    sign(clinic, draft, shown)
    add_history(clinic, 300, seed=2)
    publish_default(clinic)

    timeline = view_client(clinic, client.id, TODAY)

    (record,) = timeline.records
    assert (record.result, record.decision, record.made.by) == (shown, "refer", clinic.user.name)
    assert (record.result.similar.basis.number, len(record.result.similar.nearest)) == (1, 20)
    assert timeline.drafts == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answers": answers(h7c=None)}, "1 is unanswered"),
        ({"decision": None}, "your own decision"),
        ({"date": "2999-01-01"}, "future"),
        ({"date": "1939-01-01"}, "before the client was born"),
        ({"date": str(days_ago(9))}, "already has an assessment"),
        ({"date": str(days_ago(1))}, "died"),
    ],
)
def test_what_cannot_be_signed_stays_a_draft(clinic, client, fields, cause):
    visit(clinic, client, 9)
    record_discharge(clinic, client.id, days_ago(2), "died")
    draft = save_draft(clinic, changed(complete_draft(client, 5), **fields))
    with pytest.raises(UserError, match=cause):
        sign_draft(clinic, draft)
    assert drafts_of(clinic) == [draft]


def test_a_result_for_other_answers_is_never_signed(clinic, client):
    with pytest.raises(UserError, match="not that of these answers"):
        sign(clinic, complete_draft(client), assess(clinic.instrument, answers(h2a=6), None))


def test_a_draft_is_signed_once(clinic, client):
    draft = complete_draft(client)
    sign_draft(clinic, draft)
    with pytest.raises(ChangedElsewhereError):
        sign_draft(clinic, changed(draft, date=str(days_ago(3))))


def test_an_amendment_supersedes_and_an_error_is_struck_out(clinic, client):
    original = visit(clinic, client, h2a=2)
    amendment = changed(amendment_of(clinic, original), answers=answers(h2a=3))
    with pytest.raises(UserError, match="reason"):
        sign_draft(clinic, amendment)
    amended = sign_draft(clinic, changed(amendment, reason="Mistyped"))
    with pytest.raises(ChangedElsewhereError):
        sign_draft(clinic, changed(amendment_of(clinic, original), reason="From a stale copy"))
    strike_out(clinic, amended, "Wrong client")

    timeline = view_client(clinic, client.id, TODAY)

    kept = [(record.answers["h2a"], record.ending.kind, record.ending.reason) for record in timeline.records]
    assert kept == [("2", "superseded", "Mistyped"), ("3", "struck_out", "Wrong client")]
    assert amended.amends.reason == "Mistyped"
    assert timeline.outcomes == {}


def test_previous_answers_are_the_latest_that_stand(clinic, client):
    visit(clinic, client, 30, h2a=1)
    visit(clinic, client, 20, h2a=2)
    strike_out(clinic, visit(clinic, client, 10, h2a=3), "Error")
    assert read_background(clinic, client.id, TODAY, None).previous.answers["h2a"] == "2"
    assert read_background(clinic, client.id, days_ago(30), None).previous is None


def test_the_outcome_follows_the_record_and_says_why(clinic, client):
    first = visit(clinic, client, 400, h2a=6)

    def outcome():
        return view_client(clinic, client.id, TODAY).outcomes[first.id]

    def why():
        return explain_outcome(clinic.instrument, outcome())

    assert outcome().positive is None
    assert f"from {days_ago(130)} to {days_ago(-60)}" in why()
    record_discharge(clinic, client.id, days_ago(50), "long_term_care")
    assert why().startswith(f"Negative outcome so far: long-term care on {days_ago(50)}.")
    strike_out_discharge(clinic, view_client(clinic, client.id, TODAY).discharges[0], "Wrong client")
    assert outcome().positive is None
    visit(clinic, client, 35, h2a=2)
    assert why() == (
        f"Positive outcome so far: the ADL Long Form was 4, and 1 on {days_ago(35)}. "
        f"It is final on {days_ago(-60)}."
    )


def test_all_64_items_are_stored(make_clinic, wide_instrument):
    clinic = make_clinic(wide_instrument)
    given = answers() | {f"x{n}": "1" for n in range(45)}
    client = new_client(clinic)
    sign_draft(clinic, changed(complete_draft(client), answers=given))
    assert view_client(clinic, client.id, TODAY).records[0].answers == given
