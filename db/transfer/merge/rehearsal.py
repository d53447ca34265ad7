"""Working a small merge out beforehand, so that writers wait only while its result is written.

The rehearsal is on a copy, in memory, of the clients whom the merge concerns. To the code that merges, it is
a clinic like any other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, select

from db import schema
from db.actions import CHANGES_NOBODY
from db.engine.bulk import Rows, among, count_rows, in_batches, insert_rows, read_rows
from db.engine.connections import sqlite_engine
from db.schema import assessments, audit, caseload, clients, duplicates, imports, retirements, signatures
from db.transfer.merge.duplicates import CLINICAL
from db.transfer.merge.missing import ROWID, Missing, absent, ids_in

MOST = 100_000  # new rows, or clients; a larger merge is made in place
_OF_CLIENTS = [t for t in schema.metadata.sorted_tables if "client" in t.c and t is not audit]
_DERIVED = (duplicates.c.record, caseload.c.client)  # each table's key


class Rehearsal:
    def __init__(self, stage: Connection, target: Connection, missing: Missing, whom: set[bytes]) -> None:
        self.stage, self._whom, self._events = stage, whom, ids_in(target, audit)
        events = _new(missing, *(table.c.event for table in schema.APPEND_ONLY if table is not audit))

        def copy(table: Table, *where: ColumnElement[bool]) -> None:
            names = [column.name for column in table.c if column is not imports.c.marks]  # which are long
            for rows in read_rows(target, [table.c[name] for name in names], *where):
                insert_rows(stage, table, names, rows)
                if "event" in names:
                    events.update(row[1] for row in rows)

        for table in (schema.clinic, schema.users, imports, retirements):
            copy(table)
        for some in in_batches(whom):
            for table in _OF_CLIENTS:
                copy(table, theirs := among(table.c.client, some))
                if table in CLINICAL:
                    copy(duplicates, duplicates.c.record.in_(select(table.c.id).where(theirs)))
                if table is assessments:
                    copy(signatures, signatures.c.assessment.in_(select(table.c.id).where(theirs)))
        for some in in_batches(events):
            copy(audit, among(audit.c.id, some))
        self._copied = {table: count_rows(stage, table) for table in schema.APPEND_ONLY}
        self._derived = {key: _all_rows(stage, key.table) for key in _DERIVED}
        self._added: dict[Table, Rows] = {}
        self._removed: dict[Column[Any], list[bytes]] = {}

    def still_holds(self, target: Connection) -> bool:
        """Whether all that has happened in the clinic meanwhile was to other clients."""
        events = ids_in(target, audit)
        since = events[absent(events, self._events)].view("V16").tolist()
        return all(
            action in CHANGES_NOBODY or (client and client not in self._whom)
            for some in in_batches(since)
            for rows in read_rows(target, audit.c["action", "client"], among(audit.c.id, some))
            for action, client in rows
        )

    def note_changes(self) -> None:
        """All that has been done on the stage, ready for `perform`."""
        for table, copied in self._copied.items():
            self._added[table] = [
                row for rows in read_rows(self.stage, table.c, copied < ROWID) for row in rows
            ]
        for key, before in self._derived.items():
            after, key_of = _all_rows(self.stage, key.table), itemgetter(key.table.c.keys().index(key.name))
            self._removed[key] = list(map(key_of, before - after))
            self._added[key.table] = sorted(after - before, key=key_of)

    def perform(self, target: Connection) -> None:
        for key, values in self._removed.items():
            for some in in_batches(values):
                target.execute(delete(key.table).where(among(key, some)))
        for table, rows in self._added.items():
            insert_rows(target, table, table.c.keys(), rows)


@contextmanager
def empty_stage() -> Iterator[Connection]:
    engine = sqlite_engine(Path(":memory:"), None)
    try:
        with engine.connect() as stage:
            stage.exec_driver_sql("PRAGMA foreign_keys = OFF")  # the events are copied last
            schema.metadata.create_all(stage)
            yield stage
    finally:
        engine.dispose()


def concerned(target: Connection, missing: Missing) -> set[bytes] | None:
    """The clients whom a merge can affect, or None if they are too many or could be anyone."""
    if missing.count(*schema.APPEND_ONLY) > MOST or missing.count(schema.erasures):
        return None
    records = _new(missing, retirements.c.record, retirements.c.successor, signatures.c.assessment)
    if _look_up(target, imports.c.event, imports.c.event, records) or records & _new(
        missing, imports.c.event
    ):
        return None  # a withdrawal
    recorded = [table for table in _OF_CLIENTS if table in schema.APPEND_ONLY]
    whom = _new(missing, schema.mergers.c.survivor, *(table.c.client for table in recorded))
    whom |= _look_up(target, clients.c.client, clients.c.client_id, _new(missing, clients.c.client_id))
    for table in recorded:
        whom |= _look_up(target, table.c.client, table.c.id, records)
    # Mergers and corrections can tie one client to another, so all who have any come too.
    whom |= _values(target, schema.mergers.c.client) | _values(target, schema.mergers.c.survivor)
    for table in CLINICAL:
        for ended in retirements.c["record", "successor"]:
            whom |= _values(target, table.c.client, table.c.id.in_(select(ended)))
    return whom if len(whom) <= MOST else None


def _new(missing: Missing, *columns: Column[Any]) -> set[Any]:
    places = [(column.table, column.table.c.keys().index(column.name)) for column in columns]
    return {row[at] for table, at in places for rows in missing.rows(table) for row in rows} - {None}


def _look_up(connection: Connection, column: Column[Any], key: Column[Any], keys: set[Any]) -> set[bytes]:
    return {value for some in in_batches(keys) for value in _values(connection, column, among(key, some))}


def _values(connection: Connection, column: Column[Any], *where: ColumnElement[bool]) -> set[bytes]:
    return {row[0] for rows in read_rows(connection, [column], *where) for row in rows}


def _all_rows(connection: Connection, table: Table) -> set[Any]:
    return {row for rows in read_rows(connection, table.c) for row in rows}
