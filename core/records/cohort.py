"""Everything known about a set of clients. A cohort file, the demo and a clinic all load as this."""

from dataclasses import dataclass

from core.columns import Columns, Dates, Ints, Texts
from core.instruments.answers import Packed
from core.instruments.instrument import Instrument

SEXES = {"": "Not recorded", "F": "Female", "M": "Male", "X": "Other"}


@dataclass(frozen=True, eq=False)
class Clients(Columns):
    client_id: Texts
    name: Texts
    birth_date: Dates
    sex: Texts


@dataclass(frozen=True, eq=False)
class Assessments(Packed):
    client: Ints  # a row of Clients
    region: Texts
    date: Dates
    outcome: Ints  # given outright: 1, 0 or UNKNOWN
    note: Texts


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
