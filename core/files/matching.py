"""A grid's columns matched to their targets and read, with whatever must be asked about them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools
from core.files.choices import Choices
from core.files.headings import Headings, name_key
from core.files.parts import DATES, Kind, Part, Target
from core.files.problems import Fault
from core.files.tables.grid import Grid, misfit_reason
from core.files.values.cells import (
    Cells,
    as_seen,
    read_ages,
    read_codes,
    read_dates,
    read_ids,
    read_names,
    read_regions,
)
from core.files.values.code_parsing import (
    Vocabulary,
    disposition_vocabulary,
    item_vocabulary,
    outcome_vocabulary,
    read_sex,
    says_no,
    value_key,
)
from core.instruments.answers import Coded
from core.instruments.instrument import Instrument, OutcomeDefinition
from core.progress import Progress, quiet


class Question(NamedTuple):
    """Something about the whole file that only the user can settle. Skipping rows does not settle it."""

    about: Literal["sheet", "column", "codes", "dates"]
    text: str
    column: int | None = None


@dataclass(frozen=True, eq=False)
class Matched:
    grid: Grid
    instrument: Instrument
    columns: dict[Target, int]  # by target
    claims: dict[int, Target]  # by column; two columns may claim one target
    cells: dict[Target, Cells]  # by target
    questions: list[Question]

    def coded(self, target: Target) -> Coded:
        """The target's values as read; all empty if the file lacks it."""
        if target not in self.columns:
            return Coded([""], np.zeros(len(self.grid), np.uint8))
        return Coded(self.cells[target].read or [""], self.grid.columns[self.columns[target]].rows)

    def array(self, part: Part) -> NDArray[Any]:
        """Each row's value, as a cohort keeps it."""
        codes, rows = self.coded(part)
        return as_array(part, codes)[rows]

    def given(self, target: Target) -> Bools:
        codes, rows = self.coded(target)
        return np.fromiter(map(bool, codes), bool, len(codes))[rows]

    @property
    def synthetic(self) -> bool:
        return "1" in self.coded(Part.SYNTHETIC).codes

    def faults(self) -> list[Fault]:
        """Rows that do not line up, and values that were refused."""
        misfits, names = self.grid.misfits, len(self.grid.header)
        faults = [Fault(np.array(list(misfits), int), None, lambda row: misfit_reason(misfits[row], names))]
        for target, column in sorted(self.columns.items(), key=lambda pair: pair[1]):
            if refused := self.cells[target].refused:
                wrong = np.isin(self.grid.columns[column].rows, list(refused))
                wrong[list(misfits)] = False
                faults.append(Fault(np.flatnonzero(wrong), column, partial(self._refusal, target)))
        return faults

    def _refusal(self, target: Target, row: int) -> str:
        return self.cells[target].refused[int(self.coded(target).rows[row])]


def match_columns(
    grid: Grid,
    instrument: Instrument,
    choices: Choices,
    *,
    parts: Collection[Part] | None = None,
    progress: Progress = quiet,
) -> Matched:
    """Match and read the items, and either all the other parts or only `parts`."""
    headings = Headings(instrument, choices.columns)
    claims = headings.match(grid.header)
    if parts is not None:
        claims = {t: places for t, places in claims.items() if t in instrument.position or t in parts}
    columns = {target: places[0] for target, places in claims.items() if len(places) == 1}
    if parts is None:
        # An instrument may ask about the sex, say, as one of its items.
        items = {name_key(item): columns[item] for item in instrument.position if item in columns}
        columns |= {p: items[p.heading] for p in Part if p.heading in items and p not in claims}

    questions = []
    if grid.rivals:
        questions.append(Question("sheet", f"Several sheets hold a cohort: {', '.join(grid.rivals)}."))
    if missing := [item for item in instrument.position if item not in claims]:
        questions.append(Question("column", f"No column was found for {', '.join(missing)}."))
    for target, places in claims.items():
        if len(places) > 1:
            which = " and ".join(f"column {place + 1} (“{grid.header[place]}”)" for place in places)
            text = f"{headings.names[target]} is named more than once: by {which}."
            questions.append(Question("column", text, places[-1]))

    if (ids := columns.get(Part.CLIENT_ID)) is not None:
        grid = grid.respelled(ids, as_seen(grid.columns[ids].codes))
    cells = {}
    for done, (target, place) in enumerate(columns.items()):
        progress(done / len(columns))
        cells[target] = _read(instrument, target, grid.header[place], grid.columns[place], choices)
    for target in _suspects(cells, {target: grid.columns[place] for target, place in columns.items()}):
        place = columns[target]
        cells[target] = _read(
            instrument, target, grid.header[place], grid.columns[place], choices, suspect=True
        )
    for target, place in columns.items():
        if question := cells[target].question:
            text = f"Column {grid.header[place]} {question}"
            questions.append(Question("dates" if target in DATES else "codes", text, place))
    by_column = {place: target for target, places in claims.items() for place in places}
    return Matched(grid, instrument, columns, by_column, cells, questions)


def vocabulary_of(instrument: Instrument, target: Target, heading: str = "") -> Vocabulary | None:
    if target in instrument.position:
        return item_vocabulary(instrument.item(target))
    if target == Part.OUTCOME:
        # A column that is plainly called `outcome` has 1 and 0, whatever the instrument's own column has.
        plain = name_key(heading) == "outcome" != name_key(Headings(instrument).names[target])
        return outcome_vocabulary(OutcomeDefinition(label=heading) if plain else instrument.outcome)
    return disposition_vocabulary() if target == Part.DISPOSITION else None


def _suspects(cells: dict[Target, Cells], columns: dict[Target, Coded]) -> list[Target]:
    """Where like columns count from 1 and none has a 0, a column of nothing but 1s may be all “no”."""
    alike = defaultdict(list)
    for target, read in cells.items():
        if read.vocabulary and read.vocabulary.options:
            alike[frozenset(read.vocabulary.options)].append(target)
    return [
        target
        for targets in alike.values()
        if any(cells[t].recoded for t in targets)
        and not any("0" in map(value_key, columns[t].codes) for t in targets)
        for target in targets
    ]


def _read(
    instrument: Instrument,
    target: Target,
    heading: str,
    column: Coded,
    choices: Choices,
    *,
    suspect: bool = False,
) -> Cells:
    values = column.codes
    if vocabulary := vocabulary_of(instrument, target, heading):
        chosen, earlier = choices.codes.get(target, {}), choices.earlier_codes.get(target, {})
        return read_codes(values, vocabulary, chosen, earlier, suspect=suspect)
    assert isinstance(target, Part)
    match target.kind:
        case Kind.DATE:
            return read_dates(values, choices.date_orders.get(target), birth=target is Part.BIRTH_DATE)
        case Kind.ID:
            return read_ids(column)
        case Kind.NAME:
            return read_names(values)
        case Kind.REGION:
            return read_regions(column)
        case Kind.SEX:
            return Cells([read_sex(value) for value in values])
        case Kind.AGE:
            return read_ages(values, lenient=name_key(heading) in map(name_key, instrument.position))
        case Kind.FLAG:
            return Cells(["" if says_no(value) else "1" for value in values])
        case _:
            return Cells(values)


def as_array(part: Part, codes: Sequence[str]) -> NDArray[Any]:
    if part.kind in (Kind.OUTCOME, Kind.AGE):
        return np.array([int(code or UNKNOWN) for code in codes], np.int8)
    return np.array(codes, "M8[D]" if part.kind is Kind.DATE else object)
