from datetime import date

import numpy as np
import pytest

from core.records.episodes import latest
from core.records.extracts import Lately, carried_on, first_day, last_day
from core.records.synthetic.simulation import simulate
from tests.histories import between

START = np.datetime64("2020-01-01")


@pytest.mark.parametrize(
    ("days", "last"),
    [
        ([], None),
        ([0, 2_000], 2_000),
        (range(0, 900, 3), 897),
        ([*range(0, 900, 3), 2_000], 897),
        ([*range(0, 900, 3), 930, 1_500, 2_000], 897),
        ([*range(0, 900, 30), 2_000], 870),
        ([0, 365, 730] * 100, 730),  # yearly waves
        ([*range(300), *range(700, 720)], 719),  # too many to be strays
    ],
)
def test_stray_dates_move_neither_end(days, last):
    days = np.array(days, int)
    for find, sign in ((last_day, 1), (first_day, -1)):
        found = find(np.append(START + sign * days, np.datetime64("NaT")))
        assert found == (last and (START + sign * last).item())


def test_an_extract_of_what_is_new_covers_those_it_is_silent_on():
    whole = simulate(4_000, until=date(2025, 12, 31))
    held, month = between(whole, None, date(2025, 6, 30)), between(whole, date(2025, 7, 1), date(2025, 7, 31))
    regions = np.full(len(held.clients), "", object)
    regions[held.assessments.client] = held.assessments.region
    visits, left = held.assessments, held.discharges
    last = np.fmax(*(latest(len(regions), table.client, table.date) for table in (visits, left)))
    lately = Lately(held.until, last, regions, visits.date, visits.region)

    def covered(extract):
        named = np.isin(held.clients.client_id, extract.clients.client_id)
        return carried_on(lately, named, extract)[~named]

    assert covered(month).mean() > 0.9
    assert not covered(between(whole, date(2025, 10, 1), date(2025, 10, 31))).any()  # after a gap
    year = between(whole, date(2025, 7, 1), date(2025, 12, 31))
    assert not covered(year.of(np.arange(len(year.clients)) < 30)).any()  # a few corrections
    assert not covered(month.of(~np.isin(month.clients.client_id, held.clients.client_id))).any()
    north = np.zeros(len(year.clients), bool)
    north[year.assessments.client[year.assessments.region == "Synthetic North"]] = True
    assert 0.05 < covered(year.of(north)).mean() < 0.2
    regions[:] = "Synthetic South"  # all have since moved there, so the north's extract says nothing of them
    assert not covered(year.of(north)).any()
