"""The part of a clinic that a small merge can affect: the clients whom it concerns, and their records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, exists, func, null, or_, select

from db import schema
from db.actions import CHANGES_NOBODY
from db.engine.bulk import all_rows, among, count_rows
from db.erased import Erasure
from db.schema import (
    OF_CLIENTS,
    assessments,
    audit,
    clients,
    drafts,
    duplicates,
    imports,
    mergers,
    retirements,
    signatures,
)
from db.transfer.merge.duplicates import CLINICAL
from db.transfer.merge.missing import Missing

MOST_ROWS, MOST_CLIENTS = 100_000, 40_000  # a larger merge is made in place
_ENDS = retirements.c["record", "successor"]
_Row = Sequence[Any]
_Tables = dict[Table, list[_Row]]


@dataclass(frozen=True)
class Excerpt:
    clients: set[bytes]
    rows: _Tables
    new: _Tables  # the backup's


def excerpt_for(
    target: Connection, later: Connection, missing: Missing, erasures: list[Erasure]
) -> Excerpt | None:
    """None if the merge is too large. `erasures` are those that it brings.

    `later` is a second view of the clinic. If it shows the same, half of the reading is done through it.
    """
    if missing.total > MOST_ROWS:
        return None
    reader = _Reader([target, later] if count_rows(target, audit) == count_rows(later, audit) else [target])
    new: _Tables = {table: [] for table in schema.APPEND_ONLY}
    for table, rows in missing.batches():
        new[table] += rows
    named = _values(new, *_ENDS, signatures.c.assessment)
    named |= {record.bytes for each in erasures for record in each.misfiled}
    corrected = reader.owners("id", named) | {client.bytes for each in erasures for client in each.clients}
    corrected |= reader.owners("event", {event for (event,) in reader.where(imports.c.event, named, "event")})
    waiting = corrected | _values(new, mergers.c.survivor, *(table.c.client for table in OF_CLIENTS))
    namesakes = reader.where(clients.c.client_id, _values(new, clients.c.client_id), "client")
    waiting.update(client for (client,) in namesakes)
    waiting |= _changed_here(target)
    whom: set[bytes] = set()
    while waiting:
        if len(whom := whom | waiting) > MOST_CLIENTS:
            return None
        waiting = reader.read(waiting) - whom
    reader.add_copies(corrected | reader.crowded(new))
    reader.add_shared(new)
    return Excerpt(whom, reader.rows, new)


def _changed_here(target: Connection) -> set[bytes]:
    """Since the last merge. Only a merge works `duplicates` out, so theirs may be behind."""
    here = audit.c.clinic == target.scalar(select(schema.clinic.c.id))
    merged = target.scalar(
        select(func.max(schema.believed_time())).where(here, audit.c.action == "backup_merged")
    )
    changes = here, audit.c.client.is_not(None), audit.c.action.not_in(CHANGES_NOBODY)
    since = [audit.c.at > merged] if merged else []
    return {client for (client,) in all_rows(target, [audit.c.client], *changes, *since)}


class _Reader:
    def __init__(self, views: list[Connection]) -> None:
        self._views, self._target = views, views[0]
        self.rows: _Tables = defaultdict(list)
        self._copies: _Tables = defaultdict(list)  # that `duplicates` names
        self._worked_on: set[bytes] = set()  # clients with a record that was signed or corrected
        self._ended: set[_Row] = set()  # retirements

    def read(self, whom: set[bytes]) -> set[bytes]:
        """Take in their records. Returns the clients to whom a merger or a correction ties them."""
        noted, listed = set(), sorted(whom)
        size = -(-len(listed) // len(self._views))
        shares = [listed[start : start + size] for start in range(0, len(listed), size)]
        for table in OF_CLIENTS:
            with ThreadPoolExecutor(len(shares)) as readers:
                found = list(readers.map(partial(_records, table), self._views, shares))
            for row in chain(*found):
                (self._copies if row[-2] else self.rows)[table].append(row[:-2])
                if row[-1]:
                    noted.add(row[0])
                    self._worked_on.add(row[2])
        self.rows[drafts] += self.where(drafts.c.client, whom)
        self.rows[signatures] += self.where(signatures.c.assessment, noted)
        ended = {row for end in _ENDS for row in self.where(end, noted)}
        self._ended |= ended
        tied = self.owners("id", _values({retirements: list(ended)}, *_ENDS) - noted)
        for entry in mergers.c["client", "survivor"]:
            tied.update(*self.where(entry, whom, "client", "survivor"))
        return tied

    def crowded(self, new: _Tables) -> set[bytes]:
        """The clients who would have two records of one day, or two sets of details."""
        found: set[bytes] = set()
        for table in CLINICAL:
            columns = table.c["client",] if table is clients else table.c["client", "date"]
            places = zip(*(chain(_column(self.rows, c), _column(new, c)) for c in columns), strict=True)
            found.update(place[0] for place, count in Counter(places).items() if count > 1)
        return found

    def add_copies(self, unsettled: set[bytes]) -> None:
        """Anyone else's second copies stay as they are and count for nothing, so they can be left out."""
        unsettled = unsettled | self._worked_on
        for table, copies in self._copies.items():
            wanted = [row for row in copies if row[2] in unsettled]
            self.rows[table] += wanted
            self.rows[duplicates] += self.where(duplicates.c.record, [row[0] for row in wanted])

    def add_shared(self, new: _Tables) -> None:
        """What is no one client's: the clinic, its users and imports, and the events that records name."""
        for table in (schema.clinic, schema.users):
            self.rows[table] = all_rows(self._target, table.c)
        marks = imports.c.marks  # which are long
        self.rows[imports] = all_rows(self._target, [null() if each is marks else each for each in imports.c])
        withdrawals = all_rows(self._target, retirements.c, retirements.c.record.in_(select(imports.c.event)))
        self.rows[retirements] = list(self._ended.union(withdrawals))
        made_by = [table.c.event for table in schema.APPEND_ONLY if table is not audit]
        events = _values(new, *made_by) | _values(self.rows, *made_by)
        self.rows[audit] = self.where(audit.c.id, events)

    def owners(self, name: str, values: Collection[bytes]) -> set[bytes]:
        """The clients who have a record with one of these values."""
        return {row[0] for table in OF_CLIENTS for row in self.where(table.c[name], values, "client")}

    def where(self, key: Column[Any], values: Collection[Any], *names: str) -> list[_Row]:
        columns = [key.table.c[name] for name in names or key.table.c.keys()]
        return all_rows(self._target, columns, among(self._target, key, values)) if values else []


def _records(table: Table, view: Connection, whom: list[bytes]) -> list[_Row]:
    """With two more values: whether each is a second copy, and whether it was signed or corrected."""
    notes = (*_ENDS, signatures.c.assessment) if table is assessments else _ENDS
    columns = [*table.c, _named_in(table, duplicates.c.record), _named_in(table, *notes)]
    # To sort, the database reads and decrypts all at once, and the other thread can go on meanwhile.
    return all_rows(view, columns, among(view, table.c.client, whom), order=table.c.id)


def _named_in(table: Table, *columns: Column[Any]) -> ColumnElement[bool]:
    return or_(*(exists().where(column == table.c.id) for column in columns))


def _column(tables: _Tables, column: Column[Any]) -> Iterable[Any]:
    return map(itemgetter(column.table.c.keys().index(column.name)), tables[column.table])


def _values(tables: _Tables, *columns: Column[Any]) -> set[Any]:
    return {value for column in columns for value in _column(tables, column)} - {None}
