"""Records that merging brought in more than once, as when one file was imported on two workstations.

No copy is removed. The `duplicates` table names those that do not count, and follows from the records alone,
so the order of merging cannot matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Select, Table, Text, and_, case, cast, delete, func, select

from core.progress import Progress, quiet
from core.records.matching.sameness import ASSESSMENT, CLIENT, DISCHARGE, Sameness
from db.engine.bulk import among, batches_of, end_to_end, in_batches, insert_rows, read_rows
from db.schema import (
    assessments,
    audit,
    clients,
    discharges,
    duplicates,
    imports,
    live,
    retirements,
    signatures,
)

_SAMENESS = {clients: CLIENT, assessments: ASSESSMENT, discharges: DISCHARGE}
CLINICAL = tuple(_SAMENESS)


class _Twin(NamedTuple):
    id: bytes
    event: bytes
    details: dict[str, Any]
    decision: str | None


def find_duplicates(connection: Connection, progress: Progress = quiet) -> set[UUID]:
    """Work the table out afresh. Returns the clients whose twins are more than plain copies."""
    connection.execute(delete(duplicates))
    fates, weighed = _Fates(connection), set()
    for done, table in enumerate(CLINICAL):
        for groups in batches_of(connection, _groups(table)):
            pairs, unlike = [], []
            for joined, client, alike in groups:
                ids = sorted([joined[start : start + 16] for start in range(0, len(joined), 16)])
                if alike and fates.touched.isdisjoint(ids):  # as nearly all are
                    pairs += [(copy, ids[0]) for copy in ids[1:]]
                else:
                    unlike.append(ids)
                    weighed.add(UUID(bytes=client))
            twins = fates.twins(table, chain.from_iterable(unlike))
            for ids in unlike:
                pairs += fates.copies(_SAMENESS[table], [twins[each] for each in ids])
            insert_rows(connection, duplicates, ["record", "original"], pairs)
            progress(done / len(CLINICAL))
    return weighed


def refresh_duplicates(connection: Connection) -> None:
    """Call this at the end of a withdrawal: the copy that counted may have gone with it."""
    if connection.scalar(select(duplicates.c.record).limit(1)):
        find_duplicates(connection)


def _groups(table: Table) -> Select[bytes, Any, bool]:
    """Records that are the same: their ids, their client, and whether all stand and have the same details."""
    sameness = _SAMENESS[table]
    identity = table.c["client", *sameness.identity, *(["client_id"] if table is clients else [])]
    details = [
        func.coalesce(cast(c, Text), "") if c.nullable else c for c in table.c if c.name in sameness.details
    ]
    withdrawn = table.c.event.in_(select(imports.c.event).where(~live(imports)))
    alike = and_(
        func.count(case((withdrawn, 1))) == 0, *(func.min(each) == func.max(each) for each in details)
    )
    return select(end_to_end(table.c.id), table.c.client, alike).group_by(*identity).having(func.count() > 1)


class _Fates:
    """What has been done to records since they were made."""

    def __init__(self, connection: Connection) -> None:
        def rows(*columns: Any, where: Sequence[Any] = ()) -> Iterator[Any]:
            return chain.from_iterable(read_rows(connection, columns, *where))

        @cache
        def made(event: bytes) -> tuple[UUID, datetime]:
            clinic, at = connection.execute(
                select(*audit.c["clinic", "at"]).filter_by(id=UUID(bytes=event))
            ).one()
            return clinic, at

        self._connection, self._made = connection, made
        self._ended = {record for (record,) in rows(retirements.c.record)}  # records, and withdrawn events
        self._imports = {event for (event,) in rows(imports.c.event)}
        self._decisions = dict(rows(*signatures.c["assessment", "decision"]))
        self._corrections: dict[bytes, list[bytes]] = defaultdict(list)  # by record, the events that stand
        self._successors = set()
        for record, successor, event in rows(
            *retirements.c["record", "successor", "event"], where=[live(retirements)]
        ):
            self._corrections[record].append(event)
            self._successors.add(successor)
        self.touched = self._ended | self._successors | self._decisions.keys()

    def twins(self, table: Table, ids: Iterable[bytes]) -> dict[bytes, _Twin]:
        names = _SAMENESS[table].details
        return {
            id: _Twin(id, event, dict(zip(names, details, strict=True)), self._decisions.get(id))
            for some in in_batches(ids)
            for rows in read_rows(self._connection, table.c["id", "event", *names], among(table.c.id, some))
            for id, event, *details in rows
        }

    def copies(self, sameness: Sameness, twins: list[_Twin]) -> Iterator[tuple[bytes, bytes]]:
        """Each twin that does not count, and the one that stands for it."""

        def stands_for(one: _Twin, other: _Twin) -> bool:
            if other.id in self._successors and other.event not in self._imports:
                same = one.details == other.details  # a person may have meant to leave a detail empty
            else:
                same = sameness.says_all_of(one.details, other.details)
            return same and other.decision in (None, one.decision)

        def follows(event: bytes, correction: bytes) -> bool:
            (clinic, at), (where, then) = self._made(event), self._made(correction)
            return clinic == where and at >= then

        # The fullest first.
        twins = sorted(
            twins, key=lambda row: (row.decision is None, -sum(stands_for(row, t) for t in twins), row.id)
        )
        corrected = [row for row in twins if row.id in self._corrections]
        # Linked, so that `db.transfer.merge.conflicts` can see two amendments of one record in them.
        originals = [row for row in corrected if row.id not in self._successors]
        yield from ((row.id, originals[0].id) for row in originals[1:])
        counted: list[_Twin] = []
        for row in (row for row in twins if self._ended.isdisjoint((row.id, row.event))):
            # A correction of one copy holds for the others, unless someone has knowingly entered it again.
            endings = (
                e for rival in corrected if stands_for(rival, row) for e in self._corrections[rival.id]
            )
            knowingly = row.id in self._successors or any(follows(row.event, each) for each in endings)
            rivals = counted if knowingly else corrected + counted
            if original := next((rival for rival in rivals if stands_for(rival, row)), None):
                yield row.id, original.id
            else:
                counted.append(row)
