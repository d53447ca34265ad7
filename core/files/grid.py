"""A CSV, TSV or Excel file as columns of text, with nothing yet made of what they say."""

import csv
import io
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from itertools import chain, count, islice
from operator import itemgetter
from pathlib import Path

import charset_normalizer
import numpy as np

from core.answers import Coded
from core.columns import Bools, Ints
from core.errors import UserError
from core.files.marks import numbered
from core.numbers import plain
from core.progress import Progress, quiet
from core.sheets import unguard

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_BYTES = 1_000_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ENCODINGS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}  # and the codec for each
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 100  # rows
_MAX_MISFITS = 10_000
_BATCH = 500  # rows; few enough to stay in the processor's cache

Row = list[str]
# How well a row would serve as the header; 0 if it has no name that we know.
Familiarity = Callable[[Row], int]


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    header: list[str]  # a repeated name is numbered: h2a, h2a (2)
    columns: list[Coded]  # trimmed text, each value once
    numbers: Ints  # of each row, as a spreadsheet shows it
    misfits: dict[int, Row]  # rows that do not line up with the header; their cells are left empty
    sheet: str = ""
    sheets: Sequence[str] = ()
    rivals: Sequence[str] = ()  # sheets that would do as well, where none was chosen

    def __len__(self) -> int:
        return len(self.numbers)

    def cell(self, row: int, column: int) -> str:
        values, rows = self.columns[column]
        return values[int(rows[row])]

    def row(self, row: int) -> Row:
        return self.misfits.get(row) or [self.cell(row, column) for column in range(len(self.header))]


@dataclass(frozen=True)
class _Source:
    """One way to read a file: with one delimiter, or one of its sheets."""

    rows: Callable[[Progress], Iterator[Row]]
    sheet: str = ""


@dataclass(frozen=True, order=True)
class _Header:
    familiarity: int
    names: int
    place: int = field(compare=False)


def read_grid(path: Path, familiarity: Familiarity, sheet: str = "", progress: Progress = quiet) -> Grid:
    content = _content(path)
    if not content:
        raise UserError(f"{path.name} is empty.")
    workbook = path.suffix.lower() in WORKBOOKS
    sources = _sheets(path.name, content) if workbook else _delimited(path.name, content)
    del content
    sheets = [source.sheet for source in sources if workbook]
    if workbook and sheet:
        sources = [source for source in sources if source.sheet.casefold() == sheet.casefold()]
        if not sources:
            raise UserError(f"{path.name} has no sheet “{sheet}”. Its sheets are {', '.join(sheets)}.")
    headers = [(found, source) for source in sources if (found := _find_header(source, familiarity))]
    if not headers:
        raise UserError(f"{path.name} is empty.")
    best, source = max(headers, key=itemgetter(0))
    rivals = [s.sheet for h, s in headers if workbook and h.familiarity * 2 > best.familiarity]

    rows = source.rows(progress)
    header = next(islice(rows, best.place, None))
    names = _names(path.name, header)
    columns, misfits = _collect(path.name, rows, len(names), len(header))
    columns = [_tidied(column, guarded=not workbook) for column in columns]
    filled = reduce(np.logical_or, map(_filled, columns))
    filled[list(misfits)] = True
    kept = np.flatnonzero(filled)
    return Grid(
        name=path.name,
        header=names,
        columns=[Coded(values, places[filled]) for values, places in columns],
        numbers=kept + best.place + 2,
        misfits=dict(zip(np.searchsorted(kept, list(misfits)).tolist(), misfits.values(), strict=True)),
        sheet=source.sheet,
        sheets=sheets,
        rivals=rivals if len(rivals) > 1 else (),
    )


def misfit_reason(row: Row, names: int) -> str:
    if len(row) < names:
        return f"It has fewer fields than the header ({len(row)}, not {names}), so cannot be lined up."
    return (
        f"It has more fields than the header names ({len(row)}, not {names}). "
        "Put text that holds the separator in quotes, and give every column a name."
    )


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def _delimited(name: str, content: bytes) -> list[_Source]:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS + _HEADER_WITHIN:
        raise UserError(f"{name} has more lines than the limit of {MAX_ROWS:,}.")
    # With a sample of one byte, what decodes decides. Codes do not look like prose, which would mislead it.
    match = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=list(_ENCODINGS),
        preemptive_behaviour=False,
    ).best()
    if match is None or (b"\0" in content and match.encoding != "utf_16"):
        raise UserError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252, nor named as a workbook.")

    def split_at(delimiter: str) -> _Source:
        def rows(progress: Progress) -> Iterator[Row]:
            raw = io.BytesIO(content)
            lines = io.TextIOWrapper(raw, _ENCODINGS[match.encoding], newline="")
            # Strict, or a stray quote would swallow the rows after it.
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
            while True:
                batch: list[Row] = []
                try:
                    batch.extend(islice(reader, _BATCH))
                except csv.Error:
                    yield from batch
                    raise _QuoteError(name, reader.line_num) from None
                if not batch:
                    return
                progress(raw.tell() / len(content))
                yield from batch

        return _Source(rows)

    return [split_at(delimiter) for delimiter in _DELIMITERS]


