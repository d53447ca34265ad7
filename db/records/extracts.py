"""The day up to which each client's records are complete: that of the latest extract that held them."""

import numpy as np
from sqlalchemy import Connection, select

from core.columns import Bits, Bools, Dates
from db.clinic import Change
from db.schema import extracts, live


def add_extract(change: Change, keys: Bits, until: Dates | None) -> None:
    """Note the end of these clients' records, under the import's own event so that both go together."""
    if until is None:
        return
    for day in np.unique(until[~np.isnat(until)]):
        change.add(extracts, until=day.item(), clients=np.sort(keys[until == day]).astype("<u8").tobytes())


def extract_ends(connection: Connection, keys: Bits) -> Dates:
    """For each client's key; NaT for one whom no standing extract held."""
    ends, left = np.full(len(keys), "NaT", "M8[D]"), np.argsort(keys)
    query = select(extracts.c.id, extracts.c.until).where(live(extracts)).order_by(extracts.c.until.desc())
    for extract, until in connection.execute(query).all():
        if not len(left):
            break
        held = connection.execute(select(extracts.c.clients).filter_by(id=extract)).scalar_one()
        found = _among(keys[left], np.frombuffer(held, "<u8"))
        ends[left[found]], left = until, left[~found]
    return ends


def _among(keys: Bits, ordered: Bits) -> Bools:
    return np.searchsorted(ordered, keys, "right") > np.searchsorted(ordered, keys)
