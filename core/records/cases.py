"""Cases: the past clients who vote. Each has one vote, their earliest complete assessment with an outcome."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Columns, Dates, Ints, Texts, factorize
from core.records.cohort import Cohort
from core.records.hashing import digest, scramble
from core.records.outcomes import derive_outcomes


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

    @property
    def base_rate(self) -> Fraction:
        return Fraction(int(np.count_nonzero(self.outcome)), len(self))


@dataclass(frozen=True)
class Census:
    """Who became a case and who did not. Each client counts once, under the furthest step they reached."""

    clients: int
    assessments: int
    cases: int
    positive: int
    incomplete: int
    unknown_outcome: int
    too_recent: int

    @property
    def left_out(self) -> dict[str, int]:
        """Numbers of clients by reason; only the reasons that occur."""
        reasons = {
            "no complete assessment": self.incomplete,
            "outcome not known": self.unknown_outcome,
            "follow-up window still open": self.too_recent,
        }
        return {reason: count for reason, count in reasons.items() if count}


def select_cases(cohort: Cohort, today: date) -> tuple[Cases, Census]:
    """The cohort's cases. Clients without any assessment are not counted at all."""
    table = cohort.assessments
    outcomes = derive_outcomes(cohort, today)
    complete = table.answered == cohort.instrument.complete

    rows = _earliest(cohort, np.flatnonzero(complete & outcomes.settled), outcomes.outcome)
    rows = rows[_blind_order(cohort, rows, outcomes.outcome)]
    cases = Cases(
        client=table.client[rows],
        pattern=table.present[rows],
        outcome=outcomes.outcome[rows] == 1,
        reason=outcomes.reason[rows],
        answers=table.answers[rows],
        region=table.region[rows],
        date=table.date[rows],
    )

    assessed, with_complete, with_outcome = (
        int(np.count_nonzero(np.bincount(clients)))
        for clients in (
            table.client[table.answered != 0],
            table.client[complete],
            table.client[complete & (outcomes.outcome != UNKNOWN)],
        )
    )
    return cases, Census(
        clients=assessed,
        assessments=int(np.count_nonzero(table.answered)),
        cases=len(cases),
        positive=int(np.count_nonzero(cases.outcome)),
        incomplete=assessed - with_complete,
        unknown_outcome=with_complete - with_outcome,
        too_recent=with_outcome - len(cases),
    )


def _earliest(cohort: Cohort, rows: Ints, outcome: Ints) -> Ints:
    """Each client's earliest among `rows`. Undated ones come last, and content settles a tie."""
    table = cohort.assessments
    alone = np.bincount(table.client[rows])[table.client[rows]] == 1
    rest = rows[~alone]
    rest = rest[np.lexsort((outcome[rest], table.answers[rest], table.date[rest], table.client[rest]))]
    return np.concatenate([rows[alone], rest[np.unique(table.client[rest], return_index=True)[1]]])


def _blind_order(cohort: Cohort, rows: Ints, outcome: Ints) -> Ints:
    """Shuffle by the answers alone, so that a renumbered export gives the same order as its clinic.

    Cases with the very same answers are told apart by all else that we know, and then shuffled too.
    """
    table = cohort.assessments
    content = digest(table.answers[rows])
    order = np.argsort(content)
    twins = np.flatnonzero(content[order][1:] == content[order][:-1])
    places = np.union1d(twins, twins + 1)
    tied = rows[order[places]]
    people = table.client[tied]
    sex, region = factorize(cohort.clients.sex[people])[1], factorize(table.region[tied])[1]
    keys = (
        cohort.clients.birth_date[people],
        sex,
        outcome[tied],
        table.date[tied],
        region,
        content[order[places]],
    )
    order[places] = order[places][np.lexsort(keys)]
    return order[np.argsort(scramble(np.arange(len(rows), dtype=np.uint64) + 1))]
