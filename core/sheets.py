"""Tables on their way out: as aligned text, CSV, JSON or Excel. Text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from core.errors import UserError
from core.saving import replacing, save_bytes

T = TypeVar("T")
Cell = str | int | float | bool | date | None  # None is undefined or unknown
SUFFIXES = (".csv", ".tsv", ".json", ".xlsx")

# A spreadsheet would run such text. Leading apostrophes match too, so that guarding can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"'*-[0-9]*\.?[0-9]+")

_WIDEST_PIXELS = 700  # of a column
_EXCEL_ROWS = 1_048_575
_STREAMED_FROM = 5_000  # rows
_EXCEL_FIRST_DAY = date(1900, 3, 1)  # it counts earlier days wrongly, or not at all
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_EXCEL_TEXT = 32_767
_FIRST_PAGE = "xl/worksheets/sheet1.xml"
_SAMPLE_ROW = re.compile(r'<row r="2".*? s="([0-9]+)".*?</row>')
# A workbook spells these as _x000D_, and so must also spell the underscore of text that looks like that.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Collection[Sequence[Cell]]
    text_columns: Sequence[int] = ()  # where Excel must not turn a typed 001017 into 1017
    formats: Sequence[str] = ()  # Excel's number format for each column, in a sheet that people read


@dataclass(frozen=True)
class LazyRows(Collection[T]):
    """Made as they are read, since a million rows of objects would take a gigabyte."""

    size: int
    make: Callable[[], Iterator[T]]

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[T]:
        return self.make()

    def __contains__(self, row: object) -> bool:
        return any(each == row for each in self)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def as_csv(sheet: Sheet, delimiter: str = ",") -> str:
    """In full precision. Infinite is `inf` and undefined is empty."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_csv_cell, row) for row in chain([sheet.columns], sheet.rows))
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


def as_excel(sheets: Iterable[Sheet]) -> bytes:
    content = io.BytesIO()
    with _workbook(content) as book:
        for sheet in sheets:
            _check_fits_excel(len(sheet.rows))
            _add_page(book, sheet, sheet.rows).autofit(_WIDEST_PIXELS)
    return content.getvalue()


def stream_excel(sheet: Sheet, rows: Iterable[Sequence[Cell]], count: int, file: Path) -> None:
    """For more rows than the library can hold in memory. Its own way would put them on disk in the clear.

    It makes the workbook around one sample row, and the real rows are then compressed in that row's place.
    """
    _check_fits_excel(count)
    outline, content = io.BytesIO(), io.BytesIO()
    with _workbook(outline) as book:
        _add_page(book, sheet, [[_EXCEL_FIRST_DAY]])
    with ZipFile(outline) as parts, ZipFile(content, "w", ZIP_DEFLATED, compresslevel=3) as whole:
        for name in parts.namelist():
            if name != _FIRST_PAGE:
                whole.writestr(name, parts.read(name))
        head, date_style, tail = _SAMPLE_ROW.split(parts.read(_FIRST_PAGE).decode())
        with whole.open(_FIRST_PAGE, "w", force_zip64=count > 500_000) as page:
            page.write(re.sub(r'(<dimension ref="A1:[A-Z]+)2', rf"\g<1>{count + 1}", head).encode())
            for number, row in enumerate(rows, start=2):
                cells = "".join(_cell_xml(_excel_cell(cell), date_style) for cell in row)
                page.write(f'<row r="{number}">{cells}</row>'.encode())
            page.write(tail.encode())
    file.write_bytes(content.getvalue())


def save_sheet(sheet: Sheet, path: Path) -> None:
    """Write in the format that the extension names."""
    match path.suffix.lower():
        case ".csv":
            content = for_spreadsheets(as_csv(sheet))
        case ".tsv":
            content = for_spreadsheets(as_csv(sheet, "\t"))
        case ".json":
            content = as_json(as_records(sheet)).encode()
        case ".xlsx" if len(sheet.rows) >= _STREAMED_FROM:
            with replacing(path) as partial:
                stream_excel(sheet, sheet.rows, len(sheet.rows), partial)
            return
        case ".xlsx":
            content = as_excel([sheet])
        case _:
            raise UserError(f"Cannot tell the format of {path.name}. End it in {', '.join(SUFFIXES)}.")
    save_bytes(content, path)


def for_spreadsheets(text: str) -> bytes:
    # Excel needs the byte-order mark to read accents. Plain ASCII goes without, which suits other programs.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _workbook(content: io.BytesIO) -> Any:
    import xlsxwriter  # slow to import, and seldom needed

    # In memory, because its temporary files would hold the data in the clear.
    return xlsxwriter.Workbook(content, {"in_memory": True, "default_date_format": "yyyy-mm-dd"})


def _cell_xml(cell: Cell, date_style: str) -> str:
    if cell is None:
        return "<c/>"
    if isinstance(cell, str):
        if len(cell) > _EXCEL_TEXT:
            raise UserError("A text is too long for Excel. Save as CSV instead.")
        text = escape(_UNPRINTABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell), quote=False)
        return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if isinstance(cell, bool):
        return f'<c t="b"><v>{cell:d}</v></c>'
    if isinstance(cell, date):
        return f'<c s="{date_style}"><v>{(cell - _EXCEL_DAY_ZERO).days}</v></c>'
    return f"<c><v>{float(cell):.15g}</v></c>"


def _check_fits_excel(rows: int) -> None:
    if rows > _EXCEL_ROWS:
        raise UserError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Save as CSV instead.")


def _add_page(book: Any, sheet: Sheet, rows: Iterable[Sequence[Cell]]) -> Any:
    page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", sheet.title)[:31])
    page.add_write_handler(str, _write_text)
    for place, name in enumerate(sheet.columns):
        kind = book.add_format({"num_format": "@"}) if place in sheet.text_columns else None
        if sheet.formats:
            kind = book.add_format({"num_format": sheet.formats[place], "text_wrap": True, "valign": "top"})
        # Wide enough for a date, which Excel would otherwise show as ####.
        page.set_column(place, place, len(name) + (3 if len(name) < 4 else 8), kind)
    page.write_row(0, 0, sheet.columns, book.add_format({"bold": True, "bottom": 1}))
    for number, row in enumerate(rows, start=1):
        if page.write_row(number, 0, map(_excel_cell, row)):
            raise UserError(f"Row {number + 1} holds a text too long for Excel. Save as CSV instead.")
    page.freeze_panes(1, 0)
    return page


def _write_text(page: Any, row: int, column: int, text: str, *style: object) -> object:
    """Left to itself, the library writes {=1+1} as a formula, and <r>…</r> as markup."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return page.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return page.write_string(row, column, text, *style)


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
