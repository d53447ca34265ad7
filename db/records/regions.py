"""The regions that a clinic's clients are in."""

from sqlalchemy import Connection, select

from db.clinic import Clinic
from db.schema import clients, live


def known_regions(clinic: Clinic) -> list[str]:
    with clinic.reading() as connection:
        return regions_in(connection)


def regions_in(connection: Connection) -> list[str]:
    query = select(clients.c.region).where(live(clients), clients.c.region != "").distinct()
    return sorted(connection.scalars(query))
