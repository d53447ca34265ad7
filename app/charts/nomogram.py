"""Fagan's nomogram: a straight line from the prior, through the likelihood ratio, meets the posterior."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from app.charts.palette import Colors, Tone, font
from app.text.calculator.figures import chance, figure
from core.bayes.single import OneTest
from core.bayes.values import log_odds
from core.numbers import plain
from core.stats.undefined import Value

_LINE = 17
_GAP = 13  # the least distance between two labels on a scale
_MOST_DECADES = 6
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_RESULTS: tuple[tuple[bool, str, Tone, Qt.PenStyle], ...] = (
    (True, "Positive", "second", Qt.PenStyle.SolidLine),
    (False, "Negative", "accent", Qt.PenStyle.DashLine),
)


@dataclass(frozen=True)
class Nomogram:
    test: OneTest
    title = "Fagan nomogram"

    def paint(self, painter: QPainter, rect: QRectF, theme: Colors) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(11))
        prior = _on_scale(self.test.cells.base_rate)
        posteriors = [_on_scale(self.test.probability(result)) for result, *_ in _RESULTS]
        decades = max(3, *(math.ceil(abs(each or 0)) for each in (prior, *posteriors)))
        gutter = painter.fontMetrics().horizontalAdvance(f"99.{'9' * (decades - 2)}%") + 10
        area = rect.adjusted(gutter, _LINE + 10, -gutter, -2 * _LINE - 14)
        middle, step = area.center().y(), area.height() / 2 / decades
        _scales(painter, rect, area, decades, theme)
        for n, ((result, name, tone, dash), posterior) in enumerate(zip(_RESULTS, posteriors, strict=True)):
            pen, y = QPen(theme.qt(tone), 2, dash), rect.bottom() - (1.5 - n) * _LINE
            painter.setPen(pen)
            painter.drawLine(QPointF(rect.left() + 2, y), QPointF(rect.left() + 20, y))
            after, ratio = chance(self.test.probability(result)), figure(self.test.likelihood_ratio(result))
            text = f"{name}: {after}, off the scale"
            if prior is not None and posterior is not None:
                text = f"{name}: LR {ratio} gives {after}"
                ends = (
                    QPointF(area.left(), middle + prior * step),
                    QPointF(area.right(), middle - posterior * step),
                )
                painter.drawLine(*ends)
                painter.setPen(theme.qt("card"))
                for place, point in enumerate((ends[0], (ends[0] + ends[1]) / 2, ends[1])):
                    painter.setBrush(theme.qt(tone if place else "text"))
                    painter.drawEllipse(point, 4, 4)
            painter.setPen(theme.qt("text"))
            painter.drawText(QRectF(rect.left() + 26, y - _LINE / 2, rect.width() - 26, _LINE), _LEFT, text)


def _on_scale(probability: Value) -> float | None:
    place = log_odds(probability)
    return place if place is not None and abs(place) <= _MOST_DECADES else None


def _scales(painter: QPainter, rect: QRectF, area: QRectF, decades: int, theme: Colors) -> None:
    # Marks are by their place in decades of odds, the most wanted first.
    small = [10.0**-n for n in range(1, decades + 1)] + [0.05, 0.2, 0.02, 0.3, 0.005, 0.002]
    shares = [0.5, *(share for low in small for share in (low, 1 - low))]
    chances = {log_odds(share) or 0: f"{plain(round(share * 100, 6))}%" for share in shares}
    sizes = [10**n for n in range(1, 5)] + [5, 2, 50, 20]
    ratios = {0.0: "1"} | {math.log10(r) / 2: figure(r) for size in sizes for r in (size, 1 / size)}
    step = area.height() / 2 / decades
    head = QRectF(rect.left(), rect.top(), rect.width(), _LINE)
    for x, marks, downward, title, align in (
        (area.left(), chances, True, "Prior", _LEFT),
        (area.center().x(), ratios, False, "Likelihood ratio", Qt.AlignmentFlag.AlignCenter),
        (area.right(), chances, False, "Posterior", _RIGHT),
    ):
        painter.setPen(theme.qt("muted"))
        painter.drawText(head, align, title)
        painter.setPen(theme.qt("outline"))
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        taken: list[float] = []
        for place, text in marks.items():
            y = area.center().y() + place * step * (1 if downward else -1)
            if all(abs(y - other) >= _GAP for other in taken):
                taken.append(y)
                painter.setPen(theme.qt("outline"))
                painter.drawLine(QPointF(x - 3, y), QPointF(x + 3, y))
                painter.setPen(theme.qt("muted"))
                painter.drawText(
                    QRectF(x - 87 if downward else x + 7, y - 8, 80, 16), _RIGHT if downward else _LEFT, text
                )
