"""Cases: the past clients who vote. Each has one vote, their baseline."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Columns, Dates, Floats, Ints, Texts, factorize, in_batches
from core.records.cohort import Cohort
from core.records.matching.hashing import digest, scramble
from core.records.outcomes import Line, Outcomes, derive_outcomes
from core.records.validity import impossible

TOP_AGE = 90  # anyone older counts as this, since they are so few that their age could name them
Span = tuple[date, date]  # both ends included


@dataclass(frozen=True, eq=False)
class Cases(Columns):
    """In an order that depends on neither the source's row order nor the outcome."""

    client: Ints  # a row of the cohort's Clients
    pattern: Bits
    outcome: Bools
    reason: Ints
    answers: NDArray[np.bytes_]
    region: Texts
    date: Dates
    age: Floats  # in whole years; NaN where unknown
    assessor: Texts
    score: Ints  # UNKNOWN without a scale
    later_score: Ints  # at the follow-up; UNKNOWN where there was none
    later_answers: NDArray[np.bytes_]  # empty where there was none

    @property
    def base_rate(self) -> Fraction:
        return Fraction(int(np.count_nonzero(self.outcome)), len(self))


class LeftOut(StrEnum):
    """Why a client is no case. The first that applies is given. Saved runs store these names."""

    OPTED_OUT = auto()
    IMPOSSIBLE = auto()
    INCOMPLETE = auto()
    UNDATED = auto()
    OUTSIDE_DATES = auto()
    TOO_RECENT = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, eq=False)
class Baselines:
    """One row for each client who was ever assessed."""

    row: Ints  # of Assessments: the baseline or, for want of a complete assessment, their earliest
    left_out: Ints  # a place in LeftOut, or UNKNOWN for a case
    outcomes: Outcomes  # by row of Assessments, but derived only for these

    def left_out_as(self, *reasons: LeftOut) -> Ints:
        """The rows of those who are no case for one of these reasons."""
        return self.row[np.isin(self.left_out, list(map(list(LeftOut).index, reasons)))]


class Census(Struct, frozen=True):
    """Who became a case and who did not. Each client who was ever assessed counts once."""

    assessments: int
    cases: int
    positive: int
    decided: dict[Line, int]  # numbers of cases
    left_out: dict[LeftOut, int]  # only the reasons that occur
    until: Span | None  # the first and last end of the records, of those whose outcome is derived

    @property
    def clients(self) -> int:
        return self.cases + sum(self.left_out.values())

    @property
    def bounds(self) -> tuple[Fraction, Fraction]:
        """The base rate if every unknown outcome were negative, and if every one were positive."""
        unknown = self.left_out.get(LeftOut.UNKNOWN, 0)
        everyone = self.cases + unknown
        return Fraction(self.positive, everyone), Fraction(self.positive + unknown, everyone)


class Selection(NamedTuple):
    cases: Cases
    census: Census
    awaiting: Cases  # those who would be cases if their outcome counted; their `outcome` means nothing


def select_cases(cohort: Cohort, today: date, within: Span | None = None) -> Selection:
    """`within` keeps only the clients whose baseline is of those dates."""
    chosen = baselines(cohort, today, within)
    table, outcomes = cohort.assessments, chosen.outcomes
    rows = chosen.row[chosen.left_out == UNKNOWN]
    cases = _cases_at(cohort, outcomes, rows[_blind_order(cohort, rows, outcomes)])
    lines = np.bincount(outcomes.line[rows], minlength=len(Line)).tolist()
    left = np.bincount(chosen.left_out[chosen.left_out != UNKNOWN]).tolist()
    derived = chosen.row[(outcomes.line[chosen.row] != Line.GIVEN) & ~np.isnat(table.date[chosen.row])]
    ends = cohort.complete_to(today)[table.client[derived]]
    census = Census(
        assessments=int(np.count_nonzero(table.assessed)),
        cases=len(cases),
        positive=int(np.count_nonzero(cases.outcome)),
        decided={line: lines[line] for line in Line if line is not Line.UNKNOWN},
        left_out={why: count for why, count in zip(LeftOut, left, strict=False) if count},
        until=(ends.min().item(), ends.max().item())
        if len(ends) and cohort.instrument.outcome.follow_up
        else None,
    )
    awaiting = _cases_at(cohort, outcomes, chosen.left_out_as(LeftOut.TOO_RECENT, LeftOut.UNKNOWN))
    return Selection(cases, census, awaiting)


