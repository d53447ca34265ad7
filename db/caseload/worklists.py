"""Selecting, counting, sorting and searching clients. The lists are in `app.text.clients.worklists`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from types import GenericAlias
from typing import Any, Literal
from uuid import UUID

from msgspec import msgpack
from sqlalchemy import ColumnElement, Connection, Select, and_, func, select, true

from core.dates import possible_dates
from core.errors import UserError
from core.progress import Progress, quiet
from core.records.episodes import Status
from core.records.matching.identity import fold, searchable, whole_id
from core.sheets import LazyRows
from db.access.late_events import log_now_or_later
from db.caseload.summary import reading_caseload
from db.clinic import Clinic, Role
from db.formats.details import Detail
from db.records.assignments import Colleague, read_colleagues
from db.records.drafts import Draft, read_drafts
from db.schema import caseload, users
from db.settings import read_setting, write_setting

PAGE = 200
COPIED_AT_MOST = 1_000  # clients in a print, or in a clinician's export
DEFAULT_REASSESSMENT_DAYS = 180
NOBODY = UUID(int=0)  # as a filter: the clients who have no clinician

Day = Literal["assessed", "awaiting", "passed_over", "review", "referred", "flawed"]
Key = Literal[
    Day,
    "search",
    "client_id",
    "birth_date",
    "region",
    "clinician",
    "status",
    "estimate",
    "urgency",
    "disciplines",
    "sent",
]
_c = caseload.c


@dataclass(frozen=True)
class CaseloadRow:
    """A row of `schema.caseload`, which says what each field holds."""

    client: UUID | None = None  # a draft may have none yet
    client_id: str = ""
    name: str = ""
    birth_date: date | None = None
    region: str = ""
    search: str = ""
    status: int = Status.ACTIVE
    clinician: str | None = None  # their name
    assessed: date | None = None
    at_best: bool = False
    awaiting: date | None = None
    flawed: date | None = None
    estimate: float | None = None
    passed_over: date | None = None
    review: date | None = None
    referred: date | None = None
    urgency: int | None = None
    disciplines: str | None = None
    sent: date | None = None
    draft: Draft | None = None


@dataclass(frozen=True)
class Due:
    """Clients on service who have this day, within any bounds. Without a day, all who are on service."""

    day: Day | None = None
    first: date | None = None
    last: date | None = None
    former_too: bool = False


@dataclass(frozen=True)
class Search:
    """Anyone whose name or id holds each word, or who was born on a day typed. No filter applies."""

    text: str


@dataclass(frozen=True)
class OwnDrafts:
    """No filter applies: a draft must never be out of its owner's sight."""


Selection = Due | Search | OwnDrafts


@dataclass(frozen=True)
class Filter:
    region: str | None = None
    clinician: UUID | None = None


@dataclass(frozen=True)
class Order:
    keys: tuple[Key, ...] = ()  # without any, the best match or the latest draft is first
    descending: bool = False


ALL, UNSORTED = Filter(), Order()


@dataclass(frozen=True)
class Listing:
    entries: list[CaseloadRow]  # the first of them
    total: int


@dataclass(frozen=True)
class Overview:
    """What the lists and their filters depend on."""

    regions: list[str]
    clinicians: list[Colleague]  # who have clients, or could be given some
    has_clients: bool
    has_own_clients: bool
    reassessment_days: int


def read_overview(clinic: Clinic, *, former_too: bool = False, progress: Progress = quiet) -> Overview:
    query = select(_c.region, _c.clinician).where(_condition(Due(former_too=former_too), ALL)).distinct()
    with reading_caseload(clinic, progress=progress) as connection:
        pairs = connection.execute(query).all()
        with_clients = {clinician for _, clinician in pairs}
        return Overview(
            regions=sorted({region for region, _ in pairs if region}, key=fold),
            clinicians=[
                each for each in read_colleagues(connection) if each.available or each.id in with_clients
            ],
            has_clients=connection.scalar(select(_c.client).limit(1)) is not None,
            has_own_clients=clinic.user.id in with_clients,
            reassessment_days=read_setting(connection, "reassessment_days", int) or DEFAULT_REASSESSMENT_DAYS,
        )


def set_reassessment_days(clinic: Clinic, days: int) -> None:
    if not 7 <= days <= 730:
        raise UserError("Routine reassessment can be every 7 to 730 days.")
    with clinic.changing(
        "reassessment_interval_set", role="supervisor", detail=Detail(number=days)
    ) as change:
        write_setting(change.connection, "reassessment_days", days)


def count_clients(
    clinic: Clinic, selections: Sequence[Selection], within: Filter, progress: Progress = quiet
) -> list[int]:
    with reading_caseload(clinic, progress=progress) as connection:
        return [_count(clinic, connection, selection, within) for selection in selections]


