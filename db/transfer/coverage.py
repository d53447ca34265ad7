"""How far an import carries the end of each client's records."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from sqlalchemy import Connection, Table, select

from core.columns import UNKNOWN, Arrays, Bits
from core.files.existing import ExistingClients, ExistingRecords
from core.files.import_plan import Comparison
from core.records.cohort import Cohort
from core.records.episodes import latest
from core.records.extracts import Lately, carried_on, gap_before, pace_from, window_ends
from core.records.matching.hashing import found_in, keys_of
from core.records.matching.spelling import as_regions
from db import schema
from db.clinic import Change
from db.engine.arrays import load_columns
from db.records.course.extracts import add_extract, extract_ends
from db.records.course.history import Roster, load_signed
from db.records.mergers import people


@dataclass(frozen=True, eq=False)
class Coverage:
    extract: Cohort
    silent: Bits  # the keys of clients whom it covers without a row
    extended: int  # how many of the clinic's clients it follows further to some purpose, those included
    gap: int = 0  # days
    outlasting: int = 0  # clients with an outcome that counts only because their records already end later

    def add(self, change: Change, keys: Bits) -> None:
        """`keys` are those of the extract's own clients."""
        if (until := self.extract.until) is not None and _has_visits(self.extract):
            others = np.full(len(self.silent), np.fmax.reduce(until))
            add_extract(change, np.concatenate([keys, self.silent]), np.concatenate([until, others]))


def coverage(connection: Connection, found: Comparison, held: ExistingRecords) -> Coverage:
    extract, known, theirs = found.stated, found.client != UNKNOWN, keys_of(held.clients.client)
    keys = theirs[found.client[known]]
    silent = np.zeros(0, np.uint64)
    if extract.until is None or not _has_visits(extract) or not known.any():
        return Coverage(extract, silent, 0)
    unlisted, since = theirs[~found_in(theirs, keys)], pace_from(extract)
    if since and np.any(extract_ends(connection, unlisted) < np.fmax.reduce(extract.until)):
        persons, lately = _lately(connection, held.clients, since)
        silent = persons[carried_on(lately, found_in(persons, keys), extract)]
    ends = np.full(len(known), "NaT", "M8[D]")
    ends[known] = extract_ends(connection, keys)
    closes, client = window_ends(extract), extract.assessments.client
    further = client[(closes > ends[client]) & (closes <= extract.until[client])]
    outlasting = np.unique(client[(closes <= ends[client]) & (closes > extract.until[client])])
    extended = len(np.unique(further)) + len(silent)
    return Coverage(extract, silent, extended, gap_before(extract, ends), len(outlasting))


def _lately(connection: Connection, clients: ExistingClients, since: date) -> tuple[Bits, Lately]:
    """With the key of each person."""
    whose, live = people(connection), clients.live
    roster = Roster(whose, clients.id[live], clients.client[live])

    def load(table: Table, *more: str) -> Arrays:
        query = select(*table.c["client", "date", *more]).where(table.c.date >= since, schema.live(table))
        return roster.owned(load_columns(connection, query, scanned=table))

    visits, left = load(schema.assessments, "region"), load(schema.discharges)
    return keys_of(roster.uuids), Lately(
        until=roster.until(connection, load_signed(connection, whose)),
        last_record=np.fmax(*(latest(len(roster.uuids), t["client"], t["date"]) for t in (visits, left))),
        region=clients.region[live][roster.versions],
        assessed_on=visits["date"],
        assessed_in=as_regions(visits["region"]),  # workstations may each have had their own
    )


def _has_visits(extract: Cohort) -> bool:
    """A file of discharges alone lists only those who left, whose outcomes would then count too soon."""
    return bool(extract.assessments.answered.any())
