"""A CSV, TSV or Excel file as columns of text, with nothing yet made of what they say."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, count, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from core.columns import Bools, Ints
from core.errors import UserError
from core.files.tables.sources import BATCH, DELIMITERS, HEADER_WITHIN, QuoteError, Row, Source, sources_of
from core.instruments.answers import Coded
from core.progress import Progress, quiet
from core.records.hashing import numbered
from core.sheets import unguard

MAX_COLUMNS = 2_000
_MAX_MISFITS = 10_000
_DOS_END = "\x1a"  # old programs end a file with it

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
    encoding: str = ""

    def __len__(self) -> int:
        return len(self.numbers)

    def cell(self, row: int, column: int) -> str:
        values, rows = self.columns[column]
        return values[int(rows[row])]

    def row(self, row: int) -> Row:
        return self.misfits.get(row) or [self.cell(row, column) for column in range(len(self.header))]

    def respelled(self, column: int, values: list[str]) -> "Grid":
        """With other text for each of one column's values."""
        if values == self.columns[column].codes:
            return self
        columns = list(self.columns)
        columns[column] = _respelled(columns[column], values)
        return replace(self, columns=columns)


@dataclass(frozen=True, order=True)
class _Header:
    familiarity: int
    names: int
    place: int = field(compare=False)


def read_grid(path: Path, familiarity: Familiarity, sheet: str = "", progress: Progress = quiet) -> Grid:
    sources = sources_of(path)
    sheets = [source.sheet for source in sources if source.sheet]
    if sheets and sheet:
        sources = [source for source in sources if source.sheet.casefold() == sheet.casefold()]
        if not sources:
            raise UserError(f"{path.name} has no sheet “{sheet}”. Its sheets are {', '.join(sheets)}.")
    headers = [(found, source) for source in sources if (found := _find_header(source, familiarity))]
    if not headers:
        raise UserError(f"{path.name} is empty.")
    best, source = max(headers, key=itemgetter(0))
    rivals = [s.sheet for h, s in headers if sheets and h.familiarity * 2 > best.familiarity]

    rows = source.rows(progress)
    header = next(islice(rows, best.place, None))
    names = _names(path.name, header)
    columns, misfits = _collect(path.name, rows, len(names), len(header))
    if source.delimiter and (joined := _run_together(columns, source.delimiter)) is not None:
        raise UserError(
            f'A stray quotation mark (") in row {joined + best.place + 2} of {path.name} runs it together '
            "with the rows after it. Remove the mark, or quote the whole field and double the mark."
        )
    columns = [_tidied(column, guarded=not sheets) for column in columns]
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
        encoding=source.encoding,
    )


def misfit_reason(row: Row, names: int) -> str:
    if len(row) < names:
        return f"It has fewer fields than the header ({len(row)}, not {names}), so cannot be lined up."
    return (
        f"It has more fields than the header names ({len(row)}, not {names}). "
        "Put text that holds the separator in quotes, and give every column a name."
    )


def _find_header(source: Source, familiarity: Familiarity) -> _Header | None:
    """The row with the most names that we know; failing that, the first that is nearly the widest."""
    top: list[Row] = []
    try:
        top.extend(islice(source.rows(quiet), HEADER_WITHIN))
    except QuoteError:
        # Quotes look wrong under the wrong delimiter. Under the right one, the full reading will say so.
        top = top or [['"']]
    top = [[name.strip().strip(f" {DELIMITERS}") for name in row[: MAX_COLUMNS + 1]] for row in top]
    headers = [_Header(familiarity(row), sum(map(bool, row)), place) for place, row in enumerate(top)]
    widest = max((header.names for header in headers), default=0)
    if not widest:
        return None
    return max((h for h in headers if h.names * 2 > widest), key=lambda header: header.familiarity)


def _names(file: str, header: Row) -> list[str]:
    names = [" ".join(unguard(name).split()) for name in header]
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
    while batch := list(islice(rows, BATCH)):
        if set(map(len, batch)) != {names}:
            for number, row in enumerate(batch):
                fits = names <= len(row) <= fields and not "".join(row[names:]).strip()
                if not fits and "".join(row).strip() not in ("", _DOS_END):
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


def _tidied(column: Coded, *, guarded: bool) -> Coded:
    """Without padding, Windows line ends, or the apostrophes that keep a CSV's text from being run."""
    values = list(map(str.strip, column.codes))
    joined = "".join(values)
    if guarded and "'" in joined:
        values = [unguard(value).strip() for value in values]
    if "\r" in joined:
        values = [value.replace("\r\n", "\n") for value in values]
    return column if values == column.codes else _respelled(column, values)


def _respelled(column: Coded, values: list[str]) -> Coded:
    distinct, places = numbered(values)
    return Coded(distinct, places.astype(column.rows.dtype)[column.rows])


def _filled(column: Coded) -> Bools:
    blank = column.codes.index("") if "" in column.codes else -1
    return np.asarray(column.rows != blank)
