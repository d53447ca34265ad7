"""Answers packed for storage and for the method, one assessment at a time or by the million.

The raw codes are the truth. All else here is derived from them, by the instrument as it now stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Coded, Columns, Ints
from core.instruments.instrument import Answers, Instrument
from core.instruments.item import SEPARATOR, Item
from core.instruments.scale import Scale

Joined = NDArray[np.bytes_]  # each assessment's answers as `join` writes them, in UTF-8


class Pattern(NamedTuple):
    """Which predictors are present and which are answered. A skipped one is answered, and absent."""

    present: int
    answered: int


@dataclass(frozen=True, eq=False)
class Packed(Columns):
    answers: Joined
    present: Bits
    answered: Bits
    score: Ints  # on the instrument's scale; UNKNOWN unless all of the scale's items are answered

    @property
    def assessed(self) -> Bools:
        """Whether anything at all was answered, if only an item that is no predictor."""
        found: Bools = self.answered != 0
        found[~found] = np.strings.lstrip(self.answers[~found], SEPARATOR.encode()) != b""
        return found


def is_skipped(item: Item, answers: Answers) -> bool:
    """Whether other answers spare the item. If it is answered all the same, that answer stands."""
    return item.id not in answers and any(answers.get(i) in codes for i, codes in item.skip_if.items())


def unanswered(instrument: Instrument, answers: Answers) -> list[Item]:
    """The items that still need an answer."""
    return [item for item in instrument.items if item.id not in answers and not is_skipped(item, answers)]


def pattern(instrument: Instrument, answers: Answers) -> Pattern:
    present = (item_id for item_id, code in answers.items() if instrument.item(item_id).is_present(code))
    lacking = instrument.bits(item.id for item in unanswered(instrument, answers))
    return Pattern(instrument.bits(present), instrument.complete & ~lacking)


def join(instrument: Instrument, answers: Answers) -> str:
    """The codes in item order, as in `0|3||8`."""
    codes = [answers.get(item.id, "") for item in instrument.items]
    while len(codes) > instrument.always_joined and not codes[-1]:
        codes.pop()
    return SEPARATOR.join(codes)


def split(instrument: Instrument, joined: str | bytes) -> dict[str, str]:
    """The inverse of `join`. Answers given before an item was added stop short of it."""
    codes = (joined.decode() if isinstance(joined, bytes) else joined).split(SEPARATOR)
    return {item.id: code for item, code in zip(instrument.items, codes, strict=False) if code}


def as_columns(instrument: Instrument, answers: Answers) -> list[Coded]:
    """One assessment, in the form that the functions on many take."""
    first = np.zeros(1, np.intp)
    return [Coded([answers.get(item.id, "")], first) for item in instrument.items]


def score(instrument: Instrument, answers: Answers, scale: Scale | None = None) -> int | None:
    """The score on `scale`, or else on the outcome's. None if there is no scale or it lacks an answer."""
    scale = scale or instrument.scale
    if scale is None or any(answers.get(item_id, "") not in scale.points for item_id in scale.items):
        return None
    return int(scale.total({i: np.array([scale.points[answers.get(i, "")]]) for i in scale.items})[0])


def scores(instrument: Instrument, columns: Sequence[Coded], scale: Scale | None = None) -> Ints:
    scale = scale or instrument.scale
    if scale is None:
        return np.full(len(columns[0].rows), UNKNOWN, np.int16)
    points = {}
    for item_id in scale.items:
        codes, rows = columns[instrument.position[item_id]]
        points[item_id] = np.array([scale.points.get(code, UNKNOWN) for code in codes], np.int16).take(rows)
    return np.where(reduce(np.minimum, points.values()) == UNKNOWN, np.int16(UNKNOWN), scale.total(points))


