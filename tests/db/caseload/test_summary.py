"""The table behind the lists, against a twin that reads each client's page."""

import random
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import msgspec
import numpy as np
import pytest
from sqlalchemy import select

from core.errors import CancelledError, UserError
from core.records.referrals import Course
from core.records.synthetic.simulation import simulate
from db import schema
from db.caseload.summary import summarise
from db.caseload.worklists import Due, list_clients
from db.records.assessments import amendment_of, strike_out
from db.records.assignments import assign_client
from db.records.clients import find_client
from db.records.corrections import merge_clients, move_record, unmerge_client
from db.records.discharges import record_discharge, strike_out_discharge
from db.records.referrals import make_referral, strike_out_referral, update_referral
from db.records.timeline import view_client
from db.transfer.imports import import_cohort
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.records import live_rows
from tests.visits import days_ago, new_client, sign_draft, visit

TODAY = date.today()
FIRES = {"h2a": 3, "h2b": 3, "c3": 0, "h3": 1}


def listed(clinic):
    return {entry.client: entry for entry in list_clients(clinic, Due(former_too=True), most=None).entries}


def pages(clinic):
    found = (view_client(clinic, row.client, TODAY) for row in live_rows(clinic, schema.clients))
    return {page.client.id: page for page in found}


def twin(page):
    """What the lists should hold, worked out from one client's page."""
    records = page.live_records
    last = max(
        records, key=lambda record: (record.date, record.decision is not None, record.id), default=None
    )
    first = [record for record in records if record.date == records[0].date]
    referrals = [referral for referral in page.referrals if not referral.ending]
    waiting = [r.course for r in referrals if not (r.lapsed or r.course.started or r.course.declined)]
    since = [r for r in referrals if last and r.course.made >= last.date]
    ongoing = [r for r in referrals if last and not r.lapsed and (r.course.closed or date.max) >= last.date]
    likely = last and last.result and last.result.cap.fires and last.decision != "refer"
    return {
        "name": page.client.name,
        "status": page.standing.status,
        "clinician": page.clinician and page.clinician.name,
        "assessed": last and last.date,
        "referred": min((course.made for course in waiting), default=None),
        "review": last.review if last and last.decision == "defer" and not since else None,
        "passed_over": last.date if likely and not ongoing else None,
    } | (
        {"awaiting": first[0].date if page.outcomes[first[0].id].positive is None else None}
        if len(first) == 1
        else {}
    )


def act(clinic, chance, page, other):
    """One thing that a user might do, at random. It may be refused."""
    client, ago = page.client, chance.randrange(700)
    record = chance.choice(page.live_records or [None])
    referral = chance.choice([each for each in page.referrals if not each.ending] or [None])
    decision = chance.choice(["refer", "defer", "do_not_refer"])
    match chance.randrange(14):
        case 0 | 1 | 2:
            visit(clinic, client, ago // 3, decision, **chance.choice([FIRES, {}]))
        case 3:
            record_discharge(
                clinic, client.id, days_ago(ago), chance.choice(["home", "hospital", "other", "died"])
            )
        case 4 if record:
            strike_out(clinic, record, "In error")
        case 5 if record:
            draft = amendment_of(clinic, record)
            sign_draft(
                clinic,
                replace(
                    draft, content=msgspec.structs.replace(draft.content, decision=decision, reason="Slip")
                ),
            )
        case 6:
            make_referral(clinic, client.id, Course(discipline="other", made=days_ago(ago)))
        case 7 if referral:
            step = {chance.choice(["sent", "started", "declined"]): referral.course.made + timedelta(1)}
            update_referral(clinic, referral, replace(referral.course, discipline="other", **step))
        case 8 if referral:
            strike_out_referral(clinic, referral, "In error")
        case 9:
            merge_clients(clinic, client, find_client(clinic, other))
        case 10 if page.merged:
            unmerge_client(clinic, page.merged[0])
        case 11 if record:
            move_record(clinic, record, find_client(clinic, other), "Wrong client")
        case 12:
            assign_client(clinic, client.id, chance.choice([None, clinic.user.id]))
        case 13 if standing := [each for each in page.discharges if not each.ending]:
            strike_out_discharge(clinic, standing[0], "In error")


def history(clients, seed):
    cohort = simulate(clients, seed, until=TODAY, years=3)
    ids = cohort.clients.client_id + f"-{seed}"
    return replace(cohort, clients=replace(cohort.clients, client_id=ids), synthetic=False)


def test_the_lists_follow_every_action(clinic):
    chance, seen = random.Random(3), set()
    import_cohort(clinic, history(5, 1), "first.csv")
    for number in range(3):
        new_client(clinic, f"N{number}", f"Example {number}")
    for step in range(72):
        one, other = chance.sample(sorted(listed(clinic).values(), key=lambda entry: entry.client_id), 2)
        with suppress(UserError):
            act(clinic, chance, view_client(clinic, one.client, TODAY), other.client)
        if step == 20:
            import_cohort(clinic, history(4, 2), "second.csv")
        if step == 40:
            withdraw_import(clinic, past_imports(clinic)[0])
        if step % 18 == 17:
            entries, expected = listed(clinic), {client: twin(page) for client, page in pages(clinic).items()}
            assert entries.keys() == expected.keys()
            assert {
                client: {name: getattr(entries[client], name) for name in facts}
                for client, facts in expected.items()
            } == expected
            seen |= {name for facts in expected.values() for name, value in facts.items() if value}
    assert seen >= {"referred", "review", "passed_over", "awaiting", "status", "clinician"}

    with clinic.writing() as connection:
        summarise(clinic, connection, None)
    assert listed(clinic) == entries


def test_looking_at_a_client_leaves_nothing_to_catch_up_on(clinic):
    client = new_client(clinic)
    listed(clinic)
    view_client(clinic, client.id, TODAY)
    with clinic.reading() as connection:
        assert connection.execute(select(schema.stale)).all() == []


def test_a_rebuild_that_a_list_begins_can_be_cancelled_and_is_not_forgotten(clinic):
    def cancel(share):
        raise CancelledError

    client = new_client(clinic)
    with pytest.raises(CancelledError):
        list_clients(clinic, Due(), progress=cancel)
    assert list(listed(clinic)) == [client.id]


def test_an_import_of_new_and_known_clients_leaves_what_a_rebuild_would(clinic):
    whole = history(30, 1)
    import_cohort(clinic, whole.of(np.arange(30) >= 25), "withdrawn.csv")
    assign_client(clinic, next(iter(listed(clinic))), clinic.user.id)
    withdraw_import(clinic, past_imports(clinic)[0])
    part, before = whole.of(np.arange(30) < 15), np.datetime64(days_ago(300))
    earlier = {
        name: (rows := getattr(part, name)).take(rows.date < before) for name in ("assessments", "discharges")
    }
    import_cohort(clinic, replace(part, **earlier), "earlier.csv")
    import_cohort(clinic, whole, "later.csv")
    entries = listed(clinic)
    with clinic.writing() as connection:
        summarise(clinic, connection, None)
    assert listed(clinic) == entries
    assert (len(entries), sum(bool(entry.clinician) for entry in entries.values())) == (30, 1)
