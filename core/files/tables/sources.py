"""The ways in which a file could be split into rows of text: by each delimiter, or sheet by sheet."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import charset_normalizer

from core.errors import UserError
from core.numbers import plain
from core.progress import Progress

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_ROWS = 5_000_000
MAX_BYTES = 1_000_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DELIMITERS = ",;\t|"
HEADER_WITHIN = 100  # rows
BATCH = 500  # rows; few enough to stay in the processor's cache

Row = list[str]
_Corner = tuple[int, int]  # row and column


@dataclass(frozen=True)
class Source:
    rows: Callable[[Progress], Iterator[Row]]
    sheet: str = ""  # of a workbook
    delimiter: str = ""  # of text
    encoding: str = ""


class QuoteError(UserError):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(
            f'{name} has a quotation mark (") that is not closed, or is followed by more text, at or before '
            f"line {line}. Only a comma, semicolon, tab or | may follow a quoted field."
        )


def sources_of(path: Path) -> list[Source]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if not content:
        return []
    return _sheets(path, content) if path.suffix.lower() in WORKBOOKS else _delimited(path.name, content)


def _delimited(name: str, content: bytes) -> list[Source]:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS + HEADER_WITHIN:
        raise UserError(f"{name} has more lines than the limit of {MAX_ROWS:,}.")
    # With a sample of one byte, what decodes decides. Codes do not look like prose, which would mislead it.
    text = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if text is None or b"\0" in (utf8 := text.output()):
        raise UserError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252, nor named as a workbook.")
    return [Source(partial(_split, name, utf8, d), delimiter=d, encoding=text.encoding) for d in DELIMITERS]


def _split(name: str, utf8: bytes, delimiter: str, progress: Progress) -> Iterator[Row]:
    raw = io.BytesIO(utf8)
    lines = io.TextIOWrapper(raw, "utf-8", newline="")
    # Strict, or a stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        batch: list[Row] = []
        try:
            batch.extend(islice(reader, BATCH))
        except csv.Error:
            yield from batch
            raise QuoteError(name, reader.line_num) from None
        if not batch:
            return
        progress(raw.tell() / len(utf8))
        yield from batch


def _sheets(path: Path, content: bytes) -> list[Source]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    merges = path.suffix.lower() != ".ods"  # the library cannot tell which of its cells are merged
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except CalamineError as error:
        raise UserError(
            f"{path.name} is too large, damaged, protected by a password, or not a workbook: {error}. "
            "If Excel opens it, save it from there as .xlsx or CSV."
        ) from None
    return [Source(partial(_sheet_rows, s, s.merged_cell_ranges if merges else []), s.name) for s in sheets]


def _sheet_rows(
    sheet: "CalamineSheet", merged: list[tuple[_Corner, _Corner]], progress: Progress
) -> Iterator[Row]:
    """A cell that is merged down several rows speaks for each of them, as it does to the eye."""
    if sheet.start is None:
        return
    continued = defaultdict(list)  # by row, the columns that carry on from the row above
    for (top, left), (bottom, _) in merged:
        if 0 <= (column := left - sheet.start[1]) < sheet.width:
            for number in range(top + 1, min(bottom, sheet.total_height) + 1):
                continued[number].append(column)
    text_of = lru_cache(maxsize=4096)(plain)  # a few codes fill most cells
    above: Row = []
    table: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(table):
        if number % BATCH == 0:
            progress(number / (sheet.total_height + 1))
        row = own = [
            c if type(c) is str else text_of(c) if type(c) is float else _cell_text(c) for c in cells
        ]
        if number in continued:
            row = [above[place] if place in continued[number] else text for place, text in enumerate(own)]
        yield row if any(own) else own
        above = row


def _cell_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return str(getattr(cell, "value", cell))  # an error such as #REF! must not pass for an empty cell
