"""What a clinic already holds, and which of its clients a file's clients are."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Columns, Dates, Ints, Texts, numbered
from core.files.values.cells import as_ids
from core.records.cohort import AssessmentFacts, Clients, Cohort
from core.records.episodes import deaths, earliest, latest
from core.records.matching.hashing import find, found_in, keys_of
from core.records.matching.sameness import ASSESSMENT, Person, id_keys
from core.records.validity import count_flaws


@dataclass(frozen=True, eq=False)
class Records(Columns):
    """Corrected and struck-out records count too, so that an old file cannot bring them back."""

    id: NDArray[np.bytes_]
    client: NDArray[np.bytes_]  # a UUID
    live: Bools


@dataclass(frozen=True, eq=False)
class ExistingClients(Records, Clients):
    region: Texts

    @cached_property
    def id_keys(self) -> Texts:
        return np.array(id_keys(self.client_id), object)


@dataclass(frozen=True, eq=False)
class ExistingAssessments(AssessmentFacts, Records):
    answers: NDArray[np.bytes_]
    signed: Bools


@dataclass(frozen=True, eq=False)
class ExistingDischarges(Records):
    date: Dates
    disposition: Texts


@dataclass(frozen=True, eq=False)
class ExistingRecords:
    """In each table the live records come first."""

    clients: ExistingClients
    assessments: ExistingAssessments
    discharges: ExistingDischarges
    regions: set[str]  # all that the clinic uses


def meant_by(clients: Clients, held: ExistingClients) -> Bools:
    """The versions whose id is one of these clients', however it is spelled."""
    keys, ids = set(id_keys(clients.client_id)), held.client_id.tolist()
    spellings = (held.id_keys,) if (now := as_ids(ids)) == ids else (held.id_keys, id_keys(now))
    found = [np.fromiter(map(keys.__contains__, each), bool) for each in spellings]
    return np.asarray(np.any(found, axis=0))


def match_clients(clients: Clients, held: ExistingClients) -> tuple[Ints, Bools]:
    """Each client's latest version in the clinic, found by id; and those whose id is someone else's."""
    match, strangers = np.full(len(clients), UNKNOWN), np.zeros(len(clients), bool)
    if not len(held):
        return match, strangers
    keys = keys_of(held.client)
    latest = find(keys, keys)
    ids = numbered(chain(_as_now_read(held.client_id, clients.client_id), clients.client_id)).rows.astype(
        np.uint64
    )
    theirs, ours = ids[: len(held)], ids[len(held) :]
    versions, first = np.bincount(theirs.astype(int), minlength=len(ids))[ours], find(ours, theirs)
    same_birth = clients.birth_date.view(np.int64) == held.birth_date.view(np.int64)[first]
    plain = (versions == 1) & same_birth & (clients.name == held.name[first])
    match[plain] = latest[first[plain]]

    order = np.argsort(theirs)
    rows = np.flatnonzero((versions > 0) & ~plain)
    for row, start in zip(rows.tolist(), np.searchsorted(theirs[order], ours[rows]).tolist(), strict=True):
        same_id = order[start : start + versions[row]].tolist()
        person = Person.at(clients, row)
        fitting = [v for v in same_id if person.could_be(Person.at(held, v))]
        found = {latest[v] for v in fitting if held.live[v]} or {latest[v] for v in fitting}
        if len(found) == 1:
            match[row] = found.pop()
        else:
            strangers[row] = bool(found) or held.live[same_id].any()
    return match, strangers


def respelled_clients(cohort: Cohort, new: Bools, held: ExistingRecords) -> Bools:
    """Of the `new` clients, those whom the clinic has under another spelling of their id."""
    clients, table, found = cohort.clients, cohort.assessments, np.zeros(len(new), bool)
    live = np.flatnonzero(held.clients.live)
    if not new.any() or not len(live):
        return found
    rows = dict(zip(held.clients.id_keys[live], live.tolist(), strict=True))
    double = np.full(len(new), UNKNOWN)
    double[new] = [rows.get(key, UNKNOWN) for key in id_keys(clients.client_id[new])]
    if np.all(double == UNKNOWN):
        return found
    ours = ASSESSMENT.hashes(keys_of(held.clients.client)[double][table.client], vars(table))
    theirs = ASSESSMENT.hashes(keys_of(held.assessments.client), vars(held.assessments))
    assessed = set(table.client[found_in(ours, theirs)].tolist())
    for row in np.flatnonzero(double != UNKNOWN).tolist():
        other = Person.at(held.clients, double[row])
        found[row] = Person.at(clients, row).is_respelled(other, same_assessment=row in assessed)
    return found


def _as_now_read(held: Texts, ids: Texts) -> list[str]:
    """A clinic may hold 17.0 for what a file's reading gives as 17."""
    before: list[str] = held.tolist()
    after = as_ids(before)
    if after == before:
        return before
    exact, taken = set(ids), set(before)
    return [old if old in exact or new in taken else new for old, new in zip(before, after, strict=True)]


def contradicted(cohort: Cohort, keys: Bits, assessed: Bools, left: Bools, held: ExistingRecords) -> Bools:
    """The clients whom these new assessments and discharges, or a birth date, set at odds with the clinic."""
    table, ended, size = cohort.assessments.take(assessed), cohort.discharges.take(left), len(cohort.clients)

    def owned(records: Records, day: Dates, chosen: Bools | bool = True) -> tuple[Ints, Dates]:
        client = find(keys_of(records.client), keys)
        rows = records.live & (client != UNKNOWN) & chosen
        return client[rows], day[rows]

    gone = held.discharges
    old = [owned(held.assessments, held.assessments.date), owned(gone, gone.date)]
    new = [(table.client, table.date), (ended.client, ended.date)]
    died = earliest(size, *owned(gone, gone.date, gone.disposition == "died"))
    before = count_flaws(latest(size, *owned(held.clients, held.clients.birth_date)), died, old)
    died = np.fmin(died, deaths(replace(cohort, discharges=ended)))
    after = count_flaws(cohort.clients.birth_date, died, old + new)
    return after > before
