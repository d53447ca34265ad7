"""The instrument's scales as the answers stand, beside those of the previous assessment."""

from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import ElidedLabel, Label, Piece, row, tooltip
from app.text.instruments import items as words
from core.instruments.answers import score
from core.instruments.instrument import Answers, Instrument


class ScaleStrip(QWidget):
    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument = instrument
        self._labels = [(Label("", "strong"), Label("", "small")) for _ in instrument.all_scales]
        pieces: list[Piece] = []
        for scale, (now, change) in zip(instrument.all_scales, self._labels, strict=True):
            name = ElidedLabel(scale.label, tone="muted")
            now.setToolTip(tooltip(words.scale_range(scale, *instrument.score_range(scale))))
            pieces.append((row(name, now, change, None, spacing=5), 1))
        self.setLayout(row(*pieces))
        self.setContentsMargins(8, 0, 0, 0)

    def show_scores(self, answers: Answers, previous: Answers) -> None:
        for scale, (label, change) in zip(self._instrument.all_scales, self._labels, strict=True):
            now, before = (score(self._instrument, each, scale) for each in (answers, previous))
            gain = None if now is None or before is None else int(scale.gain(before, now))
            label.setText(words.score(now))
            change.say(
                words.score_change(before, gain), "muted" if not gain else "good" if gain > 0 else "bad"
            )
