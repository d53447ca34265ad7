from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from core.records.cases import LeftOut, select_cases
from core.records.deidentify import deidentified
from core.records.synthetic.simulation import simulate

TODAY = date(2024, 9, 15)


@pytest.fixture(scope="module", params=[TODAY, date(2022, 3, 31)])
def real(request):
    return simulate(3_000, until=request.param)


@pytest.fixture
def seeded(monkeypatch):
    """An export draws afresh, which would fail a test of its spread now and then."""
    chance = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda: chance)


def days_of(cohort):
    days = defaultdict(list)
    for records in (cohort.assessments, cohort.discharges):
        for client, day in zip(records.client.tolist(), records.date.tolist(), strict=True):
            days[client].append(day)
    return days


def test_each_clients_dates_move_together_and_stay_in_the_past(real):
    before, after = days_of(real), days_of(deidentified(real, TODAY))
    shifts = [{(new - old).days for old, new in zip(before[c], after[c], strict=True)} for c in before]
    assert {len(each) for each in shifts} == {1}
    unmoved = [c for c, each in zip(before, shifts, strict=True) if each == {0}]
    assert all(max(before[c]) == TODAY for c in unmoved)
    assert max(map(max, after.values())) <= TODAY


def test_every_shift_that_keeps_the_year_and_the_past_is_as_likely(real, seeded):
    hidden = deidentified(real, TODAY)
    cases, days = select_cases(real, TODAY).cases, days_of(real)
    moved = select_cases(hidden, TODAY).cases.date.tolist()
    places = []
    for client, baseline, now in zip(cases.client.tolist(), cases.date.tolist(), moved, strict=True):
        end = max(*days[client], baseline + timedelta(460))
        allowed = [
            shift
            for shift in map(timedelta, range(-365, 366))
            if shift and (baseline + shift).year == baseline.year and end + shift <= TODAY
        ]
        if now != baseline or allowed:
            places.append((allowed.index(now - baseline) + 0.5) / len(allowed))
    assert len(places) > 1_000
    assert stats.kstest(places, "uniform").pvalue > 0.001


def test_no_two_exports_move_the_dates_alike(real):
    one, other = (deidentified(real, TODAY).assessments.date for _ in range(2))
    assert (one != other).mean() > 0.9  # about 1 in 300 agree by chance


def test_it_has_the_same_cases_in_the_same_order_whenever_it_is_read(real):
    cases, census, _ = select_cases(real, TODAY)
    assert census.left_out[LeftOut.TOO_RECENT] > 100
    hidden = deidentified(real, TODAY)
    for day in (TODAY, TODAY + timedelta(2_000)):
        again, counted, _ = select_cases(hidden, day)
        assert (counted.decided, counted.left_out) == (census.decided, census.left_out)
        for name in ("answers", "outcome", "reason", "region", "later_answers"):
            assert getattr(again, name).tolist() == getattr(cases, name).tolist()
        assert [d.year for d in again.date.tolist()] == [d.year for d in cases.date.tolist()]
        assert np.array_equal(again.age, np.minimum(cases.age, 90), equal_nan=True)
    assert cases.age.max() > 90


def test_the_end_of_the_records_does_not_give_the_shift_away(real):
    hidden = deidentified(real, TODAY)
    cases = select_cases(hidden, TODAY).cases
    days = days_of(hidden)
    for client, baseline in zip(cases.client.tolist(), cases.date.tolist(), strict=True):
        assert hidden.until[client].item() == max(*days[client], baseline + timedelta(460))


def test_a_baseline_is_as_likely_to_land_in_any_month(real, seeded):
    table = real.assessments
    first = np.unique(table.client, return_index=True)[1]
    alike = replace(
        real,
        assessments=replace(table.take(first), date=np.full(len(first), "2015-01-10", "M8[D]")),
        discharges=real.discharges.take(slice(0)),
    )
    months = [day.month for day in deidentified(alike, TODAY).assessments.date.tolist()]
    assert all(150 < months.count(month) < 350 for month in range(1, 13))  # 6 standard deviations


def test_nothing_names_anyone(real):
    hidden = deidentified(real, TODAY)
    assert not hidden.clients.name.any()
    assert not hidden.assessments.note.any()
    assert np.isnat(hidden.clients.birth_date).all()
    assert not set(hidden.clients.client_id) & set(real.clients.client_id)
    assert set(hidden.assessments.assessor) & set(real.assessments.assessor) <= {""}
