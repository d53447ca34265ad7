"""Finding a table's header among the titles above it, and the rules and notes beneath it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, zip_longest

from core.errors import UserError
from core.files.headings import Headings
from core.files.tables.delimited import DELIMITERS, QuoteError
from core.files.tables.sources import HEADER_WITHIN, Row, Source
from core.progress import quiet
from core.sheets import unguard

MAX_COLUMNS = 2_000
_QUALTRICS = '{"ImportId"'  # in the last of the rows that it puts under its header
_RULE = re.compile(r"[-=+:]*[-=]{2}[-=+:]*")


@dataclass(frozen=True)
class Header:
    cells: Row
    familiarity: int
    rows: int  # that come before the data

    @property
    def merit(self) -> tuple[int, int]:
        return self.familiarity, sum(map(bool, self.cells))


def find_header(source: Source, headings: Headings) -> Header | None:
    """The row with the most names that we know; failing that, the first that is nearly the widest."""
    if source.numbers is not None:
        cells = _titled(next(source.rows(quiet)), source, headings)
        return Header(cells, headings.familiarity(cells), 1) if any(cells) else None
    top: list[Row] = []
    try:
        top.extend(islice(source.rows(quiet), HEADER_WITHIN))
    except QuoteError:
        # Quotes look wrong under the wrong delimiter. Under the right one, the full reading will say so.
        top = top or [['"']]
    if source.delimiter == " ":  # a last resort, since any heading may hold a space
        top = [[] if set(DELIMITERS).intersection("".join(row[:3])) else row for row in top]
    rows = [[name.strip().strip(f" {DELIMITERS}") for name in row[: MAX_COLUMNS + 1]] for row in top]
    headers = [Header(row, headings.familiarity(row), place + 1) for place, row in enumerate(rows)]
    widest = max((header.merit[1] for header in headers), default=0)
    if not widest:
        return None
    best = max((h for h in headers if h.merit[1] * 2 > widest), key=lambda header: header.familiarity)
    if source.delimiter == " " and not best.familiarity:
        return None
    # As the file has it: a name may end in a delimiter.
    best = Header(top[best.rows - 1], best.familiarity, best.rows)
    for lower in {best.rows - 1, best.rows} - {0, len(top)}:
        cells = _in_two_rows(rows[lower - 1], rows[lower])
        if (familiarity := headings.familiarity(cells)) > best.familiarity:
            best = Header(cells, familiarity, lower + 1)
    start = best.rows + _more_headings(best, rows[best.rows : best.rows + 2], headings)
    row_names = ["row name"] if _has_row_names(source, best.cells, top[start:]) else []
    return Header(row_names + best.cells, best.familiarity, start)


def column_names(file: str, header: Row) -> list[str]:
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


def is_rule(row: Row) -> bool:
    """Such as a database's console draws under a header."""
    return any(row) and all(_RULE.fullmatch(cell) or cell in "-" for cell in map(str.strip, row))


def _titled(names: Row, source: Source, headings: Headings) -> Row:
    """A column goes by its title where that adds to what we know, as for V12, “Bed mobility”."""
    names = list(names)
    for place, title in source.titles.items():
        titled = [*names[:place], title, *names[place + 1 :]]
        if headings.target(title) and headings.familiarity(titled) > headings.familiarity(names):
            names = titled
    return names


def _in_two_rows(upper: Row, lower: Row) -> Row:
    """What was merged down over both rows stands only in the upper one, once it is saved as text."""
    return [
        below or ("" if above.endswith(":") else above)
        for above, below in zip_longest(upper, lower, fillvalue="")
    ]


def _more_headings(header: Header, beneath: list[Row], headings: Headings) -> int:
    """How many of the rows beneath a header only describe its columns."""
    for count, row in enumerate(beneath, start=1):
        if any(cell.startswith(_QUALTRICS) for cell in row):
            return count
    return int(bool(beneath) and headings.familiarity(beneath[0]) * 3 > header.familiarity > 9)


def _has_row_names(source: Source, header: Row, rows: list[Row]) -> bool:
    """R writes no heading above them. They are quoted or count from 1, and no two are the same."""
    rows = [row for row in rows if row]
    if not source.delimiter or {len(row) for row in rows} != {len(header) + 1}:
        return False
    names = [row[0] for row in rows]
    counting = names == [str(number) for number in range(1, len(rows) + 1)]
    # Any one sign alone could be chance, in rows that end in a delimiter or lack a last heading.
    return len(set(names)) == len(names) and counting + source.quoted + any(row[-1] for row in rows) >= 2
