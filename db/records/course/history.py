"""A clinic's live records as a Cohort, the form in which the method takes them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, select

from core.columns import UNKNOWN, Arrays, Bits, Bools, Columns, Dates, Ints, Texts
from core.instruments.answers import derive
from core.progress import Progress, part, quiet
from core.records.cohort import Assessments, Clients, Cohort, Discharges
from core.records.episodes import latest
from core.records.matching.hashing import find, keys_of
from core.records.matching.spelling import as_regions, as_sexes
from db import schema
from db.clinic import Clinic
from db.engine.arrays import Uuids, load_columns
from db.instruments import check_in_force
from db.records.course.extracts import extract_ends
from db.records.course.given_outcomes import fill_in
from db.records.mergers import Only, People, people

_TEXTS = ("client_id", "name", "note")


@dataclass(frozen=True, eq=False)
class History:
    """A cohort, and the UUID of each of its clients and of each row of its assessments and discharges."""

    cohort: Cohort
    clients: Uuids  # sorted
    assessments: Uuids
    discharges: Uuids
    regions: Texts  # where each client is now

    @property
    def client_keys(self) -> Bits:
        """The `client_key` of each client."""
        return keys_of(self.clients)

    def without(self, clients: Bools) -> "History":
        cohort = self.cohort
        return History(
            cohort.without(clients),
            self.clients[~clients],
            self.assessments[~clients[cohort.assessments.client]],
            self.discharges[~clients[cohort.discharges.client]],
            self.regions[~clients],
        )


@dataclass(frozen=True, eq=False)
class _Given(Columns):
    date: Dates
    outcome: Ints


def uuid_at(uuids: Uuids, row: int) -> UUID:
    return UUID(bytes=uuids[row : row + 1].tobytes())  # a plain index would drop trailing zero bytes


class Roster:
    """The persons behind the live versions of clients, which have these `ids` and `entries`."""

    def __init__(self, whose: People, ids: Uuids, entries: Uuids) -> None:
        self._whose, self._entries = whose, entries
        # A merge can leave a client with two versions until someone chooses. Take the same one everywhere.
        order = np.argsort(ids, kind="stable")
        order = order[(_survivors(whose, entries) == entries)[order]]
        self.uuids, first = np.unique(entries[order], return_index=True)
        self.versions = order[first]

    def owned(self, rows: Arrays) -> dict[str, NDArray[Any]]:
        """Those that are theirs, with each `client` as a place among them."""
        place = find(keys_of(_survivors(self._whose, rows["client"])), keys_of(self.uuids))
        rows, known = {**rows, "client": place}, place != UNKNOWN
        return rows if known.all() else {name: column[known] for name, column in rows.items()}

    def until(self, connection: Connection, signed: Arrays) -> Dates:
        """The day on which each one's records end. `signed` is from `load_signed`."""
        ends = self.owned(
            {"client": self._entries, "until": extract_ends(connection, keys_of(self._entries))}
        )
        until = latest(len(self.uuids), ends["client"], ends["until"])
        # Records made here are complete up to today. To amend an imported one is not to assess its client.
        until[self.among(signed["client"][signed["signed"]])] = np.datetime64("NaT")
        return until

    def among(self, entries: Uuids) -> Bools:
        return np.isin(self.uuids, _survivors(self._whose, entries))


