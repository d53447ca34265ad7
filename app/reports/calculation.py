"""The printout of what the calculator shows."""

from datetime import date

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from app.calculator.icons import IconArray
from app.calculator.nomogram import Nomogram
from app.calculator.page import Shown
from app.charts.painting import chart_image
from app.charts.spec import Chart
from app.reports.document import WIDTH, Document
from app.ui.theme import LIGHT
from core.bayes.scenario import TOPICS
from core.sheets import Sheet

_SHARPNESS = 3
_Drawn = Chart | Nomogram | IconArray


def calculation_document(shown: Shown) -> Document:
    scenario, findings = shown.scenario, shown.findings
    subtitle = " · ".join(filter(None, (date.today().isoformat(), scenario.provenance)))
    document = Document(f"Calculator: {TOPICS[scenario.topic]}", subtitle, synthetic=scenario.synthetic)
    document.heading("Given")
    document.bullets(findings.given)
    document.heading("Result")
    for sentence in findings.sentences:
        document.paragraph(sentence)
    figures = [[each.text for each in findings.figures], [each.detail for each in findings.figures]]
    document.table(Sheet("", [each.label for each in findings.figures], figures))
    for line in _lines([each for each in shown.pictures if not isinstance(each, str)]):
        width, height = WIDTH // len(line) - 8, 200 if len(line) == 1 else 270
        document.pictures(*((_image(each, width, height), each.title) for each in line))
    for table in findings.tables:
        if table.rows:
            document.heading(table.title)
            document.table(table, numbers=range(1, len(table.columns)))
    return document


def _lines(pictures: list[_Drawn]) -> list[list[_Drawn]]:
    """Two to a line at most. Of three, a chart gets a line to itself."""
    split = 1 if len(pictures) == 3 and isinstance(pictures[0], Chart) else 2
    return [line for line in (pictures[:split], pictures[split:]) if line]


def _image(picture: _Drawn, width: int, height: int) -> QImage:
    if isinstance(picture, Chart):
        return chart_image(picture, width, height)
    image = QImage(width * _SHARPNESS, height * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        picture.paint(painter, QRectF(0, 0, width, height), LIGHT)
    return image
