"""A file's rows as a Cohort, once they have been checked against each other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Dates, Ints, Texts
from core.files.hashing import answer_marks, day_marks, discharge_marks, find, mixed, numbered
from core.files.headings import SAME_DAY, SYNTHETIC
from core.files.import_plan import CONFLICTS, Comparison
from core.files.matching import Matched
from core.files.problems import Fault, Problems
from core.instruments.answers import Coded, pack
from core.records.cohort import Assessments, Clients, Cohort, Discharges
from core.records.identity import plain_words


@dataclass(frozen=True, eq=False)
class Reading:
    matched: Matched
    rows: Assessments  # one for each row of the grid; `client` is a place among the id column's values
    problems: Problems

    @property
    def has_ids(self) -> bool:
        return ":client_id" in self.matched.columns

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

        def detail(target: str, dtype: str) -> np.ndarray:
            """From each client's first row that gives it."""
            coded, first = matched.coded(target), np.full(np.count_nonzero(used), UNKNOWN)
            rows = sound[_given(coded)[sound]][::-1]
            first[client[self.rows.client[rows]]] = coded.rows[rows]
            return np.array([*coded.codes, ""], dtype).take(first)

        ids = np.array(_ids(matched).codes, object)[used]
        clients = Clients(ids, detail(":name", "O"), detail(":birth_date", "M8[D]"), detail(":sex", "O"))
        table, ended = self._merged_repeats(), self.discharge_rows
        discharges = Discharges(
            client[self.rows.client[ended]],
            _dates(matched, ":discharge_date")[ended],
            _texts(matched, ":disposition")[ended],
        )
        assessments = replace(table, client=client[table.client])
        return Cohort(matched.instrument, clients, assessments, discharges, matched.synthetic, self.has_ids)

    @cached_property
    def assessment_rows(self) -> Ints:
        """For each of the cohort's assessments, its row of the grid."""
        rows, first = self._repeats
        return rows.compress(rows == first)

    @cached_property
    def discharge_rows(self) -> Ints:
        day, disposition = _dates(self.matched, ":discharge_date"), _texts(self.matched, ":disposition")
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
        day, disposition = (_given(self.matched.coded(t)) for t in (":discharge_date", ":disposition"))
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
            if self.rows.note[row] not in table.note[place]:
                table.note[place] = f"{table.note[place]}\n{self.rows.note[row]}".strip()
        return table


def read_rows(matched: Matched, *, as_history: bool = True) -> Reading:
    """Unless they are a history, rows stand alone and may contradict each other."""
    instrument, outcome = matched.instrument, matched.coded(":outcome")
    rows = Assessments(
        **vars(pack(instrument, [matched.coded(item.id) for item in instrument.items])),
        client=_ids(matched).rows.astype(np.int32),
        region=_texts(matched, ":region"),
        date=_dates(matched, ":assessment_date"),
        outcome=np.array([int(code or UNKNOWN) for code in outcome.codes], np.int8)[outcome.rows],
        note=_texts(matched, ":note"),
    )
    reading = Reading(matched, rows, Problems(matched.grid, matched.faults()))
    if as_history:
        for check in (_contradictions_within_rows, _contradictions_between_rows):
            reading = reading.with_faults(list(check(matched, rows, ~reading.problems.wrong)))
    return reading


def _contradictions_within_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    def fault(wrong: Bools, target: str, why: str) -> Fault:
        return Fault(np.flatnonzero(wrong & sound), matched.columns.get(target), why)

    unborn = _dates(matched, ":birth_date") > table.date
    yield fault(unborn, ":birth_date", "The birth date is after the assessment.")
    # Without its date, a discharge that should decide the outcome could not.
    undated = _given(matched.coded(":disposition")) & ~_given(matched.coded(":discharge_date"))
    yield fault(undated & (table.outcome == UNKNOWN), ":disposition", "The discharge has no discharge_date.")
    if matched.synthetic:
        unmarked = ~_given(matched.coded(f":{SYNTHETIC}"))
        yield fault(
            unmarked, f":{SYNTHETIC}", "This row is not marked synthetic, as others are. Keep them apart."
        )


def _contradictions_between_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    """Every row of a contradiction is wrong, so that the order of rows cannot decide it."""
    sound = sound & _shared(table.client)
    if not sound.any():
        return

    def differing(rows: Bools, groups: Bits, values: Bits | Ints, target: str, why: str) -> Fault:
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
    for target, what in ((":name", "name"), (":birth_date", "birth date")):
        coded = matched.coded(target)
        spellings, rows = np.unique(coded.rows[sound], return_inverse=True)
        values = np.zeros(len(table), np.int32)
        values[sound] = numbered(plain_words(coded.codes[place]) for place in spellings.tolist()).rows[rows]
        yield differing(_given(coded), client, values, target, f"another {what} for this client id")

    assessed, day = table.answered != 0, day_marks(owner, table.date)
    answers = answer_marks(owner, table.date, table.answers)
    dated = assessed & ~np.isnat(table.date)
    yield differing(dated, day, answers, ":client_id", "other answers for this client on the same date")
    given = assessed & (table.outcome != UNKNOWN)
    yield differing(given, answers, table.outcome, ":outcome", "this assessment with the opposite outcome")
    placed, regions = assessed & (table.region != ""), numbered(table.region).rows
    yield differing(placed, answers, regions, ":region", "this assessment in another region")
    left, disposition = _dates(matched, ":discharge_date"), _texts(matched, ":disposition")
    ended, how = ~np.isnat(left) & (disposition != ""), numbered(disposition).rows
    yield differing(
        ended, day_marks(owner, left), how, ":disposition", "this discharge with another disposition"
    )


def _contradiction(what: str, rows: Ints, others: Ints, row: int) -> str:
    return f"Row {others[np.searchsorted(rows, row)]} has {what}."


def _ids(matched: Matched) -> Coded:
    if ":client_id" in matched.columns:
        return matched.coded(":client_id")
    return Coded([str(row) for row in range(1, len(matched.grid) + 1)], np.arange(len(matched.grid)))


def _owners(matched: Matched, table: Assessments) -> Bits:
    """Rows are compared with each other only where these are equal."""
    return mixed(table.client.astype(np.uint64), matched.coded(f":{SAME_DAY}").rows)


def _shared(client: Ints) -> Bools:
    return np.asarray(np.bincount(client)[client] > 1)


def _given(coded: Coded) -> Bools:
    return np.fromiter(map(bool, coded.codes), bool, len(coded.codes))[coded.rows]


def _texts(matched: Matched, target: str) -> Texts:
    codes, rows = matched.coded(target)
    return np.array(codes, object)[rows]


def _dates(matched: Matched, target: str) -> Dates:
    codes, rows = matched.coded(target)
    return np.array(codes, "M8[D]")[rows]
