"""A cohort set beside what a clinic holds: what is new, what is there already, and what disagrees."""

from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Columns, Dates, Ints, Texts
from core.files.parts import Part
from core.numbers import counted
from core.records.cohort import Clients, Cohort
from core.records.hashing import (
    answer_marks,
    day_marks,
    discharge_marks,
    find,
    keys_of,
    mixed,
    numbered,
    text_marks,
)
from core.records.identity import plain_words


@dataclass(frozen=True, eq=False)
class Records(Columns):
    """Corrected and struck-out records count too, so that an old file cannot bring them back."""

    id: NDArray[np.bytes_]
    client: NDArray[np.bytes_]  # a UUID
    live: Bools


@dataclass(frozen=True, eq=False)
class HeldClients(Records, Clients):
    region: Texts


@dataclass(frozen=True, eq=False)
class HeldAssessments(Records):
    date: Dates
    region: Texts
    answers: NDArray[np.bytes_]
    outcome: Ints
    note: Texts
    signed: Bools


@dataclass(frozen=True, eq=False)
class HeldDischarges(Records):
    date: Dates
    disposition: Texts


@dataclass(frozen=True, eq=False)
class ExistingRecords:
    """In each table the live records come first."""

    clients: HeldClients
    assessments: HeldAssessments
    discharges: HeldDischarges


class State(IntEnum):
    NEW = 0
    PRESENT = 1
    GAINS_OUTCOME = 2
    NO_ANSWERS = 3
    OTHER_PERSON = 4
    OTHER_ANSWERS = 5
    OTHER_OUTCOME = 6
    SIGNED_HERE = 7
    OTHER_DISPOSITION = 8
    LOST_ZEROS = 9
    OTHER_REGION = 10


