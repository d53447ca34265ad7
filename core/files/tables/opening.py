"""From a file to a Grid: its format's reader, then the best of its sources, then rows into columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import chain, compress, count, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from core.columns import Bools, Coded, Ints, numbered
from core.errors import UserError
from core.files.headings import CONTINUED, Headings
from core.files.tables.delimited import read_delimited
from core.files.tables.grid import Grid, filled, holding, misfit_reason, respelled
from core.files.tables.header import Header, column_names, find_header, is_rule
from core.files.tables.sources import BATCH, MAX_BYTES, CodePage, Row, Source
from core.progress import Progress, quiet
from core.sheets import unguard

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PACKAGES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *PACKAGES, ".json")
_MAX_MISFITS = 10_000
# Old programs end a file with Ctrl+Z, and a database's console with a count.
_NO_ROW = re.compile(
    r"\x1a?|\([0-9]+ rows?(\(s\))?( affected)?\)|Completion time: \S+|[0-9]+ rows? selected\."
)


def read_grid(
    path: Path,
    headings: Headings,
    *,
    sheet: str = "",
    encoding: str = "",
    earlier: CodePage | None = None,
    progress: Progress = quiet,
) -> Grid:
    sources = _sources(path, headings, sheet, encoding, earlier or CodePage(), progress)
    sheets = [source.sheet for source in sources if source.sheet]
    if sheets and sheet:
        sources = [source for source in sources if source.sheet.casefold() == sheet.casefold()]
        if not sources:
            raise UserError(f"{path.name} has no sheet “{sheet}”. Its sheets are {', '.join(sheets)}.")
    header, source, rivals = _best(path.name, sources, headings)

    names = column_names(path.name, header.cells)
    rows = islice(source.rows(progress), header.rows, None)
    columns, misfits = _collect(path.name, rows, len(names), len(header.cells))
    if source.delimiter.strip() and (joined := _run_together(columns, source.delimiter)) is not None:
        raise UserError(
            f'A stray quotation mark (") in row {joined + header.rows + 1} of {path.name} runs it together '
            "with the rows after it. Remove the mark, or quote the whole field and double the mark."
        )
    _join_continued(names, columns)
    columns = [_tidied(column, guarded=bool(source.delimiter)) for column in columns]
    data = _data_rows(header, columns)
    data[list(misfits)] = True
    kept = np.flatnonzero(data)
    return Grid(
        name=path.name,
        header=names,
        columns=columns if data.all() else [_only(c, data) for c in columns],
        numbers=kept + header.rows + 1 if source.numbers is None else np.array(source.numbers, int)[kept],
        misfits=dict(zip(np.searchsorted(kept, list(misfits)).tolist(), misfits.values(), strict=True)),
        traits=source.traits,
        sheet=source.sheet,
        sheets=sheets,
        rivals=() if sheet else rivals,
    )


def _sources(
    path: Path, headings: Headings, sheet: str, encoding: str, earlier: CodePage, progress: Progress
) -> list[Source]:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
        with path.open("rb") as file:
            content = file.read(1 if path.suffix.lower() in PACKAGES else -1)  # their library reads them
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if not content:
        return []
    # Each library loads only for its own format.
    if path.suffix.lower() in WORKBOOKS:
        from core.files.tables.workbooks import read_workbook

        return read_workbook(path.name, content, sheet)
    if path.suffix.lower() in PACKAGES:
        from core.files.tables.packages import read_package

        return read_package(path, size, encoding)
    if path.suffix.lower() == ".json":
        from core.files.tables.fhir import read_bundle

        return read_bundle(path.name, content, headings, progress)
    return read_delimited(path.name, content, encoding, earlier)


def _best(file: str, sources: list[Source], headings: Headings) -> tuple[Header, Source, list[str]]:
    """Also the sheets to choose between, unless one that can be seen is clearly the cohort."""
    found = [(header, source) for source in sources if (header := find_header(source, headings))]
    refused = [source for source in sources if source.refusal]
    if refused and not any(header.familiarity for header, _ in found):
        raise UserError(refused[0].refusal)
    if not found:
        raise UserError(f"{file} is empty.")
    best, source = max(found, key=lambda pair: pair[0].merit)
    rivals = [
        other.sheet
        for header, other in found
        if other.sheet and (header.familiarity * 2 > best.familiarity or source.hidden > other.hidden)
    ]
    rivals += [other.sheet for other in refused]
    return best, source, rivals if len(rivals) > 1 else []


def _collect(file: str, rows: Iterator[Row], names: int, fields: int) -> tuple[list[Coded], dict[int, Row]]:
    """The rows as columns, and those that do not fit. A header's `fields` may end in unnamed ones."""
    places: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(names)]
    parts: list[list[Ints]] = [[np.zeros(0, np.uint8)] for _ in range(names)]
    misfits: dict[int, Row] = {}
    done = 0
    while batch := list(islice(rows, BATCH)):
        if set(map(len, batch)) != {names}:
            for number, row in enumerate(batch):
                fits = names <= len(row) <= fields and not "".join(row[names:]).strip()
                if not fits and not _NO_ROW.fullmatch("".join(row).strip()) and not is_rule(row):
                    misfits[done + number] = row
                batch[number] = row[:names] if fits else [""] * names
            if len(misfits) > _MAX_MISFITS:
                reason = misfit_reason(next(iter(misfits.values())), names)
                raise UserError(f"Row after row of {file} does not fit its header. The first: {reason}")
        cells = list(chain.from_iterable(batch))
        for column, (place, part) in enumerate(zip(places, parts, strict=True)):
            part.append(_places(cells[column::names], place))
        done += len(batch)
    # Each is freed in its turn, since all at once would block the window.
    return [Coded(list(places.pop(0)), np.concatenate(parts.pop(0))) for _ in range(names)], misfits


