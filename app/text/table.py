"""A table, described once: rounded for the screen and the page, or in full for a spreadsheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from app.text.synthetic import as_synthetic
from app.text.undefined import REASONS
from core.numbers import UNDEFINED, decimal, percent
from core.sheets import Cell, Sheet, as_excel, as_json, as_records
from core.stats.intervals import Estimate

Tone = Literal["text", "muted", "accent", "good", "bad", "warn", "second", "third", "fourth"]


class Mark(NamedTuple):
    """A few words and their colour."""

    text: str
    tone: Tone = "text"


@dataclass(frozen=True)
class Named:
    """A thing that people know by one name, and programs by another."""

    text: str
    key: str


Value = str | float | Named | Estimate | tuple[Mark, ...] | None  # None where the column does not apply


@dataclass(frozen=True)
class Style:
    """How a number reads."""

    write: Callable[[float], str]
    excel: str  # the number format that reads alike

    def __call__(self, value: float) -> str:
        return self.write(value)


def decimals(places: int) -> Style:
    return Style(partial(decimal, places=places), f"#,##0.{'0' * places}".removesuffix("."))


COUNT, TENTHS, HUNDREDTHS, THOUSANDTHS = map(decimals, range(4))
PERCENT = Style(percent, "0.0%")
WHOLE_PERCENT = Style(partial(percent, places=0), "0%")
P_VALUE = Style(lambda p: "<0.001" if p < 0.001 else decimal(p, 3), '[<0.001]"<0.001";0.000')


@dataclass(frozen=True)
class Heading:
    title: str
    key: str = ""  # the column's name in CSV and JSON; by default its title
    style: Style | None = None  # None for text. With a style it is aligned right, even a value that is text.
    interval: bool = False  # its values are Estimates
    group: str = ""  # set above the title, and shared with neighbours that have the same

    @property
    def name(self) -> str:
        """On one line."""
        return f"{self.group}: {self.title}" if self.group else self.title

    def lines(self, value: Value) -> tuple[Mark, ...]:
        """The value as it reads, and then its interval or its further marks."""
        if isinstance(value, tuple):
            return value
        if isinstance(value, Named):
            return (Mark(value.text),)
        if value is None or isinstance(value, str) or self.style is None:
            return (Mark("–" if value is None else str(value)),)
        if not isinstance(value, Estimate):
            return (Mark(self.style(value)),)
        if value.value is None:
            return (Mark(UNDEFINED, "muted"),)
        if value.low is None or value.high is None:
            return (Mark(self.style(value.value)),)
        low, high = self.style(value.low).removesuffix("%"), self.style(value.high)
        interval = f"{low} to {high}" if value.low < 0 else f"{low}–{high}"
        return Mark(self.style(value.value)), Mark(interval, "muted")

    def inline(self, value: Value) -> list[Mark]:
        """The same, with the punctuation that lets it run on in one line."""
        first, *rest = self.lines(value)
        form = " ({})" if isinstance(value, Estimate) else "; {}"
        return [first, *(Mark(form.format(text), tone) for text, tone in rest)]

    def text(self, value: Value) -> str:
        return value if isinstance(value, str) else "".join(mark.text for mark in self.inline(value))

    def cells(self, value: Value) -> list[Cell]:
        """In full precision, with each end of an interval in a cell of its own."""
        cells: list[Cell]
        if isinstance(value, Estimate):
            cells = [value.value, value.low, value.high]
        elif isinstance(value, Named):
            cells = [value.key]
        else:
            cells = [self.text(value) if isinstance(value, tuple) else value, None, None]
        return cells if self.interval else cells[:1]


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    total: bool = False  # the first row is of everyone, and stands out
    quoted: bool = False  # the figures are someone else's, and so never synthetic

    @property
    def why_undefined(self) -> str:
        found = {v.undefined for row in self.rows for v in row if isinstance(v, Estimate)}
        reasons = sorted(REASONS[reason] for reason in found if reason)
        return f"A figure is not defined where {', or '.join(reasons)}." if reasons else ""

    @property
    def footnote(self) -> str:
        return f"{self.note} {self.why_undefined}".strip()

    def shown(self) -> Sheet:
        rows = [[h.text(value) for h, value in zip(self.headings, row, strict=True)] for row in self.rows]
        return Sheet(self.title, [heading.name for heading in self.headings], rows)

    def for_excel(self, *, synthetic: bool) -> Sheet:
        """For people: the same cells, under their titles and in their styles."""
        ends = ("{}", "{}, low", "{}, high")
        columns = [
            (end.format(h.name), h.style) for h in self.headings for end in ends[: 3 if h.interval else 1]
        ]
        rows = [[value.text if isinstance(value, Named) else value for value in row] for row in self.rows]
        sheet = replace(self, rows=rows).sheet(synthetic=synthetic)
        columns += [("Data", None) for _ in sheet.columns[len(columns) :]]
        formats = [style.excel if style else "General" for _, style in columns]
        return replace(sheet, columns=[title for title, _ in columns], formats=formats)

    def sheet(self, *, synthetic: bool) -> Sheet:
        """For programs: in full precision, under each column's key."""
        ends = ("", "_low", "_high")
        keys = [(h.key or h.name) + end for h in self.headings for end in (ends if h.interval else ends[:1])]
        rows = [
            [cell for heading, value in zip(self.headings, row, strict=True) for cell in heading.cells(value)]
            for row in self.rows
        ]
        sheet = Sheet(self.title, keys, rows)
        return as_synthetic(sheet, "data") if synthetic and not self.quoted else sheet


def abreast(rows: Sequence[Sequence[str]], across: int) -> list[list[str]]:
    """A long, narrow table's rows, cut into so many parts that stand side by side."""
    down = math.ceil(len(rows) / across)
    lines = [[cell for row in rows[n::down] for cell in row] for n in range(down)]
    return [line + [""] * (across * len(rows[0]) - len(line)) for line in lines]


def as_workbook(tables: Mapping[str, ResultTable], *, synthetic: bool) -> bytes:
    """A sheet for each, by its name."""
    return as_excel(replace(each.for_excel(synthetic=synthetic), title=name) for name, each in tables.items())


def as_json_object(tables: Mapping[str, ResultTable], *, synthetic: bool) -> str:
    return as_json({name: as_records(each.sheet(synthetic=synthetic)) for name, each in tables.items()})