def baselines(cohort: Cohort, today: date, within: Span | None = None) -> Baselines:
    """Each client's earliest complete assessment with an outcome given outright, or else their earliest.

    If its outcome is unknown, no later one stands in for it: most gains come early.
    """
    table = cohort.assessments
    complete = table.answered == cohort.instrument.complete
    rows = _earliest(cohort, np.flatnonzero(table.assessed), np.where(complete, table.outcome == UNKNOWN, 2))
    outcomes = derive_outcomes(cohort, today, rows)
    rows = _one_each(cohort, rows, outcomes.outcome)
    day, (first, last) = table.date[rows], np.array(within or (None, None), "M8[D]")
    opted_out = np.zeros(len(cohort.clients), bool) if cohort.opted_out is None else cohort.opted_out
    reasons = {
        LeftOut.OPTED_OUT: opted_out[table.client[rows]],
        LeftOut.IMPOSSIBLE: impossible(cohort)[table.client[rows]],
        LeftOut.INCOMPLETE: ~complete[rows],
        LeftOut.UNDATED: np.isnat(day) & bool(within),
        LeftOut.OUTSIDE_DATES: (day < first) | (day > last),
        LeftOut.TOO_RECENT: outcomes.pending[rows],
        LeftOut.UNKNOWN: outcomes.outcome[rows] == UNKNOWN,
    }
    left_out = np.select([reasons[why] for why in LeftOut], range(len(LeftOut)), UNKNOWN)
    return Baselines(rows, left_out, outcomes)


def _cases_at(cohort: Cohort, outcomes: Outcomes, rows: Ints) -> Cases:
    table, later = cohort.assessments, outcomes.follow_up[rows]
    followed = later != UNKNOWN
    later_answers = np.zeros(len(rows), table.answers.dtype if followed.any() else "S1")
    later_answers[followed] = table.answers[later[followed]]
    return Cases(
        client=table.client[rows],
        pattern=table.present[rows],
        outcome=outcomes.outcome[rows] == 1,
        reason=outcomes.reason[rows],
        answers=table.answers[rows],
        region=table.region[rows],
        date=table.date[rows],
        age=cohort.ages(rows),
        assessor=table.assessor[rows],
        score=table.score[rows],
        later_score=np.where(later == UNKNOWN, np.int16(UNKNOWN), table.score[later]),
        later_answers=later_answers,
    )


def _earliest(cohort: Cohort, rows: Ints, rank: Ints) -> Ints:
    """Each client's earliest among their `rows` of the lowest rank. Undated ones come last."""
    table, never = cohort.assessments, np.int64(2**31 - 1)
    client, day = table.client[rows], table.date[rows]
    order = (rank[rows].astype(np.int64) << 32) + np.where(np.isnat(day), never, day.view(np.int64))
    first = np.full(len(cohort.clients), np.iinfo(np.int64).max)
    np.minimum.at(first, client, order)
    earliest: Ints = rows[order == first[client]]
    return earliest


def _one_each(cohort: Cohort, rows: Ints, outcome: Ints) -> Ints:
    """A client with several gets one by its content, so that row order cannot matter."""
    table = cohort.assessments
    alone = np.bincount(table.client[rows])[table.client[rows]] == 1
    tied = rows[~alone]
    tied = tied[np.lexsort((outcome[tied], table.answers[tied], table.client[tied]))]
    return np.concatenate([rows[alone], tied[np.unique(table.client[tied], return_index=True)[1]]])


def _blind_order(cohort: Cohort, rows: Ints, outcomes: Outcomes) -> Ints:
    """Shuffle by the answers alone, so that a de-identified export gives the same order as its clinic.

    Cases with the very same answers are told apart first by what such an export keeps, and shuffled too.
    """
    table = cohort.assessments

    def digests(some: Ints) -> Bits:
        return in_batches(lambda batch: digest(table.answers[batch]), some)

    content = digests(rows)
    order = np.argsort(content)
    twins = np.flatnonzero(content[order][1:] == content[order][:-1])
    places = np.union1d(twins, twins + 1)
    tied = rows[order[places]]
    people, later = table.client[tied], outcomes.follow_up[tied]
    sex, region = factorize(cohort.clients.sex[people])[1], factorize(table.region[tied])[1]
    keys = (
        cohort.clients.birth_date[people],
        table.date[tied],
        np.where(later == UNKNOWN, np.uint64(0), digests(later)),
        outcomes.reason[tied],
        np.minimum(cohort.ages(tied), TOP_AGE),
        sex,
        outcomes.outcome[tied],
        table.date[tied].astype("M8[Y]"),
        region,
        content[order[places]],
    )
    order[places] = order[places][np.lexsort(keys)]
    return order[np.argsort(scramble(np.arange(len(rows), dtype=np.uint64) + 1))]
