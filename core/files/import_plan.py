"""A cohort set beside what a clinic holds: what is new, what is there already, and what disagrees."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Dates, Ints, Texts
from core.files.existing import (
    ExistingAssessments,
    ExistingClients,
    ExistingDischarges,
    ExistingRecords,
    contradicted,
    match_clients,
    respelled_clients,
)
from core.files.parts import Part
from core.records.cohort import Assessments, Clients, Cohort
from core.records.matching.hashing import (
    answer_hashes,
    day_hashes,
    discharge_day_hashes,
    find,
    found_in,
    keys_of,
    mixed,
    text_hashes,
)
from core.records.matching.sameness import ASSESSMENT, DISCHARGE, SEVERAL, completed, differ, given, homes
from core.records.matching.spelling import as_regions


class RowState(IntEnum):
    NEW = 0
    PRESENT = 1
    GAINS_OUTCOME = 2
    NO_ANSWERS = 3
    OTHER_PERSON = 4
    OTHER_ANSWERS = 5
    OTHER_OUTCOME = 6
    SIGNED_HERE = 7
    OTHER_DISPOSITION = 8
    RESPELLED_ID = 9
    OTHER_REGION = 10
    GAINS_DETAILS = 11
    SEVERAL_ASSESSMENTS = 12
    OTHER_ROW = 13
    IMPOSSIBLE = 14


# For each state that stops an import: the column to point at, and why.
CONFLICTS = {
    RowState.OTHER_PERSON: (
        Part.CLIENT_ID,
        "The clinic has this id under another name or birth date.",
    ),
    RowState.OTHER_ANSWERS: (Part.CLIENT_ID, "The clinic has other answers for this client on this date."),
    RowState.OTHER_OUTCOME: (Part.OUTCOME, "The clinic has the opposite outcome for this assessment."),
    RowState.OTHER_REGION: (
        Part.REGION,
        "The clinic has this assessment in another region. To change it, withdraw its import.",
    ),
    RowState.SIGNED_HERE: (
        Part.OUTCOME,
        "This assessment was signed here, so a file cannot give its outcome.",
    ),
    RowState.OTHER_DISPOSITION: (Part.DISPOSITION, "The clinic has another disposition for this discharge."),
    RowState.RESPELLED_ID: (
        Part.CLIENT_ID,
        "The clinic has this client under another spelling of the id, such as one with leading zeros.",
    ),
    RowState.IMPOSSIBLE: (
        Part.CLIENT_ID,
        "With what the clinic holds, this client would have a record before birth or after death.",
    ),
    RowState.SEVERAL_ASSESSMENTS: (
        Part.OUTCOME,
        "The outcome could be of any of this client's several assessments. Add that one's assessment_date.",
    ),
    RowState.OTHER_ROW: (
        Part.OUTCOME,
        "Another row without answers is about this assessment too. Make them one.",
    ),
}


@dataclass(frozen=True)
class ImportCounts:
    """What an import adds."""

    clients: int
    assessments: int
    discharges: int
    outcomes: int  # for assessments already present
    present: int
    updated_clients: int
    completed: int = 0  # assessments already present that gain only a note, a region or the like
    left_out: int = 0  # rows with such a detail, which the clinic does not take
    followed: int = 0  # clients already present, whose records now end later
    erased: int = 0  # clients whose rows are passed over
    gap: int = 0  # days on which nothing is known, between the clinic's records and the file's
    outlasting: int = 0  # clients whose records already end later than the file

    def __bool__(self) -> bool:
        return any(
            (
                self.clients,
                self.assessments,
                self.discharges,
                self.outcomes,
                self.updated_clients,
                self.completed,
                self.followed,
            )
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    stated: Cohort  # as the file has it, but with lasting ids and the clinic's spelling of regions
    cohort: Cohort  # and with the details that the file lacks
    stated_regions: Texts  # each client's latest in the file
    regions: Texts  # each client's current one
    client: Ints  # for each client, its row of ExistingClients, or UNKNOWN
    updated: Bools  # for each client, whether the clinic's details are to be superseded
    assessments: Ints  # a RowState for each
    twin: Ints  # for each assessment, its row of ExistingAssessments, or UNKNOWN
    left_out: Bools  # for each assessment
    discharges: Ints  # a RowState for each

    @property
    def counts(self) -> ImportCounts:
        states = np.bincount(self.assessments, minlength=len(RowState)).tolist()
        return ImportCounts(
            clients=int(np.count_nonzero(self.client == UNKNOWN)),
            assessments=states[RowState.NEW],
            discharges=int(np.count_nonzero(self.discharges == RowState.NEW)),
            outcomes=states[RowState.GAINS_OUTCOME],
            present=states[RowState.PRESENT]
            + states[RowState.GAINS_OUTCOME]
            + states[RowState.GAINS_DETAILS],
            updated_clients=int(np.count_nonzero(self.updated)),
            completed=states[RowState.GAINS_DETAILS],
            left_out=int(np.count_nonzero(self.left_out)),
        )

    @property
    def gaining(self) -> Bools:
        """For each assessment, whether it completes its twin."""
        return np.isin(self.assessments, (RowState.GAINS_OUTCOME, RowState.GAINS_DETAILS))

    @property
    def changed(self) -> Bools:
        """For each client already present, whether they get any new record."""
        changed = self.updated.copy()
        changed[self.cohort.assessments.client[self.gaining | (self.assessments == RowState.NEW)]] = True
        changed[self.cohort.discharges.client[self.discharges == RowState.NEW]] = True
        changed[self.client == UNKNOWN] = False
        return changed

    @property
    def conflicts(self) -> list[RowState]:
        return [state for state in CONFLICTS if state in self.assessments or state in self.discharges]


def compare(cohort: Cohort, held: ExistingRecords) -> Comparison:
    cohort = _respelled(with_lasting_ids(cohort), held)
    client, strangers = match_clients(cohort.clients, held.clients)
    known = client != UNKNOWN
    keys = np.zeros(len(client), np.uint64)
    keys[known] = keys_of(held.clients.client)[client[known]]
    stated_regions, last_day = _latest_regions(cohort)

    table, assessments = _with_homes(cohort.assessments, keys, held.assessments)
    stated, regions = replace(cohort, assessments=table), stated_regions
    table, twin, left_out = _compare_assessments(table, assessments, keys, held.assessments)
    left_out |= (assessments == RowState.NO_ANSWERS) & (twin == UNKNOWN) & given(table.note)
    assessments[strangers[table.client]] = RowState.OTHER_PERSON
    assessments[respelled_clients(cohort, ~known & ~strangers, held)[table.client]] = RowState.RESPELLED_ID
    discharges = _compare_discharges(cohort, keys, held.discharges)

    cohort = replace(cohort, assessments=table)
    updated = np.zeros(len(client), bool)
    if known.any():
        gaining = np.zeros(len(client), bool)
        gaining[table.client[assessments == RowState.NEW]] = True
        gaining[cohort.discharges.client[discharges == RowState.NEW]] = True
        moved = gaining & ~(last_day < _last_days(keys, held.assessments))
        clients, regions, updated = _updated(cohort.clients, regions, moved, client, held.clients)
        # A client who was struck out comes back only with something new.
        updated[known] = np.where(held.clients.live[client[known]], updated[known], gaining[known])
        cohort = replace(cohort, clients=clients)
        wrong = contradicted(cohort, keys, assessments == RowState.NEW, discharges == RowState.NEW, held)
        assessments[wrong[table.client]] = RowState.IMPOSSIBLE
        discharges[wrong[cohort.discharges.client]] = RowState.IMPOSSIBLE
    return Comparison(
        stated, cohort, stated_regions, regions, client, updated, assessments, twin, left_out, discharges
    )


def with_lasting_ids(cohort: Cohort) -> Cohort:
    """Row numbers name nobody outside their file. Ids made from its content, in any row order, do."""
    if cohort.has_ids:
        return cohort
    table, clients = cohort.assessments, cohort.clients
    hashes = mixed(text_hashes(clients.name), clients.birth_date.view(np.int64))
    rows = answer_hashes(text_hashes(table.region), table.date, table.answers)
    np.add.at(hashes, table.client, rows)
    file = f"{int(hashes.sum()) >> 16:012X}"
    order = np.argsort(hashes, kind="stable")
    ids = np.empty(len(clients), object)
    ids[order] = [f"{file}-{number}" for number in range(1, len(clients) + 1)]
    return replace(cohort, clients=replace(clients, client_id=ids), has_ids=True)


def _respelled(cohort: Cohort, held: ExistingRecords) -> Cohort:
    if not len(held.clients):
        return cohort
    regions = as_regions(cohort.assessments.region, held.regions)
    return replace(cohort, assessments=replace(cohort.assessments, region=regions))


def _with_homes(table: Assessments, keys: Bits, held: ExistingAssessments) -> tuple[Assessments, Ints]:
    """A row that has only an outcome or a note becomes the clinic's assessment that it is about.

    Also returns each row's RowState so far.
    """
    assessed = table.assessed
    states = np.where(assessed, RowState.NEW, RowState.NO_ANSWERS).astype(np.int8)
    adds = ~assessed & (given(table.outcome) | given(table.note))
    rows = np.flatnonzero(adds)
    rows = rows[~np.isin(table.client[rows], table.client[assessed])]
    if not len(rows) or not held.live.any():
        return table, states
    held, ours = held.take(held.live), keys[table.client[rows]]
    theirs = keys_of(held.client)
    home = homes(ours, table.date[rows], theirs, held.date, ASSESSMENT.hashes(theirs, vars(held)))
    known = found_in(mixed(ours, table.outcome[rows]), mixed(theirs, held.outcome))
    states[rows[(home == SEVERAL) & given(table.outcome[rows]) & ~known]] = RowState.SEVERAL_ASSESSMENTS
    rows, home = rows[home >= 0], home[home >= 0]
    answers = table.answers.astype(np.result_type(table.answers, held.answers))
    table = replace(table, date=table.date.copy(), answers=answers, region=table.region.copy())
    table.date[rows], table.answers[rows], table.region[rows] = held.date[home], held.answers[home], ""
    states[rows] = RowState.NEW
    return table, states


def _compare_assessments(
    table: Assessments, states: Ints, keys: Bits, held: ExistingAssessments
) -> tuple[Assessments, Ints, Bools]:
    """Settles the states that are NEW so far.

    Returns the table with the details of the clinic's twins, each row's twin, and the rows with a detail
    that the clinic will not take.
    """
    twin, left_out = np.full(len(table), UNKNOWN), np.zeros(len(table), bool)
    if not len(held):
        return table, twin, left_out
    ours, theirs, open_ = keys[table.client], keys_of(held.client), states == RowState.NEW
    twin[open_] = find(ASSESSMENT.hashes(ours, vars(table)), ASSESSMENT.hashes(theirs, vars(held)))[open_]
    rows = np.flatnonzero(open_ & (twin == UNKNOWN))
    taken = found_in(day_hashes(ours[rows], table.date[rows]), day_hashes(theirs, held.date)[held.live])
    states[rows[taken]] = RowState.OTHER_ANSWERS

    rows = np.flatnonzero(twin != UNKNOWN)
    old, outcome = twin[rows], table.outcome[rows]
    live, signed = held.live[old], held.signed[old]
    details = {name: getattr(table, name).copy() for name in ASSESSMENT.details}
    gains, differs = {}, {}
    for name, values in details.items():
        before, said = getattr(held, name)[old], values[rows]
        values[rows] = completed(name, before, said)
        gains[name], differs[name] = values[rows] != before, differ(name, values[rows], said)
    # Rows without answers may come several to an assessment. Only one of them can add to it.
    first = find(hashes := old.astype(np.uint64), hashes)
    again, other_outcome = first != np.arange(len(rows)), np.zeros(len(rows), bool)
    other_outcome[first[given(outcome) & (outcome != outcome[first])]] = True
    fixed = ~live | signed
    rules = {
        RowState.OTHER_REGION: live & differs["region"],
        RowState.OTHER_OUTCOME: live & differs["outcome"],
        RowState.OTHER_ROW: other_outcome[first],
        RowState.SIGNED_HERE: live & signed & gains["outcome"],
        RowState.NO_ANSWERS: again,
        RowState.PRESENT: fixed | ~np.any(list(gains.values()), axis=0),
        RowState.GAINS_OUTCOME: gains["outcome"],
    }
    states[rows] = np.select(list(rules.values()), list(rules), RowState.GAINS_DETAILS)
    left_out[rows] = np.any(list(differs.values()), axis=0) | (fixed | again) & (
        gains["note"] | gains["region"]
    )
    return replace(table, **details), twin, left_out


def _compare_discharges(cohort: Cohort, keys: Bits, held: ExistingDischarges) -> Ints:
    table = cohort.discharges
    ours, theirs = keys[table.client], keys_of(held.client)
    twin = find(DISCHARGE.hashes(ours, vars(table)), DISCHARGE.hashes(theirs, vars(held)))
    held_days = discharge_day_hashes(theirs, held.date, held.disposition)[held.live]
    taken = found_in(discharge_day_hashes(ours, table.date, table.disposition), held_days)
    return np.select([twin != UNKNOWN, taken], [RowState.PRESENT, RowState.OTHER_DISPOSITION], RowState.NEW)


def _latest_regions(cohort: Cohort) -> tuple[Texts, Dates]:
    """The region and date of each client's latest row that has a region."""
    table = cohort.assessments
    rows = np.flatnonzero(table.region != "")
    rows = rows[np.argsort(table.date[rows].view(np.int64), kind="stable")]  # undated rows first
    regions, days = np.full(len(cohort.clients), "", object), np.full(len(cohort.clients), "NaT", "M8[D]")
    regions[table.client[rows]], days[table.client[rows]] = table.region[rows], table.date[rows]
    return regions, days


def _last_days(keys: Bits, held: ExistingAssessments) -> Dates:
    """The date of each client's latest assessment in the clinic."""
    rows = np.flatnonzero(held.live)
    rows = rows[np.argsort(held.date[rows].view(np.int64))[::-1]]
    return np.append(held.date[rows], np.datetime64("NaT"))[find(keys, keys_of(held.client)[rows])]


def _updated(
    clients: Clients, regions: Texts, moved: Bools, match: Ints, held: ExistingClients
) -> tuple[Clients, Texts, Bools]:
    """A file fills in details that the clinic lacks, and a later assessment moves a client's region."""
    known, changed, details = match != UNKNOWN, np.zeros(len(match), bool), {}
    for name, values in vars(clients).items():
        old = getattr(held, name)[match]
        details[name] = np.where(known, completed(name, old, values), values)
        changed |= given(details[name]) != given(old)
    before = held.region[match]
    regions = np.where(~known | (before == "") | moved & (regions != ""), regions, before)
    return Clients(**details), regions, known & (changed | (regions != before))
