"""Where the parts of a row begin, so that the rows of a column line up."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QFontMetrics

from app.gui.widgets.theme import font
from core.instruments.item import Item

GAP, NUMBER_WIDTH, LINE = 8, 72, 21
_CHIP, _LEAST_LABEL = 22, 130


@dataclass(frozen=True)
class Grid:
    label: int
    codes: int
    meaning: int
    width: int

    @classmethod
    def fitting(cls, items: Sequence[Item], *, compact: bool = False) -> "Grid":
        """A compact grid has no room for ids, and its few longest rows of codes push their meaning along."""
        small, normal = QFontMetrics(font(11)), QFontMetrics(font())
        ids = 0 if compact else min(70, max(small.horizontalAdvance(item.id) for item in items)) + GAP
        codes = ids + 2 * GAP + min(240, max(normal.horizontalAdvance(item.label) for item in items))
        widths = sorted(map(codes_width, items))
        meaning = codes + widths[len(widths) * 3 // 4 if compact else -1] + GAP
        longest = max((normal.horizontalAdvance(m) for item in items for m in item.codes.values()), default=0)
        rest = 104 if compact else min(120, max(70, longest)) + 50  # the meaning, and another's answer
        return cls(ids + GAP, codes, meaning, meaning + rest)

    def within(self, width: int, own_codes: int = 0) -> "Grid":
        """In a narrow window the labels give way, as far as a row's own codes need it."""
        short = max(0, min(self.width - width, self.codes - self.label - _LEAST_LABEL))
        codes = max(self.codes - short, min(self.codes, self.meaning - short - own_codes - GAP))
        return Grid(self.label, codes, max(self.meaning - short, codes + own_codes + GAP), self.width - short)


def codes_width(item: Item) -> int:
    return sum(chip_widths(list(item.codes))) or NUMBER_WIDTH


def chip_widths(texts: Sequence[str]) -> list[int]:
    metrics = QFontMetrics(font(bold=True))
    return [max(_CHIP, metrics.horizontalAdvance(text) + 12) for text in texts]
