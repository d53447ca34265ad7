"""How each column of a file was understood, for a person to check and correct."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.files.choices import Choices
from core.files.matching import Matched
from core.files.parts import Part, Target
from core.files.questions import About
from core.files.values.code_parsing import value_key
from core.files.values.date_parsing import DateOrder
from core.records.matching.identity import fold

_EXAMPLES = 8
_VALUES = 40


class FileValue(NamedTuple):
    text: str
    rows: int
    code: str | None  # None while it is not understood
    local: bool  # whether the user gave the code
    label: str  # that the file gives it


@dataclass(frozen=True)
class FileColumn:
    name: str
    target: Target  # "" if it is ignored
    examples: Sequence[str]
    asked: About | None = None
    wrong: int = 0  # values
    options: Mapping[str, str] | None = None  # for a column of codes, those that a value may be given
    values: Sequence[FileValue] = ()  # the commonest, with those not understood first
    order: DateOrder | None = None
    needs_order: bool = False

    @property
    def urgency(self) -> int:
        """A question holds up the whole file; a wrong value, only its row."""
        return 2 if self.asked else bool(self.wrong)

    @property
    def fixed(self) -> bool:
        return self.target in (Part.SYNTHETIC, Part.AS_WRITTEN)


def overview(matched: Matched) -> list[FileColumn]:
    return [_column(matched, place) for place in range(len(matched.grid.header))]


def with_target(choices: Choices, column: FileColumn, target: Target) -> Choices:
    """No other column keeps that target, and codes given for another column do not carry over."""
    columns = {name: t for name, t in choices.columns.items() if t != target or not t}
    changed = (target, column.target)
    return replace(
        choices,
        columns=columns | {fold(column.name): target},
        codes={t: codes for t, codes in choices.codes.items() if t not in changed},
        earlier_codes={t: codes for t, codes in choices.earlier_codes.items() if t not in changed},
        date_orders={t: order for t, order in choices.date_orders.items() if t not in changed},
    )


def with_code(
    choices: Choices, columns: Sequence[FileColumn], column: FileColumn, value: FileValue, code: str
) -> Choices:
    """Also for like columns that are in the same doubt, so that ten ADL items need one answer."""
    key, codes = value_key(value.text), dict(choices.codes)
    for other in columns:
        alike = other.options == column.options and any(
            value_key(v.text) == key and v.code == value.code and (v.local or v.code is None)
            for v in other.values
        )
        if alike or other is column:
            codes[other.target] = codes.get(other.target, {}) | {key: code}
    return replace(choices, codes=codes)


def with_order(choices: Choices, column: FileColumn, order: DateOrder) -> Choices:
    return replace(choices, date_orders=choices.date_orders | {column.target: order})


def _column(matched: Matched, place: int) -> FileColumn:
    name, target = matched.grid.header[place], matched.claims.get(place, "")
    texts, rows = matched.grid.columns[place]
    examples = [" ".join(text[:60].split()) for text in texts[:_EXAMPLES] if text]
    asked = next((question.about for question in matched.questions if question.column == place), None)
    if matched.columns.get(target) != place:
        return FileColumn(name, target, examples, asked or (About.TWICE if target else None))

    cells = matched.cells[target]
    counts = np.bincount(np.delete(rows, list(matched.grid.misfits)), minlength=len(texts))
    refused = np.isin(np.arange(len(texts)), list(cells.refused))
    wrong = int(counts[refused].sum())
    if cells.vocabulary is None:
        needs_order = asked is About.DATES or cells.order is not None
        return FileColumn(name, target, examples, asked, wrong, order=cells.order, needs_order=needs_order)
    shown = [p for p in np.lexsort((-counts, ~refused))[:_VALUES].tolist() if texts[p] and counts[p]]
    values = [
        FileValue(
            texts[p],
            int(counts[p]),
            None if refused[p] else cells.read[p],
            value_key(texts[p]) in cells.local,
            matched.grid.traits.labels.get(place, {}).get(texts[p], ""),
        )
        for p in shown
        if cells.vocabulary.options or refused[p] or not cells.read[p]  # a number is what it is
    ]
    return FileColumn(name, target, examples, asked, wrong, cells.vocabulary.options, values)
