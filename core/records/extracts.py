"""The day on which an extract ends. Nothing is known of its clients after that."""

from dataclasses import replace
from datetime import date

import numpy as np

from core.columns import UNKNOWN, Dates
from core.records.cohort import Cohort

_FEWEST = 8  # dates, below which none can be told to be stray
_STRAY_SHARE = 0.01
_SHORTEST_GAP = 14  # days


def with_ends(cohort: Cohort, stated: Dates) -> Cohort:
    """Each client's records end on the day stated for them, or else with the cohort's dates."""
    return replace(cohort, until=np.where(np.isnat(stated), np.datetime64(_end(cohort), "D"), stated))


def dates_tell_the_end(cohort: Cohort, today: date) -> bool:
    """Whether the same outcomes would count, were the end of the records taken from their dates."""
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    if window is None:
        return True
    rows = table.outcome == UNKNOWN
    closes, taken = table.date[rows] + window.latest, np.datetime64(_end(cohort) or today)
    return np.array_equal(closes > taken, closes > cohort.complete_to(today)[table.client[rows]])


def _end(cohort: Cohort) -> date | None:
    return last_day(np.concatenate([cohort.assessments.date, cohort.discharges.date]))


def last_day(days: Dates) -> date | None:
    """The last of an extract's dates, but for a few that come after a far longer gap than is usual in it."""
    days = np.sort(days[~np.isnat(days)])
    if not len(days):
        return None
    last = len(days) - 1
    if len(days) >= _FEWEST:
        gaps, strays = (
            np.diff(days).astype(int),
            max(min(3, len(days) // _FEWEST), int(len(days) * _STRAY_SHARE)),
        )
        usual = gaps[len(gaps) // 2 : -strays].max()
        (breaks,) = np.nonzero(gaps[-strays:] > max(_SHORTEST_GAP, 3 * usual))
        if len(breaks):
            last -= strays - breaks[0]
    found: date = days[last].item()
    return found


def first_day(days: Dates) -> date | None:
    """`last_day`, seen from the other end."""
    pivot = date(2000, 1, 1)
    last = last_day(np.datetime64(pivot) - (days - np.datetime64(pivot)))
    return last and pivot - (last - pivot)
