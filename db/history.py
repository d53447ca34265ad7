"""A clinic's live records as a Cohort, the form in which the method takes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Table, Text, cast, func, select

from core.cohort import Assessments, Clients, Cohort, Discharges
from core.columns import Bits
from core.progress import Progress, part, quiet
from db import schema
from db.clinic import Clinic

Uuids = NDArray[np.bytes_]  # of 16 bytes each
_Convert = Callable[[Sequence[Any]], NDArray[Any]]
# Small enough that no single call keeps the window's thread from the interpreter for long.
_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class History:
    """A cohort, and the UUID of each of its clients and of each row of its assessments and discharges."""

    cohort: Cohort
    clients: Uuids  # sorted
    assessments: Uuids
    discharges: Uuids

    @property
    def client_keys(self) -> Bits:
        """`core.reference.client_key` of each client."""
        return self.clients.view(">u8")[1::2].astype(np.uint64)


def uuid_at(uuids: Uuids, row: int) -> UUID:
    return UUID(bytes=uuids[row : row + 1].tobytes())  # a plain index would drop trailing zero bytes


def load_history(
    clinic: Clinic,
    connection: Connection,
    *,
    only: Select[Any] | Sequence[UUID] | None = None,
    progress: Progress = quiet,
) -> History:
    """The live records of all clients, or of `only` these. The caller's connection has checked the role."""

    def load(table: Table, start: float, end: float, **columns: _Convert) -> dict[str, NDArray[Any]]:
        # Dates come as text, which numpy reads far more quickly than date objects.
        chosen = [cast(table.c[n], Text) if c is _dates else table.c[n] for n, c in columns.items()]
        query = select(*chosen).where(schema.live(table))
        if only is not None:
            query = query.where(table.c.client.in_(only))
        size = 0 if only is not None else connection.scalar(select(func.count()).select_from(table))
        return _fetch(connection, query, columns, size or 1, part(progress, start, end))

    people = load(
        schema.clients,
        0,
        0.35,
        id=_uuids,
        client=_uuids,
        client_id=_texts,
        name=_texts,
        birth_date=_dates,
        sex=_labels,
    )
    # A merge can leave a client with two versions until someone chooses. Take the same one everywhere.
    order = np.argsort(people.pop("id"), kind="stable")
    uuids, first = np.unique(people.pop("client")[order], return_index=True)
    clients = Clients(**people).take(order[first])

    def owned(rows: dict[str, NDArray[Any]]) -> tuple[Uuids, dict[str, NDArray[Any]]]:
        place = np.searchsorted(uuids, rows["client"])
        known = place < len(uuids)
        known[known] = uuids[place[known]] == rows["client"][known]
        rows["client"] = place
        rows = rows if known.all() else {name: column[known] for name, column in rows.items()}
        return rows.pop("id"), rows

    assessment_ids, assessments = owned(
        load(
            schema.assessments,
            0.35,
            0.95,
            id=_uuids,
            client=_uuids,
            date=_dates,
            region=_labels,
            answers=_encoded,
            present=_bits,
            answered=_bits,
            score=_small,
            outcome=_small,
            note=_texts,
        )
    )
    discharge_ids, discharges = owned(
        load(schema.discharges, 0.95, 1, id=_uuids, client=_uuids, date=_dates, disposition=_labels)
    )
    cohort = Cohort(
        clinic.instrument, clients, Assessments(**assessments), Discharges(**discharges), clinic.synthetic
    )
    return History(cohort, uuids, assessment_ids, discharge_ids)


def _fetch(
    connection: Connection, query: Select[Any], columns: dict[str, _Convert], size: int, progress: Progress
) -> dict[str, NDArray[Any]]:
    parts = {name: [convert(())] for name, convert in columns.items()}
    done = 0
    with connection.execute(query) as result:
        # The driver's own rows: making a Row and UUIDs of each would take several times as long.
        while rows := result.cursor.fetchmany(_BATCH):
            for (name, convert), values in zip(columns.items(), zip(*rows, strict=True), strict=True):
                parts[name].append(convert(values))
            done += len(rows)
            progress(min(1, done / size))
    return {name: np.concatenate(parts.pop(name)) for name in columns}


def _uuids(values: Sequence[bytes]) -> Uuids:
    return np.frombuffer(b"".join(values), "S16")


def _texts(values: Sequence[str]) -> NDArray[Any]:
    return np.array(values, object)


def _labels(values: Sequence[str]) -> NDArray[Any]:
    """Texts with few distinct values, each held once."""
    seen: dict[str, str] = {}
    return _texts(list(map(seen.setdefault, values, values)))


def _encoded(values: Sequence[str]) -> NDArray[Any]:
    return np.array(list(map(str.encode, values)), np.bytes_)


def _dates(values: Sequence[str | None]) -> NDArray[Any]:
    return np.array(values, "M8[D]")


def _bits(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int64).view(np.uint64)


def _small(values: Sequence[int]) -> NDArray[Any]:
    return np.array(values, np.int16)
