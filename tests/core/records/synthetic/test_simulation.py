from collections import Counter
from datetime import date

import numpy as np
import pytest

from core.instruments.instrument import DISPOSITIONS, load_instrument, rai_hc
from core.records.cases import LeftOut, select_cases
from core.records.episodes import Status, standings
from core.records.synthetic.cohorts import demo_histories
from core.records.synthetic.simulation import simulate
from core.records.validity import contradictions
from tests.histories import between, lines_by_hand

UNTIL = date(2025, 12, 31)


def test_histories_are_possible_varied_and_seeded():
    cohort = simulate(20_000, until=UNTIL)
    assert contradictions(cohort) == {}
    for records in (cohort.assessments, cohort.discharges):
        assert len(set(zip(records.client, records.date, strict=True))) == len(records)
        assert records.date.max() == UNTIL
    assert set(cohort.discharges.disposition) == set(DISPOSITIONS)
    assert (set(standings(cohort).status), set(standings(cohort).episodes)) == (set(Status), {1, 2})
    first, again, other = (simulate(50, seed).assessments.answers.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_any_instrument_can_be_simulated(checks):
    instrument = load_instrument(checks / "ist.toml")
    assert set(simulate(50, instrument=instrument).assessments.answered) == {instrument.complete}


def test_an_extract_has_the_outcomes_of_those_followed_in_full():
    whole, stop = simulate(3_000, until=UNTIL), date(2023, 9, 14)
    lines = Counter(lines_by_hand(whole, stop).values())
    census = select_cases(between(whole, None, stop), date(2030, 1, 1))[1]
    assert census.left_out[LeftOut.UNKNOWN] == lines.pop(6)
    assert {line: count for line, count in census.decided.items() if count} == lines
    assert len(lines) == 5


@pytest.mark.parametrize("instrument", [rai_hc, lambda: load_instrument("interrai-hc")])
def test_the_demo_has_the_papers_cases(instrument):
    cohort = demo_histories(instrument(), UNTIL)
    census = select_cases(cohort, UNTIL)[1]
    assert (census.cases, census.positive) == (24_724, 6_567)
    assert np.all(cohort.assessments.outcome == -1)
