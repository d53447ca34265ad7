"""Past imports, and withdrawing one.

A withdrawal retires the import's audit event, and with it every record that the import made. Records that
must outlive it are added again: under a standing import whose file had them too, or, for a client whom
someone has worked on since, under the withdrawal itself. Of their details they keep only those that a
standing file or a person gave, and so do the records into which later imports had carried its details.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, partial, reduce
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Table, func, select, union

from core.columns import UNKNOWN, Arrays, Bits, Bools
from core.files.import_plan import ImportCounts
from core.progress import Progress, part, quiet
from core.records.cohort import SEXES
from core.records.matching.hashing import find, found_in, keys_of, mixed
from core.records.matching.identity import search_text
from core.records.matching.sameness import (
    ASSESSMENT,
    CLIENT,
    DISCHARGE,
    Sameness,
    given,
    only_stated,
    statements,
)
from db import schema
from db.caseload.summary import catch_up
from db.clinic import Change, Clinic
from db.engine.arrays import add_records, load_columns
from db.formats.imports import DETAILED, SUMMARY, unpack_hashes
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.transfer.imports import supersede
from db.transfer.merge.duplicates import refresh_duplicates


@dataclass(frozen=True)
class PastImport:
    event: UUID
    made: Stamp
    file_name: str
    added: ImportCounts
    withdrawn: bool
    until: date | None  # the day on which its extract ended


@dataclass(frozen=True)
class WithdrawalResult:
    """What outlived a withdrawal."""

    in_other_imports: int  # assessments
    clients_worked_on: int


def past_imports(clinic: Clinic) -> list[PastImport]:
    """The latest first."""
    imports = schema.imports
    until = select(func.max(schema.extracts.c.until)).filter_by(event=imports.c.event).scalar_subquery()
    query = with_stamp(
        imports,
        until.label("until"),
        *imports.c["event", "file_name", "summary"],
        schema.live(imports).label("live"),
    )
    with clinic.reading("supervisor") as connection:
        return [
            PastImport(
                row.event,
                as_stamp(row),
                row.file_name,
                SUMMARY.from_json(row.summary, ImportCounts),
                not row.live,
                row.until,
            )
            for row in connection.execute(query.order_by(schema.believed_time().desc()))
        ]


def withdraw_import(clinic: Clinic, past: PastImport, progress: Progress = quiet) -> WithdrawalResult:
    with clinic.changing("import_withdrawn", role="supervisor", detail=past.file_name) as change:
        connection = change.connection
        clients, assessments, discharges = (
            _Affected(connection, table, sameness, past.event, part(progress, start, end))
            for table, sameness, start, end in (
                (schema.clients, CLIENT, 0, 0.2),
                (schema.assessments, ASSESSMENT, 0.2, 0.45),
                (schema.discharges, DISCHARGE, 0.45, 0.5),
            )
        )
        change.retire(past.event, reason="(withdrawn)")
        standing = _standing_imports(connection)
        stated = np.concatenate([np.zeros(0, np.uint64), *standing.values()])

        def holds(hashes: Bits) -> Bools:
            """An assessment is hashed together with its outcome, or with the lack of one."""
            outcomes = (np.full(len(assessments.hashes), outcome) for outcome in (UNKNOWN, 0, 1))
            return reduce(
                np.logical_or, (found_in(mixed(assessments.hashes, each), hashes) for each in outcomes)
            )

        # An import of format 1 did not hash regions and notes. Only a record of its own shows what it had.
        unsure = holds(np.concatenate([stated[:0], *(m for m in standing.values() if DETAILED not in m[:1])]))
        unsure &= ~found_in(assessments.hashes, assessments.source_hashes)
        assessments.keep_stated(stated, {"region": unsure, "note": unsure})
        gone = assessments.keep_under(standing, holds, part(progress, 0.5, 0.75))
        discharges.keep_under(standing, partial(found_in, discharges.hashes), part(progress, 0.75, 0.8))

        # Whoever was assessed here, and is in no other file, keeps the name that they were seen under.
        by_hand = found_in(clients.hashes, _entered_by_hand(connection))
        seen = found_in(clients.hashes, _worked_on(connection)) & ~by_hand
        going = clients.own & ~by_hand & ~found_in(clients.hashes, stated)
        others = cache(lambda: list(_other_values(connection, clients)))
        clients.keep_stated(stated, dict.fromkeys(CLIENT.details, going), others)
        left = clients.keep_under(standing, partial(found_in, clients.hashes), part(progress, 0.8, 0.9))
        worked_on = left & (seen | by_hand)
        add_records(change, schema.clients, clients.columns(worked_on))
        refresh_duplicates(connection)
        catch_up(clinic, connection, part(progress, 0.9, 1))
        progress(1)  # the last chance to cancel
    return WithdrawalResult(int(np.count_nonzero(assessments.own & ~gone)), int(np.count_nonzero(worked_on)))


class _Affected:
    """The live records of one table that the import made, or that an import made out of an earlier one."""

    def __init__(
        self, connection: Connection, table: Table, sameness: Sameness, event: UUID, progress: Progress
    ) -> None:
        self._connection, self._table, self._sameness = connection, table, sameness
        imports, ended = select(schema.imports.c.event), schema.retirements.c
        imported = table.c.event.in_(imports)
        successor = table.c.id.in_(select(ended.successor).where(ended.successor.is_not(None)))
        affected = select(table).where(schema.live(table), (table.c.event == event) | imported & successor)
        self.records = load_columns(connection, affected, progress, table)
        self.hashes = sameness.hashes(keys_of(self.records["client"]), self.records)
        self.own = self.records["event"] == np.frombuffer(event.bytes, "S16")
        self._changed = np.zeros(len(self.hashes), bool)
        # Versions that show what a person or a standing file said, rather than what was carried along.
        standing = imports.where(schema.live(schema.imports), schema.imports.c.event != event)
        sources = select(table).where(~imported | table.c.event.in_(standing) & ~successor)
        theirs = table.c.client.in_(affected.with_only_columns(table.c.client).correlate(None))
        self.sources = load_columns(connection, sources.where(theirs))
        self.source_hashes = sameness.hashes(keys_of(self.sources["client"]), self.sources)

    def keep_stated(
        self, stated: Bits, spared: Mapping[str, Bools], others: Callable[[], list[Arrays]] = list
    ) -> None:
        """Blank each detail that nothing standing states, or put one of the `others` there that is stated."""
        for name in self._sameness.details:
            known = np.concatenate([stated, statements(self.source_hashes, name, self.sources[name])])
            before = self.records[name]
            after = only_stated(self.hashes, name, before, known)
            if name in spared:
                after[spared[name]] = before[spared[name]]
            changed = given(before) & (after != before)
            for other in (other for other in (others() if changed.any() else ()) if name in other):
                values = only_stated(other["hashes"], name, other[name], known)
                rows = find(self.hashes, other["hashes"][given(values)])
                lost = changed & ~given(after) & (rows != UNKNOWN)
                after[lost] = values[given(values)][rows[lost]]
            self._changed |= changed
            self.records[name] = after

    def keep_under(
        self, imports: Mapping[bytes, Bits], holds: Callable[[Bits], Bools], progress: Progress
    ) -> Bools:
        """Add each record again under the earliest import that had it. Returns those that none had."""
        left: Bools = self.own.copy()
        for event, hashes in imports.items():
            change = Change(self._connection, UUID(bytes=event))
            rows = left & holds(hashes) | self._changed & (
                self.records["event"] == np.frombuffer(event, "S16")
            )
            copies = add_records(change, self._table, self.columns(rows), progress)
            supersede(change, self.records["id"][rows], copies, "(kept)")
            left &= ~rows
        return left

    def columns(self, rows: Bools) -> Arrays:
        columns = {name: values[rows] for name, values in self.records.items() if name not in ("id", "event")}
        if "search" in columns:
            columns["search"] = np.array(
                list(map(search_text, columns["client_id"], columns["name"])), object
            )
        return columns


def _standing_imports(connection: Connection) -> dict[bytes, Bits]:
    """The standing imports, the earliest first, and the hashes of all that their files said."""
    imports = schema.imports
    query = select(imports.c.event, imports.c.marks).join(schema.audit).where(schema.live(imports))
    rows = connection.execute(query.order_by(schema.audit.c.at))
    return {event.bytes: unpack_hashes(hashes) for event, hashes in rows}


def _other_values(connection: Connection, clients: _Affected) -> Iterator[Arrays]:
    """What a client's details might go back to: an assessment's region, an earlier version, any sex."""
    made, versions = schema.assessments.c, schema.clients
    placed = select(made.client, made.region).where(schema.live(schema.assessments))
    placed = placed.order_by(made.date.desc().nulls_last())
    earlier = (
        select(*versions.c[("client", *CLIENT.details)]).join(schema.audit).order_by(schema.audit.c.at.desc())
    )
    for query in (placed, earlier):
        columns = load_columns(connection, query)
        yield columns | {"hashes": keys_of(columns["client"])}
    for sex in SEXES:
        yield {"hashes": clients.hashes, "sex": np.full(len(clients.hashes), sex, object)}


def _worked_on(connection: Connection) -> Bits:
    """The clients who have a draft, or a standing record that no import made."""
    imports = select(schema.imports.c.event)
    aside = (schema.clients, schema.assignments)  # to be handed a whole region is not to have seen anyone
    tables = [t for t in schema.APPEND_ONLY if {"client", "event"} <= set(t.c.keys()) and t not in aside]
    uses = union(
        *(select(t.c.client).where(schema.live(t), t.c.event.not_in(imports)) for t in tables),
        select(schema.drafts.c.client).where(schema.drafts.c.client.is_not(None)),
    ).subquery()
    return keys_of(load_columns(connection, select(uses.c.client))["client"])


def _entered_by_hand(connection: Connection) -> Bits:
    by_hand = schema.clients.c.event.not_in(select(schema.imports.c.event))
    return keys_of(load_columns(connection, select(schema.clients.c.client).where(by_hand))["client"])
