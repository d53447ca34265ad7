"""A cohort as a file that reads back the same."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from core.columns import UNKNOWN, Texts
from core.errors import UserError
from core.files.export.bundle import ShownCalls, write_bundle
from core.files.export.layout import file_columns, lay_out, looks_untidy
from core.files.headings import CONTINUED, Headings
from core.files.parts import DATES, Part, Target
from core.instruments.instrument import Instrument
from core.progress import Progress, quiet
from core.records.cohort import Clients, Cohort
from core.records.deidentify import deidentified
from core.records.extracts import dates_tell_the_end
from core.sheets import Cell, Sheet, for_spreadsheets, guard, stream_excel

KINDS = ("csv", "xlsx", "tsv")
EXPORT_KINDS = (*KINDS, "json")
_EXCEL_TEXT = 16_000  # characters; a cell holds 32,767 halves of one
_BATCH = 2_000
_Batches = Iterator[list[list[str]]]  # of columns
# Not 01 or 1.10, which a number would not keep.
_PLAIN_NUMBER = re.compile(r"0|-?([1-9][0-9]{0,6}|0(?=\.))(\.[0-9]{0,7}[1-9])?")


def kind_of(path: Path, kinds: Collection[str] = EXPORT_KINDS) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in kinds:
        raise UserError(f"Cannot tell the format of {path.name}. End it in .{', .'.join(kinds)}.")
    return kind


def write_cohort(
    cohort: Cohort,
    file: Path,
    kind: str,
    *,
    identified: bool,
    regions: Texts | None = None,
    signed: Mapping[int, ShownCalls] | None = None,
    progress: Progress = quiet,
) -> int:
    """Returns the number of rows.

    `regions` gives each client's, for one who has no assessment. `signed` is by row of the assessments.
    """
    if identified:
        cohort = replace(cohort, clients=_with_distinct_ids(cohort.clients))
    else:
        cohort = deidentified(cohort, date.today())
    cohort = replace(cohort, until=cohort.complete_to(date.today()))
    table, layout = cohort.assessments, lay_out(cohort)
    left_out = {
        *(() if identified else [part for part in Part if part.identifying]),
        *(() if cohort.synthetic else [Part.SYNTHETIC]),
        *(() if table.assessor.any() else [Part.ASSESSOR]),
        *(() if np.any(table.age != UNKNOWN) else [Part.AGE]),
        *([Part.UNTIL] if dates_tell_the_end(cohort, date.today()) else ()),
        *(() if layout.same_day.any() else [Part.SAME_DAY]),
        *(() if looks_untidy(cohort, regions) else [Part.AS_WRITTEN]),
    }
    names = {
        target: name for target, name in in_file_order(cohort.instrument).items() if target not in left_out
    }

    def batches() -> _Batches:
        for start in range(0, len(layout.client), _BATCH):
            progress(start / len(layout.client))
            columns = file_columns(cohort, layout, slice(start, start + _BATCH), regions)
            yield [columns[target] for target in names]

    if kind == "json":
        cells = (
            dict(zip(names, row, strict=True)) for columns in batches() for row in zip(*columns, strict=True)
        )
        seen = map((signed or {}).get, layout.assessment.tolist())
        write_bundle(cohort.instrument, names, zip(cells, seen, strict=True), file)
    elif kind == "xlsx":
        _write_excel(names, batches(), len(layout.client), max(map(len, table.note), default=0), file)
    else:
        _write_text(names, batches(), "\t" if kind == "tsv" else ",", file)
    return len(layout.client)


def in_file_order(instrument: Instrument) -> dict[Target, str]:
    parts, names = list(Part), Headings(instrument).names
    items = parts.index(Part.ASSESSMENT_DATE) + 1
    return {target: names[target] for target in (*parts[:items], *instrument.position, *parts[items:])}


def _with_distinct_ids(clients: Clients) -> Clients:
    """A merge can leave two people with one id. In a file they would become one person."""
    ids, seen = clients.client_id.copy(), Counter[str]()
    for row, client_id in enumerate(ids):
        seen[client_id] += 1
        if seen[client_id] > 1:
            ids[row] = f"{client_id} ({seen[client_id]})"
    return replace(clients, client_id=ids)


def _write_text(names: Mapping[Target, str], batches: _Batches, delimiter: str, file: Path) -> None:
    text = io.StringIO()
    for columns in chain([[[name] for name in names.values()]], batches):
        # The writer quotes only the line ending that it writes, but a carriage return ends a line too.
        quoting: Any = (
            csv.QUOTE_ALL if any("\r" in "".join(column) for column in columns) else csv.QUOTE_MINIMAL
        )
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting)
        writer.writerows(zip(*map(_guarded, columns), strict=True))
    file.write_bytes(for_spreadsheets(text.getvalue()))


def _write_excel(names: Mapping[Target, str], batches: _Batches, rows: int, longest: int, file: Path) -> None:
    """A note that one cell cannot hold goes on in further columns. `longest` is in characters."""
    starts = range(0, max(1, longest), _EXCEL_TEXT)

    def cells(target: Target, column: list[str]) -> list[Sequence[Cell]]:
        if target is Part.NOTE:
            return [[note[start : start + _EXCEL_TEXT] for note in column] for start in starts]
        return [_for_excel(target, column)]

    header = [
        f"{name}{CONTINUED} {number})" if number else name
        for target, name in names.items()
        for number in range(len(starts) if target is Part.NOTE else 1)
    ]
    table = (row for columns in batches for row in zip(*chain(*map(cells, names, columns)), strict=True))
    stream_excel(Sheet("Cohort", header, [], [0]), table, rows, file)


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
