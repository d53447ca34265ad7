"""The HTML behind a Document. Every piece of a user's text passes through `escaped`."""

import html
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import groupby

from PySide6.QtGui import QFontMetricsF

from app.charts.palette import LIGHT, font
from app.text.table import Heading, ResultTable, Value

_TABLE_PIXELS = 10
STYLE = f"""
table.data {{ border-collapse: collapse; font-size: {_TABLE_PIXELS}px; }}
h1 {{ font-size: 21px; margin: 0; }}
p {{ margin: 0; white-space: pre-wrap; }}
th {{ color: {LIGHT.muted}; font-weight: normal; }}
th.cell {{ border-bottom: 1px solid {LIGHT.outline}; }}
th.span {{ color: {LIGHT.text}; border-left: 6px solid white; }}
td.cell {{ border-bottom: 1px solid {LIGHT.border}; }}
.muted {{ color: {LIGHT.muted}; }}
.small {{ color: {LIGHT.muted}; font-size: 10px; }}
"""
_PADDING = 9  # of a cell's two sides, with some to spare for the printer's own metrics
_INDENT = 10  # of text that follows a number
_NARROWEST = 50


def escaped(value: object) -> str:
    return "" if value is None else html.escape(str(value))


def table_markup(table: ResultTable, width: int) -> str:
    headings = table.headings
    above, titles = [h.group for h in headings], [h.title for h in headings]
    numbers = {n for n, heading in enumerate(headings) if heading.style}
    indents = [_INDENT if n not in numbers and n - 1 in numbers else 0 for n in range(len(titles))]
    alone = [top if above.count(top) == 1 else "" for top in above]
    needs = _needs([alone, titles, *table.shown().rows], indents)
    # Where even wrapped text leaves too little room, each interval goes beneath its number.
    stacked = sum(need if n in numbers else min(need, _NARROWEST) for n, need in enumerate(needs)) > width
    if stacked:
        longest = [
            [max((m.text for m in h.lines(v)), key=len) for h, v in zip(headings, row, strict=True)]
            for row in table.rows
        ]
        needs = _needs([alone, titles, *longest], indents)
    widths = _widths(needs, numbers, width)

    def cell(tag: str, n: int, markup: str, attributes: str) -> str:
        if n in numbers:
            return f"<{tag} {attributes} align='right'>{markup}</{tag}>"
        # A margin, because Qt drops the border of a cell that has padding of its own.
        text = f"<div align='left' style='margin-left: {indents[n]}px'>{markup}</div>"
        return f"<{tag} {attributes}>{text}</{tag}>"

    def line(tag: str, row: Iterable[str], attributes: str = "") -> str:
        cells = (cell(tag, n, markup, f"class='cell' width='{widths[n]}'") for n, markup in enumerate(row))
        return f"<tr {attributes}>{''.join(cells)}</tr>"

    spans = ""
    for text, group in groupby(range(len(above)), above.__getitem__):
        first, *rest = group
        if text and rest:
            spans += (
                f"<th class='span' colspan='{1 + len(rest)}' bgcolor='{LIGHT.sunken}'>{escaped(text)}</th>"
            )
        else:
            spans += cell("th", first, escaped(text), f"colspan='{1 + len(rest)}'")
    body = "".join(
        line(
            "td",
            map(partial(_toned, stacked=stacked), headings, row),
            f"bgcolor='{LIGHT.sunken}'" if table.total and not n else "",
        )
        for n, row in enumerate(table.rows)
    )
    head = (f"<tr>{spans}</tr>" if any(above) else "") + line("th", map(escaped, titles))
    return f"<table class='data' width='100%' cellpadding='2'><thead>{head}</thead>{body}</table>"


def _needs(rows: Sequence[Sequence[object]], indents: Sequence[int]) -> list[float]:
    advance = QFontMetricsF(font(_TABLE_PIXELS)).horizontalAdvance
    return [max(advance(str(row[n])) for row in rows) + _PADDING + indent for n, indent in enumerate(indents)]


def _widths(needs: Sequence[float], numbers: Collection[int], width: int) -> list[int]:
    """Numbers get all the room they need and long text wraps. Left to itself, Qt breaks numbers in two."""
    for most in range(width, _NARROWEST, -5):
        widths = [need if n in numbers else min(need, most) for n, need in enumerate(needs)]
        if sum(widths) <= width:
            return [int(each + (width - sum(widths)) / len(widths)) for each in widths]
    return [int(need * width / sum(needs)) for need in needs]


def _toned(heading: Heading, value: Value, *, stacked: bool) -> str:
    marks = heading.lines(value) if stacked else heading.inline(value)
    spans = (f"<span style='color: {getattr(LIGHT, m.tone)}'>{escaped(m.text)}</span>" for m in marks)
    return ("<br>" if stacked else "").join(spans)
