from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from core.instruments.instrument import DISPOSITIONS
from core.records.episodes import Standing, Status, standings
from tests import twins
from tests.cohorts import answers, cohort_of

events = st.tuples(st.integers(0, 2), st.integers(0, 6))


@given(st.sets(events, min_size=1), st.dictionaries(events, st.sampled_from(DISPOSITIONS), max_size=6))
def test_status_matches_a_walk_through_the_days(visits, discharges):
    ended = [(*event, where) for event, where in discharges.items()]
    found = standings(cohort_of([(*visit, answers(), None) for visit in visits], ended))
    for client in range(len(found)):
        seen, left = [d for c, d in visits if c == client], [(d, w) for c, d, w in ended if c == client]
        status, episodes = twins.status(seen, left)
        assert found.of(client).status.name.lower() == status
        assert status == "deceased" or found.of(client).episodes == episodes


def test_a_readmission_dates_from_its_first_assessment():
    rows = [(0, day, answers(), None) for day in (0, 20, 40)]
    standing = standings(cohort_of(rows, [(0, 10, "home"), (0, 30, "hospital")])).of(0)
    assert standing == Standing(Status.ACTIVE, date(2020, 1, 21), 2)
    assert standing.readmitted
