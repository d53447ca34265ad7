"""Records that merging brought in more than once, as when one file was imported on two workstations.

No copy is removed. The `duplicates` table names those that do not count, and follows from the records alone,
so the order of merging cannot matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, delete, select

from core.columns import Arrays, Bits, Bools, Ints
from core.progress import Progress, quiet, steps
from core.records.matching.hashing import find, found_in, keys_of, mixed, text_hashes
from core.records.matching.sameness import ASSESSMENT, CLIENT, DISCHARGE, Sameness
from db.engine.arrays import Uuids, insert_columns, load_columns
from db.engine.bulk import all_rows, count_rows
from db.records.course.history import uuid_at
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
_AT_ONCE = 100_000  # records, roughly


class Sifted(NamedTuple):
    owners: list[Uuids]  # for each of `CLINICAL`, the client of each record that counts
    weighed: set[UUID]  # the clients whose twins are more than plain copies


class _Twin(NamedTuple):
    id: bytes
    event: bytes
    details: dict[str, Any]
    decision: str | None


def find_duplicates(connection: Connection, progress: Progress = quiet) -> Sifted:
    """Work the table out afresh."""
    connection.execute(delete(duplicates))
    fates, sifted = _Fates(connection), Sifted([], set())
    for (table, sameness), step in zip(_SAMENESS.items(), steps(progress, len(CLINICAL)), strict=True):
        names = ["client_id"] if table is clients else sameness.identity
        query = select(*table.c["id", "event", "client", *names, *sameness.details])
        shares, owners = _by_client(connection, table), []
        for share, _ in zip(shares, steps(step, len(shares)), strict=True):
            rows = load_columns(connection, query.where(share))
            ids, (original, weighed) = rows["id"], _originals(sameness, rows, fates)
            copy = original != np.arange(len(ids))
            insert_columns(connection, duplicates, {"record": ids[copy], "original": ids[original[copy]]})
            owners.append(rows["client"][~copy & ~fates.ended(ids) & ~fates.ended(rows["event"])])
            sifted.weighed.update(uuid_at(rows["client"], row) for row in weighed)
        sifted.owners.append(np.concatenate(owners))
    return sifted


def refresh_duplicates(connection: Connection) -> None:
    """Call this at the end of a withdrawal: the copy that counted may have gone with it."""
    if connection.scalar(select(duplicates.c.record).limit(1)):
        find_duplicates(connection)


def _by_client(connection: Connection, table: Table) -> list[ColumnElement[bool]]:
    """Conditions that divide its rows about evenly, and keep each client's together."""
    count = count_rows(connection, table) // _AT_ONCE + 1
    bounds = pairwise(2**128 * share // count for share in range(count + 1))
    return [table.c.client.between(UUID(int=first), UUID(int=end - 1)) for first, end in bounds]


def _originals(sameness: Sameness, rows: Arrays, fates: "_Fates") -> tuple[Ints, list[int]]:
    """For each row, the one that stands for it. Also a row of each set of twins that had to be weighed."""
    ids, hashes = rows["id"], sameness.hashes(keys_of(rows["client"]), rows)
    if sameness is CLIENT:
        hashes = mixed(hashes, text_hashes(rows["client_id"]))
    by_id = np.lexsort(ids.view(">u8").reshape(-1, 2).T[::-1])
    original = by_id[find(hashes, hashes[by_id])]
    # Nearly all twins are alike and untouched, and then the lowest id stands for the rest.
    odd = fates.touched(ids) | fates.ended(rows["event"])
    for name in sameness.details:
        values = rows[name].view(np.int64) if rows[name].dtype.kind == "M" else rows[name]  # NaT != NaT
        odd |= values != values[original]
    odd = np.isin(original, original[odd]) & (np.bincount(original)[original] > 1)
    groups: dict[int, list[_Twin]] = defaultdict(list)
    twins = fates.twins(sameness, {name: column[odd] for name, column in rows.items()})
    for first, twin in zip(original[odd].tolist(), twins, strict=True):
        groups[first].append(twin)
    original[odd] = np.flatnonzero(odd)
    place = {twin.id: row for twin, row in zip(twins, original[odd].tolist(), strict=True)}
    for group in groups.values():
        for copy, counted in fates.copies(sameness, group):
            original[place[copy]] = place[counted]
    return original, list(groups)


def _keys(ids: Iterable[bytes]) -> Bits:
    return keys_of(np.frombuffer(b"".join(ids), "S16"))


class _Fates:
    """What has been done to records since they were made."""

    def __init__(self, connection: Connection) -> None:
        @cache
        def made(event: bytes) -> tuple[UUID, datetime]:
            clinic, at = connection.execute(
                select(*audit.c["clinic", "at"]).filter_by(id=UUID(bytes=event))
            ).one()
            return clinic, at

        self._made = made
        # Records, and withdrawn events.
        self._ended = {record for (record,) in all_rows(connection, [retirements.c.record])}
        self._imports = {event for (event,) in all_rows(connection, [imports.c.event])}
        self._decisions = {
            row[0]: row[1] for row in all_rows(connection, signatures.c["assessment", "decision"])
        }
        self._corrections: dict[bytes, list[bytes]] = defaultdict(list)  # by record, the events that stand
        self._successors = set()
        standing = all_rows(connection, retirements.c["record", "successor", "event"], live(retirements))
        for record, successor, event in standing:
            self._corrections[record].append(event)
            self._successors.add(successor)
        self._ended_keys = _keys(self._ended)
        self._touched_keys = _keys(self._ended.union(self._successors, self._decisions) - {None})

    def ended(self, ids: Uuids) -> Bools:
        return found_in(keys_of(ids), self._ended_keys)

    def touched(self, ids: Uuids) -> Bools:
        return found_in(keys_of(ids), self._touched_keys)

    def twins(self, sameness: Sameness, rows: Arrays) -> list[_Twin]:
        columns = [rows["id"].view("V16"), rows["event"].view("V16"), *(rows[n] for n in sameness.details)]
        return [
            _Twin(id, event, dict(zip(sameness.details, details, strict=True)), self._decisions.get(id))
            for id, event, *details in zip(*(column.tolist() for column in columns), strict=True)
        ]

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
