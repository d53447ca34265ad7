"""Records that two workstations left in different states. All of them stand until a supervisor chooses."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from sqlalchemy import Connection, Row, Table, distinct, func, insert, select, union

from db.clinic import ChangedElsewhereError, Clinic
from db.records.corrections import copy_signature
from db.records.mergers import Only, People
from db.records.provenance import Cause, Stamp, as_stamp, with_stamp
from db.records.referrals import follow_assessments, strike_out_unsent
from db.schema import clients, discharges, duplicates, live, metadata, retirements, signatures
from db.transfer.merge.duplicates import CLINICAL

_CHOSEN: Cause = "(chosen)"


@dataclass(frozen=True)
class Version:
    id: UUID
    made: Stamp
    values: dict[str, Any]  # by column


@dataclass(frozen=True)
class Conflict:
    table: str
    client: UUID
    client_id: str
    versions: list[Version]  # oldest first


def list_conflicts(clinic: Clinic) -> list[Conflict]:
    with clinic.reading("supervisor") as connection:
        return conflicts_in(connection)


def conflicts_in(connection: Connection, only: Only = None) -> list[Conflict]:
    """Those of clients besides `only` these may be left out."""
    found = [
        Conflict(
            table.name,
            rivals[0].client,
            rivals[0].known_as,
            [Version(row.id, as_stamp(row), row._asdict()) for row in rivals],
        )
        for table in CLINICAL
        for rivals in _rivals(connection, table, only)
    ]
    return sorted(found, key=lambda conflict: (conflict.client_id, conflict.table, conflict.versions[0].id))


def view_conflict(clinic: Clinic, conflict: Conflict) -> None:
    with clinic.changing("client_viewed", role="supervisor", client=conflict.client):
        pass


def choose_version(clinic: Clinic, conflict: Conflict, chosen: Version) -> None:
    """Supersede every version by a copy of the chosen one, which keeps its author and time.

    Were the others merely retired, opposite choices on two workstations would leave no version at all.
    """
    table, ids = metadata.tables[conflict.table], sorted(version.id for version in conflict.versions)
    copy = uuid5(chosen.id, str(ids))
    with clinic.changing(
        "version_chosen", role="supervisor", client=conflict.client, detail=conflict.table
    ) as change:
        connection = change.connection
        standing = {
            row.id: row for row in connection.execute(select(table).where(table.c.id.in_(ids), live(table)))
        }
        if len(standing) < len(ids):
            raise ChangedElsewhereError("Someone else has just changed one of these versions. Look again.")
        for record in ids:
            change.retire(record, successor=copy, reason=_CHOSEN)
        connection.execute(insert(table), standing[chosen.id]._asdict() | {"id": copy})
        copy_signature(connection, chosen.id, copy)
        strike_out_unsent(change, set(ids) - {chosen.id}, _CHOSEN)
        concerned = follow_assessments(change) | {row.client for row in standing.values()}
        for other in concerned - {conflict.client}:
            clinic.log(connection, "version_chosen", client=other, detail=conflict.table)


def _rivals(connection: Connection, table: Table, only: Only) -> Iterator[list[Row[Any]]]:
    """Live records that claim one place: a client's details, one day's record, or one record's amendment."""
    place = [table.c.client] if table is clients else [table.c.client, table.c.date]
    crowded = select(table.c.client).where(live(table), place[-1].is_not(None))
    crowded = crowded.where(People(only, {}).own(table)).group_by(*place).having(func.count() > 1)
    amended = select(table.c.client).where(table.c.id.in_(select(retirements.c.successor)), live(table))
    # A record that was moved on one workstation, and amended or moved elsewhere on another, spans clients.
    ended = retirements.c
    forks = select(ended.record).group_by(ended.record).having(func.count(distinct(ended.successor)) > 1)
    forked = select(table.c.client).where(
        table.c.id.in_(select(ended.successor).where(ended.record.in_(forks)))
    )
    suspects = union(crowded, amended.group_by(table.c.client).having(func.count() > 1), forked).subquery()
    of_suspects = table.c.client.in_(select(suspects.c.client))

    versions = clients.alias()
    known_as = select(func.min(versions.c.client_id)).where(versions.c.client == table.c.client)
    decision = select(signatures.c.decision).filter_by(assessment=table.c.id).limit(1)
    query = with_stamp(table).add_columns(known_as.label("known_as"), decision.label("decision"))
    rows = connection.execute(query.where(of_suspects, live(table))).all()
    if not rows:
        return
    ids = select(table.c.id).where(of_suspects)
    descent = select(*retirements.c["record", "successor"]).where(retirements.c.successor.in_(ids))
    links: list[tuple[Hashable, Hashable]] = [
        *connection.execute(descent),
        *connection.execute(select(duplicates).where(duplicates.c.record.in_(ids))),
        *(
            # A hospital stay can share its day with one other discharge.
            (row.id, (*key, table is discharges and row.disposition == "hospital"))
            for row in rows
            if all(key := [row._mapping[column] for column in place])
        ),
    ]
    family, groups = _families(links), defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.made_at, row.id)):
        groups[family.get(row.id, row.id)].append(row)
    yield from (group for group in groups.values() if len(group) > 1)


def _families(links: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    """For each thing linked, one that stands for all that it is connected to."""
    parent: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while parent.setdefault(node, node) != node:
            node = parent[node]
        return node

    for one, other in links:
        parent[root(one)] = root(other)
    return {node: root(node) for node in parent}