def load_history(
    clinic: Clinic,
    connection: Connection,
    *,
    only: Only = None,
    texts: bool = True,
    progress: Progress = quiet,
) -> History:
    """The live records of all clients, or of `only` these. The caller's connection has checked the role.

    Without `texts`, ids, names and notes are left blank. They take the most memory, and decide nothing.
    """
    whose = people(connection, only)

    def load(
        table: Table, kind: type[Columns], start: float, end: float, *more: str
    ) -> dict[str, NDArray[Any]]:
        names = dict.fromkeys(["id", "client", *more, *(field.name for field in fields(kind))])
        blank = [] if texts else [name for name in names if name in _TEXTS]
        query = select(*(table.c[name] for name in names if name not in (*schema.DERIVED, *blank)))
        query = query.where(schema.live(table), whose.own(table))
        rows = load_columns(connection, query, part(progress, start, end), table if only is None else None)
        return rows | dict.fromkeys(blank, np.broadcast_to(np.array("", object), len(rows["id"])))

    check_in_force(clinic, connection)
    details = load(schema.clients, Clients, 0, 0.35, "region")
    roster = Roster(whose, details.pop("id"), details.pop("client"))
    regions, details["sex"] = details.pop("region")[roster.versions], as_sexes(details["sex"])
    clients = Clients(**details).take(roster.versions)
    del details

    def owned(rows: dict[str, NDArray[Any]]) -> tuple[Uuids, dict[str, NDArray[Any]]]:
        rows |= roster.owned(rows)  # in place, which frees the clients' UUIDs
        return rows.pop("id"), rows

    def completed(rows: dict[str, NDArray[Any]]) -> tuple[Uuids, Assessments]:
        ids, rows = owned(rows)
        return ids, Assessments(**rows | vars(derive(clinic.instrument, rows["answers"])))

    with ThreadPoolExecutor(1) as beside:
        completing = beside.submit(completed, load(schema.assessments, Assessments, 0.35, 0.95))
        discharge_ids, discharges = owned(load(schema.discharges, Discharges, 0.95, 1))
        assessment_ids, table = completing.result()
    table.region[:] = as_regions(table.region)  # workstations may each have had their own
    fill_in(table.outcome, table.client, table.date, owned(load(schema.given_outcomes, _Given, 1, 1))[1])
    signed = load_signed(connection, whose)
    rows = find(keys_of(signed["id"]), keys_of(assessment_ids)) if len(signed["id"]) else np.zeros(0, int)
    table.assessor[rows[rows != UNKNOWN]] = signed["assessor"][rows != UNKNOWN]
    wishes = load_columns(connection, select(schema.opt_outs.c.client).where(schema.live(schema.opt_outs)))
    cohort = Cohort(
        clinic.instrument,
        clients,
        table,
        Discharges(**discharges),
        clinic.synthetic,
        until=roster.until(connection, signed),
        opted_out=roster.among(wishes["client"]),
    )
    return History(cohort, roster.uuids, assessment_ids, discharge_ids, regions)


def _survivors(whose: People, entries: Uuids) -> Uuids:
    """For each entry, the one that stands for its person."""
    if not whose.survivors:
        return entries
    merged, survivors = (
        np.array([each.bytes for each in side], "S16") for side in zip(*whose.survivors.items(), strict=True)
    )
    place = find(keys_of(entries), keys_of(merged))
    return np.where(place == UNKNOWN, entries, survivors[place])


def load_signed(connection: Connection, whose: People) -> Arrays:
    """Who signed each assessment, and whether it stands and was first made here."""
    made, ended = schema.assessments.c, schema.retirements.c
    earlier = schema.signatures.alias().c.assessment
    # What amends a signed record, or is its copy under the right client, was made here as much as it was.
    of_imports = select(ended.successor).where(
        ended.successor.is_not(None), ended.record.not_in(select(earlier))
    )
    query = (
        select(made.id, made.client, schema.users.c.name.label("assessor"))
        .add_columns((made.id.not_in(of_imports) & schema.live(schema.assessments)).label("signed"))
        .select_from(schema.signatures)
        .join(schema.assessments, made.id == schema.signatures.c.assessment)
        .join(schema.audit, schema.audit.c.id == schema.signatures.c.event)
        .join(schema.users)
    )
    # Said again, so that the search starts from the signatures, which are few beside the imported records.
    query = query.where(whose.own(schema.assessments), made.id.in_(select(schema.signatures.c.assessment)))
    return load_columns(connection, query)
