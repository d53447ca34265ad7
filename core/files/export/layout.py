"""A cohort as the rows of a file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools, Coded, Ints, Texts, iso_dates, numbered
from core.files.parts import Part, Target, parts_of
from core.files.rows.ids import has_digits, stray_ids
from core.files.values.cells import as_ids, read_ids, read_regions
from core.files.values.code_parsing import NO_TEXT
from core.instruments.answers import unpack
from core.records.cohort import Cohort
from core.records.matching.hashing import day_hashes, discharge_day_hashes, repeated
from core.records.matching.sameness import given, id_keys


@dataclass(frozen=True, eq=False)
class Layout:
    """For each row of the file: its client, and its assessment and discharge or UNKNOWN."""

    client: Ints
    assessment: Ints
    discharge: Ints
    same_day: Ints  # a number of its own where a client has two records of one date; otherwise 0
    unassessed: Bools  # for each client


def lay_out(cohort: Cohort) -> Layout:
    """By client and date. A discharge shares the row of the assessment before it, if that is free."""
    table, ended, size = cohort.assessments, cohort.discharges, len(cohort.clients)
    idle = np.flatnonzero(np.bincount(np.concatenate([table.client, ended.client]), minlength=size) == 0)
    client = np.concatenate([table.client, ended.client, idle])
    day = np.concatenate([table.date, ended.date, np.full(len(idle), "NaT", "M8[D]")])
    ids, rank = cohort.clients.client_id.tolist(), np.empty(size, int)
    rank[np.argsort(np.array([client_id.encode() for client_id in ids], np.bytes_))] = np.arange(size)
    order = np.lexsort((day.view(np.int64), rank[client]))

    client, second = client[order], order - len(table)
    assessment = np.where(second < 0, order, UNKNOWN)
    discharge = np.where((second >= 0) & (second < len(ended)), second, UNKNOWN)
    joins = np.flatnonzero((client[1:] == client[:-1]) & (assessment[:-1] >= 0) & (discharge[1:] >= 0))
    discharge[joins] = discharge[joins + 1]
    client, assessment, discharge = (np.delete(rows, joins + 1) for rows in (client, assessment, discharge))

    crowded = np.zeros(size, bool)
    for records, hashes in (
        (table, day_hashes(table.client, table.date)),
        (ended, discharge_day_hashes(ended.client, ended.date, ended.disposition)),
    ):
        crowded[records.client[repeated(hashes)]] = True
    return Layout(
        client,
        assessment,
        discharge,
        np.cumsum(crowded[client]) * crowded[client],
        np.bincount(table.client, minlength=size) == 0,
    )


def file_columns(
    cohort: Cohort, layout: Layout, rows: slice, regions: Texts | None
) -> dict[Target, list[str]]:
    instrument, clients = cohort.instrument, cohort.clients.take(layout.client[rows])
    assessed, left = layout.assessment[rows] != UNKNOWN, layout.discharge[rows] != UNKNOWN
    table = cohort.assessments.take(layout.assessment[rows][assessed])
    ended = cohort.discharges.take(layout.discharge[rows][left])

    def spread(values: NDArray[Any], where: Bools) -> Texts:
        column = np.full((len(where), *values.shape[1:]), "", object)
        column[where] = iso_dates(values) if values.dtype.kind == "M" else values
        return column

    everyone = np.ones(len(clients), bool)
    columns: dict[Target, NDArray[Any]] = {
        part: spread(getattr(records, part.field), where)
        for records, where in ((clients, everyone), (table, assessed), (ended, left))
        for part in parts_of(type(records))
    }
    if regions is not None:
        idle = layout.unassessed[layout.client[rows]]
        columns[Part.REGION][idle] = regions[layout.client[rows][idle]]
    for item, (codes, places) in zip(instrument.items, unpack(instrument, table.answers), strict=True):
        columns[item.id] = spread(np.array(codes, object)[places], assessed)
    outcome = np.array([instrument.outcome.negative[0], instrument.outcome.positive[0], ""], object)
    columns[Part.OUTCOME] = spread(outcome[table.outcome], assessed)
    columns[Part.AGE] = spread(np.where(table.age == UNKNOWN, "", table.age.astype(str)), assessed)
    assert cohort.until is not None
    columns[Part.UNTIL] = spread(cohort.until[layout.client[rows]], everyone)
    columns[Part.SAME_DAY] = np.where(layout.same_day[rows], layout.same_day[rows].astype(str), "")
    columns[Part.SYNTHETIC] = columns[Part.AS_WRITTEN] = np.full(len(clients), "yes")
    return {target: column.tolist() for target, column in columns.items()}


def looks_untidy(cohort: Cohort, regions: Texts | None) -> bool:
    """Whether the reading of its file could mend something that is meant, such as a note that says NULL."""
    table, ids = cohort.assessments, cohort.clients.client_id.tolist()
    placed, dated = given(table.region), given(table.date)
    proven = np.zeros(len(ids), bool)
    proven[np.concatenate([table.client[dated], cohort.discharges.client])] = True
    proven[table.client] |= not proven.any()
    partial = table.answered != cohort.instrument.complete
    boxes = cohort.instrument.bits(item.id for item in cohort.instrument.items if len(item.codes) == 2)
    named = numbered({*table.region, *(() if regions is None else regions)} - {""})
    return bool(
        (NO_TEXT - {""}) & {*cohort.clients.name, *table.note, *table.assessor}
        or not all((spelled := read_regions(named)).read)
        or spelled.refused
        or as_ids(ids) != ids
        or read_ids(Coded(ids, np.repeat(np.arange(len(ids)), 2))).refused
        or len(set(id_keys(ids))) < len(ids)
        or stray_ids(ids, proven).any()
        or np.isin(table.client[~placed], table.client[placed]).any()
        or np.any(partial & (~dated | (table.answered | boxes == boxes)))
        or (not all(numbers := has_digits(ids)) and any(numbers))
        or np.any(~proven & ~given(cohort.clients.name))
    )
