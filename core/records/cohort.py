"""Everything known about a set of clients. A cohort file, the demo and a clinic all load as this."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from core.columns import UNKNOWN, Bools, Columns, Dates, Floats, Ints, Texts, in_batches
from core.instruments.answers import Packed
from core.instruments.instrument import Instrument

OLDEST = 125  # years
SEXES = ("", "F", "M", "X")


@dataclass(frozen=True, eq=False)
class Clients(Columns):
    client_id: Texts
    name: Texts
    birth_date: Dates
    sex: Texts


@dataclass(frozen=True, eq=False)
class AssessmentFacts(Columns):
    """All that is known of an assessment, besides its client and its answers."""

    region: Texts
    date: Dates
    outcome: Ints  # given outright: 1, 0 or UNKNOWN
    note: Texts
    assessor: Texts
    age: Ints  # in whole years as a file stated it, or UNKNOWN; see `Cohort.ages`

    @staticmethod
    def blank(size: int) -> "AssessmentFacts":
        return AssessmentFacts(
            region=np.full(size, "", object),
            date=np.full(size, "NaT", "M8[D]"),
            outcome=np.full(size, UNKNOWN, np.int8),
            note=np.full(size, "", object),
            assessor=np.full(size, "", object),
            age=np.full(size, UNKNOWN, np.int16),
        )


@dataclass(frozen=True, eq=False)
class Assessments(AssessmentFacts, Packed):
    client: Ints  # a row of Clients


@dataclass(frozen=True, eq=False)
class Discharges(Columns):
    client: Ints  # a row of Clients
    date: Dates
    disposition: Texts


@dataclass(frozen=True, eq=False)
class Cohort:
    instrument: Instrument
    clients: Clients
    assessments: Assessments  # from a file, in the file's order
    discharges: Discharges
    synthetic: bool = False
    # False where the ids are only row numbers, and so name nobody outside their own file.
    has_ids: bool = True
    # For each client, the day up to which their records are complete. NaT, or None for all, is today.
    until: Dates | None = None
    opted_out: Bools | None = None  # for each client, of being anyone's neighbour; only a clinic knows

    def without(self, clients: Bools) -> "Cohort":
        """The others' rows keep their order."""
        return self.of(~clients)

    def ending(self, day: date | None) -> "Cohort":
        """As an extract that ends on this day."""
        return replace(self, until=np.full(len(self.clients), day, "M8[D]"))

    def of(self, clients: Bools) -> "Cohort":
        """All that is known of these clients alone."""
        place, table, ended = np.cumsum(clients) - 1, self.assessments, self.discharges
        table, ended = table.take(clients[table.client]), ended.take(clients[ended.client])
        return replace(
            self,
            clients=self.clients.take(clients),
            assessments=replace(table, client=place[table.client]),
            discharges=replace(ended, client=place[ended.client]),
            until=None if self.until is None else self.until[clients],
            opted_out=None if self.opted_out is None else self.opted_out[clients],
        )

    def complete_to(self, today: date) -> Dates:
        """`until`, with today filled in."""
        now = np.full(len(self.clients), today, "M8[D]")
        return now if self.until is None else np.fmin(self.until, now)

    def ages(self, rows: Ints | slice = slice(None)) -> Floats:
        """In whole years at these assessments: as stated, or else from the birth date. NaN where unknown."""
        table = self.assessments
        stated, born = table.age[rows], self.clients.birth_date[table.client[rows]]
        return np.where(stated == UNKNOWN, in_batches(age_on, table.date[rows], born), stated)


def age_on(day: Dates, born: Dates) -> Floats:
    """Whole years; NaN without either date."""

    def in_months(days: Dates) -> Floats:
        month = days.astype("M8[M]")
        return np.asarray(month.view(np.int64) + (days - month) / np.timedelta64(32, "D"))

    return np.asarray((in_months(day) - in_months(born)) // 12)


def age_at(day: date | None, born: date | None) -> int | None:
    years = age_on(*np.array([day, born], "M8[D]")[:, None]).item()
    return int(years) if years >= 0 else None
