from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.instruments.answers import score
from core.instruments.instrument import DISPOSITIONS, rai_hc
from core.records.cases import select_cases
from core.records.outcomes import Reason, derive_outcomes
from tests import twins
from tests.cohorts import answers, cohort_of

LATER = date(2030, 1, 1)
days = st.sampled_from([0, 1, 100, 269, 270, 300, 364, 365, 366, 430, 460, 461, 730])
clients = st.integers(0, 2)


@given(st.fixed_dictionaries({item.id: st.sampled_from(list(item.codes)) for item in rai_hc().items}))
def test_long_form(given):
    assert score(rai_hc(), given) == twins.long_form(given)


def test_an_unanswered_item_leaves_no_score():
    assert score(rai_hc(), answers(h2e=None)) is None


@settings(max_examples=300)
@given(
    st.lists(st.tuples(clients, days, st.sampled_from([0, 2, 3, 6]), st.booleans()), min_size=1, max_size=10),
    st.lists(st.tuples(clients, days, st.sampled_from(DISPOSITIONS)), max_size=4),
)
def test_outcomes_match_the_definition(visits, discharges):
    rows = [(c, day, answers(h2a=code, h7c=0 if whole else None), None) for c, day, code, whole in visits]

    derived = derive_outcomes(cohort_of(rows, discharges), LATER).outcome.tolist()

    for (client, day, codes, _), found in zip(rows, derived, strict=True):
        later = [(d, twins.long_form(a)) for c, d, a, _ in rows if c == client and len(a) == 19]
        left = [(d, how) for c, d, how in discharges if c == client]
        assert (None if found == -1 else found) == twins.outcome(day, twins.long_form(codes), later, left)


def test_an_outcome_given_outright_stands():
    outcomes = derive_outcomes(cohort_of([(0, 0, answers(), 1)], [(0, 5, "died")]), date(2020, 1, 9))
    assert (outcomes.outcome[0], outcomes.reason[0], outcomes.settled[0]) == (1, Reason.GIVEN, True)


@pytest.mark.parametrize(("passed", "cases"), [(6, 0), (460, 0), (461, 1)])
def test_an_early_death_waits_for_the_window_to_close(passed, cases):
    cohort = cohort_of([(0, 0, answers(), None)], [(0, 5, "died")])
    census = select_cases(cohort, date(2020, 1, 1) + timedelta(passed))[1]
    assert (census.cases, census.too_recent) == (cases, 1 - cases)


def test_a_client_votes_once_by_their_earliest_complete_assessment_with_an_outcome():
    rows = [
        (0, 30, answers(h2a=6), 0),
        (0, 20, answers(h2b=6), 1),
        (0, 10, answers(), None),
        (0, 0, answers(c3=None), 0),
        (1, 0, answers(c3=None), 1),
        (2, 0, answers(), None),
    ]
    cases, census = select_cases(cohort_of(rows), LATER)
    assert (cases.date.tolist(), cases.outcome.tolist()) == ([date(2020, 1, 21)], [True])
    assert census.left_out == {"no complete assessment": 1, "outcome not known": 1}


@given(st.permutations(range(12)))
def test_the_order_of_cases_ignores_the_order_of_rows(order):
    rows = [(n, n % 2, answers(h2a=n % 3), n % 4 // 3) for n in range(12)]
    first, second = (
        select_cases(cohort_of([(place, *rows[n][1:]) for place, n in enumerate(each)]), LATER)[0]
        for each in (range(12), order)
    )
    for column in ("answers", "date", "outcome"):
        assert getattr(first, column).tolist() == getattr(second, column).tolist()


def test_the_first_of_many_tied_cases_are_a_fair_sample_of_their_outcomes():
    cases = select_cases(cohort_of([(n, 0, answers(), n < 500) for n in range(1_000)]), LATER)[0]
    assert 35 <= cases.outcome[:100].sum() <= 65
