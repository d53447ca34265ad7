"""What became of a client after an assessment, and why we say so."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum

import numpy as np

from core.columns import UNKNOWN, Bools, Columns, Dates, Ints
from core.instruments.instrument import DISPOSITIONS, Disposition, FollowUp
from core.records.cohort import Cohort

DISPOSITION_LABELS: dict[Disposition, str] = {
    "home": "Discharged home",
    "long_term_care": "Long-term care",
    "died": "Died",
    "other": "Other discharge",
    "hospital": "Hospital",
}


class Reason(IntEnum):
    """What decided an outcome. Published references store these numbers."""

    NONE = 0
    GIVEN = 1
    IMPROVED = 2
    NOT_IMPROVED = 3
    HOME = 4
    LONG_TERM_CARE = 5
    DIED = 6
    OTHER = 7
    HOSPITAL = 8


@dataclass(frozen=True, eq=False)
class Outcomes(Columns):
    """One row for each assessment."""

    outcome: Ints  # 1, 0 or UNKNOWN
    reason: Ints  # a Reason
    follow_up: Ints  # a row of Assessments, or UNKNOWN
    discharge: Ints  # the row of Discharges that decided it, or UNKNOWN
    settled: Bools  # known, and either given outright or past the follow-up window


def outcome_label(outcome: int, reason: int) -> str:
    """A few words for a list."""
    match Reason(reason):
        case Reason.NONE:
            return "Not yet known"
        case Reason.GIVEN:
            return "Did well" if outcome else "Did not do well"
        case Reason.IMPROVED:
            return "Improved"
        case Reason.NOT_IMPROVED:
            return "Did not improve"
        case left:
            return next(label for name, label in DISPOSITION_LABELS.items() if name == left.name.lower())


def derive_outcomes(cohort: Cohort, today: date) -> Outcomes:
    """An outcome given outright stands. Otherwise a good sign within the window beats a bad one."""
    assessments, discharges = cohort.assessments, cohort.discharges
    given = assessments.outcome != UNKNOWN
    outcome = assessments.outcome.astype(np.int8)
    reason = np.where(given, np.int8(Reason.GIVEN), np.int8(Reason.NONE))
    follow_up, discharge = np.full((2, len(assessments)), UNKNOWN, np.int32)
    settled = given.copy()
    window = cohort.instrument.outcome.follow_up
    rows = np.flatnonzero(~given & ~np.isnat(assessments.date))
    if window is None or not len(rows):
        return Outcomes(outcome, reason, follow_up, discharge, settled)

    start = _moments(assessments.client[rows], assessments.date[rows])
    follow_up[rows] = later = _follow_ups(cohort, window, start)
    good = _first_discharges(cohort, window.positive_dispositions, start, window.latest)
    bad = _first_discharges(cohort, window.negative_dispositions, start, window.latest)
    compared = (later != UNKNOWN) & (assessments.score[rows] != UNKNOWN)
    improved = compared & (assessments.score[later] < assessments.score[rows])

    # One spare entry, for UNKNOWN to index.
    disposition_reason = np.zeros(len(discharges) + 1, np.int8)
    for name in DISPOSITIONS:
        disposition_reason[:-1][discharges.disposition == name] = Reason[name.upper()]
    signs = [improved, good != UNKNOWN, bad != UNKNOWN, compared]
    outcome[rows] = np.select(signs, [1, 1, 0, 0], UNKNOWN)
    reasons: list[Ints | Reason]
    reasons = [Reason.IMPROVED, disposition_reason[good], disposition_reason[bad], Reason.NOT_IMPROVED]
    reason[rows] = np.select(signs, reasons, Reason.NONE)
    discharge[rows] = np.select(signs[:3], [UNKNOWN, good, bad], UNKNOWN)
    # Deaths and discharges are known sooner than other outcomes, and would skew the base rate.
    closed = assessments.date[rows] + window.latest < np.datetime64(today)
    settled[rows] = closed & (outcome[rows] != UNKNOWN)
    return Outcomes(outcome, reason, follow_up, discharge, settled)


def explain_outcome(cohort: Cohort, outcomes: Outcomes, row: int, today: date) -> str:
    """Why one assessment's outcome is positive, negative or not yet known."""
    table, scale, window = cohort.assessments, cohort.instrument.scale, cohort.instrument.outcome.follow_up
    outcome, reason, day = outcomes.outcome[row], Reason(outcomes.reason[row]), table.date[row]
    verdict = "Positive outcome" if outcome else "Negative outcome"
    if reason == Reason.GIVEN:
        return f"{verdict}: given outright, in an imported file."
    if window is None or scale is None or np.isnat(day):
        return "Outcome not known: none was given, and none can be derived for this assessment."
    first, last = day + window.earliest, day + window.latest
    still_open = np.datetime64(today) <= last
    if reason == Reason.NONE:
        if outcomes.follow_up[row] != UNKNOWN:
            return f"Outcome not known: this assessment lacks answers that the {scale.label} needs."
        if still_open:
            return f"Outcome not yet known: it needs a reassessment from {first} to {last}, or a discharge."
        return f"Outcome not known: no reassessment from {first} to {last}, and no deciding discharge."
    if reason in (Reason.IMPROVED, Reason.NOT_IMPROVED):
        later = outcomes.follow_up[row]
        why = f"the {scale.label} was {table.score[row]}, and {table.score[later]} on {table.date[later]}"
    else:
        why = f"{outcome_label(outcome, reason).lower()} on {cohort.discharges.date[outcomes.discharge[row]]}"
    return f"{verdict}: {why}." + f" It can join a reference after {last}." * bool(still_open)


def _moments(client: Ints, day: Dates) -> Ints:
    """Client and day as one sortable number. No span of days reaches from one client to the next."""
    moments: Ints = (client.astype(np.int64) << 32) + day.astype(np.int64)
    return moments


def _follow_ups(cohort: Cohort, window: FollowUp, start: Ints) -> Ints:
    """The complete assessment nearest the target day within the window; the earlier of two equally near."""
    table = cohort.assessments
    rows = np.flatnonzero((table.answered == cohort.instrument.complete) & ~np.isnat(table.date))
    if not len(rows):
        return np.full(len(start), UNKNOWN)
    moments = _moments(table.client[rows], table.date[rows])
    # Of two on one day the worse score counts, so that row order cannot matter.
    order = np.lexsort((-table.score[rows], moments))
    moments, first = np.unique(moments[order], return_index=True)
    rows = rows[order[first]]

    after = np.searchsorted(moments, start + window.target)
    nearby = np.clip([after - 1, after], 0, len(rows) - 1)
    days = moments[nearby] - start
    inside = (days >= window.earliest) & (days <= window.latest)
    best = np.where(inside, abs(days - window.target), np.inf).argmin(axis=0)
    return np.where(inside.any(axis=0), rows[np.choose(best, nearby)], UNKNOWN)


def _first_discharges(cohort: Cohort, dispositions: tuple[str, ...], start: Ints, days: int) -> Ints:
    table = cohort.discharges
    rows = np.flatnonzero(np.isin(table.disposition, dispositions) & ~np.isnat(table.date))
    if not len(rows):
        return np.full(len(start), UNKNOWN)
    moments = _moments(table.client[rows], table.date[rows])
    order = np.argsort(moments, kind="stable")
    first = order[np.searchsorted(moments[order], start).clip(max=len(rows) - 1)]
    return np.where((moments[first] >= start) & (moments[first] <= start + days), rows[first], UNKNOWN)
