"""How far an import carries the end of each client's records."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from core.columns import UNKNOWN, Bits
from core.files.existing import ExistingRecords
from core.files.import_plan import Comparison
from core.records.cohort import Cohort
from core.records.extracts import carried_on, gap_before, pace_from, window_ends
from core.records.matching.hashing import found_in, keys_of
from db.clinic import Change, Clinic
from db.records.course.extracts import add_extract, extract_ends
from db.records.course.history import CLIENT_COLUMNS, load_history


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


def coverage(clinic: Clinic, connection: Connection, found: Comparison, held: ExistingRecords) -> Coverage:
    extract, known, theirs = found.stated, found.client != UNKNOWN, keys_of(held.clients.client)
    keys = theirs[found.client[known]]
    silent = np.zeros(0, np.uint64)
    if extract.until is None or not _has_visits(extract) or not known.any():
        return Coverage(extract, silent, 0)
    unlisted = theirs[~found_in(theirs, keys)]
    if np.any(extract_ends(connection, unlisted) < np.fmax.reduce(extract.until)):
        details = {name: getattr(held.clients, name)[held.clients.live] for name in CLIENT_COLUMNS}
        recent = load_history(clinic, connection, since=pace_from(extract), details=details)
        listed = found_in(recent.client_keys, keys)
        silent = recent.client_keys[carried_on(recent.cohort, recent.regions, listed, extract)]
    ends = np.full(len(known), "NaT", "M8[D]")
    ends[known] = extract_ends(connection, keys)
    closes, client = window_ends(extract), extract.assessments.client
    further = client[(closes > ends[client]) & (closes <= extract.until[client])]
    outlasting = np.unique(client[(closes <= ends[client]) & (closes > extract.until[client])])
    extended = len(np.unique(further)) + len(silent)
    return Coverage(extract, silent, extended, gap_before(extract, ends), len(outlasting))


def _has_visits(extract: Cohort) -> bool:
    """A file of discharges alone lists only those who left, whose outcomes would then count too soon."""
    return bool(extract.assessments.answered.any())
