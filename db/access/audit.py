"""Reading and exporting the audit log. `Clinic.changing` writes it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import starmap
from pathlib import Path
from uuid import UUID

from sqlalchemy import Select, func, select

from core.records.matching.identity import fold
from core.saving import check_output
from core.sheets import Sheet, save_sheet
from db.access.late_events import log_now_or_later
from db.actions import Action
from db.clinic import Clinic
from db.engine.bulk import BATCH
from db.formats.details import Detail
from db.schema import audit, clients, users

SHOWN_AT_MOST = 1_000


@dataclass(frozen=True)
class AuditFilter:
    user: str = ""
    action: Action | None = None
    client: str = ""  # words of an id or a name
    first_day: date | None = None  # both in local time, and both included
    last_day: date | None = None


@dataclass(frozen=True)
class Event:
    at: datetime
    user: str
    action: Action
    client_id: str
    merged: bool  # it happened on another workstation
    detail: Detail


@dataclass(frozen=True)
class AuditPage:
    events: list[Event]  # the latest that match
    matching: int
    users: list[str]  # these two are all that the log holds, for the filter to offer
    actions: list[Action]


def read_audit(clinic: Clinic, wanted: AuditFilter) -> AuditPage:
    query = _events(clinic.id, wanted)
    with clinic.reading("supervisor") as connection:
        return AuditPage(
            list(starmap(_event, connection.execute(query.limit(SHOWN_AT_MOST)))),
            connection.execute(query.with_only_columns(func.count()).order_by(None)).scalar_one(),
            sorted(connection.scalars(select(users.c.name).distinct()), key=fold),
            list(connection.scalars(select(audit.c.action).distinct())),
        )


def export_audit(
    clinic: Clinic, wanted: AuditFilter, path: Path, as_sheet: Callable[[Clinic, Iterable[Event]], Sheet]
) -> int:
    """Write every event that matches, and return how many."""
    with clinic.reading("supervisor") as connection:
        batches = connection.execute(_events(clinic.id, wanted)).partitions(BATCH)
        sheet = as_sheet(clinic, (_event(*row) for batch in batches for row in batch))
    # Logged first, so that no file ever exists without its event.
    check_output(path)
    log_now_or_later(clinic, "audit_exported", role="supervisor", detail=Detail(path.name, len(sheet.rows)))
    save_sheet(sheet, path)
    return len(sheet.rows)


def _event(at: datetime, user: str, action: Action, client_id: str, merged: bool, *detail: str) -> Event:
    return Event(at, user, action, client_id, merged, Detail.read(*detail))


def _events(here: UUID, wanted: AuditFilter) -> Select[datetime, str, Action, str, bool, str, str]:
    made = audit.alias()
    latest_id = select(clients.c.client_id).join(made).where(clients.c.client == audit.c.client)
    client_id = func.coalesce(latest_id.order_by(made.c.at.desc()).limit(1).scalar_subquery(), "")
    query = select(
        audit.c.at,
        users.c.name,
        audit.c.action,
        client_id,
        audit.c.clinic != here,
        audit.c.detail,
        audit.c.facts,
    )
    query = query.join_from(audit, users).order_by(audit.c.at.desc())
    if wanted.user:
        query = query.where(users.c.name == wanted.user)
    if wanted.action:
        query = query.where(audit.c.action == wanted.action)
    if words := fold(wanted.client).split():
        # Any version counts, so that a former name finds the client too.
        named = (clients.c.search.contains(word, autoescape=True) for word in words)
        query = query.where(audit.c.client.in_(select(clients.c.client).where(*named)))
    if wanted.first_day:
        query = query.where(audit.c.at >= _local(wanted.first_day, time.min))
    if wanted.last_day:
        query = query.where(audit.c.at <= _local(wanted.last_day, time.max))
    return query


def _local(day: date, moment: time) -> datetime:
    # Not every system can place a day before 1970 or after 3000 in its time zone.
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), moment).astimezone()
