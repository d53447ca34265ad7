from dataclasses import replace
from datetime import date

import msgspec
import pytest

from core.errors import UserError
from core.records.referrals import Course
from db.clinic import ChangedElsewhereError
from db.records.assessments import amendment_of, strike_out
from db.records.discharges import record_discharge
from db.records.referrals import make_referral, update_referral
from db.records.timeline import view_client
from tests.visits import complete_draft, days_ago, listed, new_client, sign_draft, visit


@pytest.fixture
def client(clinic):
    return new_client(clinic, born=date(1940, 1, 1))


def referrals(clinic, client):
    return view_client(clinic, client.id, date.today()).referrals


def changed(draft, **content):
    return replace(draft, content=msgspec.structs.replace(draft.content, **content))


def amend(clinic, record, **content):
    return sign_draft(clinic, changed(amendment_of(clinic, record), reason="Slip", **content))


def step(clinic, client, **steps):
    referral = referrals(clinic, client)[-1]
    update_referral(clinic, referral, replace(referral.course, discipline="physiotherapy", **steps))


def test_a_decision_to_refer_makes_one_and_it_waits_until_therapy_starts(clinic, client):
    sign_draft(clinic, changed(complete_draft(client, 20), discipline="physiotherapy", urgency="soon"))
    (stale,) = referrals(clinic, client)
    assert stale.course == Course(discipline="physiotherapy", urgency="soon", made=days_ago(20))
    step(clinic, client, sent=days_ago(19))
    assert [entry.sent for entry in listed(clinic, "Referrals waiting")] == [days_ago(19)]
    step(clinic, client, started=days_ago(5))
    assert listed(clinic, "Referrals waiting") == []
    with pytest.raises(ChangedElsewhereError):
        update_referral(clinic, stale, replace(stale.course, declined=days_ago(1)))


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ({"sent": days_ago(30)}, "out of order"),
        ({"sent": days_ago(3), "started": days_ago(4)}, "out of order"),
        ({"ended": days_ago(1)}, "day on which therapy started"),
        ({"started": days_ago(2), "declined": days_ago(1)}, "cannot be declined"),
        ({"made": date(1939, 1, 1)}, "before the client was born"),
    ],
)
def test_steps_that_cannot_be_are_refused(clinic, client, steps, why):
    visit(clinic, client, 20)
    with pytest.raises(UserError, match=why):
        step(clinic, client, **steps)


def test_referring_again_keeps_the_place_in_the_queue_and_can_raise_the_urgency(clinic, client):
    visit(clinic, client, 50)
    sign_draft(clinic, changed(complete_draft(client), discipline="other", urgency="urgent"))
    assert [each.course for each in referrals(clinic, client)] == [
        Course(discipline="other", urgency="urgent", made=days_ago(50))
    ]
    with pytest.raises(UserError, match="already has an open referral"):
        make_referral(clinic, client.id, Course(discipline="other", made=days_ago(0)))
    make_referral(clinic, client.id, Course(discipline="physiotherapy", made=days_ago(0)))
    assert [entry.disciplines for entry in listed(clinic, "Referrals waiting")] == ["other physiotherapy"]


def test_a_referral_follows_its_decision_until_it_is_acted_on(clinic, client):
    record = amend(clinic, visit(clinic, client, 20), date=str(days_ago(21)))
    assert [(each.open, each.course.made) for each in referrals(clinic, client)] == [(True, days_ago(21))]
    record = amend(clinic, record, decision="do_not_refer")
    assert [each.ending.reason for each in referrals(clinic, client)] == ["Slip"]
    record = amend(clinic, record, decision="refer")
    step(clinic, client, sent=days_ago(10))
    strike_out(clinic, record, "In error")
    assert [each.open for each in referrals(clinic, client)] == [False, True]


def test_mending_a_note_does_not_refer_again(clinic, client):
    visit(clinic, client, 30)
    confirming = visit(clinic, client, 20)
    step(clinic, client, declined=days_ago(10))
    amend(clinic, confirming, note="Typo")
    assert listed(clinic, "Referrals waiting") == []


def test_a_referral_does_not_outlive_its_episode(clinic, client):
    visit(clinic, client, 90)
    record_discharge(clinic, client.id, days_ago(60), "home")
    with pytest.raises(UserError, match="no longer on service"):
        make_referral(clinic, client.id, Course(made=days_ago(50)))
    visit(clinic, client, 30, "do_not_refer")
    assert listed(clinic, "Referrals waiting") == []
    visit(clinic, client, 10)
    assert [entry.referred for entry in listed(clinic, "Referrals waiting")] == [days_ago(10)]


def test_a_deferral_has_a_review_date(clinic, client):
    assert visit(clinic, client, 10, "defer").review == days_ago(-20)
    draft = complete_draft(client, 5, "defer")
    with pytest.raises(UserError, match="must come after"):
        sign_draft(clinic, changed(draft, review=str(days_ago(5))))
    assert sign_draft(clinic, changed(draft, review=str(days_ago(-3)))).review == days_ago(-3)
