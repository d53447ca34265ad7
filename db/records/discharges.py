"""Discharges, and where the client went."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from sqlalchemy import Connection, select

from core.errors import UserError
from core.instruments.instrument import Disposition
from db.clinic import Clinic
from db.records.clients import Client, read_client
from db.records.course.validity import kept_possible
from db.records.mergers import People, people
from db.records.provenance import Ending, Stamp, as_stamp, read_endings, with_stamp
from db.schema import discharges, live


@dataclass(frozen=True)
class Discharge:
    id: UUID
    client: Client
    date: date
    disposition: Disposition
    made: Stamp
    ending: Ending | None


def record_discharge(clinic: Clinic, client: UUID, day: date, disposition: Disposition) -> None:
    if day > date.today():
        raise UserError(f"{day} is in the future.")
    with clinic.changing("discharge_recorded", client=client) as change:
        read_client(change.connection, client)  # who may have been withdrawn since
        if day_is_taken(change.connection, client, day, disposition):
            raise UserError(f"A discharge on {day} is already recorded. To correct it, strike it out first.")
        with kept_possible(clinic, change, client):
            change.add(discharges, client=client, date=day, disposition=disposition)


def day_is_taken(connection: Connection, client: UUID, day: date, disposition: Disposition) -> bool:
    """A hospital stay can share its day with one other discharge, such as a death."""
    theirs = select(discharges.c.disposition).where(people(connection, [client]).own(discharges))
    others = connection.scalars(theirs.filter_by(date=day).where(live(discharges)))
    return (disposition == "hospital") in {other == "hospital" for other in others}


def strike_out_discharge(clinic: Clinic, discharge: Discharge, reason: str) -> None:
    with clinic.changing("discharge_struck_out", client=discharge.client.id) as change:
        change.retire(discharge.id, reason=reason)


def read_discharges(connection: Connection, client: Client) -> list[Discharge]:
    query = (
        with_stamp(discharges)
        .where(people(connection, [client.id]).own(discharges))
        .order_by(discharges.c.date, discharges.c.disposition != "hospital")
    )
    rows = connection.execute(query).all()
    endings = read_endings(connection, rows)
    return [
        Discharge(row.id, client, row.date, row.disposition, as_stamp(row), endings.get(row.id))
        for row in rows
    ]


def episode_ends(connection: Connection, whose: People) -> dict[UUID, list[date]]:
    """By the entry that stands for each person, oldest first. A hospital stay ends none."""
    query = select(*discharges.c["client", "date"]).where(whose.own(discharges), live(discharges))
    ends = defaultdict(list)
    for entry, day in connection.execute(
        query.where(discharges.c.disposition != "hospital").order_by("date")
    ):
        ends[whose.survivor(entry)].append(day)
    return dict(ends)
