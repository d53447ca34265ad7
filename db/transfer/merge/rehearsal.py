"""Working a small merge out on an excerpt of the clinic, so that writers wait for little but its writing.

The stage is in memory. To the code that merges, it is a clinic like any other.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete

from db import schema
from db.actions import Action, changes_caseload
from db.engine.bulk import ROWID, all_rows, among, count_rows, insert_rows
from db.engine.connections import sqlite_engine
from db.schema import audit, caseload, duplicates
from db.transfer.merge.excerpt import Excerpt

# These change no list, but they delete rows, or add one that the backup may have too.
_UPSETTING: frozenset[Action] = frozenset(
    {"client_erased", "erasures_received", "reference_received", "own_clients_recognised"}
)


class Rehearsal:
    """`target` must still be the view of the clinic from which the excerpt was read."""

    def __init__(self, stage: Connection, target: Connection, excerpt: Excerpt) -> None:
        self._stage, self._excerpt = stage, excerpt
        self._lately = audit.c.at > datetime.now(UTC) - timedelta(days=1)
        self._events, self._recent = count_rows(target, audit), self._recent_events(target)
        for table, rows in excerpt.rows.items():
            insert_rows(stage, table, table.c.keys(), rows)

    def still_holds(self, target: Connection) -> bool:
        """Whether all that has happened in the clinic meanwhile was to other clients."""
        since = self._recent_events(target) - self._recent
        if len(since) != count_rows(target, audit) - self._events:
            return False  # a merge has brought older ones
        return not any(
            action in _UPSETTING
            or (
                changes_caseload(action, names_client=bool(client))
                and (not client or client in self._excerpt.clients)
            )
            for _, action, client in since
        )

    @contextmanager
    def written_to(self, target: Connection) -> Iterator[None]:
        """Write all that the body does on the stage. The backup's rows go meanwhile, on another thread."""
        stage, excerpt = self._stage, self._excerpt
        known = {table: count_rows(stage, table) + len(rows) for table, rows in excerpt.new.items()}
        repeats: set[Any] = set(all_rows(stage, duplicates.c))

        def write_what_is_known() -> None:
            for table, rows in excerpt.new.items():
                insert_rows(target, table, table.c.keys(), rows)
            target.execute(delete(caseload).where(among(target, caseload.c.client, excerpt.clients)))

        with ThreadPoolExecutor(1) as writer:
            written = writer.submit(write_what_is_known)
            yield
            now: set[Any] = set(all_rows(stage, duplicates.c))
            added = {caseload: all_rows(stage, caseload.c), duplicates: sorted(now - repeats)}
            added |= {table: all_rows(stage, table.c, count < ROWID) for table, count in known.items()}
        written.result()
        ended = [record for record, _ in repeats - now]
        target.execute(delete(duplicates).where(among(target, duplicates.c.record, ended)))
        for table, rows in added.items():
            insert_rows(target, table, table.c.keys(), rows)

    def _recent_events(self, target: Connection) -> set[Any]:
        return set(all_rows(target, audit.c["id", "action", "client"], self._lately))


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
