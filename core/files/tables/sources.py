"""What each format's reader gives: rows of text, and what the format knows that text cannot say."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from core.columns import Ints
from core.numbers import plain
from core.progress import Progress

MAX_ROWS = 5_000_000
MAX_BYTES = 1_000_000_000
HEADER_WITHIN = 100  # rows
BATCH = 500  # rows; few enough to stay in the processor's cache

Row = list[str]


@dataclass(frozen=True)
class CodePage:
    """What a user has said of text that is not Unicode."""

    name: str = ""
    accents: str = ""  # all that is not ASCII in the files that were read so


@dataclass(frozen=True)
class Traits:
    """A column is given by its place."""

    labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # of a column's values
    scores: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # that its codes stand for
    uncalculated: Collection[int] = ()  # columns of formulas without their results
    day_zero: date | None = None  # of a date that is a bare number, if it is not Excel's usual one
    encoding_unknown: bool = False  # so each byte has been read as its Latin-1 character
    code_page: CodePage | None = None  # in which it was read
    sparse: bool = False  # whether an item that nobody answered has no column
    unfinished: int = 0  # responses that were passed over


@dataclass(frozen=True)
class Source:
    """One way to read a file as rows: by one delimiter, or one of its sheets."""

    rows: Callable[[Progress], Iterator[Row]]
    traits: Traits = field(default_factory=Traits)
    sheet: str = ""
    hidden: bool = False
    refusal: str = ""  # why this sheet cannot be read
    delimiter: str = ""
    quoted: bool = False  # whether the first row of data starts with a quotation mark
    # A format of records has its header first, and numbers its records itself.
    numbers: Sequence[int] | Ints | None = None
    titles: Mapping[int, str] = field(default_factory=dict)  # longer names of columns, by place


def cell_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e15 <= cell < 2**53 else plain(cell)  # a long id is not to be rounded
    return str(getattr(cell, "value", cell))  # an error such as #REF! must not pass for an empty cell
