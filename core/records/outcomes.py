"""What became of a client after an assessment, and why we say so."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum

import numpy as np

from core.columns import UNKNOWN, Bools, Columns, Ints, in_batches
from core.instruments.instrument import Disposition, FollowUp
from core.records.cohort import Cohort
from core.records.episodes import moments

_NEVER = 2**62


class Line(IntEnum):
    """The lines of the rule in `derive_outcomes`. Runs store these numbers, and reports show them."""

    GIVEN = 0
    LOST_EARLY = 1  # died or entered long-term care by the target day, or before the follow-up
    IMPROVED = 2
    LOST_LATE = 3  # died or entered long-term care by the window's end
    STAYED_HOME = 4  # discharged home by the window's end, and not assessed again by then
    NOT_IMPROVED = 5
    UNKNOWN = 6


POSITIVE_LINES = (Line.IMPROVED, Line.STAYED_HOME)


class Reason(IntEnum):
    """What happened. Published references store these numbers."""

    NONE = 0
    GIVEN = 1
    IMPROVED = 2
    NOT_IMPROVED = 3
    HOME = 4
    LONG_TERM_CARE = 5
    DIED = 6
    OTHER = 7
    # NOT_IMPROVED, told apart for a voter whose later score is known.
    SAME = 8
    WORSE = 9


@dataclass(frozen=True, eq=False)
class Outcomes(Columns):
    """One row for each assessment."""

    outcome: Ints  # 1, 0 or UNKNOWN
    line: Ints  # a Line
    reason: Ints  # a Reason
    follow_up: Ints  # a row of Assessments, or UNKNOWN
    discharge: Ints  # the row of Discharges that decided it, or UNKNOWN
    # The records end before the window does. Deaths and discharges are known sooner than other outcomes,
    # and would skew the base rate.
    pending: Bools

    @property
    def settled(self) -> Bools:
        return np.asarray((self.outcome != UNKNOWN) & ~self.pending)


@dataclass(frozen=True)
class Outcome:
    """One assessment's, with the facts behind it."""

    positive: bool | None
    line: Line
    reason: Reason
    window: tuple[date, date] | None  # the first and last day for a follow-up
    until: date  # the end of the client's records
    score: int
    later_score: int
    follow_up: date | None
    discharge: date | None


def derive_outcomes(cohort: Cohort, today: date, only: Ints | None = None) -> Outcomes:
    """An outcome given outright stands. Otherwise the rule decides, counting days from the assessment.

    With `only`, nothing is derived for any other row.
    """
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    given = table.outcome != UNKNOWN
    found = Outcomes(
        outcome=table.outcome.astype(np.int8),
        line=np.where(given, np.int8(Line.GIVEN), np.int8(Line.UNKNOWN)),
        reason=np.where(given, np.int8(Reason.GIVEN), np.int8(Reason.NONE)),
        follow_up=np.full(len(table), UNKNOWN, np.int32),
        discharge=np.full(len(table), UNKNOWN, np.int32),
        pending=np.zeros(len(table), bool),
    )
    visits = np.flatnonzero(table.assessed & ~np.isnat(table.date))
    if window is None or not len(visits):
        return found
    # In order of client and day, which also makes each search below a short step from the last.
    # Of two on one day the worse score counts, so that row order cannot matter.
    scale, seen = cohort.instrument.scale, moments(table.client[visits], table.date[visits])
    assert scale, "an instrument with a window has one"
    order = np.lexsort((scale.gain(0, table.score[visits]), seen))
    visits, seen = visits[order], seen[order]
    scored = table.score[visits] != UNKNOWN
    wanted = slice(None) if only is None else np.isin(visits, only, kind="table")
    rows, start = visits[wanted], seen[wanted]
    # The forecast reads the follow-up, even where the outcome was given.
    found.follow_up[rows] = _follow_ups(visits[scored], seen[scored], start, window)

    rows, start = rows[~given[rows]], start[~given[rows]]
    later = found.follow_up[rows]
    followed, score = later != UNKNOWN, table.score[rows]
    later_at = np.where(followed, moments(table.client[rows], table.date[later]), start)
    target, end = start + window.target, start + window.latest
    lost, lost_at = _first_discharge(cohort, window.negative_dispositions, start)
    last_seen = seen[np.searchsorted(seen, end, "right") - 1]
    home, home_at = _first_discharge(cohort, window.positive_dispositions, last_seen)
    reasons = _reasons(cohort, window.positive_dispositions + window.negative_dispositions)
    improved = followed & cohort.instrument.improved(score, table.score[later])
    # Where each line applies, with its reason and the discharge that decides. The first that applies wins.
    rule: dict[Line, tuple[Bools, Ints | int, Ints | int]] = {
        Line.LOST_EARLY: ((lost_at <= target) | (lost_at < later_at), reasons[lost], lost),
        Line.IMPROVED: (improved, Reason.IMPROVED, UNKNOWN),
        # Without a score of its own it may have improved, and so the lines below cannot decide.
        Line.UNKNOWN: (followed & (score == UNKNOWN), Reason.NONE, UNKNOWN),
        Line.LOST_LATE: (lost_at <= end, reasons[lost], lost),
        Line.STAYED_HOME: (home_at <= end, reasons[home], home),
        Line.NOT_IMPROVED: (followed, Reason.NOT_IMPROVED, UNKNOWN),
    }
    applies, reason, discharge = zip(*rule.values(), strict=True)
    found.line[rows] = line = np.select(applies, list(rule), Line.UNKNOWN)
    found.outcome[rows] = np.where(line == Line.UNKNOWN, UNKNOWN, np.isin(line, POSITIVE_LINES))
    found.reason[rows] = np.select(applies, reason, Reason.NONE)
    found.discharge[rows] = np.select(applies, discharge, UNKNOWN)
    found.pending[rows] = table.date[rows] + window.latest > cohort.complete_to(today)[table.client[rows]]
    return found


