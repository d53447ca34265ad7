"""The printout of what the calculator shows."""

from datetime import date
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.charts.painting import paint_chart
from app.charts.spec import Chart
from app.gui.screens.calculator.icons import IconArray
from app.gui.screens.calculator.nomogram import Nomogram
from app.gui.screens.calculator.page import Shown
from app.gui.widgets.theme import LIGHT
from app.reports.document import Document
from core.bayes.scenario import TOPICS
from core.sheets import Sheet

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
        height = 200 if len(line) == 1 else 270
        document.figures([(partial(_paint, each), height, each.title) for each in line])
    for table in findings.tables:
        if table.rows:
            document.heading(table.title)
            document.table(table, numbers=range(1, len(table.columns)))
    return document


def _lines(pictures: list[_Drawn]) -> list[list[_Drawn]]:
    """Two to a line at most. Of three, a chart gets a line to itself."""
    split = 1 if len(pictures) == 3 and isinstance(pictures[0], Chart) else 2
    return [line for line in (pictures[:split], pictures[split:]) if line]


def _paint(picture: _Drawn, painter: QPainter, rect: QRectF) -> None:
    if isinstance(picture, Chart):
        paint_chart(painter, rect, picture, LIGHT)
    else:
        picture.paint(painter, rect, LIGHT)
