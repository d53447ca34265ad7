"""The day up to which each client's records are complete: that of the latest extract that held them."""

import numpy as np
from sqlalchemy import Connection, case, func, select

from core.columns import Bits, Dates
from db.clinic import Change
from db.formats.imports import pack_hashes, unpack_hashes
from db.schema import extracts, live

_SHORT = 16_384  # bytes


def add_extract(change: Change, keys: Bits, until: Dates) -> None:
    """Note the end of these clients' records, under the import's own event so that both go together."""
    for day in np.unique(until[~np.isnat(until)]):
        distinct = np.unique_counts(keys[until == day]).values  # by sorting, far quicker than by hashing
        change.add(extracts, until=day.item(), clients=pack_hashes(np.sort(distinct)))


def extract_ends(connection: Connection, keys: Bits) -> Dates:
    """For each client's key; NaT for one whom no standing extract held."""
    distinct, place = np.unique(keys, return_inverse=True)
    ends, left = np.full(len(distinct), "NaT", "M8[D]"), len(distinct)
    # The latest first, and long lists only while they are needed: a clinic may have years of them.
    short = case((func.length(extracts.c.clients) < _SHORT, extracts.c.clients))
    query = select(extracts.c.id, extracts.c.until, short).where(live(extracts))
    for extract, until, listed in connection.execute(query.order_by(extracts.c.until.desc())).all():
        if not left:
            break
        if listed is None:
            listed = connection.execute(select(extracts.c.clients).filter_by(id=extract)).scalar_one()
        held = unpack_hashes(listed)
        rows = np.searchsorted(distinct, held).clip(max=len(distinct) - 1)
        rows = rows[(distinct[rows] == held) & np.isnat(ends[rows])]
        ends[rows], left = until, left - len(rows)
    return ends[place]
