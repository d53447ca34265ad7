"""Discharges, and where the client went."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from sqlalchemy import Connection, func, select

from core.errors import UserError
from core.instruments.instrument import Disposition
from db.clinic import Clinic
from db.records.clients import Client, read_client
from db.records.provenance import Ending, Stamp, as_stamp, read_endings, with_stamp
from db.schema import assessments, discharges, live


@dataclass(frozen=True)
class Discharge:
    id: UUID
    client: Client
    date: date
    disposition: Disposition
    made: Stamp
    ending: Ending | None


def record_discharge(clinic: Clinic, client: UUID, day: date, disposition: Disposition) -> None:
    with clinic.changing("discharge_recorded", client=client) as change:
        connection = change.connection
        born = read_client(connection, client).birth_date
        if born and day < born:
            raise UserError(f"{day} is before the client was born.")
        if connection.scalar(
            select(discharges.c.id).filter_by(client=client, date=day).where(live(discharges))
        ):
            raise UserError(f"A discharge on {day} is already recorded. To correct it, strike it out first.")
        last = connection.scalar(
            select(func.max(assessments.c.date)).filter_by(client=client).where(live(assessments))
        )
        if disposition == "died" and last and day < last:
            raise UserError(f"The client was assessed on {last}, which is after {day}.")
        change.add(discharges, client=client, date=day, disposition=disposition)


def strike_out_discharge(clinic: Clinic, discharge: Discharge, reason: str) -> None:
    with clinic.changing("discharge_struck_out", client=discharge.client.id) as change:
        change.retire(discharge.id, reason=reason)


def read_discharges(connection: Connection, client: Client) -> list[Discharge]:
    query = with_stamp(discharges).where(discharges.c.client == client.id).order_by(discharges.c.date)
    rows = connection.execute(query).all()
    endings = read_endings(connection, rows)
    return [
        Discharge(row.id, client, row.date, row.disposition, as_stamp(row), endings.get(row.id))
        for row in rows
    ]
