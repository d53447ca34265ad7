from dataclasses import replace
from datetime import date

import pytest

from app.text.clients.worklists import ESTIMATE, Calendar
from app.text.clinic.audit import detail_of
from core.errors import UserError
from core.records.referrals import Course
from db import schema
from db.caseload import worklists
from db.caseload.worklists import (
    ALL,
    NOBODY,
    UNSORTED,
    Due,
    Filter,
    Order,
    OwnDrafts,
    copy_of_list,
    count_clients,
    list_clients,
    read_overview,
    set_reassessment_days,
)
from db.clinic import NotAllowedError
from db.engine import connections
from db.formats.details import Detail
from db.records.assignments import assign_client
from db.records.discharges import record_discharge
from db.records.drafts import Draft, save_draft
from db.records.referrals import make_referral
from tests.records import rows_of
from tests.visits import days_ago, found, listed, new_client, visit

FIRES = {"h2a": 3, "h2b": 3, "h3": 1}


def ids(entries):
    return [entry.client_id for entry in entries]


def test_each_list_opens_and_closes_on_its_day(clinic):
    days = {"a": 22, "b": 23, "c": 179, "d": 180, "e": 269, "opens": 270, "closes": 460, "late": 461}
    for name, ago in days.items():
        visit(clinic, new_client(clinic, name), ago, "defer" if name in ("a", "b") else "do_not_refer")
    assert ids(listed(clinic, "Reviews due")) == ["b"]  # 30 days on, less a week's notice
    assert ids(listed(clinic, "Reassessment due")) == ["late", "closes", "opens", "e", "d"]
    assert ids(listed(clinic, "Follow-up due")) == ["closes", "opens"]
    assert ids(listed(clinic, "Outcome missing")) == ["late"]
    set_reassessment_days(clinic, 460)
    assert ids(listed(clinic, "Reassessment due")) == ["late", "closes"]


def test_former_clients_are_out_of_the_way_until_searched_for(clinic):
    for where in ("hospital", "other", "died"):
        client = new_client(clinic, where, "Example")
        visit(clinic, client, 300, "refer")
        record_discharge(clinic, client.id, days_ago(100), where)
    for title in ("Clients", "Referrals waiting", "Reassessment due", "Follow-up due"):
        assert ids(listed(clinic, title)) == ["hospital"], title
    assert ids(found(clinic, "example")) == ["hospital", "died", "other"]


def test_a_referral_settles_a_deferral_and_a_likely_client_not_referred(clinic):
    client = new_client(clinic)
    visit(clinic, client, 40, "defer", **FIRES)
    assert [
        len(listed(clinic, title)) for title in ("Reviews due", "Positive, not referred", "Referrals waiting")
    ] == [1, 1, 0]
    make_referral(clinic, client.id, Course(made=days_ago(1)))
    assert [
        len(listed(clinic, title)) for title in ("Reviews due", "Positive, not referred", "Referrals waiting")
    ] == [0, 0, 1]


def test_a_waiting_list_goes_by_urgency_or_by_estimate(clinic):
    for name, urgency, ago, estimate in [
        ("a", "routine", 9, 0.2),
        ("b", "urgent", 1, None),
        ("c", "routine", 30, 0.0),
        ("d", "soon", 2, 0.7),
    ]:
        make_referral(
            clinic,
            new_client(clinic, name).id,
            Course(made=days_ago(ago), urgency=urgency, estimate=estimate),
        )
    assert ids(listed(clinic, "Referrals waiting")) == ["b", "d", "c", "a"]
    for descending, expected in (
        (True, "dacb"),
        (False, "cadb"),
    ):  # one without an estimate is never taken for 0
        assert ids(
            list_clients(clinic, Due("referred"), ALL, Order(("estimate",), descending)).entries
        ) == list(expected)


def test_a_client_who_has_recovered_is_not_listed_with_a_low_chance(clinic):
    for name, (before, now) in {"declined": (0, 3), "recovered": (3, 0)}.items():
        client = new_client(clinic, name, name)
        visit(clinic, client, 200, "do_not_refer", h2a=before, h2g=before)
        visit(clinic, client, 10, "do_not_refer", h2a=now, h2g=now)
    today = Calendar(clinic.instrument, date.today(), 180)
    rows = [replace(row, estimate=0.05) for row in listed(clinic, "Clients")]
    assert [ESTIMATE.text(row, today) for row in rows] == ["5%", "Nothing to regain"]


