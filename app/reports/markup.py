"""The HTML behind a Document. Every piece of a user's text passes through `escaped`."""

import html
from collections.abc import Collection, Sequence
from itertools import groupby

from PySide6.QtGui import QFontMetricsF

from app.charts.palette import LIGHT, font
from core.sheets import Sheet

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


def table_markup(sheet: Sheet, numbers: Collection[int], width: int, *, total: bool) -> str:
    """A title of two lines puts its first line above it, shared with neighbours that have the same."""
    above, _, titles = zip(*(title.rpartition("\n") for title in sheet.columns), strict=True)
    indents = [_INDENT * (n not in numbers and n - 1 in numbers) for n in range(len(titles))]
    alone = [top * (above.count(top) == 1) for top in above]
    widths = _widths([alone, titles, *sheet.rows], numbers, indents, width)

    def cell(tag: str, n: int, value: object, attributes: str) -> str:
        if n in numbers:
            return f"<{tag} {attributes} align='right'>{_figure(value)}</{tag}>"
        # A margin, because Qt drops the border of a cell that has padding of its own.
        text = f"<div align='left' style='margin-left: {indents[n]}px'>{escaped(value)}</div>"
        return f"<{tag} {attributes}>{text}</{tag}>"

    def line(tag: str, row: Sequence[object], attributes: str = "") -> str:
        cells = (cell(tag, n, value, f"class='cell' width='{widths[n]}'") for n, value in enumerate(row))
        return f"<tr {attributes}>{''.join(cells)}</tr>"

    spans = ""
    for text, group in groupby(range(len(above)), above.__getitem__):
        first, *rest = group
        if text and rest:
            spans += (
                f"<th class='span' colspan='{1 + len(rest)}' bgcolor='{LIGHT.sunken}'>{escaped(text)}</th>"
            )
        else:
            spans += cell("th", first, text, f"colspan='{1 + len(rest)}'")
    tint = f"bgcolor='{LIGHT.sunken}'"
    body = "".join(line("td", row, tint * (total and not n)) for n, row in enumerate(sheet.rows))
    return (
        f"<table class='data' width='100%' cellpadding='2'>"
        f"<thead>{f'<tr>{spans}</tr>' * any(above)}{line('th', titles)}</thead>{body}</table>"
    )


def _widths(
    rows: Sequence[Sequence[object]], numbers: Collection[int], indents: Sequence[int], width: int
) -> list[int]:
    """Numbers get all the room they need and long text wraps. Left to itself, Qt breaks numbers in two."""
    advance = QFontMetricsF(font(_TABLE_PIXELS)).horizontalAdvance
    needs = [
        max(advance(str(row[n])) for row in rows) + _PADDING + indent for n, indent in enumerate(indents)
    ]
    for most in range(width, _NARROWEST, -5):
        widths = [need if n in numbers else min(need, most) for n, need in enumerate(needs)]
        if sum(widths) <= width:
            return [int(each + (width - sum(widths)) / len(widths)) for each in widths]
    return [int(need * width / sum(needs)) for need in needs]


def _figure(value: object) -> str:
    """Any interval after the number is set paler."""
    number, bracket, interval = escaped(value).partition(" (")
    return f"{number}<span class='muted'>{bracket}{interval}</span>"
