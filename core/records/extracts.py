"""The day on which an extract ends. Nothing is known of its clients after that."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from core.columns import UNKNOWN, Bools, Dates, Texts
from core.records.cohort import Cohort
from core.records.matching.spelling import as_regions

_FEWEST = 8  # dates, below which none can be told to be stray
_STRAY_SHARE = 0.01
_SHORTEST_GAP = 14  # days
_SEAM = 31  # days that may lie between one extract's last date and the next one's first
_PACE = 180  # days over which an extract's pace is measured


@dataclass(frozen=True, eq=False)
class Lately:
    """As much of a clinic as `carried_on` reads. Records dated before `pace_from` make no difference."""

    until: Dates  # these three are for each client
    last_record: Dates
    region: Texts  # where they are now
    assessed_on: Dates  # and these two for each assessment
    assessed_in: Texts


def with_ends(cohort: Cohort, stated: Dates) -> Cohort:
    """Each client's records end on the day stated for them, or else with the cohort's dates."""
    return replace(cohort, until=np.where(np.isnat(stated), np.datetime64(_end(cohort), "D"), stated))


def window_ends(cohort: Cohort) -> Dates:
    """For each assessment, the day that its client's records must reach. NaT unless the rule derives it."""
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    derived = table.assessed & (table.outcome == UNKNOWN) & (window is not None)
    return np.where(derived, table.date + (window.latest if window else 0), np.datetime64("NaT"))


def end_matters(cohort: Cohort) -> bool:
    return not np.isnat(window_ends(cohort)).all()


def dates_tell_the_end(cohort: Cohort, today: date) -> bool:
    """Whether the same outcomes would count, were the end of the records taken from their dates."""
    closes, taken = window_ends(cohort), np.datetime64(_end(cohort) or today)
    return np.array_equal(closes > taken, closes > cohort.complete_to(today)[cohort.assessments.client])


def pace_from(extract: Cohort) -> date | None:
    """The first day of a clinic's records that `carried_on` reads."""
    first = first_day(_days(extract))
    return first and first - timedelta(_PACE)


def carried_on(held: Lately, in_extract: Bools, extract: Cohort) -> Bools:
    """Those of a clinic's clients whom an extract covers without a row for them.

    An extract of only what is new, such as last month's, is silent on most clients. It covers them if it
    begins where their records end, holds others of their extract, and keeps up half the pace in their region.
    """
    if extract.until is None or (first := first_day(_days(extract))) is None:
        return np.zeros(len(in_extract), bool)
    start, end = np.datetime64(first), np.fmax.reduce(extract.until)
    silent = ~in_extract & ~(held.last_record >= start) & (held.until < end) & (held.until + _SEAM >= start)
    silent &= np.isin(held.until, held.until[in_extract])

    known, day = set(held.region), held.assessed_on
    fresh = Counter(as_regions(extract.assessments.region, known).tolist())
    lately = Counter(as_regions(held.assessed_in[(day < start) & (day >= start - _PACE)], known))
    span = (end - start).astype(int) + 1
    kept_up = [region for region, count in fresh.items() if 2 * count / span >= lately[region] / _PACE]
    return np.asarray(silent & np.isin(as_regions(held.region, known), kept_up))


def gap_before(extract: Cohort, ends: Dates) -> int:
    """Days between the latest of these ends and the extract, if far more than lie between its own dates."""
    days, ends = _days(extract), ends[~np.isnat(ends)]
    if not len(ends) or not (first := first_day(days)):
        return 0
    own = np.unique(days[(days >= np.datetime64(first)) & (days <= np.datetime64(last_day(days)))])
    gap: int = (first - ends.max().item()).days - 1
    return gap if gap > max(_SHORTEST_GAP, 3 * np.diff(own).astype(int).max(initial=0)) else 0


def _end(cohort: Cohort) -> date | None:
    return last_day(_days(cohort))


def _days(cohort: Cohort) -> Dates:
    return np.concatenate([cohort.assessments.date, cohort.discharges.date])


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
