"""A grid's columns matched to their targets and read, with whatever must be asked about them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Coded
from core.files.choices import Choices
from core.files.headings import Headings, name_key
from core.files.parts import DATES, Kind, Part, Target
from core.files.problems import Fault
from core.files.questions import About, Question, about_the_columns, about_the_file
from core.files.tables.grid import Grid, misfit_reason
from core.files.tables.visits import stacked
from core.files.values.cells import (
    ParsedColumn,
    as_ids,
    read_ages,
    read_codes,
    read_dates,
    read_ids,
    read_names,
    read_regions,
    read_texts,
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
from core.files.values.labels import as_labelled
from core.instruments.instrument import Instrument, OutcomeDefinition
from core.progress import Progress, quiet
from core.records.matching.hashing import mixed

_TEXTS = (Kind.ID, Kind.NAME, Kind.REGION, Kind.TEXT)


@dataclass(frozen=True, eq=False)
class Matched:
    source: Grid  # as it was read
    grid: Grid  # with a row for each visit, and ids and labelled values as they are taken
    instrument: Instrument
    columns: dict[Target, int]  # by target
    claims: dict[int, Target]  # by column; two columns may claim one target
    cells: dict[Target, ParsedColumn]  # by target
    questions: list[Question]

    def coded(self, target: Target) -> Coded:
        """The target's values as read; all empty if the file lacks it."""
        if target not in self.columns:
            return Coded([""], np.zeros(len(self.grid), np.uint8))
        return Coded(self.cells[target].read or [""], self.grid.columns[self.columns[target]].rows)

    @cached_property
    def ids(self) -> Coded:
        """Without an id column, each row of the file is a client, known by its place."""
        if Part.CLIENT_ID in self.columns:
            return self.coded(Part.CLIENT_ID)
        rows = np.searchsorted(self.source.numbers, self.grid.numbers)
        return Coded([str(row) for row in range(1, len(self.source) + 1)], rows)

    @cached_property
    def owners(self) -> Bits:
        """Rows are compared with each other only where these are equal."""
        return mixed(self.ids.rows.astype(np.uint64), self.coded(Part.SAME_DAY).rows)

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

    @property
    def as_written(self) -> bool:
        return "1" in self.coded(Part.AS_WRITTEN).codes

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
    source: Grid,
    instrument: Instrument,
    choices: Choices,
    *,
    parts: Collection[Part] | None = None,
    progress: Progress = quiet,
) -> Matched:
    """Match and read the items, and either all the other parts or only `parts`."""
    headings = Headings(instrument, choices.columns)
    grid = stacked(source, headings) if parts is None else source
    claims = headings.match(grid.header)
    if parts is not None:
        claims = {
            t: places for t, places in claims.items() if t in (*instrument.position, *parts, Part.AS_WRITTEN)
        }
    columns = {target: places[0] for target, places in claims.items() if len(places) == 1}
    if parts is None:
        # An instrument may ask about the sex, say, as one of its items.
        items = {name_key(item): columns[item] for item in instrument.position if item in columns}
        columns |= {p: items[p.heading] for p in Part if p.heading in items and p not in claims}

    by_column = {place: target for target, places in claims.items() for place in places}
    questions = [
        *about_the_file(grid, by_column),
        *about_the_columns(
            grid, headings, {t: [p] for t, p in columns.items()} | claims, parts or list(Part)
        ),
    ]

    flag = columns.get(Part.AS_WRITTEN)
    as_written = flag is not None and not any(map(says_no, grid.columns[flag].codes))
    for target, place in columns.items():
        labels, scores = grid.traits.labels.get(place, {}), grid.traits.scores.get(place, {})
        if (labels or scores) and by_column[place] == target and target not in (*DATES, Part.AGE):
            vocabulary = vocabulary_of(instrument, target, grid.header[place])
            grid = grid.respelled(place, as_labelled(grid.columns[place].codes, labels, scores, vocabulary))
        if target is Part.CLIENT_ID and not as_written:
            grid = grid.respelled(place, as_ids(grid.columns[place].codes))
    coded = {target: grid.columns[place] for target, place in columns.items()}
    choices = _with_minus_one_as_yes(choices, instrument, coded)
    cells = {}
    for done, (target, place) in enumerate(columns.items()):
        progress(done / len(columns))
        literal = as_written and isinstance(target, Part) and target.kind in _TEXTS
        cells[target] = (
            ParsedColumn(coded[target].codes) if literal else _read(instrument, target, grid, place, choices)
        )
    for target in _suspects(cells, coded):
        cells[target] = _read(instrument, target, grid, columns[target], choices, suspect=True)
    for target, place in columns.items():
        if question := cells[target].question:
            text = f"Column {grid.header[place]} {question}"
            questions.append(Question(About.DATES if target in DATES else About.CODES, text, place))
    return Matched(source, grid, instrument, columns, by_column, cells, questions)