def lacking(instrument: Instrument, columns: Sequence[Coded], item: Item) -> Bools:
    """The rows in which the item is neither answered nor skipped."""
    blank = columns[instrument.position[item.id]].among([""])
    for other, codes in item.skip_if.items():
        blank &= ~columns[instrument.position[other]].among(codes)
    return blank


def count_unanswered(instrument: Instrument, columns: Sequence[Coded]) -> Ints:
    """How many of all the items each row still lacks."""
    return reduce(np.add, (lacking(instrument, columns, item).view(np.int8) for item in instrument.items))


def pack(instrument: Instrument, columns: Sequence[Coded]) -> Packed:
    """Pack one column for each item. Their codes must be ones that `Item.read` returns."""
    joined = _join_columns(columns[: instrument.always_joined])
    if later := columns[instrument.always_joined :]:
        ending = np.strings.add(SEPARATOR.encode(), _join_columns(later))
        joined = np.strings.add(joined, np.strings.rstrip(ending, SEPARATOR.encode()))
    return _packed(instrument, joined, columns)


def derive(instrument: Instrument, answers: Joined) -> Packed:
    """What the instrument makes of stored answers."""
    return _packed(instrument, answers, unpack(instrument, answers))


def unpack(instrument: Instrument, answers: Joined) -> list[Coded]:
    """The inverse of `pack`: one column for each of `instrument.items`."""
    size, width = len(answers), answers.itemsize
    # Turned on its side, so that each step reads memory nearly in order. Zeros follow every text.
    text = np.zeros((width + 1, size), np.uint8)
    given = np.ascontiguousarray(answers).view(np.uint8).reshape(size, width)
    for start in range(0, size, 4096):
        text[:width, start : start + 4096] = given[start : start + 4096].T
    cursor = np.arange(size)
    return [_next_column(text.ravel(), cursor) for _ in instrument.items]


def _next_column(text: NDArray[np.uint8], cursor: Ints) -> Coded:
    """Read one code from every row, a byte at a time, and move `cursor` past it and its separator."""
    size, stop = len(cursor), ord(SEPARATOR)
    codes, rows = [b""], np.zeros(size, np.intp)
    while (going := ((byte := text.take(cursor)) != stop) & (byte != 0)).any():
        cursor += size if going.all() else going * size
        longer = rows * 256 + byte * going if len(codes) > 1 else (byte * going).astype(np.intp)
        seen = np.zeros(len(codes) * 256, bool)
        seen[longer] = True
        found, place = np.flatnonzero(seen), np.empty(len(seen), np.intp)
        place[found] = np.arange(len(found))
        codes = [codes[key // 256] + bytes([key % 256]).rstrip(b"\0") for key in found.tolist()]
        rows = place.take(longer)
    cursor += size if byte.all() else (byte != 0) * size
    return Coded([code.decode() for code in codes], rows.astype(np.min_scalar_type(len(codes))))


def _packed(instrument: Instrument, answers: Joined, columns: Sequence[Coded]) -> Packed:
    present = np.zeros(len(answers), np.uint64)
    answered = np.full_like(present, instrument.complete)
    for bit, item in enumerate(instrument.predictors):
        codes, rows = columns[instrument.position[item.id]]
        present |= np.array([bool(c and item.is_present(c)) << bit for c in codes], np.uint64).take(rows)
        if "" in codes:
            answered[lacking(instrument, columns, item)] ^= np.uint64(1 << bit)
    return Packed(answers, present, answered, scores(instrument, columns))


def _join_columns(columns: Sequence[Coded]) -> Joined:
    ends = [SEPARATOR] * (len(columns) - 1) + [""]
    parts = [
        np.array([(code + end).encode() for code in codes], np.bytes_)[rows]
        for (codes, rows), end in zip(columns, ends, strict=True)
    ]
    # Pairwise, so that each byte is copied log(items) times and not once for every item.
    while len(parts) > 1:
        parts = [reduce(np.strings.add, parts[start : start + 2]) for start in range(0, len(parts), 2)]
    return parts[0]
