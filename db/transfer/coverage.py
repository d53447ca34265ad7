"""How far an import carries the end of each client's records."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from core.columns import Bits
from core.records.cohort import Cohort
from core.records.extracts import carried_on
from db.clinic import Change, Clinic
from db.records.extracts import add_extract, extract_ends
from db.records.history import load_history


@dataclass(frozen=True, eq=False)
class Coverage:
    extract: Cohort
    silent: Bits  # the keys of clients whom it covers without a row
    extended: int  # how many of the clinic's clients it follows further, those included

    def add(self, change: Change, keys: Bits) -> None:
        """`keys` are those of the extract's own clients."""
        if (until := self.extract.until) is not None and self.extract.assessments.assessed.any():
            others = np.full(len(self.silent), np.fmax.reduce(until))
            add_extract(change, np.concatenate([keys, self.silent]), np.concatenate([until, others]))


def coverage(clinic: Clinic, connection: Connection, extract: Cohort, keys: Bits, held: Bits) -> Coverage:
    """`keys` has one for each of the extract's clients, or 0 if they are new; `held` has the clinic's."""
    silent = np.zeros(0, np.uint64)
    # A file of discharges alone lists only those who left, whose outcomes would then count too soon.
    if extract.until is None or not extract.assessments.assessed.any() or not keys.any():
        return Coverage(extract, silent, 0)
    if np.any(extract_ends(connection, np.setdiff1d(held, keys)) < np.fmax.reduce(extract.until)):
        history = load_history(clinic, connection)
        silent = history.client_keys[carried_on(history.cohort, np.isin(history.client_keys, keys), extract)]
    further = np.count_nonzero(extract_ends(connection, keys) < extract.until)
    return Coverage(extract, silent, int(further) + len(silent))
