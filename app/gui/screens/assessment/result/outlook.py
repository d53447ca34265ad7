"""What became of all of the voters, as a bar and its key."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.gui.widgets.theme import colors, font
from app.text.prediction import forecast as words
from core.instruments.instrument import Instrument
from core.numbers import percent
from core.prediction.result import Similar

_BAR, _LINE, _SWATCH = 8, 15, 11


class OutcomeBar(QWidget):
    """All of the voters at a glance, since the few who are listed may be quite unlike the rest."""

    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument, self._shares = instrument, list[words.Share]()
        # Each kind of outcome met so far has room in the key, so that the list below stays still.
        self._widths: dict[str, int] = {}
        self._columns = 1

    def show_vote(self, similar: Similar | None) -> None:
        self._shares = words.shares(self._instrument, similar) if similar else []
        self.setAccessibleName(words.shares_line(self._instrument, similar) if similar else "")
        for label in {share.label for share in self._shares} - self._widths.keys():
            self._widths[label] = _SWATCH + QFontMetrics(font(11)).horizontalAdvance(f"{label} 100% ")
            self._fit_key()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_key()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, total, left = colors(), sum(share.voters for share in self._shares), 0.0
        with QPainter(self) as painter:
            painter.setFont(font(11))
            painter.setPen(theme.qt("text"))
            for place, share in enumerate(self._shares):
                color = theme.qt(share.tone, 1 if share.positive else 0.55)
                width = self.width() * share.voters / total
                painter.fillRect(QRectF(left, 4, max(1, width - 1), _BAR), color)
                left += width
                down, across = divmod(place, self._columns)
                x, y = self.width() * across // self._columns, _BAR + 6 + _LINE * down
                painter.fillRect(x, y + 4, 8, 8, color)
                painter.drawText(x + _SWATCH, y + 12, f"{share.label} {percent(share.voters / total, 0)}")

    def _fit_key(self) -> None:
        """In equal columns, and lines that are equally full."""
        kinds, widest = max(1, len(self._widths)), max(self._widths.values(), default=1)
        lines = math.ceil(kinds / max(1, self.width() // widest))
        self._columns = math.ceil(kinds / lines)
        self.setFixedHeight(_BAR + 8 + _LINE * lines)
