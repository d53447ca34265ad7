"""The rule's result at a glance, with its reasons."""

from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Card, Label, column, row, tooltip
from app.gui.widgets.live_label import LiveLabel
from app.gui.widgets.theme import Tone
from app.text.instruments.cap import RuleLine, cap_name, cap_reasons, cap_verdict
from app.text.instruments.names import positive_tone, reconstruction_note, rule_name
from app.text.phrases import MARKS
from core.instruments.cap import CapResult
from core.instruments.instrument import Instrument


class CapCard(Card):
    def __init__(self, instrument: Instrument) -> None:
        self._verdict, self._reasons = LiveLabel("title"), column(spacing=2)
        super().__init__(rule_name(instrument), self._verdict, self._reasons, None)
        self._instrument = instrument
        # A negative call is no error, so it is not red.
        self._tones: dict[bool | None, Tone] = {True: positive_tone(instrument), False: "text", None: "muted"}
        self._lines: list[_Line] = []
        self.body.setSpacing(2)
        self.heading.setToolTip(tooltip(reconstruction_note(instrument)))

    def show_cap(self, cap: CapResult | None) -> None:
        instrument = self._instrument
        self.heading.setText(cap_name(instrument, cap) if cap else rule_name(instrument))
        call = cap.fires if cap and (cap.level is not None or not cap.levels) else None
        self._verdict.say(f"{MARKS[call]} {cap_verdict(cap)}" if cap else "", self._tones[call])
        reasons = cap_reasons(instrument, cap) if cap else []
        while len(self._lines) < len(reasons):
            self._lines.append(_Line())
            self._reasons.addWidget(self._lines[-1])
        for line, reason in zip_longest(self._lines, reasons):
            line.show_reason(reason, self._tones[reason and reason.favours])


class _Line(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._mark, self._label = Label(), LiveLabel()
        self._detail = LiveLabel("small", "muted")
        self._mark.setFixedWidth(14)
        self._mark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(row(self._mark, (column(self._label, self._detail, spacing=0), 1), spacing=4))

    def show_reason(self, reason: RuleLine | None, tone: Tone) -> None:
        self.setHidden(reason is None)
        if reason:
            self._mark.say(MARKS[reason.favours], tone)
            self._label.setText(reason.label)
            self._detail.setText(reason.full_detail)
            self.setToolTip(tooltip(reason.parts))
