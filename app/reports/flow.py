"""Pours a document's blocks onto pages. Qt's own pagination would strand headings and split rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

# A block is moved whole to the next page rather than split, if that leaves less than this share blank.
_MOST_BLANK = 0.45
_TALLEST_HEADER = 0.3


@dataclass(frozen=True)
class Block:
    height: float
    paint: Callable[[QPainter, QRectF], None]  # the part of it within the rectangle
    space: float = 0  # above it, except at the top of a page
    breaks: Sequence[float] = ()  # where it may be split, rising
    header: float = 0  # this much of its top is repeated after a split
    leads: bool = False  # it stays on the same page as the start of the next block
    new_page: bool = False  # unless that would leave most of this one blank


@dataclass(frozen=True)
class Slice:
    """The part of a block from `start` to `end`, placed at `y` on a page."""

    block: Block
    start: float
    end: float
    y: float


def paginate(blocks: Sequence[Block], height: float) -> list[list[Slice]]:
    pages: list[list[Slice]] = [[]]
    y = 0.0
    for block, needed in zip(blocks, _room_needed(blocks, height), strict=True):
        if pages[-1] and ((block.new_page and y > height * _MOST_BLANK) or y + block.space + needed > height):
            pages.append([])
        y, start = y + block.space if pages[-1] else 0, 0.0
        while y + block.height - start > height:
            room = start + height - y
            end = max((cut for cut in block.breaks if start < cut <= room), default=room)
            pages[-1].append(Slice(block, start, end, y))
            y, start = block.header if block.header < height * _TALLEST_HEADER else 0, end
            pages.append([Slice(block, 0, y, 0)] if y else [])
        pages[-1].append(Slice(block, start, block.height, y))
        y += block.height - start
    return pages


def _room_needed(blocks: Sequence[Block], height: float) -> list[float]:
    """For each block, the least that must fit on the page where it starts."""
    needs, after = [], 0.0
    for block in reversed(blocks):
        need = block.height + after * block.leads
        if block.breaks:
            need = min(need, max(block.breaks[0], height * _MOST_BLANK * (block.height <= height)))
        needs.append(min(need, height))
        after = block.space + need
    return needs[::-1]
