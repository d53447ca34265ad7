"""Format 1 did not keep the day on which an import's file ended. Its records' dates tell."""

import numpy as np
import sqlalchemy as sa

from core.records.extracts import last_day

_DATES = """
    SELECT event, CAST(date AS TEXT), COUNT(*) FROM
    (SELECT event, date FROM assessments UNION ALL SELECT event, date FROM discharges) AS records
    WHERE date IS NOT NULL AND event IN (SELECT event FROM imports) GROUP BY event, date
"""
_extracts = sa.table(
    "extracts", sa.column("id"), sa.column("event"), sa.column("until", sa.Date), sa.column("clients")
)


def fill(connection: sa.Connection) -> None:
    days: dict[bytes, list[str]] = {}
    for event, day, records in connection.execute(sa.text(_DATES)):
        days.setdefault(bytes(event), []).extend([day] * records)
    uuids = connection.scalars(sa.text("SELECT DISTINCT client FROM clients"))
    keys = np.frombuffer(b"".join(uuids), ">u8")[1::2].astype("<u8")
    for event, dates in days.items():
        query = sa.text("SELECT id, marks FROM imports WHERE event = :event")
        imported, marks = connection.execute(query, {"event": event}).one()
        held = np.intersect1d(keys, np.frombuffer(marks or b"", "<u8")).astype("<u8")
        # Its id follows from the import's, so that two copies of a clinic agree when they are merged.
        row = {"id": bytes(imported)[::-1], "event": event, "clients": held.tobytes()}
        connection.execute(_extracts.insert().values(until=last_day(np.array(dates, "M8[D]")), **row))
