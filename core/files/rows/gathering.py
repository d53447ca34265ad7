"""One assessment's facts, gathered from the several rows over which a system such as REDCap spreads them.

A row that only adds to an assessment is given that assessment's date and answers. From then on it is a
repeat of it, and is checked and merged as repeats are.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from core.columns import UNKNOWN, Bools, Coded, Dates, numbered
from core.files.import_plan import CONFLICTS, RowState
from core.files.matching import Matched
from core.files.parts import Part
from core.files.problems import Fault
from core.instruments.answers import Packed
from core.records.cohort import Assessments
from core.records.episodes import earliest, latest
from core.records.matching.hashing import day_hashes, find
from core.records.matching.sameness import ASSESSMENT, SEVERAL, given, homes


def gather_answers(matched: Matched) -> tuple[list[Coded], Dates]:
    """Each item's column and each row's date, with forms united and without unticked boxes."""
    items, day = matched.instrument.items, matched.array(Part.ASSESSMENT_DATE)
    columns = [matched.coded(item.id) for item in items]
    said = [matched.given(item.id) for item in items]
    answering, complete = reduce(np.logical_or, said), reduce(np.logical_and, said)
    loose = answering & (~complete | np.isnat(day) & ~np.isnat(day).all())
    if matched.as_written or not loose.any():
        return columns, day
    columns = [Coded([*codes, ""], rows.astype(np.int32)) for codes, rows in columns]
    client, clients = matched.ids.rows, len(matched.ids.codes)
    left = matched.given(Part.DISCHARGE_DATE)
    later = left | matched.given(Part.OUTCOME)

    # A box is 0 on every row, even on that of a discharge.
    unticked = answering & ~complete
    for item, column, answered in zip(items, columns, said, strict=True):
        unticked &= ~answered | (column.among(["0"]) & (len(item.codes) == 2))
    assessed = np.isin(client, client[answering & ~unticked])
    elsewhere = assessed | left | ~np.isnat(day).all()

    # A form without a date is of the client's only one.
    dating = answering | ~later
    only = earliest(clients, client[dating], day[dating])
    only[only != latest(clients, client[dating], day[dating])] = np.datetime64("NaT")
    taken = np.where(np.isnat(day), only[client], day)

    def unite(chosen: Bools) -> None:
        """The rows of a client and day, unless two of them answer one item."""
        rows = np.flatnonzero(chosen & np.isin(client, client[loose]))
        hashes = day_hashes(matched.owners[rows], taken[rows])
        first, clashing = find(hashes, hashes), np.zeros(len(rows), bool)
        for answered in said:
            clashing |= np.bincount(first[answered[rows]], minlength=len(rows)) > 1
        rows, first = rows[~clashing[first]], rows[first][~clashing[first]]
        for column, answered in zip(columns, said, strict=True):
            column.rows[first[answered[rows]]] = column.rows[rows[answered[rows]]]
            column.rows[rows] = column.rows[first]
        day[rows] = taken[rows]
        unticked[rows[rows != first]] = unticked[first[rows != first]] = False

    unticked &= np.where(np.isnat(day), elsewhere, later & assessed)
    unite(answering & ~unticked)
    unite(answering)  # such a row may also be the one form that the assessment lacks
    for column in columns:
        column.rows[unticked] = len(column.codes) - 1
    return columns, day


def gather_details(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    """Changes the table. The rows at fault give an outcome that could be any of several assessments'."""
    assessed = table.assessed
    if not matched.as_written:
        _spread_regions(table, assessed, sound)
    left = matched.given(Part.DISCHARGE_DATE)
    adds = given(table.outcome) | given(table.note) | ~left & (given(table.age) | given(table.assessor))
    rows = np.flatnonzero(sound & ~assessed & adds)
    if not len(rows):
        return
    client, held = table.client.astype(np.uint64), table.take(assessed)
    hashes = ASSESSMENT.hashes(client[assessed], vars(held))
    home = homes(client[rows], table.date[rows], client[assessed], held.date, hashes)
    placed = home >= 0
    to, source = rows[placed], np.flatnonzero(assessed)[home[placed]]
    orphans, to, source = to[~sound[source]], to[sound[source]], source[sound[source]]
    yield Fault(
        orphans[given(table.outcome[orphans])], None, "The row of this outcome's assessment is wrong."
    )
    for name in ("date", "region", *Packed.__dataclass_fields__):
        getattr(table, name)[to] = getattr(table, name)[source]

    rows = rows[(home == SEVERAL) & given(table.outcome[rows])]
    # A query may repeat a client's outcome on each of their rows.
    said = np.isin(table.client[rows] * 3 + table.outcome[rows], (table.client * 3 + table.outcome)[assessed])
    yield Fault(rows[~said], matched.columns.get(Part.OUTCOME), CONFLICTS[RowState.SEVERAL_ASSESSMENTS][1])


def _spread_regions(table: Assessments, assessed: Bools, sound: Bools) -> None:
    """A client's only region holds for assessments that name none, unless only a later one names it."""
    placed = given(table.region) & sound
    lacking = np.flatnonzero(assessed & ~given(table.region))
    if not len(lacking) or not placed.any():
        return
    rows = np.flatnonzero(placed)
    since = np.where(assessed[rows], table.date[rows], np.datetime64("NaT")).view(np.int64)  # NaT is least
    rows, since = rows[np.argsort(since)], np.sort(since)
    client, region = table.client[rows].astype(np.uint64), numbered(table.region[rows]).rows
    moved = client[region != region[find(client, client)]]
    first = find(table.client[lacking].astype(np.uint64), client)
    fits = (first != UNKNOWN) & (since[first] <= table.date[lacking].view(np.int64))
    fits &= ~np.isin(client[first], moved)
    table.region[lacking[fits]] = table.region[rows[first[fits]]]