class _QuoteError(UserError):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(
            f'{name} has a quotation mark (") that is not closed, or is followed by more text, '
            f"at or before line {line}."
        )


def _sheets(name: str, content: bytes) -> list[_Source]:
    from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

    def source(sheet: CalamineSheet) -> _Source:
        def rows(progress: Progress) -> Iterator[Row]:
            table: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
            for number, cells in enumerate(table if sheet.end else ()):
                if number % _BATCH == 0:
                    progress(number / (sheet.total_height + 1))
                yield [cell if type(cell) is str else _cell_text(cell) for cell in cells]

        return _Source(rows, sheet.name)

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return [source(book.get_sheet_by_name(sheet, load_merged_cells=False)) for sheet in names]
    except CalamineError as error:
        causes = "too large, damaged, protected by a password, or not a workbook"
        raise UserError(f"{name} is {causes}: {error}.") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return plain(cell)
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return str(getattr(cell, "value", cell))  # an error such as #REF! must not pass for an empty cell


def _find_header(source: _Source, familiarity: Familiarity) -> _Header | None:
    """The row with the most names that we know; failing that, the first that is nearly the widest."""
    top: list[Row] = []
    try:
        top.extend(islice(source.rows(quiet), _HEADER_WITHIN))
    except _QuoteError:
        # Quotes look wrong under the wrong delimiter. Under the right one, the full reading will say so.
        top = top or [['"']]
    top = [[name.strip().strip(f" {_DELIMITERS}") for name in row[: MAX_COLUMNS + 1]] for row in top]
    headers = [_Header(familiarity(row), sum(map(bool, row)), place) for place, row in enumerate(top)]
    widest = max((header.names for header in headers), default=0)
    if not widest:
        return None
    return max((h for h in headers if h.names * 2 > widest), key=lambda header: header.familiarity)


def _names(file: str, header: Row) -> list[str]:
    # A byte-order mark looks like this once some program has saved the file again as Windows-1252.
    names = [" ".join(unguard(name.removeprefix("ï»¿")).split()) for name in header]
    while not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise UserError(f"{file} has more columns than the limit of {MAX_COLUMNS:,}.")
    seen: Counter[str] = Counter()
    for place, name in enumerate(names):
        seen[name.casefold()] += 1
        if not name:
            names[place] = f"(column {place + 1})"
        elif seen[name.casefold()] > 1:
            names[place] = f"{name} ({seen[name.casefold()]})"
    return names


def _collect(file: str, rows: Iterator[Row], names: int, fields: int) -> tuple[list[Coded], dict[int, Row]]:
    """The rows as columns, and those that do not fit. A header's `fields` may end in unnamed ones."""
    places: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(names)]
    parts: list[list[Ints]] = [[np.zeros(0, np.uint8)] for _ in range(names)]
    misfits: dict[int, Row] = {}
    done = 0
    while batch := list(islice(rows, _BATCH)):
        if set(map(len, batch)) != {names}:
            for number, row in enumerate(batch):
                fits = names <= len(row) <= fields and not "".join(row[names:]).strip()
                if not fits and "".join(row).strip():
                    misfits[done + number] = row
                batch[number] = row[:names] if fits else [""] * names
            if len(misfits) > _MAX_MISFITS:
                reason = misfit_reason(next(iter(misfits.values())), names)
                raise UserError(f"Row after row of {file} does not fit its header. The first: {reason}")
        cells = list(chain.from_iterable(batch))
        for column, (place, part) in enumerate(zip(places, parts, strict=True)):
            part.append(_places(cells[column::names], place))
        done += len(batch)
    return [Coded(list(p), np.concatenate(part)) for p, part in zip(places, parts, strict=True)], misfits


def _places(cells: Row, place: dict[str, int]) -> Ints:
    """Each cell's place among its column's values. The dictionary numbers a new one by itself."""
    found = itemgetter(*cells, cells[0])(place)  # with one to spare, so that it is always a tuple
    packed = np.frombuffer(bytes(found), np.uint8) if len(place) <= 256 else np.array(found, np.int32)
    return packed[:-1]


def _tidied(column: Coded, *, guarded: bool) -> Coded:
    """Without padding, Windows line ends, or the apostrophes that keep a CSV's text from being run."""
    values = list(map(str.strip, column.codes))
    joined = "".join(values)
    if guarded and "'" in joined:
        values = [unguard(value).strip() for value in values]
    if "\r" in joined:
        values = [value.replace("\r\n", "\n") for value in values]
    if values == column.codes:
        return column
    distinct, places = numbered(values)
    return Coded(distinct, places.astype(column.rows.dtype)[column.rows])


def _filled(column: Coded) -> Bools:
    blank = column.codes.index("") if "" in column.codes else -1
    return np.asarray(column.rows != blank)