def _places(cells: Row, place: dict[str, int]) -> Ints:
    """Each cell's place among its column's values. The dictionary numbers a new one by itself."""
    found = itemgetter(*cells, cells[0])(place)  # with one to spare, so that it is always a tuple
    packed = np.frombuffer(bytes(found), np.uint8) if len(place) <= 256 else np.array(found, np.int32)
    return packed[:-1]


def _run_together(columns: list[Coded], delimiter: str) -> int | None:
    """A row in which two stray quotes, one below the other, have made several rows into one field.

    Such a row lines up, but the field's first line ends a row and its last line starts one.
    """
    for place, (values, rows) in enumerate(columns):
        joined = "".join(values)
        if "\n" not in joined and "\r" not in joined:
            continue
        for code, value in enumerate(values):
            if value.count(delimiter) >= len(columns) - 1:
                counts = [line.count(delimiter) for line in f"{value} ".splitlines()]
                if len(counts) > 1 and (counts[0], counts[-1]) == (len(columns) - 1 - place, place):
                    return int(np.argmax(rows == code))
    return None


def _join_continued(names: list[str], columns: list[Coded]) -> None:
    """An export goes on in the next column with a note that is too long for one of Excel's cells."""
    for place in reversed(range(1, len(names))):
        if CONTINUED in names[place]:
            starts, ends = (np.array(codes, object)[rows] for codes, rows in columns[place - 1 : place + 1])
            columns[place - 1 : place + 1] = [numbered(starts + ends)]
            del names[place]


def _data_rows(header: Header, columns: list[Coded]) -> Bools:
    """Not empty rows, rules, counts of rows, or the header again, as on each page of a report."""
    counts = reduce(np.add, map(filled, columns), np.zeros(len(columns[0].rows), np.int16))
    data = np.asarray(counts > 0)
    first = next(place for place, name in enumerate(header.cells) if name.strip())
    suspects = (counts == 1) | holding(columns[first], header.cells[first].strip())
    suspects[:1] = True
    for row in np.flatnonzero(suspects & data)[-_MAX_MISFITS:].tolist():
        cells = [codes[int(rows[row])] for codes, rows in columns]
        repeated = all(cell == name.strip() for cell, name in zip(cells, header.cells, strict=False))
        data[row] = not (repeated or is_rule(cells) or _NO_ROW.fullmatch("".join(cells)))
    return data


def _only(column: Coded, rows: Bools) -> Coded:
    """Without the values that only the other rows had."""
    places = column.rows[rows]
    used = np.bincount(places, minlength=len(column.codes)) > 0
    return Coded(
        list(compress(column.codes, used.tolist())), (np.cumsum(used) - 1).astype(places.dtype)[places]
    )


def _tidied(column: Coded, *, guarded: bool) -> Coded:
    """Without padding, Windows line ends, or the apostrophes that keep a CSV's text from being run."""
    values = list(map(str.strip, column.codes))
    joined = "".join(values)
    if guarded and "'" in joined:
        values = [unguard(value).strip() for value in values]
    if "\r" in joined or "\0" in joined:
        values = [value.replace("\r\n", "\n").replace("\0", "").strip() for value in values]
    return column if values == column.codes else respelled(column, values)
