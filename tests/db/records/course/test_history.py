"""What a clinic makes of its records: whose are complete, which are possible, and outcomes by hand."""

from dataclasses import replace
from datetime import date, timedelta

import msgspec
import pytest

from core.errors import UserError
from core.records.cases import LeftOut, select_cases
from core.records.outcomes import Reason
from core.records.synthetic.simulation import simulate
from db.analysis.monitoring import check_fit
from db.analysis.references import current_reference, publish_default
from db.backup.write import back_up
from db.records.assessments import amendment_of, strike_out
from db.records.clients import edit_client
from db.records.corrections import merge_clients
from db.records.course.given_outcomes import give_outcome
from db.records.course.history import load_history
from db.records.discharges import record_discharge, strike_out_discharge
from db.records.timeline import view_client
from db.transfer.imports import import_cohort
from db.transfer.merge.merging import merge
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import SUPERVISOR
from tests.cohorts import DAY_ZERO, answers, cohort_of
from tests.visits import days_ago, new_client, search_clients, sign_draft, visit, without_window

TODAY = date.today()


def held(clinic):
    with clinic.reading() as connection:
        return load_history(clinic, connection).cohort


def census(clinic):
    return select_cases(held(clinic), TODAY)[1]


def ends(clinic):
    cohort = held(clinic)
    return dict(zip(cohort.clients.client_id, cohort.complete_to(TODAY).tolist(), strict=True))


def timeline(clinic, client_id):
    return view_client(clinic, search_clients(clinic, client_id)[0].id, TODAY)


def amend(clinic, record, **changes):
    draft = amendment_of(clinic, record)
    content = msgspec.structs.replace(draft.content, reason="Mistyped", decision="refer", **changes)
    return sign_draft(clinic, replace(draft, content=content))


@pytest.fixture
def send(tmp_path):
    return lambda source, target: merge(target, back_up(source, tmp_path / str(source.id)), SUPERVISOR)


def test_each_clients_records_end_with_the_last_extract_that_held_them(clinic, make_clinic, send, tmp_path):
    rows, early, late = [(n, 0, answers(), None) for n in range(4)], date(2020, 6, 1), date(2022, 6, 1)
    import_cohort(clinic, cohort_of(rows).ending(early), "early.csv")
    import_cohort(clinic, cohort_of(rows[:1], [(0, 9, "home")]).ending(late), "late.csv")
    visit(clinic, timeline(clinic, "C1").client, 5)
    amend(clinic, timeline(clinic, "C2").records[0], note="Not a new assessment")
    strike_out(clinic, visit(clinic, timeline(clinic, "C3").client, 5), "Wrong client")
    assert ends(clinic) == {"C0": late, "C1": TODAY, "C2": early, "C3": early}
    assert sorted(held(clinic).assessments.assessor) == ["", "", "", SUPERVISOR.name, SUPERVISOR.name]

    other = make_clinic(location=tmp_path / "other")
    send(clinic, other)
    assert ends(other) == ends(clinic)
    withdraw_import(clinic, past_imports(clinic)[0])
    assert ends(clinic)["C0"] == early


def test_an_extract_covers_the_silent_unless_the_clinic_knows_more_of_them(clinic):
    early, later, late = ((DAY_ZERO + days).item() for days in (10, 25, 30))
    import_cohort(clinic, cohort_of([(n, 0, answers(), None) for n in range(7)]).ending(early), "all.csv")
    client = [timeline(clinic, f"C{n}").client for n in range(7)]
    for n in (2, 3, 6):
        record_discharge(clinic, client[n].id, later, "home")
    strike_out_discharge(clinic, timeline(clinic, "C3").discharges[0], "In error")
    visit(clinic, client[4], 5)
    merge_clients(clinic, client[5], client[6])
    import_cohort(clinic, cohort_of([(0, 20, answers(), None)]).ending(late), "next.csv")
    assert ends(clinic) == {"C0": late, "C1": late, "C2": early, "C3": late, "C4": TODAY, "C5": early}


