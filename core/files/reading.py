"""A file's rows as a Cohort, once they have been checked against each other."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from core.columns import UNKNOWN, Ints, Texts
from core.files.import_plan import CONFLICTS, Comparison
from core.files.matching import Matched, as_array
from core.files.parts import Part, parts_of
from core.files.problems import Fault, Problems
from core.files.rows.contradictions import between_rows, impossible_rows, shared, within_rows
from core.files.rows.gathering import gather_answers, gather_details
from core.files.rows.ids import respellings, strays
from core.instruments.answers import pack
from core.records.cohort import Assessments, Clients, Cohort, Discharges
from core.records.extracts import with_ends
from core.records.matching.hashing import answer_hashes, discharge_hashes, find
from core.records.matching.sameness import ASSESSMENT, completed
from core.records.validity import contradictions


@dataclass(frozen=True, eq=False)
class Reading:
    matched: Matched
    rows: Assessments  # one for each row of the grid; `client` is a place among the id column's values
    problems: Problems
    gathered: int = 0  # rows without answers that add to another row's assessment
    until: date | None = None  # the day on which the extract ends, where the user has said

    @property
    def has_ids(self) -> bool:
        return Part.CLIENT_ID in self.matched.columns

    @cached_property
    def client_ids(self) -> Texts:
        """Each row's; without an id column, its number among the rows."""
        return np.array(self.matched.ids.codes, object)[self.rows.client]

    def with_faults(self, faults: list[Fault]) -> "Reading":
        return replace(self, problems=Problems(self.matched.grid, [*self.problems.faults, *faults]))

    def with_impossible_histories(self) -> "Reading":
        """All of such a client's rows are wrong: what is left without some would give a false outcome."""
        if not (found := contradictions(self.cohort)):
            return self
        sound = np.flatnonzero(~self.problems.wrong)
        client = np.unique(self.rows.client[sound], return_inverse=True)[1]  # as the cohort numbers them
        rows = {
            int((self.assessment_rows if each.is_assessment else self.discharge_rows)[each.row]): each
            for of_client in found.values()
            for each in of_client
        }
        return self.with_faults(impossible_rows(self.matched, rows, sound[np.isin(client, list(found))]))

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
        used = np.bincount(self.rows.client[sound], minlength=len(matched.ids.codes)) > 0
        client = np.cumsum(used) - 1

        def detail(part: Part) -> np.ndarray:
            """From each client's first row that gives it."""
            coded, first = matched.coded(part), np.full(np.count_nonzero(used), UNKNOWN)
            rows = sound[matched.given(part)[sound]][::-1]
            first[client[self.rows.client[rows]]] = coded.rows[rows]
            return as_array(part, [*coded.codes, ""]).take(first)

        details = {part.field: detail(part) for part in parts_of(Clients) if part is not Part.CLIENT_ID}
        clients = Clients(client_id=np.array(matched.ids.codes, object)[used], **details)
        table, ended = self._merged_repeats(), self.discharge_rows
        discharges = Discharges(
            client=client[self.rows.client[ended]],
            **{part.field: matched.array(part)[ended] for part in parts_of(Discharges)},
        )
        assessments = replace(table, client=client[table.client])
        cohort = Cohort(matched.instrument, clients, assessments, discharges, matched.synthetic, self.has_ids)
        return cohort.ending(self.until) if self.until else with_ends(cohort, detail(Part.UNTIL))

    @cached_property
    def assessment_rows(self) -> Ints:
        """For each of the cohort's assessments, its row of the grid."""
        rows, first = self._repeats
        return rows.compress(rows == first)

    @cached_property
    def discharge_rows(self) -> Ints:
        day, disposition = self.matched.array(Part.DISCHARGE_DATE), self.matched.array(Part.DISPOSITION)
        rows = np.flatnonzero(~self.problems.wrong & ~np.isnat(day) & (disposition != ""))
        hashes = discharge_hashes(self.rows.client[rows], day[rows], disposition[rows])
        return rows[np.sort(np.unique(hashes, return_index=True)[1])]

    @property
    def repeats(self) -> int:
        """How many rows only repeat an assessment on an earlier row."""
        return max(0, len(self._repeats[0]) - len(self.assessment_rows) - self.gathered)

    @property
    def incomplete(self) -> int:
        table = self.cohort.assessments
        return int(np.count_nonzero(table.assessed & (table.answered != self.matched.instrument.complete)))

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
        places = np.flatnonzero(shared(table.client[rows]) & table.assessed[rows])
        some = rows[places]
        hashes = answer_hashes(self.matched.owners[some], table.date[some], table.answers[some])
        first[places] = some[find(hashes, hashes)]
        return rows, first

    def _merged_repeats(self) -> Assessments:
        """Each assessment once, with whatever any of its rows says."""
        if len(self.assessment_rows) == len(self.rows):  # so no second copy is needed
            return self.rows
        rows, first = self._repeats
        table = self.rows.take(self.assessment_rows)
        places = np.searchsorted(self.assessment_rows, first[rows != first])
        repeats = rows[rows != first]
        news = [
            getattr(self.rows, name)[repeats] != getattr(table, name)[places] for name in ASSESSMENT.details
        ]
        repeats, places = repeats[np.any(news, axis=0)], places[np.any(news, axis=0)]
        while len(repeats):  # each round takes one more row of each assessment
            these, once = np.unique(places, return_index=True)
            for name in ASSESSMENT.details:
                values = getattr(table, name)
                values[these] = completed(name, values[these], getattr(self.rows, name)[repeats[once]])
            repeats, places = np.delete(repeats, once), np.delete(places, once)
        return table


def read_rows(matched: Matched, *, as_history: bool = True, until: date | None = None) -> Reading:
    """Unless they are a history, rows stand alone and may contradict each other."""
    instrument = matched.instrument
    answers = [matched.coded(item.id) for item in instrument.items]
    facts = {part.field: matched.array(part) for part in parts_of(Assessments)}
    if as_history:
        answers, facts["date"] = gather_answers(matched)
    rows = Assessments(**vars(pack(instrument, answers)), client=matched.ids.rows.astype(np.int32), **facts)
    reading, assessed = Reading(matched, rows, Problems(matched.grid, matched.faults())), rows.assessed
    checks = [] if matched.as_written else [strays, respellings] if as_history else [strays]
    for check in (*checks, *((within_rows, gather_details, between_rows) if as_history else ())):
        reading = reading.with_faults(list(check(matched, rows, ~reading.problems.wrong)))
    reading = replace(reading, gathered=int(np.count_nonzero(rows.assessed & ~assessed)), until=until)
    return reading.with_impossible_histories() if as_history else reading