def outcome_of(cohort: Cohort, outcomes: Outcomes, row: int, today: date) -> Outcome:
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    day, later, discharge = table.date[row], outcomes.follow_up[row], outcomes.discharge[row]
    return Outcome(
        positive=None if outcomes.outcome[row] == UNKNOWN else bool(outcomes.outcome[row]),
        line=Line(outcomes.line[row]),
        reason=Reason(outcomes.reason[row]),
        window=((day + window.earliest).item(), (day + window.latest).item())
        if window and day.item()
        else None,
        until=cohort.complete_to(today)[table.client[row]].item(),
        score=int(table.score[row]),
        later_score=UNKNOWN if later == UNKNOWN else int(table.score[later]),
        follow_up=None if later == UNKNOWN else table.date[later].item(),
        discharge=None if discharge == UNKNOWN else cohort.discharges.date[discharge].item(),
    )


def _follow_ups(rows: Ints, seen: Ints, start: Ints, window: FollowUp) -> Ints:
    """Of `rows`, seen at these sorted moments, the nearest to the target day; the earlier of two as near."""
    if not len(rows):
        return np.full(len(start), UNKNOWN)
    first = np.diff(seen, prepend=seen[0] - 1) > 0
    rows, seen = rows[first], seen[first]

    def nearest(start: Ints) -> Ints:
        after = np.searchsorted(seen, start + window.target)
        nearby = np.clip([after - 1, after], 0, len(rows) - 1)
        days = seen[nearby] - start
        off = np.where((days >= window.earliest) & (days <= window.latest), abs(days - window.target), _NEVER)
        return np.where(off.min(axis=0) < _NEVER, rows[np.where(off[0] <= off[1], *nearby)], UNKNOWN)

    return in_batches(nearest, start)


def _first_discharge(cohort: Cohort, dispositions: tuple[Disposition, ...], start: Ints) -> tuple[Ints, Ints]:
    """The row and moment of the first such discharge from `start` on. It may be a later client's."""
    ended = cohort.discharges
    rows = np.flatnonzero(np.isin(ended.disposition, dispositions) & (ended.disposition != "hospital"))
    left = moments(ended.client[rows], ended.date[rows])
    order = np.lexsort((ended.disposition[rows] != "died", left))
    first = np.searchsorted(left[order], start)
    return np.append(rows[order], UNKNOWN)[first], np.append(left[order], _NEVER)[first]


def _reasons(cohort: Cohort, dispositions: tuple[Disposition, ...]) -> Ints:
    """The Reason that each discharge would give, and one spare entry for UNKNOWN to index."""
    reasons = np.zeros(len(cohort.discharges) + 1, np.int8)
    for name in set(dispositions) - {"hospital"}:
        reasons[:-1][cohort.discharges.disposition == name] = Reason[name.upper()]
    return reasons
