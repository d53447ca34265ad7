"""Past imports, and withdrawing one.

A withdrawal retires the import's audit event, and with it every record that the import made. Records that
must outlive it are first added again: under a standing import whose file had them too, or, for a client
whom someone has worked on since, under the withdrawal itself.
"""

from dataclasses import dataclass
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, select, union

from core.columns import UNKNOWN, Bits, Bools
from core.files.import_plan import ImportCounts
from core.progress import Progress, part, quiet
from core.records.hashing import DETAILS, answer_marks, detail_marks, discharge_marks, find, keys_of, mixed
from core.records.identity import search_text
from db import schema
from db.clinic import Change, Clinic
from db.engine.arrays import Arrays, add_records, load_columns
from db.engine.bulk import count_rows
from db.formats.imports import SUMMARY
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.transfer.duplicates import refresh_duplicates

# A standing import, and the marks of all that its file said.
_Heir = tuple[Change, Bits]


@dataclass(frozen=True)
class PastImport:
    event: UUID
    made: Stamp
    file_name: str
    added: ImportCounts
    withdrawn: bool


@dataclass(frozen=True)
class WithdrawalResult:
    """What outlived a withdrawal."""

    in_other_imports: int  # assessments
    clients_worked_on: int


def past_imports(clinic: Clinic) -> list[PastImport]:
    """The latest first."""
    imports = schema.imports
    query = with_stamp(
        imports, *imports.c["event", "file_name", "summary"], schema.live(imports).label("live")
    )
    with clinic.reading("supervisor") as connection:
        return [
            PastImport(
                row.event,
                as_stamp(row),
                row.file_name,
                SUMMARY.from_json(row.summary, ImportCounts),
                not row.live,
            )
            for row in connection.execute(query.order_by(schema.audit.c.at.desc()))
        ]


def withdraw_import(clinic: Clinic, past: PastImport, progress: Progress = quiet) -> WithdrawalResult:
    with clinic.changing("import_withdrawn", role="supervisor", detail=past.file_name) as change:
        connection = change.connection
        clients, assessments, discharges = (
            _records(
                connection, table, part(progress, start, end), table.c.event == past.event, schema.live(table)
            )
            for table, start, end in (
                (schema.clients, 0, 0.2),
                (schema.assessments, 0.2, 0.45),
                (schema.discharges, 0.45, 0.5),
            )
        )
        change.retire(past.event, reason="Import withdrawn")
        heirs = _heirs(connection)

        marks = answer_marks(keys_of(assessments["client"]), assessments["date"], assessments["answers"])
        given, unknown = assessments["outcome"], np.full(len(marks), UNKNOWN)
        step = part(progress, 0.5, 0.75)
        left = _hand_over(schema.assessments, assessments, mixed(marks, given), heirs, step)
        # Another file may have had the assessment before its outcome was known.
        without = _take({**assessments, "outcome": unknown}, left)
        gone = _hand_over(schema.assessments, without, mixed(marks, unknown)[left], heirs, step)

        marks = discharge_marks(keys_of(discharges["client"]), discharges["date"], discharges["disposition"])
        _hand_over(schema.discharges, discharges, marks, heirs, part(progress, 0.75, 0.8))

        _undo_details(connection, past.event, clients, heirs)
        left = _hand_over(schema.clients, clients, keys_of(clients["client"]), heirs, part(progress, 0.8, 1))
        worked_on = left & (find(keys_of(clients["client"]), _clients_in_use(connection)) != UNKNOWN)
        add_records(change, schema.clients, _take(clients, worked_on))
        refresh_duplicates(connection)
        progress(1)  # the last chance to cancel
    return WithdrawalResult(len(given) - int(np.count_nonzero(gone)), int(np.count_nonzero(worked_on)))


def _records(connection: Connection, table: Table, progress: Progress, *where: ColumnElement[bool]) -> Arrays:
    query = select(*(column for column in table.c if column.name != "event")).where(*where)
    return load_columns(connection, query, progress, count_rows(connection, table))


def _heirs(connection: Connection) -> list[_Heir]:
    imports = schema.imports
    query = select(imports.c.event, imports.c.marks).join(schema.audit).where(schema.live(imports))
    rows = connection.execute(query.order_by(schema.audit.c.at))
    return [(Change(connection, event), np.frombuffer(marks, "<u8")) for event, marks in rows]


def _hand_over(table: Table, records: Arrays, marks: Bits, heirs: list[_Heir], progress: Progress) -> Bools:
    """Copy each record to the earliest heir whose file had it. Returns those that none had."""
    left = np.ones(len(marks), bool)
    for heir, had in heirs:
        taken = left & (find(marks, had) != UNKNOWN)
        add_records(heir, table, _take(records, taken), progress)
        left &= ~taken
    return left


def _undo_details(connection: Connection, event: UUID, clients: Arrays, heirs: list[_Heir]) -> None:
    """Put back what the import filled in or changed, unless a standing file says the same."""
    superseded = select(schema.retirements.c.record).filter_by(event=event)
    before = _records(connection, schema.clients, quiet, schema.clients.c.id.in_(superseded))
    keys = keys_of(clients["client"])
    earlier = find(keys, keys_of(before["client"]))
    rows = np.flatnonzero(earlier != UNKNOWN)
    had = np.concatenate([np.zeros(0, np.uint64), *(marks for _, marks in heirs)])
    for name in DETAILS:
        undone = rows[find(detail_marks(keys[rows], name, clients[name][rows]), had) == UNKNOWN]
        clients[name][undone] = before[name][earlier[undone]]
    clients["search"][rows] = list(map(search_text, clients["client_id"][rows], clients["name"][rows]))


def _clients_in_use(connection: Connection) -> Bits:
    """Those with a record or a draft that stands, and those whom a person entered or edited."""
    by_hand = schema.clients.c.event.not_in(select(schema.imports.c.event))
    uses = union(
        *(select(t.c.client).where(schema.live(t)) for t in (schema.assessments, schema.discharges)),
        select(schema.drafts.c.client).where(schema.drafts.c.client.is_not(None)),
        select(schema.clients.c.client).where(by_hand),
    ).subquery()
    return keys_of(load_columns(connection, select(uses.c.client))["client"])


def _take(records: Arrays, rows: Bools) -> Arrays:
    return {name: column[rows] for name, column in records.items()}
