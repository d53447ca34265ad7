"""What is wrong with a file's rows. There can be millions, so each is put into words only when shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from core.columns import Bools, Ints
from core.files.tables.grid import Grid
from core.progress import Progress, quiet
from core.sheets import Cell, Sheet


class Fault(NamedTuple):
    """One kind of problem, and the rows of the grid that have it."""

    rows: Ints
    column: int | None
    why: str | Callable[[int], str]


class Problem(NamedTuple):
    row: int  # as a spreadsheet shows it
    column: str
    value: str
    why: str

    def __str__(self) -> str:
        value = "" if f"“{self.value}”" in self.why else f", “{self.value[:60]}”"
        return f"Row {self.row}{f', column {self.column}{value}' if self.column else ''}: {self.why}"


@dataclass(frozen=True, eq=False)
class Problems(Sequence[Problem]):
    """In the file's order."""

    grid: Grid
    faults: Sequence[Fault]

    def __len__(self) -> int:
        return sum(len(fault.rows) for fault in self.faults)

    @overload
    def __getitem__(self, index: int) -> Problem: ...
    @overload
    def __getitem__(self, index: slice) -> list[Problem]: ...
    def __getitem__(self, index: int | slice) -> Problem | list[Problem]:
        if isinstance(index, slice):
            return [self[place] for place in range(*index.indices(len(self)))]
        rows, faults = self._sorted
        row, (_, column, why) = int(rows[index]), self.faults[int(faults[index])]
        cell = ("", "") if column is None else (self.grid.heading(row, column), self.grid.cell(row, column))
        return Problem(int(self.grid.numbers[row]), *cell, why if isinstance(why, str) else why(row))

    @cached_property
    def wrong(self) -> Bools:
        """For each row of the grid, whether it has a problem."""
        wrong = np.zeros(len(self.grid), bool)
        for fault in self.faults:
            wrong[fault.rows] = True
        return wrong

    @property
    def wrong_rows(self) -> int:
        return int(np.count_nonzero(self.wrong))

    def sheet(self, progress: Progress = quiet) -> Sheet:
        """The wrong rows as they stand, each after its problems. Once put right, it can be imported."""
        said: dict[int, list[str]] = {}
        for row, (_, column, _, why) in zip(self._sorted[0].tolist(), self, strict=True):
            progress(row / len(self.grid))
            said.setdefault(row, []).append(f"{column}: {why}" if column else why)
        rows: list[list[Cell]] = [
            [int(self.grid.numbers[row]), " ".join(whys), *self.grid.row(row)] for row, whys in said.items()
        ]
        return Sheet("Problem rows", ["problem_row", "problem", *self.grid.header], rows)

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        rows = np.concatenate([np.zeros(0, np.int32), *(f.rows for f in self.faults)], dtype=np.int32)
        faults = np.repeat(np.arange(len(self.faults), dtype=np.int16), [len(f.rows) for f in self.faults])
        order = np.argsort(self.grid.numbers[rows], kind="stable")
        return rows[order], faults[order]
