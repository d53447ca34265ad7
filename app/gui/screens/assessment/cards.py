"""The two answers at a glance: the CAP, and the vote of the similar clients."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Card, ElidedLabel, Label, Piece, column, row, tooltip
from app.gui.widgets.theme import Tone, colors, font
from app.text.marks import MARKS
from core.instruments.cap import CapResult
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.result import Result, Similar

# A negative call is no error, so it is not red.
_TONES: dict[bool | None, Tone] = {True: "good", False: "text", None: "muted"}


class CapCard(Card):
    def __init__(self, instrument: Instrument) -> None:
        self._instrument = instrument
        self._verdict = Label("", "title")
        self._lines = [(Label(), ElidedLabel("", "small", "muted")) for _ in instrument.protocol.conditions]
        pieces: list[Piece] = []
        for condition, (mark, reason) in zip(instrument.protocol.conditions, self._lines, strict=True):
            mark.setFixedWidth(14)
            mark.setAlignment(Qt.AlignmentFlag.AlignTop)
            pieces.append(
                row(mark, (column(Label(condition.label, wrap=True), reason, spacing=0), 1), spacing=4)
            )
        super().__init__(instrument.protocol.name, self._verdict, *pieces, None)
        self.body.setSpacing(2)

    def show_cap(self, cap: CapResult | None) -> None:
        self._verdict.say(
            f"{MARKS[cap.fires]} {cap.verdict}" if cap else "", _TONES[cap.fires if cap else None]
        )
        for place, (mark, reason) in enumerate(self._lines):
            if cap is None:
                mark.clear()
                reason.clear()
                continue
            condition = cap.conditions[place]
            mark.say(MARKS[condition.met], _TONES[condition.met])
            mark.setToolTip(tooltip("\n".join(self._instrument.item(i).label for i in condition.counting)))
            reason.setText(f"{condition.state}: {condition.reason}")


class EstimateCard(Card):
    def __init__(self, *links: QWidget) -> None:
        self._verdict = ElidedLabel("", "title")
        self._sentence = Label(wrap=True)
        self._gauge = Gauge()
        self._detail = Label("", "small", "muted", wrap=True)
        super().__init__(
            "Similar clients", self._verdict, self._sentence, self._gauge, self._detail, None, extras=links
        )
        self.body.setSpacing(2)

    def show_estimate(self, result: Result | None, why_none: str) -> None:
        similar = result.similar if result else None
        self._gauge.show_vote(similar)
        if result is None or similar is None:
            self._verdict.say("○ No estimate", "muted")
            self._sentence.setText(why_none)
            self._detail.clear()
            return
        self._verdict.say(f"{MARKS[similar.call]} {similar.verdict}", _TONES[similar.call])
        self._sentence.setText(f"{similar.sentence}: {percent(similar.share, similar.places)}")
        left = f"{counted(result.unanswered, 'answer')} left before a call" * bool(result.unanswered)
        self._detail.setText("\n".join(filter(None, (similar.range, left, similar.remark))))


class Gauge(QWidget):
    """The estimate and its interval against the threshold, from 0 to 100%."""

    def __init__(self) -> None:
        super().__init__()
        self._vote: Similar | None = None
        self.setFixedHeight(46)

    def show_vote(self, vote: Similar | None) -> None:
        self._vote = vote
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
            label = f"threshold {percent(vote.basis.threshold, vote.places)}"
            width = painter.fontMetrics().horizontalAdvance(label)
            left = min(max(cut - width / 2, 0), self.width() - width)
            painter.drawText(QPointF(left, middle + 23), label)
            if left > 26:
                painter.drawText(QPointF(0, middle + 23), "0%")
            if left + width < self.width() - 38:
                painter.drawText(
                    QRectF(0, middle + 11, self.width(), 16), Qt.AlignmentFlag.AlignRight, "100%"
                )