def vocabulary_of(instrument: Instrument, target: Target, heading: str = "") -> Vocabulary | None:
    if target in instrument.position:
        return item_vocabulary(instrument.item(target))
    if target == Part.OUTCOME:
        # A column that is plainly called `outcome` has 1 and 0, whatever the instrument's own column has.
        plain = name_key(heading) == "outcome" != name_key(Headings(instrument).names[target])
        return outcome_vocabulary(OutcomeDefinition(label=heading) if plain else instrument.outcome)
    return disposition_vocabulary() if target == Part.DISPOSITION else None


def _with_minus_one_as_yes(choices: Choices, instrument: Instrument, columns: dict[Target, Coded]) -> Choices:
    """As Access writes it. Beside a 1, or in an item of more codes, −1 more likely stands for no answer."""
    boxes = [item.id for item in instrument.items if item.codes.keys() == {"0", "1"}]
    said = {
        t: set(map(value_key, c.codes))
        for t, c in columns.items()
        if t in (*instrument.position, Part.OUTCOME)
    }
    ticked = [target for target, values in said.items() if "-1" in values]
    if (
        not set(boxes) & set(ticked)
        or any("1" in said.get(t, ()) for t in boxes)
        or set(ticked) - {*boxes, Part.OUTCOME}
    ):
        return choices
    codes = {t: {"-1": "1"} | choices.codes.get(t, {}) for t in ticked if "1" not in said[t]}
    return replace(choices, codes=choices.codes | codes)


def _suspects(cells: dict[Target, ParsedColumn], columns: dict[Target, Coded]) -> list[Target]:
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
    instrument: Instrument, target: Target, grid: Grid, place: int, choices: Choices, *, suspect: bool = False
) -> ParsedColumn:
    heading, column = grid.header[place], grid.columns[place]
    values = column.codes
    if vocabulary := vocabulary_of(instrument, target, heading):
        chosen, earlier = choices.codes.get(target, {}), choices.earlier_codes.get(target, {})
        return read_codes(values, vocabulary, chosen, earlier, suspect=suspect)
    assert isinstance(target, Part)
    match target.kind:
        case Kind.DATE:
            order = choices.date_orders.get(target)
            birth, optional = target is Part.BIRTH_DATE, target is not Part.ASSESSMENT_DATE
            return read_dates(values, order, grid.traits.day_zero, birth=birth, optional=optional)
        case Kind.ID:
            return read_ids(column)
        case Kind.NAME:
            return read_names(values)
        case Kind.REGION:
            return read_regions(column)
        case Kind.SEX:
            return ParsedColumn([read_sex(value) for value in values])
        case Kind.AGE:
            return read_ages(values, lenient=name_key(heading) in map(name_key, instrument.position))
        case Kind.FLAG:
            return ParsedColumn(["" if says_no(value) else "1" for value in values])
        case _:
            return read_texts(values)


def as_array(part: Part, codes: Sequence[str]) -> NDArray[Any]:
    if part.kind in (Kind.OUTCOME, Kind.AGE):
        return np.array([int(code or UNKNOWN) for code in codes], np.int8)
    return np.array(codes, "M8[D]" if part.kind is Kind.DATE else object)
