"""Records that merging brought in more than once, as when one file was imported on two workstations.

No copy is removed. The `duplicates` table names those that do not count, and follows from the records alone,
so the order of merging cannot matter.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row, Table, delete, exists, func, null, select

from core.progress import Progress, quiet
from core.records.sameness import ASSESSMENT, CLIENT, DISCHARGE, Sameness
from db.engine.bulk import BATCH, insert_rows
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
# By record: in which clinic and when it was superseded or struck out.
_Retired = Mapping[UUID, Sequence[tuple[UUID, datetime]]]


def find_duplicates(connection: Connection, progress: Progress = quiet) -> None:
    """Work the table out afresh."""
    connection.execute(delete(duplicates))
    query = select(retirements.c.record, retirements.c.successor, audit.c.clinic, audit.c.at).join(audit)
    retired, successors = defaultdict(list), set()
    for record, successor, clinic, at in connection.execute(query.where(live(retirements))):
        retired[record].append((clinic, at))
        successors.add(successor)
    for done, table in enumerate(CLINICAL):
        pairs = []
        for twins in _twins(connection, table):
            pairs += [
                (a.id.bytes, b.id.bytes) for a, b in _copies(_SAMENESS[table], twins, retired, successors)
            ]
            progress(done / len(CLINICAL))
        insert_rows(connection, duplicates, ["record", "original"], pairs)


def refresh_duplicates(connection: Connection) -> None:
    """Call this at the end of a withdrawal: the copy that counted may have gone with it."""
    if connection.scalar(select(duplicates.c.record).limit(1)):
        find_duplicates(connection)


def _twins(connection: Connection, table: Table) -> Iterator[list[Row[Any]]]:
    """Groups of records that are the same, though one may have details or a decision that another lacks."""
    sameness = _SAMENESS[table]
    content = [table.c.client, *(table.c[name] for name in sameness.identity)]
    content += [table.c.client_id] if table is clients else []
    repeated = select(table.c.client).group_by(*content).having(func.count() > 1).correlate(None)
    retired = exists().where(retirements.c.record == table.c.id)
    withdrawn = exists().where(retirements.c.record == table.c.event)
    decision = select(signatures.c.decision).filter_by(assessment=table.c.id).limit(1).scalar_subquery()
    imported = table.c.event.in_(select(imports.c.event))
    query = (
        select(*content, table.c.id, audit.c.clinic, audit.c.at, (retired | withdrawn).label("ended"))
        .add_columns(*(table.c[name] for name in sameness.details), imported.label("imported"))
        .add_columns((decision if table is assessments else null()).label("decision"))
        .join_from(table, audit)
        .where(table.c.client.in_(repeated))
        .order_by(table.c.client)
    )
    with connection.execute(query) as result:
        rows = (row for batch in result.partitions(BATCH) for row in batch)
        for _, of_client in groupby(rows, lambda row: row.client):
            groups = defaultdict(list)
            for row in of_client:
                groups[row[: len(content)]].append(row)
            yield from (group for group in groups.values() if len(group) > 1)


def _copies(
    sameness: Sameness, twins: list[Row[Any]], retired: _Retired, successors: set[UUID]
) -> Iterator[tuple[Row[Any], Row[Any]]]:
    """Each twin that does not count, and the one that stands for it."""

    def stands_for(one: Row[Any], other: Row[Any]) -> bool:
        if other.id in successors and not other.imported:  # a person may have meant to leave a detail empty
            same = all(one._mapping[name] == other._mapping[name] for name in sameness.details)
        else:
            same = sameness.says_all_of(one._asdict(), other._asdict())
        return same and other.decision in (None, one.decision)

    # The fullest first.
    twins = sorted(
        twins, key=lambda row: (row.decision is None, -sum(stands_for(row, t) for t in twins), row.id)
    )
    corrected = [row for row in twins if row.id in retired]
    # Linked, so that `db.transfer.conflicts` can see two amendments of one record in them.
    originals = [row for row in corrected if row.id not in successors]
    yield from ((row, originals[0]) for row in originals[1:])
    counted: list[Row[Any]] = []
    for row in (row for row in twins if not row.ended):
        # A correction of one copy holds for the others, unless someone has knowingly entered it again.
        endings = (ending for rival in corrected if stands_for(rival, row) for ending in retired[rival.id])
        knowingly = row.id in successors or any(row.clinic == where and row.at >= at for where, at in endings)
        rivals = counted if knowingly else corrected + counted
        if original := next((rival for rival in rivals if stands_for(rival, row)), None):
            yield row, original
        else:
            counted.append(row)