def test_the_window_refuses_what_cannot_be(clinic):
    client = new_client(clinic, born=days_ago(1_000))
    record = visit(clinic, client, 50)
    record_discharge(clinic, client.id, days_ago(40), "hospital")
    for refused, why in [
        (lambda: visit(clinic, client, 1_001), "before the client was born"),
        (lambda: amend(clinic, record, date=str(days_ago(1_001))), "before the client was born"),
        (lambda: edit_client(clinic, client, replace(client, birth_date=days_ago(45))), "was born"),
        (lambda: record_discharge(clinic, client.id, days_ago(45), "died"), "A discharge on .* after"),
        (lambda: record_discharge(clinic, client.id, days_ago(-1), "home"), "future"),
    ]:
        with pytest.raises(UserError, match=why):
            refused()
    record_discharge(clinic, client.id, days_ago(30), "died")
    with pytest.raises(UserError, match="after the client died"):
        visit(clinic, client, 29)
    with pytest.raises(UserError, match="after the client died"):
        record_discharge(clinic, client.id, days_ago(29), "died")
    assert (len(held(clinic).assessments), len(held(clinic).discharges)) == (1, 2)


def test_only_a_hospital_stay_shares_its_day(clinic, make_clinic, send, tmp_path):
    other = make_clinic(location=tmp_path / "other")
    ours, theirs, day = new_client(clinic), new_client(other), days_ago(30)
    record_discharge(clinic, ours.id, day, "died")
    record_discharge(other, theirs.id, day, "hospital")
    record_discharge(other, theirs.id, day, "died")
    for disposition in ("hospital", "home"):
        with pytest.raises(UserError, match="already recorded"):
            record_discharge(other, theirs.id, day, disposition)
    assert send(other, clinic).conflicts == 0
    standing = [each.disposition for each in timeline(clinic, "1").discharges if not each.ending]
    assert standing == ["hospital", "died"]


def test_a_history_that_a_merge_made_impossible_waits_for_correction(clinic, make_clinic, send, tmp_path):
    other = make_clinic(location=tmp_path / "other")
    ours, theirs = new_client(clinic), new_client(other, region="NORTH")
    visit(clinic, ours, 900, h2a=6)
    record_discharge(clinic, ours.id, days_ago(800), "died")
    later = visit(other, theirs, 535)
    send(other, clinic)
    assert census(clinic).left_out == {LeftOut.IMPOSSIBLE: 1}
    assert set(held(clinic).assessments.region) == {"North"}
    amend(clinic, later, date=str(days_ago(536)))  # no worse than it was, so allowed
    found = timeline(clinic, "1")
    assert list(map(str, found.contradictions)) == [
        f"An assessment on {days_ago(536)} is after the client died, on {days_ago(800)}."
    ]
    assert found.outcomes == {}
    strike_out_discharge(clinic, found.discharges[0], "Another client")
    assert (census(clinic).cases, census(clinic).positive) == (1, 1)


def test_an_outcome_by_hand(make_clinic, send, tmp_path):
    clinic, other = (make_clinic(without_window(tmp_path), location=tmp_path / name) for name in "ab")
    record = visit(clinic, new_client(clinic), 50)
    give_outcome(clinic, record.id, False, "A letter")
    give_outcome(clinic, record.id, True, "A call")
    record = amend(clinic, record, date=str(days_ago(51)))
    assert held(clinic).assessments.outcome.tolist() == [1]
    assert [given.reason for given in timeline(clinic, "1").given] == ["A call"]

    give_outcome(clinic, record.id, None, "Another client")
    assert census(clinic).left_out == {LeftOut.UNKNOWN: 1}
    send(clinic, other)
    give_outcome(clinic, record.id, True, "A call")
    give_outcome(other, record.id, False, "A letter")
    send(other, clinic)
    assert census(clinic).cases == 0
    give_outcome(clinic, record.id, False, "Asked again")
    assert held(clinic).assessments.outcome.tolist() == [0]


def test_no_outcome_by_hand_where_the_rule_decides(clinic):
    with pytest.raises(UserError, match="derives its outcomes"):
        give_outcome(clinic, visit(clinic, new_client(clinic)).id, True, "A call")


def test_a_reference_stays_frozen_and_the_supervisor_hears_that_it_is_out_of_date(unproven, clinic):
    import_cohort(clinic, replace(simulate(200), synthetic=False), "history.csv")
    reference = publish_default(clinic)
    assert check_fit(clinic, reference) is None
    cohort = held(clinic)
    cases = select_cases(cohort, TODAY)[0]
    gone = cohort.clients.client_id[cases.client[cases.reason == Reason.HOME]]
    found = next(t for t in (timeline(clinic, each) for each in gone) if len(t.discharges) == 1)
    record_discharge(clinic, found.client.id, found.discharges[0].date + timedelta(1), "long_term_care")

    assert current_reference(clinic).cases.outcome.tolist() == reference.cases.outcome.tolist()
    assert check_fit(clinic, reference).outdated == 1
    assert check_fit(clinic, publish_default(clinic)) is None
