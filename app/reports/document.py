"""A printable document, built from plain text. It does all the escaping, so no caller writes HTML."""

import html
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QApplication

from app.charts.painting import chart_image
from app.charts.spec import Chart
from app.ui.theme import LIGHT, font
from core.sheets import Sheet, save_bytes

WIDTH = 700  # of the text, in the document's own pixels
_FOOTER = 26
_STYLE = f"""
h1 {{ font-size: 21px; margin: 0; color: {LIGHT.text}; }}
h2 {{ font-size: 14px; margin: 14px 0 4px; color: {LIGHT.accent}; }}
p, li {{ margin: 3px 0; white-space: pre-wrap; }}
th {{ color: {LIGHT.muted}; font-weight: normal; border-bottom: 1px solid {LIGHT.outline}; }}
td.cell {{ border-bottom: 1px solid {LIGHT.border}; }}
.small {{ color: {LIGHT.muted}; font-size: 10px; }}
"""


def ensure_application() -> None:
    """Qt needs an application to lay out text, even for a command that has no display."""
    if QGuiApplication.instance() is None:
        # Windows always has its own platform, and the offscreen one finds no fonts there.
        QApplication(["rehablens"] if os.name == "nt" else ["rehablens", "-platform", "offscreen"])


class Document:
    """It may be built and saved on a worker thread."""

    def __init__(self, title: str, subtitle: str, *, synthetic: bool) -> None:
        self.title = title
        self._footer = f"RehabLens · {title}" + " · SYNTHETIC DATA" * synthetic
        self._html = [f"<h1>{_text(title)}</h1><p style='color: {LIGHT.muted}'>{_text(subtitle)}</p>"]
        self._images: list[QImage] = []
        if synthetic:
            self.notice(
                "Synthetic data. These clients are made up, and the figures say nothing about real care."
            )

    def heading(self, text: str, *, new_page: bool = False) -> None:
        self._html.append(
            f"<h2 style='page-break-before: {'always' if new_page else 'auto'}'>{_text(text)}</h2>"
        )

    def paragraph(self, text: str, *, lead: str = "", small: bool = False) -> None:
        """`lead` is set in bold before the text."""
        lead = f"<b>{_text(lead)}</b> " if lead else ""
        self._html.append(f"<p class='{'small' * small}'>{lead}{_text(text)}</p>")

    def bullets(self, texts: Sequence[str]) -> None:
        items = "".join(f"<li>{_text(text)}</li>" for text in texts)
        self._html.append(f"<ul style='margin: 0 0 0 16px; -qt-list-indent: 0'>{items}</ul>")

    def notice(self, text: str) -> None:
        cell = f"<td bgcolor='{LIGHT.warn_soft}' style='color: {LIGHT.warn}'>{_text(text)}</td>"
        self._html.append(
            f"<table width='100%' cellpadding='5' style='margin: 4px 0'><tr>{cell}</tr></table>"
        )

    def table(self, sheet: Sheet, *, numbers: Collection[int] = ()) -> None:
        """Cells are shown as they are, so format them first. `numbers` are the columns to align right."""

        def cells(tag: str, row: Sequence[object]) -> str:
            return "".join(
                f"<{tag} class='cell' align='{'right' if n in numbers else 'left'}'>{_text(cell)}</{tag}>"
                for n, cell in enumerate(row)
            )

        body = "".join(f"<tr>{cells('td', row)}</tr>" for row in sheet.rows)
        self._html.append(
            "<table width='100%' cellpadding='2'"
            " style='border-collapse: collapse; font-size: 10px; margin: 4px 0'>"
            f"<thead><tr>{cells('th', sheet.columns)}</tr></thead>{body}</table>"
        )

    def charts(self, *charts: Chart, height: int = 260) -> None:
        """Side by side, each with its title beneath."""
        width = WIDTH // len(charts) - 8
        self.pictures(*((chart_image(chart, width, height), chart.title) for chart in charts))

    def pictures(self, *pictures: tuple[QImage, str]) -> None:
        """Images with their captions, side by side across the page."""
        width, cells = WIDTH // len(pictures) - 8, []
        for image, caption in pictures:
            size = f"width='{width}' height='{width * image.height() // image.width()}'"
            cells.append(
                f"<td width='{100 // len(pictures)}%'><img src='image:{len(self._images)}' {size}>"
                f"<p class='small'>{_text(caption)}</p></td>"
            )
            self._images.append(image)
        self._html.append(f"<table width='100%' style='margin: 6px 0'><tr>{''.join(cells)}</tr></table>")

    def save_pdf(self, path: Path) -> None:
        content = QBuffer()
        content.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(content)
        writer.setTitle(self.title)
        writer.setCreator("RehabLens")
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF(15, 14, 15, 10), QPageLayout.Unit.Millimeter)
        self.print(writer)
        save_bytes(bytes(content.data().data()), path)

    def print(self, device: QPagedPaintDevice) -> None:
        scale = device.width() / WIDTH
        height = device.height() / scale - _FOOTER
        text = self._laid_out(height)
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            for page in range(text.pageCount()):
                if page:
                    device.newPage()
                painter.save()
                painter.translate(0, -page * height)
                text.drawContents(painter, QRectF(0, page * height, WIDTH, height))
                painter.restore()
                painter.setFont(font(9))
                painter.setPen(LIGHT.qt("muted"))
                foot, align = QRectF(0, height, WIDTH, _FOOTER), Qt.AlignmentFlag
                painter.drawText(foot, align.AlignBottom, self._footer)
                painter.drawText(
                    foot, align.AlignBottom | align.AlignRight, f"{page + 1} of {text.pageCount()}"
                )

    def _laid_out(self, height: float) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(font(11))
        text.setDefaultStyleSheet(_STYLE)
        text.setDocumentMargin(0)
        option = QTextOption()
        option.setUseDesignMetrics(True)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        text.setDefaultTextOption(option)
        for number, image in enumerate(self._images):
            text.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"image:{number}"), image)
        # The colour is set outright, or a dark theme would print pale text.
        text.setHtml(f"<body style='color: {LIGHT.text}'>{''.join(self._html)}</body>")
        text.setPageSize(QSizeF(WIDTH, height))
        return text


def _text(value: object) -> str:
    return "" if value is None else html.escape(str(value))
