"""Before an erasure: what would go, and the copies that it cannot reach."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, Table, func, select

from core.records.matching.hashing import keys_of_clients
from db import schema
from db.actions import Action
from db.clinic import Clinic
from db.engine.folders import REPLACED, home_of
from db.formats.details import Detail
from db.formats.references import unpack_cases
from db.records.clients import DETAILS, Details
from db.rights.entries import entries_of, first_entered
from db.snapshots.catalogue import Backup, BackupKind, backups_of, worth_keeping


@dataclass(frozen=True)
class Sent:
    """A file that has left the clinic's care, as the audit log has it."""

    action: Action
    at: datetime
    detail: Detail


@dataclass(frozen=True)
class Copies:
    client: Details
    assessments: int  # these two count what no longer stands as well
    discharges: int
    references: list[int]  # the numbers of those that hold their case
    backups: list[tuple[Backup, date | None]]  # each with the day of its pruning, if it ever is pruned
    replaced: list[Path]  # what a restore set aside
    sent: list[Sent]


def copies_of(clinic: Clinic, client: UUID) -> Copies:
    audit, clients = schema.audit.c, schema.clients
    with clinic.reading("supervisor") as connection:
        entries = entries_of(connection, client)
        since, references = first_entered(connection, entries), _references(connection, entries)
        latest = select(*DETAILS).join(schema.audit)
        details = connection.execute(
            latest.where(clients.c.client == client).order_by(schema.live(clients).desc(), audit.at.desc())
        ).first()
        assert details
        of_all: list[Action] = ["backup_made", "exported_identified", "list_exported", "list_printed"]
        wanted = audit.action.in_([*of_all, "reference_sent"] if references else of_all) & (audit.at >= since)
        wanted |= audit.action.in_(["record_copied", "summary_made"]) & audit.client.in_(entries)
        events = connection.execute(
            select(audit.action, audit.at, audit.detail, audit.facts).where(wanted).order_by(audit.at)
        )
        sent = [Sent(action, at, Detail.read(*detail)) for action, at, *detail in events]
        counts = [_count(connection, table, entries) for table in (schema.assessments, schema.discharges)]
    home = home_of(clinic.id, clinic.folder)
    every = backups_of(home)
    ends = _prunings([backup.made for backup in every if backup.kind is BackupKind.DAILY], datetime.now(UTC))
    backups = [
        (backup, ends[backup.made] if backup.kind is BackupKind.DAILY else None)
        for backup in reversed(every)
        if backup.made >= since.replace(microsecond=0)
    ]
    listed = {str(backup.path) for backup in every}
    sent = [each for each in sent if each.detail.text not in listed]
    return Copies(
        Details(*details), counts[0], counts[1], references, backups, sorted(home.glob(f"{REPLACED}*")), sent
    )


def _count(connection: Connection, table: Table, entries: set[UUID]) -> int:
    return connection.execute(select(func.count()).where(table.c.client.in_(entries))).scalar_one()


def _references(connection: Connection, entries: set[UUID]) -> list[int]:
    theirs = keys_of_clients(entries)
    sets = connection.execute(select(*schema.reference_sets.c["number", "cases"]))
    return sorted({number for number, cases in sets if np.isin(theirs, unpack_cases(cases)[1]).any()})


def _prunings(latest_first: list[datetime], now: datetime) -> dict[datetime, date | None]:
    """The day on which each of these daily backups goes, if another is made on every day from now."""
    ends: dict[datetime, date | None] = dict.fromkeys(latest_first)
    kept = latest_first
    for day in (now + timedelta(days) for days in range(1, 4 * 366)):
        if all(ends.values()):
            break
        worth = worth_keeping([day, *kept])
        ends |= {made: day.astimezone().date() for made in kept if made in ends and made not in worth}
        kept = [made for made in (day, *kept) if made in worth]
    return ends
