"""Which clients need attention if their outcome is ever to be known."""

from datetime import date

import numpy as np

from core.columns import UNKNOWN, Bools, Ints
from core.records.cohort import Cohort
from core.records.outcomes import derive_outcomes


def follow_up_due(cohort: Cohort, today: date) -> Ints:
    """Assessments whose follow-up window is open and still empty, of clients not discharged since."""
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    if window is None:
        return np.zeros(0, np.intp)
    days_ago = np.datetime64(today) - table.date
    open_now = (days_ago >= np.timedelta64(window.earliest, "D")) & (
        days_ago <= np.timedelta64(window.latest, "D")
    )
    discharged = np.full(len(cohort.clients), "NaT", "M8[D]")
    np.fmax.at(discharged, cohort.discharges.client, cohort.discharges.date)
    outcomes = derive_outcomes(cohort, today)
    waiting = (outcomes.outcome == UNKNOWN) & (outcomes.follow_up == UNKNOWN)
    return _oldest_of_each(cohort, open_now & waiting & ~(discharged[table.client] >= table.date))


def outcome_missing(cohort: Cohort, today: date) -> Ints:
    """Complete assessments whose window has closed, of clients who have no known outcome at all."""
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    complete = table.answered == cohort.instrument.complete
    has_outcome = np.zeros(len(cohort.clients), bool)
    has_outcome[table.client[complete & (derive_outcomes(cohort, today).outcome != UNKNOWN)]] = True
    still_open = table.date + window.latest >= np.datetime64(today) if window else np.False_
    return _oldest_of_each(cohort, complete & ~still_open & ~has_outcome[table.client])


def _oldest_of_each(cohort: Cohort, chosen: Bools) -> Ints:
    """Each client's oldest among the chosen assessments, oldest first."""
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(cohort.assessments.date[rows], kind="stable")]
    return rows[np.sort(np.unique(cohort.assessments.client[rows], return_index=True)[1])]
