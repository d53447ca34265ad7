"""A table of results, described once: rounded for people to read, or in full for a spreadsheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from core.numbers import UNDEFINED, decimal, percent
from core.sheets import Cell, Sheet
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate

Value = str | float | Estimate | None  # None where the column does not apply
Style = Callable[[float], str]

count: Style = partial(decimal, places=0)
thousandths: Style = partial(decimal, places=3)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else thousandths(p)


@dataclass(frozen=True)
class Heading:
    title: str
    key: str
    style: Style | None = None  # None for text
    interval: bool = False  # its values are Estimates

    def parts(self, value: Value) -> tuple[str, str]:
        """The value as it reads, and its interval if it has one."""
        if value is None or isinstance(value, str) or self.style is None:
            return "–" if value is None else str(value), ""
        if not isinstance(value, Estimate):
            return self.style(value), ""
        if value.value is None or value.low is None or value.high is None:
            return UNDEFINED if value.value is None else self.style(value.value), ""
        return self.style(value.value), f"{self.style(value.low).removesuffix('%')}–{self.style(value.high)}"

    def text(self, value: Value) -> str:
        text, interval = self.parts(value)
        return f"{text} ({interval})" if interval else text

    def cells(self, value: Value) -> list[Cell]:
        cells: list[Cell] = (
            [value.value, value.low, value.high] if isinstance(value, Estimate) else [value, None, None]
        )
        return cells if self.interval else cells[:1]


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    quoted: bool = False  # the figures are someone else's, and so never synthetic

    @property
    def why_undefined(self) -> str:
        reasons = {v.undefined for row in self.rows for v in row if isinstance(v, Estimate) and v.undefined}
        return f"A figure is not defined where {', or '.join(sorted(reasons))}." if reasons else ""

    @property
    def footnote(self) -> str:
        return f"{self.note} {self.why_undefined}".strip()

    def shown(self) -> Sheet:
        rows = [[h.text(value) for h, value in zip(self.headings, row, strict=True)] for row in self.rows]
        return Sheet(self.title, [heading.title for heading in self.headings], rows)

    def sheet(self, *, synthetic: bool) -> Sheet:
        """In full precision, with each end of an interval in a column of its own."""
        keys = [
            h.key + end for h in self.headings for end in (("", "_low", "_high") if h.interval else ("",))
        ]
        rows = [
            [cell for heading, value in zip(self.headings, row, strict=True) for cell in heading.cells(value)]
            for row in self.rows
        ]
        if synthetic and not self.quoted:
            return Sheet(self.title, [*keys, "data"], [[*row, "synthetic"] for row in rows])
        return Sheet(self.title, keys, rows)


# The paper's four measures. Each key is a property of Confusion.
FP = Heading("FP", "fp_rate", percent, interval=True)
FN = Heading("FN", "fn_rate", percent, interval=True)
DLR_POS = Heading("DLR+", "dlr_pos", decimal, interval=True)
DLR_NEG = Heading("DLR−", "dlr_neg", decimal, interval=True)
MEASURES = (FP, FN, DLR_POS, DLR_NEG)
AUC = Heading("AUC", "auc", thousandths, interval=True)
COUNTS = tuple(Heading(key, key, count) for key in ("tp", "fp", "fn", "tn"))
CLIENTS = Heading("Clients", "clients", count)
METHOD = Heading("Method", "method")


def measure(heading: Heading, counts: Confusion) -> Estimate:
    estimate: Estimate = getattr(counts, heading.key)
    return estimate


def record(counts: Confusion) -> list[Value]:
    """The values under COUNTS and MEASURES."""
    return [getattr(counts, heading.key) for heading in (*COUNTS, *MEASURES)]
