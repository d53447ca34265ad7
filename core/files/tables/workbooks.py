"""A workbook, as one source for each sheet."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import UserError
from core.files.tables.sources import BATCH, Row, Source, Traits, cell_text
from core.files.tables.workbook_checks import Checks
from core.progress import Progress

_Corner = tuple[int, int]  # row and column
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, EOFError, RuntimeError)


def read_workbook(name: str, content: bytes, wanted: str) -> list[Source]:
    """If one sheet is `wanted`, the others are named but not read."""
    try:
        checks = Checks(name, content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            return [
                _read_sheet(book, checks, sheet.name, hidden=sheet.visible != SheetVisibleEnum.Visible)
                if wanted.casefold() in ("", sheet.name.casefold())
                else Source(_no_rows, sheet=sheet.name)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except _DAMAGE as error:
        raise UserError(
            f"{name} is too large, damaged, protected by a password, or not a workbook: {error}. "
            "If Excel opens it, save it from there as .xlsx or CSV."
        ) from None


def _read_sheet(book: CalamineWorkbook, checks: Checks, name: str, *, hidden: bool) -> Source:
    try:
        uncalculated = checks.check_sheet(name)
    except UserError as error:
        return Source(_no_rows, sheet=name, hidden=hidden, refusal=str(error))
    merges = not checks.open_document  # the library cannot tell which of its cells are merged
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    left = sheet.start[1] if sheet.start else 0
    traits = Traits(uncalculated={column - left for column in uncalculated}, day_zero=checks.day_zero)
    return Source(
        partial(_sheet_rows, sheet, sheet.merged_cell_ranges if merges else []), traits, name, hidden
    )


def _no_rows(progress: Progress) -> Iterator[Row]:
    return iter(())


def _sheet_rows(
    sheet: CalamineSheet, merged: list[tuple[_Corner, _Corner]], progress: Progress
) -> Iterator[Row]:
    """A cell that is merged down several rows speaks for each of them, as it does to the eye."""
    if sheet.start is None:
        return
    continued = defaultdict(list)  # by row, the columns that carry on from the row above
    for (top, left), (bottom, _) in merged:
        if 0 <= (column := left - sheet.start[1]) < sheet.width:
            for number in range(top + 1, min(bottom, sheet.total_height) + 1):
                continued[number].append(column)
    text_of = lru_cache(maxsize=4096)(cell_text)  # a few codes fill most cells
    above: Row = []
    table: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(table):
        if number % BATCH == 0:
            progress(number / (sheet.total_height + 1))
        row = own = [c if type(c) is str else text_of(c) if type(c) is float else cell_text(c) for c in cells]
        if number in continued:
            row = [above[place] if place in continued[number] else text for place, text in enumerate(own)]
        yield row if any(own) else own
        above = row
