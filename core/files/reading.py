"""A file's rows as a Cohort, once they have been checked against each other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Ints, Texts
from core.files.import_plan import CONFLICTS, Comparison
from core.files.matching import Matched, as_array
from core.files.parts import Part, parts_of
from core.files.problems import Fault, Problems
from core.instruments.answers import Coded, pack
from core.records.cohort import Assessments, Clients, Cohort, Discharges
from core.records.extracts import with_ends
from core.records.hashing import answer_marks, day_marks, discharge_marks, find, mixed, numbered
from core.records.identity import plain_words


@dataclass(frozen=True, eq=False)
class Reading:
    matched: Matched
    rows: Assessments  # one for each row of the grid; `client` is a place among the id column's values
    problems: Problems

    @property
    def has_ids(self) -> bool:
        return Part.CLIENT_ID in self.matched.columns

    @cached_property
    def client_ids(self) -> Texts:
        """Each row's; without an id column, its number among the rows."""
        return np.array(_ids(self.matched).codes, object)[self.rows.client]

    def with_faults(self, faults: list[Fault]) -> "Reading":
        return replace(self, problems=Problems(self.matched.grid, [*self.problems.faults, *faults]))

    def with_conflicts(self, found: Comparison) -> "Reading":
        """With the rows that disagree with a clinic as problems too."""
        faults = []
        for state in found.conflicts:
            (target, why), (rows, first) = CONFLICTS[state], self._repeats
            assessments = rows[np.isin(first, self.assessment_rows[found.assessments == state])]
            wrong = np.union1d(assessments, self.discharge_rows[found.discharges == state])
            faults.append(Fault(wrong, self.matched.columns.get(target), why))
        return self.with_faults(faults)

    @cached_property
    def cohort(self) -> Cohort:
        """The rows without a problem. A row without any answer still brings its client and discharge."""
        matched, sound = self.matched, np.flatnonzero(~self.problems.wrong)
        used = np.bincount(self.rows.client[sound], minlength=len(_ids(matched).codes)) > 0
        client = np.cumsum(used) - 1

        def detail(part: Part) -> np.ndarray:
            """From each client's first row that gives it."""
            coded, first = matched.coded(part), np.full(np.count_nonzero(used), UNKNOWN)
            rows = sound[matched.given(part)[sound]][::-1]
            first[client[self.rows.client[rows]]] = coded.rows[rows]
            return as_array(part, [*coded.codes, ""]).take(first)

        details = {part.field: detail(part) for part in parts_of(Clients) if part is not Part.CLIENT_ID}
        clients = Clients(client_id=np.array(_ids(matched).codes, object)[used], **details)
        table, ended = self._merged_repeats(), self.discharge_rows
        discharges = Discharges(
            client=client[self.rows.client[ended]],
            **{part.field: matched.array(part)[ended] for part in parts_of(Discharges)},
        )
        assessments = replace(table, client=client[table.client])
        cohort = Cohort(matched.instrument, clients, assessments, discharges, matched.synthetic, self.has_ids)
        return with_ends(cohort, detail(Part.UNTIL))

    @cached_property
    def assessment_rows(self) -> Ints:
        """For each of the cohort's assessments, its row of the grid."""
        rows, first = self._repeats
        return rows.compress(rows == first)

    @cached_property
    def discharge_rows(self) -> Ints:
        day, disposition = self.matched.array(Part.DISCHARGE_DATE), self.matched.array(Part.DISPOSITION)
        rows = np.flatnonzero(~self.problems.wrong & ~np.isnat(day) & (disposition != ""))
        marks = discharge_marks(self.rows.client[rows], day[rows], disposition[rows])
        return rows[np.sort(np.unique(marks, return_index=True)[1])]

    @property
    def repeats(self) -> int:
        """How many rows only repeat an assessment on an earlier row."""
        return len(self._repeats[0]) - len(self.assessment_rows)

    @property
    def half_discharges(self) -> int:
        """How many rows have a discharge date or a disposition, but not both."""
        day, disposition = (self.matched.given(t) for t in (Part.DISCHARGE_DATE, Part.DISPOSITION))
        return int(np.count_nonzero((day != disposition) & ~self.problems.wrong))

    @cached_property
    def _repeats(self) -> tuple[Ints, Ints]:
        """The sound rows, and for each the first row with the same assessment."""
        rows = np.flatnonzero(~self.problems.wrong)
        first, table = rows.copy(), self.rows
        places = np.flatnonzero(_shared(table.client[rows]) & (table.answered[rows] != 0))
        some = rows[places]
        marks = answer_marks(_owners(self.matched, table)[some], table.date[some], table.answers[some])
        first[places] = some[find(marks, marks)]
        return rows, first

    def _merged_repeats(self) -> Assessments:
        """Each assessment once, with whatever any of its rows says."""
        rows, first = self._repeats
        table = self.rows.take(self.assessment_rows)
        places = np.searchsorted(self.assessment_rows, first[rows != first])
        for row, place in zip(rows[rows != first].tolist(), places.tolist(), strict=True):
            table.outcome[place] = max(table.outcome[place], self.rows.outcome[row])
            table.region[place] = table.region[place] or self.rows.region[row]
            table.assessor[place] = table.assessor[place] or self.rows.assessor[row]
            table.age[place] = max(table.age[place], self.rows.age[row])
            if self.rows.note[row] not in table.note[place]:
                table.note[place] = f"{table.note[place]}\n{self.rows.note[row]}".strip()
        return table


