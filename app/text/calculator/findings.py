"""A result in words and formatted numbers. The screen, the printout and the clipboard all show this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from app.text.calculator.figures import told_apart
from app.text.table import COUNT, Heading, Mark, ResultTable
from app.text.table import Value as Cell
from app.text.undefined import REASONS
from core.bayes.entries import percent_entry
from core.bayes.single import Accuracy
from core.numbers import Real
from core.stats.undefined import Undefined, Value

Line = Sequence[Cell]


@dataclass(frozen=True)
class Figure:
    label: str
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Findings:
    given: Sequence[str]  # the entries, restated for a reader who cannot see them
    figures: Sequence[Figure]
    sentences: Sequence[str]
    tables: Sequence[ResultTable]


class LazyRows(Sequence[Line]):
    """Rows that are worked out when first read, since a screen shows few of a long table."""

    def __init__(self, count: int, make: Callable[[int], Line]) -> None:
        self._numbers, self._make = range(count), make
        self._made: dict[int, Line] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        number = self._numbers[place]
        if number not in self._made:
            self._made[number] = self._make(number)
        return self._made[number]


def table(title: str, columns: Sequence[str], lines: Sequence[Line]) -> ResultTable:
    """Of figures that are already text. The first column names the row."""
    return ResultTable(
        title, [Heading(columns[0]), *(Heading(each, style=COUNT) for each in columns[1:])], lines
    )


def marked(name: str, holds_now: bool) -> Cell:
    return (Mark(f"{name}  ◂", "accent"),) if holds_now else name


def why_undefined(name: str, value: Value) -> list[str]:
    """A sentence, if the value needs one."""
    return [f"{name} is not defined, because {REASONS[value]}."] if isinstance(value, Undefined) else []


def numbered(kind: str, names: Sequence[str]) -> list[str]:
    """One that was left blank goes by its number."""
    return [name.strip() or f"{kind} {number}" for number, name in enumerate(names, start=1)]


def stretch(low: Real, high: Real, now: Real) -> str:
    """Probabilities between two ends, as in "testing pays …". No end reads as `now` unless it is."""
    start, end = (told_apart(each, now)[0] for each in (low, high))
    if low == 0:
        return "throughout" if high == 1 else f"below {end}"
    return f"above {start}" if high == 1 else f"between {start} and {end}"


def as_typed(share: Real) -> str:
    """An input, restated without the rounding that a result gets, unless it came from counts."""
    return f"{percent_entry(share, 4 if 10**12 % Fraction(share).denominator else 10)}%"


def rates(accuracy: Accuracy) -> str:
    return f"sensitivity {as_typed(accuracy.sensitivity)}, specificity {as_typed(accuracy.specificity)}"


def signs(results: Iterable[bool]) -> str:
    return " ".join("+" if result else "−" for result in results)
