"""The vote of the similar clients, at a glance."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Card, ElidedLabel
from app.gui.widgets.live_label import LiveLabel
from app.gui.widgets.theme import colors, font
from app.text.prediction import result as words
from app.text.prediction.basis import threshold_means
from core.instruments.instrument import Instrument
from core.prediction.result import Result, Similar

_STEADY = 197  # pixels: room for any provisional estimate, so that nothing below moves as it is typed


class EstimateCard(Card):
    def __init__(self, instrument: Instrument, *links: QWidget) -> None:
        self._instrument = instrument
        self._verdict = ElidedLabel("", "title")
        self._sentence = LiveLabel()
        self._gauge = Gauge(instrument)
        self._detail = LiveLabel("small", "muted")
        super().__init__(
            "Similar clients", self._verdict, self._sentence, self._gauge, self._detail, None, extras=links
        )
        self.body.setSpacing(2)

    def show_estimate(self, result: Result | None, why_none: str) -> None:
        instrument, similar = self._instrument, result.similar if result else None
        self.setMinimumHeight(_STEADY if result and result.unanswered else 0)
        self._gauge.show_vote(similar)
        verdict = words.verdict(instrument, result) if result else words.NO_ESTIMATE
        self._verdict.say(str(verdict), verdict.tone)
        if result is None or similar is None:
            self._sentence.setText(why_none)
            self._detail.setText("")
            return
        self._sentence.setText(words.vote(instrument, similar))
        lines = words.interval(similar), words.answers_left(result), words.remark(instrument, similar)
        self._detail.setText("\n".join(filter(None, lines)))


class Gauge(QWidget):
    """The estimate and its interval against the threshold, from 0 to 100%."""

    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument = instrument
        self._vote: Similar | None = None
        self.setFixedHeight(60)

    def show_vote(self, vote: Similar | None) -> None:
        self._vote = vote
        self.setAccessibleDescription(threshold_means(self._instrument, vote.basis) if vote else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (vote := self._vote) is None:
            return
        theme, middle = colors(), 18

        def at(share: float | None) -> float:
            return 7 + (self.width() - 14) * (share or 0)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.qt("border"))
            painter.drawRoundedRect(QRectF(at(0), middle - 2, at(1) - at(0), 4), 2, 2)
            low, high = at(vote.interval.low), at(vote.interval.high)
            painter.setBrush(theme.qt("accent", 0.35))
            painter.drawRoundedRect(QRectF(low, middle - 5, high - low, 10), 3, 3)

            cut = at(float(vote.basis.threshold))
            painter.setPen(QPen(theme.qt("text"), 2))
            painter.drawLine(QPointF(cut, middle - 10), QPointF(cut, middle + 10))
            painter.setPen(QPen(theme.qt("accent"), 2))
            painter.setBrush(theme.qt("card" if vote.call is None else "accent"))
            painter.drawEllipse(QPointF(at(float(vote.share)), middle), 5, 5)

            painter.setFont(font(11))
            painter.setPen(theme.qt("muted"))
            for label, down in ((self.accessibleDescription(), 37), (words.threshold(vote), 23)):
                width = painter.fontMetrics().horizontalAdvance(label)
                left = max(min(cut - width / 2, self.width() - width), 0)
                painter.drawText(QPointF(left, middle + down), label)
            if left > 26:
                painter.drawText(QPointF(0, middle + 23), "0%")
            if left + width < self.width() - 38:
                painter.drawText(
                    self.width() - painter.fontMetrics().horizontalAdvance("100%"), middle + 23, "100%"
                )
