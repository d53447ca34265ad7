"""What makes a history possible: nothing is dated before a birth or after a death.

A file's rows, an import, a merge and the window are all held to this.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.columns import Bools, Dates, Ints
from core.records.cohort import Assessments, Cohort, Discharges
from core.records.episodes import deaths


class Flaw(IntEnum):
    NONE = 0
    BEFORE_BIRTH = 1
    AFTER_DEATH = 2


@dataclass(frozen=True)
class Contradiction:
    """A record that cannot be, and the birth or the death that says so."""

    flaw: Flaw
    is_assessment: bool  # or else a discharge
    row: int
    day: np.datetime64
    limit: np.datetime64

    def __str__(self) -> str:
        record = "An assessment" if self.is_assessment else "A discharge"
        if self.flaw is Flaw.BEFORE_BIRTH:
            return f"{record} on {self.day} is before the client was born, on {self.limit}."
        return f"{record} on {self.day} is after the client died, on {self.limit}."


def flaws(day: Dates, born: Dates, died: Dates) -> Ints:
    """A Flaw for each day. What is not known contradicts nothing."""
    return np.select([day < born, day > died], [Flaw.BEFORE_BIRTH, Flaw.AFTER_DEATH], Flaw.NONE)


def count_flaws(born: Dates, died: Dates, records: Iterable[tuple[Ints, Dates]]) -> Ints:
    """For each client, among tables of records that are given by their clients and days."""
    counts = np.zeros(len(born), np.intp)
    for client, day in records:
        np.add.at(counts, client[flaws(day, born[client], died[client]) != Flaw.NONE], 1)
    return counts


def contradictions(cohort: Cohort) -> dict[int, list[Contradiction]]:
    """By client, for those who have any; the earliest first."""
    born, died, table = cohort.clients.birth_date, deaths(cohort), cohort.assessments
    found: dict[int, list[Contradiction]] = {}
    both: tuple[Assessments | Discharges, ...] = (table, cohort.discharges)
    for records in both:
        flaw = flaws(records.date, born[records.client], died[records.client])
        if records is table:
            flaw[~table.assessed] = Flaw.NONE
        for row in np.flatnonzero(flaw).tolist():
            client = int(records.client[row])
            limit = born[client] if flaw[row] == Flaw.BEFORE_BIRTH else died[client]
            each = Contradiction(Flaw(flaw[row]), records is table, row, records.date[row], limit)
            found.setdefault(client, []).append(each)
    return {client: sorted(each, key=lambda c: c.day) for client, each in found.items()}


def impossible(cohort: Cohort) -> Bools:
    """For each client, whether their history needs correction."""
    wrong = np.zeros(len(cohort.clients), bool)
    wrong[list(contradictions(cohort))] = True
    return wrong
