from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.instruments.answers import score
from core.instruments.instrument import DISPOSITIONS, rai_hc
from core.records.cases import LeftOut, select_cases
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
    st.dictionaries(st.tuples(clients, days), st.sampled_from([0, 2, 3, 6, None]), min_size=1, max_size=10),
    st.lists(st.tuples(clients, days, st.sampled_from(DISPOSITIONS)), max_size=5),
)
def test_outcomes_match_the_rule(visits, discharges):
    # A follow-up needs only the scale's items.
    rows = [
        (c, day, answers(h2a=code, h7c=None if day % 2 else 0), None) for (c, day), code in visits.items()
    ]

    derived = derive_outcomes(cohort_of(rows, discharges), LATER)

    for row, (client, day) in enumerate(visits):
        seen = [(d, twins.long_form(a) if "h2a" in a else None) for c, d, a, _ in rows if c == client]
        line = twins.outcome(day, seen, [(d, how) for c, d, how in discharges if c == client])
        assert (derived.line[row], derived.outcome[row]) == (line, {2: 1, 4: 1, 6: -1}.get(line, 0))


@pytest.mark.parametrize(
    ("visits", "discharges", "outcome", "reason"),
    [
        ({}, {100: "home"}, 1, Reason.HOME),
        ({}, {100: "home", 105: "died"}, 0, Reason.DIED),
        ({}, {100: "home", 460: "long_term_care"}, 0, Reason.LONG_TERM_CARE),
        ({}, {100: "home", 461: "long_term_care"}, 1, Reason.HOME),
        ({365: 6}, {100: "home"}, 0, Reason.NOT_IMPROVED),
        ({150: 6}, {100: "home"}, -1, Reason.NONE),
        ({150: 6}, {100: "home", 200: "home"}, 1, Reason.HOME),
        ({300: 0}, {365: "died"}, 0, Reason.DIED),
        ({300: 0}, {366: "died"}, 1, Reason.IMPROVED),
        ({400: 0}, {380: "long_term_care"}, 0, Reason.LONG_TERM_CARE),
        ({}, {50: "hospital"}, -1, Reason.NONE),
        ({330: 0, 400: 6}, {50: "hospital"}, 1, Reason.IMPROVED),
    ],
)
def test_stories(visits, discharges, outcome, reason):
    rows = [(0, day, answers(h2a=code), None) for day, code in ({0: 3} | visits).items()]
    derived = derive_outcomes(cohort_of(rows, [(0, *left) for left in discharges.items()]), LATER)
    assert (derived.outcome[0], derived.reason[0]) == (outcome, reason)


def test_an_outcome_given_outright_stands():
    outcomes = derive_outcomes(cohort_of([(0, 0, answers(), 1)], [(0, 5, "died")]), date(2020, 1, 9))
    assert (outcomes.outcome[0], outcomes.reason[0], outcomes.settled[0]) == (1, Reason.GIVEN, True)


@pytest.mark.parametrize(("passed", "cases"), [(6, 0), (459, 0), (460, 1)])
def test_an_early_death_waits_for_the_window_to_close(passed, cases):
    cohort = cohort_of([(0, 0, answers(), None)], [(0, 5, "died")])
    census = select_cases(cohort, date(2020, 1, 1) + timedelta(passed))[1]
    assert (census.cases, census.left_out.get(LeftOut.TOO_RECENT, 0)) == (cases, 1 - cases)
    assert select_cases(cohort.ending(date(2020, 1, 1) + timedelta(passed)), LATER)[1] == census


def test_a_later_assessment_never_stands_in_for_the_baseline():
    rows = [(0, day, answers(h2a=3), None) for day in (0, 200, 560)]
    assert select_cases(cohort_of(rows), LATER)[1].left_out == {LeftOut.UNKNOWN: 1}


def test_an_impossible_history_does_not_vote():
    rows = [(0, 0, answers(h2a=3), 1), (0, 365, answers(), None)]
    assert select_cases(cohort_of(rows, [(0, 364, "died")]), LATER)[1].left_out == {LeftOut.IMPOSSIBLE: 1}
    assert select_cases(cohort_of(rows, [(0, 365, "died")]), LATER)[1].cases == 1


def test_a_case_carries_its_follow_up():
    rows = [(0, 0, answers(h2a=6), None), (0, 300, answers(h2a=2), None), (1, 0, answers(h2a=3), None)]
    cases = select_cases(cohort_of(rows, [(1, 9, "died")]), LATER)[0]
    found = zip(cases.score, cases.later_score, cases.later_answers.astype("S1"), strict=True)
    assert sorted(found) == [(2, -1, b""), (4, 1, b"2")]


def test_a_client_votes_once_by_their_earliest_complete_assessment_with_an_outcome():
    rows = [
        (0, 30, answers(h2a=6), 0),
        (0, 20, answers(h2b=6), 1),
        (0, 10, answers(), None),
        (0, 0, answers(c3=None), 0),
        (1, 0, answers(c3=None), 1),
        (2, 0, answers(), None),
    ]
    cases, census, _ = select_cases(cohort_of(rows), LATER)
    assert (cases.date.tolist(), cases.outcome.tolist()) == ([date(2020, 1, 21)], [True])
    assert census.left_out == {LeftOut.INCOMPLETE: 1, LeftOut.UNKNOWN: 1}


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
