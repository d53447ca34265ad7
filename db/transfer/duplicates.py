"""Records that merging brought in more than once, as when one file was imported on two workstations.

No copy is removed. The `duplicates` table names those that do not count, and follows from the records alone,
so the order of merging cannot matter.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import cache, partial
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Table, delete, func, select

from core.progress import Progress, quiet
from core.records.sameness import ASSESSMENT, CLIENT, DISCHARGE, Sameness
from db.engine.bulk import BATCH, insert_rows, read_rows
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
_Pairs = Iterator[tuple[bytes, bytes]]  # each record that does not count, and the one that stands for it


class _Twin(NamedTuple):
    id: bytes
    event: bytes
    details: dict[str, Any]
    decision: str | None


def find_duplicates(connection: Connection, progress: Progress = quiet) -> None:
    """Work the table out afresh."""
    connection.execute(delete(duplicates))
    fates = _Fates(connection)
    for done, table in enumerate(CLINICAL):
        with closing(_twins(connection, table)) as groups:  # a cancel must leave no cursor open
            pairs = chain.from_iterable(map(partial(fates.copies, _SAMENESS[table]), groups))
            while some := list(islice(pairs, BATCH)):
                insert_rows(connection, duplicates, ["record", "original"], some)
                progress(done / len(CLINICAL))


def refresh_duplicates(connection: Connection) -> None:
    """Call this at the end of a withdrawal: the copy that counted may have gone with it."""
    if connection.scalar(select(duplicates.c.record).limit(1)):
        find_duplicates(connection)


def _twins(connection: Connection, table: Table) -> Generator[list[Sequence[Any]], None, None]:
    """Groups of records that are the same, though one may have details or a decision that another lacks.

    Each is its id, its event and its details, and then its identity.
    """
    sameness = _SAMENESS[table]
    identity = [*sameness.identity, *(["client_id"] if table is clients else []), "client"]
    repeated = select(table.c.client).group_by(*table.c[*identity[::-1]]).having(func.count() > 1)
    columns = table.c["id", "event", *sameness.details, *identity]
    rows = read_rows(connection, columns, table.c.client.in_(repeated.correlate(None)), by=table.c.client)
    for _, of_client in groupby(chain.from_iterable(rows), itemgetter(-1)):
        groups = defaultdict(list)
        for row in of_client:
            groups[row[-len(identity) :]].append(row)
        yield from (group for group in groups.values() if len(group) > 1)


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

        self._made = made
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
        self._touched = self._ended | self._successors | self._decisions.keys()

    def copies(self, sameness: Sameness, rows: list[Sequence[Any]]) -> _Pairs:
        first = min(rows, key=itemgetter(0))
        for row in rows:
            if row[2:] != first[2:] or row[0] in self._touched or row[1] in self._ended:
                break
        else:  # nearly always: they are just alike, and nobody has touched them
            return ((row[0], first[0]) for row in rows if row is not first)
        twins = [
            _Twin(id, event, dict(zip(sameness.details, rest, strict=False)), self._decisions.get(id))
            for id, event, *rest in rows
        ]
        return self._weighed(sameness, twins)

    def _weighed(self, sameness: Sameness, twins: list[_Twin]) -> _Pairs:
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
        # Linked, so that `db.transfer.conflicts` can see two amendments of one record in them.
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