def test_filters_and_counts_agree_and_a_long_list_is_paged(clinic, clinician):
    for number in range(7):
        client = new_client(clinic, str(number), region="North" if number < 4 else "South")
        if number % 3:
            assign_client(clinic, client.id, (clinic if number % 3 == 1 else clinician).user.id)
    for within, expected in {
        Filter("South"): "456",
        Filter(clinician=clinician.user.id): "25",
        Filter("North", NOBODY): "03",
    }.items():
        assert ids(listed(clinic, "Clients", within)) == list(expected)
        assert count_clients(clinic, [Due(), Due("referred")], within) == [len(expected), 0]
    page = list_clients(clinic, Due(), most=2)
    assert (ids(page.entries), page.total) == (["0", "1"], 7)
    assert read_overview(clinic).regions == ["North", "South"]


@pytest.mark.parametrize(
    "typed",
    [
        "obrien",
        "O'BRIEN",
        "o’brien",
        "o brien",
        "maryjo",
        "mary-jo obrien",
        "1940-05-03",
        "19400503",
        "3/5/1940",
        "05/03/1940",
        "brien, 1940-5-3",
        "ab17",
    ],
)
def test_search_finds_a_name_however_it_is_punctuated_and_a_birth_date(clinic, typed):
    new_client(clinic, "AB-17", "Mary-Jo O’Brien", date(1940, 5, 3))
    new_client(clinic, "2", "Mary Brown", date(1940, 5, 4))
    assert ids(found(clinic, typed)) == ["AB-17"]


def test_a_copy_of_a_list_is_audited_and_only_a_supervisor_takes_a_long_one(clinic, clinician, monkeypatch):
    monkeypatch.setattr(worklists, "COPIED_AT_MOST", 2)
    for number in range(3):
        new_client(clinic, str(number), region="North" if number else "South")
    with pytest.raises(UserError, match="has 3 clients"):
        copy_of_list(clinician, Due(), ALL, UNSORTED, "list_exported", "clients")
    assert len(copy_of_list(clinician, Due(), Filter("North"), UNSORTED, "list_printed", "clients")) == 2
    assert len(copy_of_list(clinic, Due(), ALL, UNSORTED, "list_exported", "clients")) == 3
    events = rows_of(clinic, schema.audit, schema.audit.c.action.startswith("list_"))
    assert {
        (event.action, detail_of(event.action, Detail.read(event.detail, event.facts))) for event in events
    } == {
        ("list_printed", "Clients: 2 clients"),
        ("list_exported", "Clients: 3 clients"),
    }
    with pytest.raises(NotAllowedError):
        set_reassessment_days(clinician, 90)


def test_an_export_holds_the_rows_that_the_list_shows(clinic, monkeypatch):
    monkeypatch.setattr(worklists, "PAGE", 2)
    for number in range(5):
        client = new_client(clinic, f"0{number}", "Zoë O’Brien", date(1940, 5, 3) if number else None)
    visit(clinic, client, 3)
    shown = list_clients(clinic, Due(), most=None).entries
    copy = copy_of_list(clinic, Due(), ALL, UNSORTED, "list_exported", "clients")
    assert len(shown) == len(copy) == 5
    assert any(entry.assessed for entry in shown)
    assert list(copy) == list(copy) == shown


def test_own_drafts_are_counted_once_each(make_clinic, clinic, clinician, monkeypatch):
    monkeypatch.setattr(connections, "_HURRY", 0.001)
    first = save_draft(clinic, Draft(new_client(clinic)))
    for owner in (clinic, clinician):
        save_draft(owner, Draft())
    assert count_clients(clinic, [OwnDrafts()], ALL) == [2]
    with make_clinic.open(clinic).writing():  # on a disk, these three are parked
        for owner, draft in ((clinic, first), (clinic, Draft()), (clinician, Draft())):
            save_draft(owner, draft)
        assert [count_clients(owner, [OwnDrafts()], ALL) for owner in (clinic, clinician)] == [[3], [2]]