def list_clients(
    clinic: Clinic,
    selection: Selection,
    within: Filter = ALL,
    order: Order = UNSORTED,
    most: int | None = PAGE,
    progress: Progress = quiet,
) -> Listing:
    with reading_caseload(clinic, progress=progress) as connection:
        if isinstance(selection, OwnDrafts):
            entries = _own_drafts(clinic, connection, order)
            return Listing(entries, len(entries))
        entries = _entries(connection, _query(selection, within, order).limit(most))
        cut_short = len(entries) == most
        return Listing(entries, _count(clinic, connection, selection, within) if cut_short else len(entries))


def copy_of_list(
    clinic: Clinic,
    selection: Selection,
    within: Filter,
    order: Order,
    action: Literal["list_printed", "list_exported"],
    name: str,
) -> Collection[CaseloadRow]:
    """A whole list, to leave the window. It is logged first, so that no copy exists without its event."""
    unlimited = action == "list_exported" and clinic.user.role == "supervisor"
    if unlimited and not isinstance(selection, OwnDrafts):
        with reading_caseload(clinic) as connection:
            entries = _packed_entries(connection, _query(selection, within, order))
        total = len(entries)
    else:
        listing = list_clients(clinic, selection, within, order, COPIED_AT_MOST)
        entries, total = listing.entries, listing.total
    if total > len(entries):
        raise UserError(
            f"This list has {total:,} clients. Filter it to {COPIED_AT_MOST:,} or fewer; "
            "only a supervisor's export can hold more."
        )
    role: Role = "supervisor" if total > COPIED_AT_MOST else "clinician"
    log_now_or_later(clinic, action, role=role, detail=Detail(name, total))
    return entries


def _condition(selection: Due | Search, within: Filter) -> ColumnElement[bool]:
    if isinstance(selection, Search):
        return and_(true(), *map(_matches, selection.text.replace(",", " ").split()))
    conditions = [] if selection.former_too else [_c.status < Status.DISCHARGED]
    if selection.day:
        conditions.append(_c[selection.day].between(selection.first or date.min, selection.last or date.max))
    if within.region:
        conditions.append(_c.region == within.region)
    if within.clinician:
        conditions.append(_c.clinician == (None if within.clinician == NOBODY else within.clinician))
    return and_(true(), *conditions)


def _matches(word: str) -> ColumnElement[bool]:
    held = _c.search.contains(searchable(word) or word, autoescape=True)
    return held | _c.birth_date.in_(days) if (days := possible_dates(word)) else held


def _query(selection: Due | Search, within: Filter, order: Order) -> Select[Any]:
    keys = [_CLINICIAN if key == "clinician" else _c[key] for key in order.keys]
    sort = [(key.desc() if order.descending else key.asc()).nulls_last() for key in keys]
    if isinstance(selection, Search) and not sort:
        exact = _c.search.contains(whole_id(selection.text.strip()), autoescape=True)
        sort = [exact.desc(), (_c.status >= Status.DISCHARGED).asc()]
    return _ENTRIES.where(_condition(selection, within)).order_by(*sort, _c.search, _c.client)


def _count(clinic: Clinic, connection: Connection, selection: Selection, within: Filter) -> int:
    if isinstance(selection, OwnDrafts):
        return len(read_drafts(clinic, connection))
    query = select(func.count()).select_from(caseload).where(_condition(selection, within))
    return connection.execute(query).scalar_one()


def _entries(connection: Connection, query: Select[Any]) -> list[CaseloadRow]:
    return [CaseloadRow(*row) for row in connection.execute(query)]


def _packed_entries(connection: Connection, query: Select[Any]) -> Collection[CaseloadRow]:
    """Held in a tenth of the memory, and unpacked as they are read."""
    size, batches = 0, []
    for rows in connection.execute(query).partitions(PAGE):
        size += len(rows)
        batches.append(msgpack.encode(list(map(tuple, rows))))
    return LazyRows(size, lambda: (CaseloadRow(*row) for batch in batches for row in _UNPACK(batch)))


def _own_drafts(clinic: Clinic, connection: Connection, order: Order) -> list[CaseloadRow]:
    own = read_drafts(clinic, connection)
    query = _ENTRIES.where(_c.client.in_({draft.client.id for draft in own if draft.client}))
    known = {entry.client: entry for entry in _entries(connection, query)}
    entries = [
        replace(known.get(draft.client.id if draft.client else None, CaseloadRow()), draft=draft)
        for draft in own
    ]
    if order.keys:
        entries.sort(
            key=lambda entry: [str(getattr(entry, key) or "") for key in order.keys], reverse=order.descending
        )
    return entries


_CLINICIAN = select(users.c.name).where(users.c.id == _c.clinician).scalar_subquery()
_ENTRIES = select(*(_CLINICIAN if f.name == "clinician" else _c[f.name] for f in fields(CaseloadRow)[:-1]))
_ROW = GenericAlias(tuple, tuple(field.type for field in fields(CaseloadRow)[:-1]))
_UNPACK = msgpack.Decoder(GenericAlias(list, _ROW)).decode
