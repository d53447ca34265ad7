"""A clinic's live records as a Cohort, the form in which the method takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Table, select

from core.columns import Bits, Columns
from core.progress import Progress, part, quiet
from core.records.cohort import Assessments, Clients, Cohort, Discharges
from core.records.hashing import keys_of
from db import schema
from db.clinic import Clinic
from db.engine.arrays import Uuids, load_columns
from db.engine.bulk import count_rows


@dataclass(frozen=True, eq=False)
class History:
    """A cohort, and the UUID of each of its clients and of each row of its assessments and discharges."""

    cohort: Cohort
    clients: Uuids  # sorted
    assessments: Uuids
    discharges: Uuids

    @property
    def client_keys(self) -> Bits:
        """`core.prediction.reference.client_key` of each client."""
        return keys_of(self.clients)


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

    def load(table: Table, kind: type[Columns], start: float, end: float) -> dict[str, NDArray[Any]]:
        names = dict.fromkeys(["id", "client", *(field.name for field in fields(kind))])
        query = select(*(table.c[name] for name in names)).where(schema.live(table))
        if only is not None:
            return load_columns(connection, query.where(table.c.client.in_(only)))
        return load_columns(connection, query, part(progress, start, end), count_rows(connection, table))

    people = load(schema.clients, Clients, 0, 0.35)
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

    assessment_ids, assessments = owned(load(schema.assessments, Assessments, 0.35, 0.95))
    discharge_ids, discharges = owned(load(schema.discharges, Discharges, 0.95, 1))
    cohort = Cohort(
        clinic.instrument, clients, Assessments(**assessments), Discharges(**discharges), clinic.synthetic
    )
    return History(cohort, uuids, assessment_ids, discharge_ids)
