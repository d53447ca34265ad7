"""Merging a workstation's backup into a clinic: a union of rows, in one transaction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, Table, distinct, exists, func, insert, select, union

from core.dates import local_time
from core.instruments.versions import joined_alike, rejoin
from core.progress import Progress, part, quiet
from db import schema
from db.access.keyring import clinic_keys
from db.backup.read import HeldKeys, last_activity, open_backup
from db.caseload.summary import catch_up, mark_stale
from db.clinic import Change, Clinic
from db.engine.bulk import count_rows, insert_rows, read_rows
from db.engine.folders import file_errors
from db.engine.keys import Login
from db.engine.locks import scratch_folder
from db.erased import erasures_in
from db.records.instrument_versions import make_room_for
from db.rights.erasure import purge_copy, scrub, take_erasures
from db.transfer.conflicts import conflicts_in
from db.transfer.duplicates import CLINICAL, find_duplicates
from db.transfer.reference_file import check_alike, recognise_own_clients

_ELSEWHERE = UUID(int=0)  # the home of an account made on a restored copy of this very clinic


@dataclass(frozen=True)
class Merged:
    """What a merge did, or would do."""

    origin: str  # which clinic, as of when
    rows: int  # new rows of any kind, the audit log's included
    clients: int  # these three are the changes in what counts, and so can be negative
    assessments: int
    discharges: int
    corrections: int
    repeats: int
    conflicts: int  # all that then await a choice
    shared_ids: int
    drafts: int
    erased: int  # clients who go from here, because they were erased there
    kept_out: int  # and the other way round
    widened: bool = False  # whether the instrument gains items or codes that only the workstation had


def merge(
    clinic: Clinic, path: Path, login: Login, *, preview: bool = False, progress: Progress = quiet
) -> Merged:
    """`login` opens the backup. A preview does all of the same work, and rolls it back."""
    held = HeldKeys(clinic.id, clinic_keys(clinic))
    with clinic.reading("supervisor"):
        pass  # refuse a clinician before any long work
    with (
        file_errors(path),
        scratch_folder() as scratch,
        open_backup(path, scratch, login, held, part(progress, 0.1, 0.1)) as (backup, _),
    ):
        check_alike(clinic, path.name, synthetic=backup.synthetic)
        with backup.writing() as source, clinic.writing("supervisor") as target:
            before, clinic = clinic.instrument, make_room_for(clinic, target, path.name, backup.instrument)
            merged = _unite(clinic, target, backup, source, part(progress, 0.1, 0.9))
            merged = replace(merged, widened=clinic.instrument != before)
            if not preview:
                catch_up(clinic, target, part(progress, 0.9, 1))
            progress(1)  # the last chance to cancel
            if preview:
                target.rollback()
    if merged.rows and not preview:
        recognise_own_clients(clinic)
    if merged.erased and not preview:
        scrub(clinic)
    return merged


def _unite(
    clinic: Clinic, target: Connection, backup: Clinic, source: Connection, progress: Progress
) -> Merged:
    before, repeats = _census(target), count_rows(target, schema.duplicates)
    origin = f"{backup.title} as of {local_time(last_activity(backup))}"
    # Each side's erasures hold for the other, before anything crosses.
    kept_out = purge_copy(source, erasures_in(target))
    erased = take_erasures(clinic, target, erasures_in(source))
    _add_names(clinic, target, source)
    total, done = sum(count_rows(source, table) for table in schema.APPEND_ONLY), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        progress(0.7 * done / total)

    added = {
        table: _add_missing(clinic, target, backup, source, table, advance) for table in schema.APPEND_ONLY
    }
    if any(added.values()):
        find_duplicates(target, part(progress, 0.7, 0.9))
        _keep_clients_in_use(clinic.log(target, "backup_merged", detail=origin))
    clients, assessments, discharges = (now - then for now, then in zip(_census(target), before, strict=True))
    return Merged(
        origin=origin,
        rows=sum(added.values()),
        clients=clients,
        assessments=assessments,
        discharges=discharges,
        corrections=added[schema.retirements],
        repeats=count_rows(target, schema.duplicates) - repeats,
        conflicts=len(conflicts_in(target)),
        shared_ids=_shared_ids(target),
        drafts=count_rows(source, schema.drafts),
        erased=erased,
        kept_out=kept_out,
    )


def _add_names(clinic: Clinic, target: Connection, source: Connection) -> None:
    """Other clinics' users sign records and appear in the audit log, but cannot sign in here."""
    known = set(target.scalars(select(schema.users.c.id)))
    for user in source.execute(select(schema.users)):
        if user.id not in known:
            home = _ELSEWHERE if user.clinic == clinic.id else user.clinic
            target.execute(insert(schema.users), user._asdict() | {"clinic": home, "disabled": True})


def _add_missing(
    clinic: Clinic,
    target: Connection,
    backup: Clinic,
    source: Connection,
    table: Table,
    advance: Callable[[int], None],
) -> int:
    held, added = {row[0] for rows in read_rows(target, [table.c.id]) for row in rows}, 0
    # A restored copy publishes under this clinic's id, and must not change the reference in use here.
    wanted = [table.c.clinic != clinic.id] if table is schema.publications else []
    for rows in read_rows(source, table.c, *wanted):
        new = [row for row in rows if row[0] not in held]
        if table is schema.assessments and not joined_alike(backup.instrument, clinic.instrument):
            at, anew = table.c.keys().index("answers"), partial(rejoin, backup.instrument, clinic.instrument)
            new = [(*row[:at], anew(row[at]), *row[at + 1 :]) for row in new]
        insert_rows(target, table, table.c.keys(), new)
        if table is schema.audit:
            mark_stale(target, new)
        added += len(new)
        advance(len(rows))
    return added


def _keep_clients_in_use(change: Change) -> None:
    """One side may have withdrawn the import that brought a client whom the other side has since seen."""
    clients, other = schema.clients, schema.clients.alias()
    in_use = union(
        *(
            select(table.c.client).where(schema.live(table))
            for table in (schema.assessments, schema.discharges)
        ),
        select(schema.drafts.c.client),
    ).subquery()
    query = (
        select(*(column for column in clients.c if column.name not in ("id", "event")))
        .join(schema.audit)
        .where(clients.c.event.in_(select(schema.retirements.c.record)))
        .where(~exists().where(other.c.client == clients.c.client, schema.live(other)))
        .where(clients.c.client.in_(select(in_use.c.client)))
        .order_by(schema.audit.c.at)
    )
    for latest in {row.client: row for row in change.connection.execute(query)}.values():
        change.add(clients, **latest._asdict())


def _census(connection: Connection) -> list[int]:
    def count(table: Table) -> int:
        what = func.count(distinct(table.c.client)) if table is schema.clients else func.count()
        return connection.execute(select(what).select_from(table).where(schema.live(table))).scalar_one()

    return list(map(count, CLINICAL))


def _shared_ids(connection: Connection) -> int:
    clients = schema.clients
    shared = select(clients.c.client_id).where(schema.live(clients)).group_by(clients.c.client_id)
    shared = shared.having(func.count(distinct(clients.c.client)) > 1)
    return connection.execute(select(func.count()).select_from(shared.subquery())).scalar_one()
