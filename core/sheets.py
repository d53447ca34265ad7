"""Tables on their way out: as aligned text, CSV, JSON or Excel. Text stays text in each."""

import csv
import io
import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import msgspec

from core.errors import UserError
from core.progress import Progress, quiet

Cell = str | int | float | bool | date | None  # None is undefined or unknown
SUFFIXES = (".csv", ".tsv", ".json", ".xlsx")

# A spreadsheet would run such text. Leading apostrophes match too, so that guarding can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"'*-[0-9]*\.?[0-9]+")

_EXCEL_ROWS = 1_048_575
_EXCEL_FIRST_DAY = date(1900, 3, 1)  # it counts earlier days wrongly, or not at all


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: Sequence[int] = ()  # where Excel must not turn a typed 001017 into 1017


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def as_csv(sheet: Sheet, delimiter: str = ",") -> str:
    """In full precision. Infinite is `inf` and undefined is empty."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_csv_cell, row) for row in (sheet.columns, *sheet.rows))
    return text.getvalue()


def as_records(sheet: Sheet) -> list[dict[str, Cell]]:
    """For JSON, which has no infinity: that is the text "inf"."""
    return [dict(zip(sheet.columns, map(_finite, row), strict=True)) for row in sheet.rows]


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def as_text(sheet: Sheet) -> str:
    """Aligned for a terminal: columns of numbers to the right, to four decimals."""
    columns = []
    for place, name in enumerate(sheet.columns):
        cells = [row[place] for row in sheet.rows]
        texts = [name, *map(_text_cell, cells)]
        width = max(map(len, texts))
        align = str.ljust if any(isinstance(cell, str) for cell in cells) else str.rjust
        columns.append([align(text, width) for text in texts])
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def as_excel(sheets: Iterable[Sheet], progress: Progress = quiet) -> bytes:
    import xlsxwriter  # slow to import, and seldom needed

    content = io.BytesIO()
    # In memory, because its temporary files would hold the data in the clear.
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(content, options | {"default_date_format": "yyyy-mm-dd"}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for sheet in sheets:
            page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", sheet.title)[:31])
            check_fits_excel(len(sheet.rows))
            for place in sheet.text_columns:
                page.set_column(place, place, None, book.add_format({"num_format": "@"}))
            # Left to itself, the library writes text such as {=1+1} as a formula.
            page.add_write_handler(str, type(page).write_string)
            page.write_row(0, 0, sheet.columns, bold)
            for number, row in enumerate(sheet.rows, start=1):
                if page.write_row(number, 0, map(_excel_cell, row)):
                    raise UserError(f"Row {number + 1} holds a text too long for Excel. Save as CSV instead.")
                progress(number / len(sheet.rows))
            page.freeze_panes(1, 0)
            page.autofit()
    return content.getvalue()


def check_fits_excel(rows: int) -> None:
    if rows > _EXCEL_ROWS:
        raise UserError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Save as CSV instead.")


def save_sheet(sheet: Sheet, path: Path) -> None:
    """Write in the format that the extension names."""
    match path.suffix.lower():
        case ".csv":
            content = for_spreadsheets(as_csv(sheet))
        case ".tsv":
            content = for_spreadsheets(as_csv(sheet, "\t"))
        case ".json":
            content = as_json(as_records(sheet)).encode()
        case ".xlsx":
            content = as_excel([sheet])
        case _:
            raise UserError(f"Cannot tell the format of {path.name}. End it in {', '.join(SUFFIXES)}.")
    save_bytes(content, path)


def save_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private file to write, which takes the place of `path` only once it is whole and on disk."""
    try:
        handle, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".part", dir=path.parent)
        os.close(handle)
        partial = Path(name)
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def for_spreadsheets(text: str) -> bytes:
    # Excel needs the byte-order mark to read accents. Plain ASCII goes without, which suits other programs.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _finite(cell: Cell) -> Cell:
    return str(cell) if isinstance(cell, float) and math.isinf(cell) else cell


def _excel_cell(cell: Cell) -> Cell:
    if type(cell) is date and cell < _EXCEL_FIRST_DAY:
        return cell.isoformat()
    return None if cell == "" else _finite(cell)


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return guard(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell


def _text_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        # A control character in a user's text must not drive the terminal.
        return cell if cell.isprintable() else "".join(c if c.isprintable() else " " for c in cell)
    if isinstance(cell, float):
        return f"{cell:.4f}" if cell == 0 or abs(cell) >= 1e-3 else f"{cell:.3g}"
    return "–" if cell is None else str(_csv_cell(cell))
