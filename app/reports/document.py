"""A printable document, built from plain text. It does all the escaping, so no caller writes HTML."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
    QTextOption,
    QTextTable,
)
from PySide6.QtWidgets import QApplication

from app.charts.painting import Picture, paint_picture
from app.charts.palette import LIGHT, font
from app.courier import window_paused
from app.reports.flow import Block, Slice, paginate
from app.reports.markup import STYLE, escaped, table_markup
from app.text.phrases import dotted
from app.text.synthetic import ON_PAPER
from app.text.table import ResultTable
from core.errors import UserError
from core.saving import save_bytes

WIDTH = 700  # of the text, in the document's own pixels
_FOOTER = 26
_SMALLEST = 0.7  # of the usual size
_GAP = 16  # between figures

# Where Letter is the usual paper, by the Unicode CLDR.
_LETTER = {"BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE"}


def ensure_application() -> None:
    """Qt needs an application to lay out text, even for a command that has no display."""
    if QGuiApplication.instance() is None:
        # Windows always has its own platform, and the offscreen one finds no fonts there.
        QApplication(["rehablens"] if os.name == "nt" else ["rehablens", "-platform", "offscreen"])


def local_paper() -> QPageSize:
    letter = QLocale.territoryToCode(QLocale().territory()) in _LETTER
    return QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)


class Document:
    """It may be built and saved on a worker thread."""

    def __init__(
        self,
        title: str,
        subtitle: str,
        *,
        synthetic: bool,
        footer: str = "",
        one_page: bool = False,
        large: bool = False,
    ) -> None:
        """With `one_page`, it is printed smaller to fit one, as far as it stays legible.

        `large` is for readers with poor sight.
        """
        self.title, self._one_page = title, one_page
        self._pixels = 14 if large else 11
        self._footer = dotted("RehabLens", title, "SYNTHETIC DATA" if synthetic else "", footer)
        # Laid out only when printed, so that Qt's objects live and die on one thread.
        self._blocks: list[Callable[[], Block]] = []
        self._after_heading = False
        self._add(
            f"<h1>{escaped(title)}</h1><p class='muted' style='margin-top: 3px'>{escaped(subtitle)}</p>"
        )
        if synthetic:
            self.notice(ON_PAPER)

    def heading(self, text: str, *, new_page: bool = False) -> None:
        style = f"font-size: {self._pixels + 3}px; font-weight: 600; color: {LIGHT.accent}"
        markup = f"<p style='{style}'>{escaped(text)}</p>"
        self._blocks.append(lambda: replace(_text_block(markup, 16, leads=True), new_page=new_page))
        self._after_heading = True

    def paragraph(self, text: str, *, lead: str = "", small: bool = False) -> None:
        """`lead` is set in bold before the text."""
        lead = f"<b>{escaped(lead)}</b> " if lead else ""
        self._add(
            f"<p class='{'small' if small else ''}'>{lead}{escaped(text)}</p>", leads=self._after_heading
        )

    def bullets(self, texts: Sequence[str]) -> None:
        for text in texts:
            cells = f"<td width='{round(1.3 * self._pixels)}'>&nbsp;•</td><td><p>{escaped(text)}</p></td>"
            self._add(f"<table cellspacing='0'><tr>{cells}</tr></table>", space=3)

    def notice(self, text: str, *, warning: bool = True) -> None:
        fill, style = (
            (LIGHT.warn_soft, f"color: {LIGHT.warn}") if warning else (LIGHT.accent_soft, "font-size: 13px")
        )
        cell = f"<td bgcolor='{fill}' style='{style}'>{escaped(text)}</td>"
        self._add(f"<table width='100%' cellspacing='0' cellpadding='6'><tr>{cell}</tr></table>", space=6)

    def facts(self, facts: Sequence[tuple[str, str]]) -> None:
        """Each topic in bold, with its text beside it."""
        for topic, text in facts:
            cells = f"<td width='116'><b>{escaped(topic)}</b></td><td><p>{escaped(text)}</p></td>"
            self._add(f"<table width='100%' cellspacing='0'><tr>{cells}</tr></table>")

    def table(self, table: ResultTable, *, title: str = "") -> None:
        """Under `title`, if one is given, and above its own note."""
        above = f"<p style='margin-bottom: 3px'><b>{escaped(title)}</b></p>" if title else ""
        below = (
            f"<p class='small' style='margin-top: 4px'>{escaped(table.footnote)}</p>"
            if table.footnote
            else ""
        )
        self._add(above + table_markup(table, WIDTH) + below, space=12 if title else 5)

    def pictures(self, *pictures: Picture, height: int, across: int = 0) -> None:
        """Side by side, each with its title beneath. They are as narrow as if there were so many `across`."""
        self._blocks.append(partial(_picture_block, pictures, height, max(across, len(pictures))))
        self._after_heading = False

    def save_pdf(self, path: Path) -> None:
        content = QBuffer()
        content.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(content)
        writer.setTitle(self.title)
        writer.setCreator("RehabLens")
        self.print(writer)
        save_bytes(bytes(content.data().data()), path)

    def print(self, device: QPagedPaintDevice) -> None:
        device.setPageSize(local_paper())
        device.setPageMargins(QMarginsF(15, 14, 15, 10), QPageLayout.Unit.Millimeter)
        scale = device.width() / WIDTH
        blocks = []
        for lay_out in self._blocks:
            with window_paused():
                blocks.append(lay_out())
        fitting = device.height() / (sum(block.space + block.height for block in blocks) + _FOOTER + 1)
        if self._one_page and _SMALLEST * scale <= fitting < scale:
            scale = fitting
        height = device.height() / scale - _FOOTER
        pages = paginate(blocks, height)
        with QPainter(device) as painter:
            if not painter.isActive():
                raise UserError("The printer did not take the document. Check that it is on and connected.")
            painter.scale(scale, scale)
            for number, page in enumerate(pages, start=1):
                if number > 1:
                    device.newPage()
                for piece in page:
                    _paint(painter, piece)
                painter.setFont(font(9))
                painter.setPen(LIGHT.qt("muted"))
                foot, align = QRectF(0, height, WIDTH, _FOOTER), Qt.AlignmentFlag
                painter.drawText(foot, align.AlignBottom, self._footer)
                painter.drawText(foot, align.AlignBottom | align.AlignRight, f"{number} of {len(pages)}")

    def _add(self, markup: str, *, space: float = 5, leads: bool = False) -> None:
        self._blocks.append(partial(_text_block, markup, space, leads=leads, pixels=self._pixels))
        self._after_heading = False


def _paint(painter: QPainter, piece: Slice) -> None:
    painter.save()
    painter.translate(0, piece.y - piece.start)
    piece.block.paint(painter, QRectF(0, piece.start, WIDTH, piece.end - piece.start))
    painter.restore()


def _laid_out(markup: str, width: float, pixels: int = 11) -> QTextDocument:
    text = QTextDocument()
    text.setDefaultFont(font(pixels))
    text.setDefaultStyleSheet(STYLE)
    text.setDocumentMargin(0)
    option = QTextOption()
    option.setUseDesignMetrics(True)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    text.setDefaultTextOption(option)
    # The colour is set outright, or a dark theme would print pale text.
    text.setHtml(f"<body style='color: {LIGHT.text}'>{markup}</body>")
    text.setTextWidth(width)
    return text


def _text_block(markup: str, space: float, *, leads: bool, pixels: int = 11) -> Block:
    text = _laid_out(markup, WIDTH, pixels)
    height, place = text.size().height(), text.documentLayout().blockBoundingRect
    table = next(iter(text.rootFrame().childFrames()), None)
    if isinstance(table, QTextTable) and table.format().headerRowCount():
        tops = [
            place(table.cellAt(row, 0).firstCursorPosition().block()).top() - table.format().cellPadding()
            for row in range(table.format().headerRowCount(), table.rows())
        ]
        # A split leaves at least three rows on each side.
        return Block(height, text.drawContents, space, tops[3:-2], tops[0] if tops else 0, leads)
    blocks = map(text.findBlockByNumber, range(text.blockCount()))
    tops = [place(b).top() + b.layout().lineAt(n).y() for b in blocks for n in range(b.layout().lineCount())]
    return Block(height, text.drawContents, space, sorted(set(tops))[2:-1], leads=leads)


def _picture_block(pictures: Sequence[Picture], height: int, across: int) -> Block:
    width = (WIDTH + _GAP) / across - _GAP
    captions = [_laid_out(f"<p class='small'>{escaped(each.title)}</p>", width) for each in pictures]

    def paint(painter: QPainter, part: QRectF) -> None:
        for place, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
            painter.save()
            painter.translate(place * (width + _GAP), 0)
            paint_picture(painter, QRectF(0, 0, width, height), picture, LIGHT)
            painter.translate(0, height + 3)
            caption.drawContents(painter)
            painter.restore()

    return Block(height + 3 + max(caption.size().height() for caption in captions), paint, space=10)