def read_rows(matched: Matched, *, as_history: bool = True) -> Reading:
    """Unless they are a history, rows stand alone and may contradict each other."""
    instrument = matched.instrument
    rows = Assessments(
        **vars(pack(instrument, [matched.coded(item.id) for item in instrument.items])),
        client=_ids(matched).rows.astype(np.int32),
        **{part.field: matched.array(part) for part in parts_of(Assessments)},
    )
    reading = Reading(matched, rows, Problems(matched.grid, matched.faults()))
    if as_history:
        for check in (_contradictions_within_rows, _contradictions_between_rows):
            reading = reading.with_faults(list(check(matched, rows, ~reading.problems.wrong)))
    return reading


def _contradictions_within_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    def fault(wrong: Bools, target: Part, why: str) -> Fault:
        return Fault(np.flatnonzero(wrong & sound), matched.columns.get(target), why)

    unborn = matched.array(Part.BIRTH_DATE) > table.date
    yield fault(unborn, Part.BIRTH_DATE, "The birth date is after the assessment.")
    # Without its date, a discharge that should decide the outcome could not.
    undated = matched.given(Part.DISPOSITION) & ~matched.given(Part.DISCHARGE_DATE)
    yield fault(
        undated & (table.outcome == UNKNOWN), Part.DISPOSITION, "The discharge has no discharge_date."
    )
    if matched.synthetic:
        unmarked = ~matched.given(Part.SYNTHETIC)
        yield fault(
            unmarked, Part.SYNTHETIC, "This row is not marked synthetic, as others are. Keep them apart."
        )


def _contradictions_between_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    """Every row of a contradiction is wrong, so that the order of rows cannot decide it."""
    sound = sound & _shared(table.client)
    if not sound.any():
        return

    def differing(rows: Bools, groups: Bits, values: Bits | Ints, target: Part, why: str) -> Fault:
        some = np.flatnonzero(rows & sound)
        groups, values = groups[some], values[some]
        first = find(groups, groups)
        odd = np.flatnonzero(values != values[first])
        partner = np.full(len(some), UNKNOWN)  # for a group's first row, one that differs from it
        partner[first[odd]] = odd
        wrong = partner[first] != UNKNOWN
        others = some[np.where(values == values[first], partner[first], first)[wrong]]
        describe = partial(_contradiction, why, some[wrong], matched.grid.numbers[others])
        sound[some[wrong]] = False
        return Fault(some[wrong], matched.columns.get(target), describe)

    client, owner = table.client.astype(np.uint64), _owners(matched, table)
    for target, what in ((Part.NAME, "name"), (Part.BIRTH_DATE, "birth date")):
        coded = matched.coded(target)
        spellings, rows = np.unique(coded.rows[sound], return_inverse=True)
        values = np.zeros(len(table), np.int32)
        values[sound] = numbered(plain_words(coded.codes[place]) for place in spellings.tolist()).rows[rows]
        yield differing(matched.given(target), client, values, target, f"another {what} for this client id")

    assessed, day = table.answered != 0, day_marks(owner, table.date)
    answers = answer_marks(owner, table.date, table.answers)
    dated = assessed & ~np.isnat(table.date)
    yield differing(dated, day, answers, Part.CLIENT_ID, "other answers for this client on the same date")
    given = assessed & (table.outcome != UNKNOWN)
    yield differing(given, answers, table.outcome, Part.OUTCOME, "this assessment with the opposite outcome")
    placed, regions = assessed & (table.region != ""), numbered(table.region).rows
    yield differing(placed, answers, regions, Part.REGION, "this assessment in another region")
    left, disposition = matched.array(Part.DISCHARGE_DATE), matched.array(Part.DISPOSITION)
    ended, how = ~np.isnat(left) & (disposition != ""), numbered(disposition).rows
    yield differing(
        ended, day_marks(owner, left), how, Part.DISPOSITION, "this discharge with another disposition"
    )


def _contradiction(what: str, rows: Ints, others: Ints, row: int) -> str:
    return f"Row {others[np.searchsorted(rows, row)]} has {what}."


def _ids(matched: Matched) -> Coded:
    if Part.CLIENT_ID in matched.columns:
        return matched.coded(Part.CLIENT_ID)
    return Coded([str(row) for row in range(1, len(matched.grid) + 1)], np.arange(len(matched.grid)))


def _owners(matched: Matched, table: Assessments) -> Bits:
    """Rows are compared with each other only where these are equal."""
    return mixed(table.client.astype(np.uint64), matched.coded(Part.SAME_DAY).rows)


def _shared(client: Ints) -> Bools:
    return np.asarray(np.bincount(client)[client] > 1)
