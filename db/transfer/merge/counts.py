"""The records that count, before a merge and after it."""

from uuid import UUID

import numpy as np
from sqlalchemy import Connection, select

from core.records.matching.hashing import keys_of
from db.engine.arrays import Uuids
from db.engine.bulk import count_rows, end_to_end
from db.records.course.history import uuid_at
from db.records.mergers import FEW
from db.schema import duplicates, live
from db.transfer.merge.duplicates import CLINICAL


class RecordCounts:
    def __init__(self, connection: Connection, owners: list[Uuids] | None = None) -> None:
        """`owners`, if known, are for each table the client of each record."""
        queries = (select(end_to_end(table.c.client)).where(live(table)) for table in CLINICAL)
        self._owners = owners or [np.frombuffer(connection.scalar(query) or b"", "S16") for query in queries]
        clients, assessments, discharges = self._owners
        repeats = count_rows(connection, duplicates)
        self._counts = len(np.unique(keys_of(clients))), len(assessments), len(discharges), repeats

    def gains(self, before: "RecordCounts") -> list[int]:
        """In clients, assessments, discharges and repeats."""
        return [now - then for now, then in zip(self._counts, before._counts, strict=True)]

    def recounted(self, before: "RecordCounts") -> set[UUID] | None:
        """The clients who have more or fewer of some kind of record. None if they are many."""
        found: set[UUID] = set()
        for now, then in zip(self._owners, before._owners, strict=True):
            both = np.concatenate([now, then])
            _, first, owner = np.unique(keys_of(both), return_index=True, return_inverse=True)
            rows = first[np.bincount(owner, np.repeat([1, -1], [len(now), len(then)])) != 0]
            if len(rows) > FEW:
                return None
            found.update(uuid_at(both, row) for row in rows.tolist())
        return found
