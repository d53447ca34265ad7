"""A cohort as a file that reads back the same."""

import csv
import io
import re
import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools, Ints, Texts, factorize, iso_dates
from core.errors import UserError
from core.files.headings import Headings
from core.files.parts import DATES, Part, Target, parts_of
from core.instruments.instrument import SEPARATOR, Instrument
from core.progress import Progress, quiet
from core.records.cohort import OLDEST, Assessments, Clients, Cohort
from core.records.extracts import dates_tell_the_end
from core.records.hashing import day_marks, find
from core.sheets import Cell, Sheet, for_spreadsheets, guard, stream_excel

KINDS = {"csv": "CSV", "xlsx": "Excel", "tsv": "Tab-separated text"}
_BATCH = 2_000
# Not 01 or 1.10, which a number would not keep.
_PLAIN_NUMBER = re.compile(r"0|-?([1-9][0-9]{0,6}|0(?=\.))(\.[0-9]{0,7}[1-9])?")


@dataclass(frozen=True, eq=False)
class _Layout:
    """For each row of the file: its client, and its assessment and discharge or UNKNOWN."""

    client: Ints
    assessment: Ints
    discharge: Ints
    same_day: Ints  # a number of its own where a client has two records of one date; otherwise 0


def kind_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in KINDS:
        raise UserError(f"Cannot tell the format of {path.name}. End it in .{', .'.join(KINDS)}.")
    return kind


def write_cohort(
    cohort: Cohort,
    file: Path,
    kind: str,
    *,
    identified: bool,
    regions: Texts | None = None,
    progress: Progress = quiet,
) -> int:
    """Returns the number of rows. `regions` gives each client's, for rows that have no assessment."""
    clients = _with_distinct_ids(cohort.clients) if identified else _with_pseudonyms(cohort.clients)
    table = cohort.assessments if identified else _without_identities(cohort)
    cohort = replace(cohort, clients=clients, assessments=table, until=cohort.complete_to(date.today()))
    layout = _lay_out(cohort)
    left_out = {
        *(() if identified else [part for part in Part if part.identifying]),
        *(() if cohort.synthetic else [Part.SYNTHETIC]),
        *(() if table.assessor.any() else [Part.ASSESSOR]),
        *(() if np.any(table.age != UNKNOWN) else [Part.AGE]),
        *([Part.UNTIL] if dates_tell_the_end(cohort, date.today()) else ()),
        *(() if layout.same_day.any() else [Part.SAME_DAY]),
    }
    names = {
        target: name for target, name in in_file_order(cohort.instrument).items() if target not in left_out
    }

    def batches() -> Iterator[list[list[str]]]:
        for start in range(0, len(layout.client), _BATCH):
            progress(start / len(layout.client))
            columns = _columns(cohort, layout, slice(start, start + _BATCH), regions)
            yield [columns[target] for target in names]

    if kind == "xlsx":
        rows = (row for columns in batches() for row in zip(*map(_for_excel, names, columns), strict=True))
        stream_excel(Sheet("Cohort", list(names.values()), [], [0]), rows, len(layout.client), file)
    else:
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t" if kind == "tsv" else ",", lineterminator="\n")
        writer.writerow(map(guard, names.values()))
        for columns in batches():
            writer.writerows(zip(*map(_guarded, columns), strict=True))
        file.write_bytes(for_spreadsheets(text.getvalue()))
    return len(layout.client)


def in_file_order(instrument: Instrument) -> dict[Target, str]:
    parts, names = list(Part), Headings(instrument).names
    items = parts.index(Part.ASSESSMENT_DATE) + 1
    return {target: names[target] for target in (*parts[:items], *instrument.position, *parts[items:])}


def _with_pseudonyms(clients: Clients) -> Clients:
    """Numbered at random, under a prefix of this export's own, so that they match nobody's id elsewhere."""
    prefix, width = secrets.token_hex(4).upper(), len(str(len(clients)))
    numbers = np.random.default_rng().permutation(len(clients)) + 1
    return replace(clients, client_id=np.array([f"X{prefix}-{n:0{width}}" for n in numbers.tolist()], object))


def _without_identities(cohort: Cohort) -> Assessments:
    """Ages stand in for birth dates, and numbers for the assessors' names."""
    names, rows = factorize(cohort.assessments.assessor)
    numbers = np.random.default_rng().permutation(len(names)) + 1
    assessors = np.array([name and f"A{n}" for name, n in zip(names, numbers, strict=True)], object)
    ages = np.nan_to_num(cohort.ages(), nan=UNKNOWN).astype(np.int16)
    ages[(ages < 0) | (ages > OLDEST)] = UNKNOWN
    return replace(cohort.assessments, assessor=assessors[rows], age=ages)


def _with_distinct_ids(clients: Clients) -> Clients:
    """A merge can leave two people with one id. In a file they would become one person."""
    ids, seen = clients.client_id.copy(), Counter[str]()
    for row, client_id in enumerate(ids):
        seen[client_id] += 1
        if seen[client_id] > 1:
            ids[row] = f"{client_id} ({seen[client_id]})"
    return replace(clients, client_id=ids)


def _lay_out(cohort: Cohort) -> _Layout:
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
    for records in (table, ended):
        marks = day_marks(records.client, records.date)
        crowded[records.client[find(marks, marks) != np.arange(len(marks))]] = True
    return _Layout(client, assessment, discharge, np.cumsum(crowded[client]) * crowded[client])


def _columns(cohort: Cohort, layout: _Layout, rows: slice, regions: Texts | None) -> dict[Target, list[str]]:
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
        columns[Part.REGION][~assessed] = regions[layout.client[rows][~assessed]]
    codes = SEPARATOR.encode().join(table.answers.tolist()).decode().split(SEPARATOR) if len(table) else []
    answers = spread(np.array(codes, object).reshape(-1, len(instrument.items)), assessed)
    columns |= dict(zip(instrument.position, answers.T, strict=True))
    outcome = np.array([instrument.outcome.negative[0], instrument.outcome.positive[0], ""], object)
    columns[Part.OUTCOME] = spread(outcome[table.outcome], assessed)
    columns[Part.AGE] = spread(np.where(table.age == UNKNOWN, "", table.age.astype(str)), assessed)
    assert cohort.until is not None
    columns[Part.UNTIL] = spread(cohort.until[layout.client[rows]], everyone)
    columns[Part.SAME_DAY] = np.where(layout.same_day[rows], layout.same_day[rows].astype(str), "")
    columns[Part.SYNTHETIC] = np.full(len(clients), "yes")
    return {target: column.tolist() for target, column in columns.items()}


def _guarded(column: list[str]) -> list[str]:
    risky = {text: safe for text in set(column) if (safe := guard(text)) != text}
    return list(map(risky.get, column, column)) if risky else column


def _for_excel(target: Target, column: list[str]) -> list[Cell]:
    """Dates as dates and codes as numbers. All else stays text."""
    if target in DATES:
        return [date.fromisoformat(text) if text else None for text in column]
    if isinstance(target, Part) and target not in (Part.OUTCOME, Part.AGE):
        return list(column)
    numbers = {text: float(text) for text in set(column) if _PLAIN_NUMBER.fullmatch(text)}
    return [numbers.get(text, text) for text in column]
