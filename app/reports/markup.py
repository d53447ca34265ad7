"""The HTML behind a Document. Every piece of a user's text passes through `escaped`."""

import html
from collections.abc import Collection, Sequence
from itertools import groupby

from PySide6.QtGui import QFontMetricsF

from app.ui.theme import LIGHT, font
from core.sheets import Sheet

_TABLE_PIXELS = 10
STYLE = f"""
table.data {{ border-collapse: collapse; font-size: {_TABLE_PIXELS}px; }}
h1 {{ font-size: 21px; margin: 0; }}
p {{ margin: 0; white-space: pre-wrap; }}
th {{ color: {LIGHT.muted}; font-weight: normal; }}
th.cell {{ border-bottom: 1px solid {LIGHT.outline}; }}
th.span {{ border-bottom: 1px solid {LIGHT.border}; }}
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
    widths = _widths(titles, sheet, numbers, indents, width)
    placing = [
        "align='right'" if n in numbers else f"align='left' style='padding-left: {2 + indent}px'"
        for n, indent in enumerate(indents)
    ]

    def line(tag: str, row: Sequence[object], attributes: str = "") -> str:
        cells = (
            f"<{tag} class='cell' width='{widths[n]}' {placing[n]}>"
            f"{_figure(cell) if n in numbers else escaped(cell)}</{tag}>"
            for n, cell in enumerate(row)
        )
        return f"<tr {attributes}>{''.join(cells)}</tr>"

    spans = ""
    for text, group in groupby(range(len(above)), above.__getitem__):
        first, *rest = group
        style = "class='span' align='center'" if text and rest else placing[first]
        spans += f"<th colspan='{1 + len(rest)}' {style}>{escaped(text)}</th>"
    tint = f"bgcolor='{LIGHT.sunken}'"
    body = "".join(line("td", row, tint * (total and not n)) for n, row in enumerate(sheet.rows))
    return (
        f"<table class='data' width='100%' cellpadding='2'>"
        f"<thead>{f'<tr>{spans}</tr>' * any(above)}{line('th', titles)}</thead>{body}</table>"
    )


def _widths(
    titles: Sequence[str], sheet: Sheet, numbers: Collection[int], indents: Sequence[int], width: int
) -> list[int]:
    """Numbers get all the room they need and long text wraps. Left to itself, Qt breaks numbers in two."""
    advance = QFontMetricsF(font(_TABLE_PIXELS)).horizontalAdvance
    needs = [
        max(advance(str(cell)) for cell in (title, *(row[n] for row in sheet.rows))) + _PADDING + indents[n]
        for n, title in enumerate(titles)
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
