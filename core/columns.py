"""Tables as frozen dataclasses of equally long numpy arrays: typed, and quick to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import count, islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]  # bit i stands for item i
Bools = NDArray[np.bool_]
Dates = NDArray[np.datetime64]  # in days; NaT where unknown
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Texts = NDArray[np.object_]  # of str; "" where unknown
Arrays = Mapping[str, NDArray[Any]]  # a table's columns, by name

# In a column of yes (1) and no (0), or of scores: neither, or not yet.
UNKNOWN = -1
_BATCH = 32_768  # rows


@dataclass(frozen=True, eq=False)
class Columns:
    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        return cls(**{f.name: np.concatenate([getattr(t, f.name) for t in tables]) for f in fields(cls)})


def in_batches(work: Callable[..., NDArray[Any]], *columns: NDArray[Any]) -> NDArray[Any]:
    """`work(*columns)`, where each row stands alone. Its temporary arrays then stay small, and in cache."""
    starts = range(0, len(columns[0]) or 1, _BATCH)
    return np.concatenate([work(*(column[start : start + _BATCH] for column in columns)) for start in starts])


def factorize(texts: Texts) -> tuple[list[str], Ints]:
    """The distinct texts, sorted, and each row's place among them."""
    rows = texts.tolist()
    names = sorted(set(rows))
    place = {name: number for number, name in enumerate(names)}
    return names, np.fromiter(map(place.__getitem__, rows), np.int32, len(rows))


def iso_dates(days: Dates, missing: str | None = "") -> Texts:
    distinct, rows = np.unique(days.view(np.int64), return_inverse=True)
    texts = [day.isoformat() if day else missing for day in distinct.view("M8[D]").tolist()]
    return np.array(texts, object).take(rows)


class Coded(NamedTuple):
    """A column of texts: the distinct ones ("" is unanswered) and each row's place among them."""

    codes: Sequence[str]
    rows: Ints

    def among(self, codes: Sequence[str]) -> Bools:
        return np.array([code in codes for code in self.codes], bool).take(self.rows)


def numbered(texts: Iterable[str]) -> Coded:
    """The distinct texts as they first occur, and each one's place among them.

    Unlike sorting, this lets the window's thread in between batches.
    """
    place: dict[str, int] = defaultdict(count().__next__)
    places, batches = map(place.__getitem__, texts), [np.zeros(0, np.int32)]
    while len(batch := np.fromiter(islice(places, 10_000), np.int32)):
        batches.append(batch)
    return Coded(list(place), np.concatenate(batches))