# For each state that stops an import: the column to point at, and why.
CONFLICTS = {
    State.OTHER_PERSON: (
        Part.CLIENT_ID,
        "The clinic has this id under another name or birth date.",
    ),
    State.OTHER_ANSWERS: (Part.CLIENT_ID, "The clinic has other answers for this client on this date."),
    State.OTHER_OUTCOME: (Part.OUTCOME, "The clinic has the opposite outcome for this assessment."),
    State.OTHER_REGION: (
        Part.REGION,
        "The clinic has this assessment in another region, or none. To change it, withdraw its import.",
    ),
    State.SIGNED_HERE: (Part.OUTCOME, "This assessment was signed here, so a file cannot give its outcome."),
    State.OTHER_DISPOSITION: (Part.DISPOSITION, "The clinic has another disposition for this discharge."),
    State.LOST_ZEROS: (
        Part.CLIENT_ID,
        "The clinic has this client under the same id with leading zeros, which a spreadsheet has dropped.",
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

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        counts = {
            "new client": self.clients,
            "assessment": self.assessments,
            "discharge": self.discharges,
            "later outcome": self.outcomes,
            "updated client": self.updated_clients,
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


@dataclass(frozen=True, eq=False)
class Comparison:
    cohort: Cohort  # with lasting ids, the clinic's spelling of regions, and details that the file lacks
    regions: Texts  # each client's current one
    client: Ints  # for each client, its row of HeldClients, or UNKNOWN
    updated: Bools  # for each client, whether the clinic's details are to be superseded
    assessments: Ints  # a State for each
    twin: Ints  # for each assessment, its row of HeldAssessments, or UNKNOWN
    discharges: Ints  # a State for each

    @property
    def tally(self) -> ImportCounts:
        states = np.bincount(self.assessments, minlength=len(State)).tolist()
        return ImportCounts(
            clients=int(np.count_nonzero(self.client == UNKNOWN)),
            assessments=states[State.NEW],
            discharges=int(np.count_nonzero(self.discharges == State.NEW)),
            outcomes=states[State.GAINS_OUTCOME],
            present=states[State.PRESENT] + states[State.GAINS_OUTCOME],
            updated_clients=int(np.count_nonzero(self.updated)),
        )

    @property
    def conflicts(self) -> list[State]:
        return [state for state in CONFLICTS if state in self.assessments or state in self.discharges]


def compare(cohort: Cohort, held: ExistingRecords) -> Comparison:
    cohort = _respelled(_with_lasting_ids(cohort), held)
    table = cohort.assessments
    client, strangers = _match_clients(cohort.clients, held.clients)
    known = client != UNKNOWN
    keys = np.zeros(len(client), np.uint64)
    keys[known] = keys_of(held.clients.client)[client[known]]

    assessments, twin = _compare_assessments(cohort, keys, held.assessments)
    assessments[table.answered == 0] = State.NO_ANSWERS
    assessments[strangers[table.client]] = State.OTHER_PERSON
    assessments[_lost_zeros(cohort, ~known, held)[table.client]] = State.LOST_ZEROS
    discharges = _compare_discharges(cohort, keys, held.discharges)

    regions, last_day = _latest_regions(cohort)
    updated = np.zeros(len(client), bool)
    if known.any():
        gaining = np.zeros(len(client), bool)
        gaining[table.client[assessments == State.NEW]] = True
        gaining[cohort.discharges.client[discharges == State.NEW]] = True
        moved = gaining & ~(last_day < _last_days(keys, held.assessments))
        clients, regions, updated = _updated(cohort.clients, regions, moved, client, held.clients)
        # A client who was struck out comes back only with something new.
        updated[known] = np.where(held.clients.live[client[known]], updated[known], gaining[known])
        cohort = replace(cohort, clients=clients)
    return Comparison(cohort, regions, client, updated, assessments, twin, discharges)


def _with_lasting_ids(cohort: Cohort) -> Cohort:
    """Row numbers name nobody outside their file. Ids made from its content, in any row order, do."""
    if cohort.has_ids:
        return cohort
    table, clients = cohort.assessments, cohort.clients
    marks = mixed(text_marks(clients.name), clients.birth_date.view(np.int64))
    rows = answer_marks(text_marks(table.region), table.date, table.answers)
    np.add.at(marks, table.client, rows)
    file = f"{int(marks.sum()) >> 16:012X}"
    order = np.argsort(marks, kind="stable")
    ids = np.empty(len(clients), object)
    ids[order] = [f"{file}-{number}" for number in range(1, len(clients) + 1)]
    return replace(cohort, clients=replace(clients, client_id=ids), has_ids=True)


def _respelled(cohort: Cohort, held: ExistingRecords) -> Cohort:
    if not len(held.clients):
        return cohort
    used = {*held.clients.region[held.clients.live], *held.assessments.region[held.assessments.live]}
    spelling = {plain_words(region): region for region in sorted(used)}
    names, rows = numbered(cohort.assessments.region)
    regions = np.array([spelling.get(plain_words(name), name) for name in names], object)[rows]
    return replace(cohort, assessments=replace(cohort.assessments, region=regions))


def _match_clients(clients: Clients, held: HeldClients) -> tuple[Ints, Bools]:
    """Each client's latest version in the clinic, found by id; and those whose id is someone else's."""
    match, strangers = np.full(len(clients), UNKNOWN), np.zeros(len(clients), bool)
    if not len(held):
        return match, strangers
    keys = keys_of(held.client)
    latest = find(keys, keys)
    ids = numbered(chain(held.client_id, clients.client_id)).rows.astype(np.uint64)
    theirs, ours = ids[: len(held)], ids[len(held) :]
    versions, first = np.bincount(theirs.astype(int), minlength=len(ids))[ours], find(ours, theirs)
    same_birth = clients.birth_date.view(np.int64) == held.birth_date.view(np.int64)[first]
    plain = (versions == 1) & same_birth & (clients.name == held.name[first])
    match[plain] = latest[first[plain]]

    order = np.argsort(theirs)
    rows = np.flatnonzero((versions > 0) & ~plain)
    for row, start in zip(rows.tolist(), np.searchsorted(theirs[order], ours[rows]).tolist(), strict=True):
        same_id = order[start : start + versions[row]].tolist()
        name, birth = clients.name[row], clients.birth_date[row].item()
        fitting = [v for v in same_id if _compatible(name, birth, held.name[v], held.birth_date[v].item())]
        found = {latest[v] for v in fitting if held.live[v]} or {latest[v] for v in fitting}
        if len(found) == 1:
            match[row] = found.pop()
        else:
            strangers[row] = bool(found) or held.live[same_id].any()
    return match, strangers


def _lost_zeros(cohort: Cohort, new: Bools, held: ExistingRecords) -> Bools:
    """1017 is not 001017, unless it also has that client's name or, for want of names, their assessment."""
    clients, table, lost = cohort.clients, cohort.assessments, np.zeros(len(new), bool)
    ids = held.clients.client_id[held.clients.live].tolist() if new.any() else []
    padded = {client_id: row for row, client_id in enumerate(ids) if client_id.startswith("0")}
    if not padded:
        return lost
    absent = padded.keys() - set(clients.client_id)
    bare = {client_id.lstrip("0"): row for client_id, row in padded.items() if client_id in absent}
    double = np.array([bare.get(client_id, UNKNOWN) for client_id in clients.client_id], int)
    keys = keys_of(held.clients.client)[double]
    states, _ = _compare_assessments(cohort, keys, held.assessments)
    lost[table.client[~np.isin(states, (State.NEW, State.OTHER_ANSWERS))]] = True
    name = held.clients.name[double]
    lost = np.where((clients.name != "") & (name != ""), clients.name == name, lost)
    return np.asarray(lost & new & (double != UNKNOWN))


def _compatible(name: str, birth: date | None, other_name: str, other_birth: date | None) -> bool:
    """What either side lacks is no disagreement."""
    same_name = not name or not other_name or plain_words(name) == plain_words(other_name)
    return same_name and (not birth or not other_birth or birth == other_birth)


def _compare_assessments(cohort: Cohort, keys: Bits, held: HeldAssessments) -> tuple[Ints, Ints]:
    table = cohort.assessments
    states = np.full(len(table), State.NEW, np.int8)
    if not len(held):
        return states, np.full(len(table), UNKNOWN)
    ours, theirs = keys[table.client], keys_of(held.client)
    twin = find(answer_marks(ours, table.date, table.answers), answer_marks(theirs, held.date, held.answers))
    taken = find(day_marks(ours, table.date), day_marks(theirs, held.date)[held.live]) != UNKNOWN
    news = (table.outcome != UNKNOWN) & (table.outcome != held.outcome[twin]) & held.live[twin]
    region = held.region[twin]
    moved = (twin != UNKNOWN) & held.live[twin] & (table.region != "") & (table.region != region)
    moved[moved] = _spellings(table.region[moved]) != _spellings(region[moved])
    rules = {
        State.OTHER_ANSWERS: (twin == UNKNOWN) & taken,
        State.NEW: twin == UNKNOWN,
        State.OTHER_REGION: moved,
        State.PRESENT: ~news,
        State.OTHER_OUTCOME: held.outcome[twin] != UNKNOWN,
        State.SIGNED_HERE: held.signed[twin],
    }
    return np.select(list(rules.values()), list(rules), State.GAINS_OUTCOME), twin


def _spellings(regions: Texts) -> Texts:
    names, rows = numbered(regions)
    return np.array([plain_words(name) for name in names], object)[rows]


def _compare_discharges(cohort: Cohort, keys: Bits, held: HeldDischarges) -> Ints:
    table = cohort.discharges
    ours, theirs = (keys[table.client], table.date), (keys_of(held.client), held.date)
    twin = find(discharge_marks(*ours, table.disposition), discharge_marks(*theirs, held.disposition))
    taken = find(day_marks(*ours), day_marks(*theirs)[held.live]) != UNKNOWN
    return np.select([twin != UNKNOWN, taken], [State.PRESENT, State.OTHER_DISPOSITION], State.NEW)


def _latest_regions(cohort: Cohort) -> tuple[Texts, Dates]:
    """The region and date of each client's latest row that has a region."""
    table = cohort.assessments
    rows = np.flatnonzero(table.region != "")
    rows = rows[np.argsort(table.date[rows].view(np.int64), kind="stable")]  # undated rows first
    regions, days = np.full(len(cohort.clients), "", object), np.full(len(cohort.clients), "NaT", "M8[D]")
    regions[table.client[rows]], days[table.client[rows]] = table.region[rows], table.date[rows]
    return regions, days


def _last_days(keys: Bits, held: HeldAssessments) -> Dates:
    """The date of each client's latest assessment in the clinic."""
    rows = np.flatnonzero(held.live)
    rows = rows[np.argsort(held.date[rows].view(np.int64))[::-1]]
    return np.append(held.date[rows], np.datetime64("NaT"))[find(keys, keys_of(held.client)[rows])]


def _updated(
    clients: Clients, regions: Texts, moved: Bools, match: Ints, held: HeldClients
) -> tuple[Clients, Texts, Bools]:
    """A file fills in details that the clinic lacks, and a later assessment moves a client's region."""
    known, old = match != UNKNOWN, held.take(match)
    merged = Clients(
        client_id=np.where(known, old.client_id, clients.client_id),
        name=np.where(known & (old.name != ""), old.name, clients.name),
        birth_date=np.where(known & ~np.isnat(old.birth_date), old.birth_date, clients.birth_date),
        sex=np.where(known & (old.sex != ""), old.sex, clients.sex),
    )
    regions = np.where(~known | (old.region == "") | moved & (regions != ""), regions, old.region)
    changed = (merged.name != old.name) | (merged.sex != old.sex) | (regions != old.region)
    return merged, regions, known & (changed | (np.isnat(merged.birth_date) != np.isnat(old.birth_date)))
