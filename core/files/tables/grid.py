"""A file of any format as columns of text, with nothing yet made of what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.columns import Bools, Coded, Ints, numbered
from core.files.tables.sources import Row, Traits


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    header: list[str]  # a repeated name is numbered: h2a, h2a (2)
    columns: list[Coded]  # trimmed text, each value once
    numbers: Ints  # of each row, as a spreadsheet shows it
    misfits: dict[int, Row]  # rows that do not line up with the header; their cells are left empty
    traits: Traits = field(default_factory=Traits)
    sheet: str = ""
    sheets: Sequence[str] = ()
    rivals: Sequence[str] = ()  # sheets that must be chosen between, where none was
    # Where follow-ups stood in further columns: each row's visit, and by column the headings of each visit.
    visit: Ints | None = None
    visit_headings: Sequence[Mapping[int, str]] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def cell(self, row: int, column: int) -> str:
        values, rows = self.columns[column]
        return values[int(rows[row])]

    def row(self, row: int) -> Row:
        return self.misfits.get(row) or [self.cell(row, column) for column in range(len(self.header))]

    def heading(self, row: int, column: int) -> str:
        """What the file has above this cell."""
        own = {} if self.visit is None else self.visit_headings[int(self.visit[row])]
        return own.get(column, self.header[column])

    def respelled(self, column: int, values: list[str]) -> "Grid":
        """With other text for each of one column's values."""
        if values == self.columns[column].codes:
            return self
        columns = list(self.columns)
        columns[column] = respelled(columns[column], values)
        return replace(self, columns=columns)


def misfit_reason(row: Row, names: int) -> str:
    if len(row) < names:
        return f"It has fewer fields than the header ({len(row)}, not {names}), so cannot be lined up."
    return (
        f"It has more fields than the header names ({len(row)}, not {names}). "
        "Put text that holds the separator in quotes, and give every column a name."
    )


def respelled(column: Coded, values: list[str]) -> Coded:
    distinct, places = numbered(values)
    return Coded(distinct, places.astype(column.rows.dtype)[column.rows])


def filled(column: Coded) -> Bools:
    return ~holding(column, "")


def holding(column: Coded, text: str) -> Bools:
    """The rows that have this text."""
    return np.asarray(column.rows == (column.codes.index(text) if text in column.codes else -1))
