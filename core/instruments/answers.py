"""Answers packed for storage and for the method, one assessment at a time or by the million."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Columns, Ints
from core.instruments.instrument import SEPARATOR, Answers, Instrument


class Pattern(NamedTuple):
    """Which items are present and which are answered. An unanswered item is never present."""

    present: int
    answered: int


class Coded(NamedTuple):
    """One item's column: its distinct codes ("" is unanswered) and each row's place among them."""

    codes: Sequence[str]
    rows: Ints


@dataclass(frozen=True, eq=False)
class Packed(Columns):
    answers: NDArray[np.bytes_]  # as `join` writes them, in UTF-8
    present: Bits
    answered: Bits
    score: Ints  # on the instrument's scale; UNKNOWN unless all of the scale's items are answered


def pattern(instrument: Instrument, answers: Answers) -> Pattern:
    present = (item_id for item_id, code in answers.items() if instrument.item(item_id).is_present(code))
    return Pattern(instrument.bits(present), instrument.bits(answers))


def join(instrument: Instrument, answers: Answers) -> str:
    """The codes in item order, as in `0|3||8`."""
    return SEPARATOR.join(answers.get(item.id, "") for item in instrument.items)


def split(instrument: Instrument, joined: str | bytes) -> dict[str, str]:
    codes = (joined.decode() if isinstance(joined, bytes) else joined).split(SEPARATOR)
    return {item.id: code for item, code in zip(instrument.items, codes, strict=True) if code}


def score(instrument: Instrument, answers: Answers) -> int | None:
    """The score on the instrument's scale, or None if there is no scale or it lacks an answer."""
    columns = [Coded([answers.get(item.id, "")], np.zeros(1, int)) for item in instrument.items]
    value = int(_scores(instrument, columns)[0])
    return None if value == UNKNOWN else value


def pack(instrument: Instrument, columns: Sequence[Coded]) -> Packed:
    """Pack one column for each item. Their codes must be ones that `Item.read` returns."""
    present = np.zeros(len(columns[0].rows), np.uint64)
    answered = np.zeros_like(present)
    for bit, (item, (codes, rows)) in enumerate(zip(instrument.items, columns, strict=True)):
        present |= np.array([bool(c and item.is_present(c)) << bit for c in codes], np.uint64)[rows]
        answered |= np.array([bool(c) << bit for c in codes], np.uint64)[rows]
    return Packed(_join_columns(columns), present, answered, _scores(instrument, columns))


def _join_columns(columns: Sequence[Coded]) -> NDArray[np.bytes_]:
    ends = [SEPARATOR] * (len(columns) - 1) + [""]
    parts = [
        np.array([(code + end).encode() for code in codes], np.bytes_)[rows]
        for (codes, rows), end in zip(columns, ends, strict=True)
    ]
    # Pairwise, so that each byte is copied log(items) times and not once for every item.
    while len(parts) > 1:
        parts = [reduce(np.strings.add, parts[start : start + 2]) for start in range(0, len(parts), 2)]
    return parts[0]


def _scores(instrument: Instrument, columns: Sequence[Coded]) -> Ints:
    scale = instrument.scale
    if scale is None:
        return np.full(len(columns[0].rows), UNKNOWN, np.int16)

    def points(item_id: str) -> NDArray[np.float32]:
        codes, rows = columns[instrument.position[item_id]]
        return np.array([scale.points.get(code, np.nan) for code in codes], np.float32)[rows]

    total = reduce(np.add, (reduce(np.maximum, map(points, term)) for term in scale.terms))
    return np.asarray(np.nan_to_num(total, nan=UNKNOWN), np.int16)
