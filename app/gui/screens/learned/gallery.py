"""The typical profiles, a card for each."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from app.gui.widgets.basics import Card, Label, column, row, scrolling, small_print
from app.text.prediction import learned as words
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Gallery

_COLUMNS = 3


class GalleryPanel(QWidget):
    def __init__(self, instrument: Instrument, gallery: Gallery) -> None:
        super().__init__()
        self._instrument, self._gallery = instrument, gallery
        self._grid = QGridLayout()
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        usual = _usual_card(words.usual_lines(instrument, gallery))
        self.setLayout(column(scrolling(column(usual, self._grid, None), "Gallery of profiles")))
        self._add_row()

    def _add_row(self) -> None:
        """A row at a time: forty cards at once would hold the window up."""
        shown, total = self._grid.count(), len(self._gallery.profiles)
        for place in range(shown, min(shown + _COLUMNS, total)):
            self._grid.addWidget(self._card(place), *divmod(place, _COLUMNS))
        if self._grid.count() < total:
            QTimer.singleShot(0, self, self._add_row)

    def _card(self, place: int) -> Card:
        profile = self._gallery.profiles[place]
        bar = QProgressBar(maximum=profile.size, value=profile.positive)
        bar.setAccessibleName(f"Share of profile {place + 1} who met the outcome")
        return Card(
            f"Profile {place + 1}",
            bar,
            small_print(words.profile_counts(profile)),
            Label(
                words.bulleted(words.trait_lines(self._instrument, self._gallery, profile)),
                wrap=True,
            ),
            None,
            extras=(Label(words.profile_rate(self._instrument, profile), "heading", "accent"),),
        )


def _usual_card(lines: list[str]) -> Card:
    step = math.ceil(len(lines) / _COLUMNS)
    texts = [words.bulleted(lines[start : start + step]) for start in range(0, len(lines), step)]
    return Card(
        "The usual answers", row(*((column(Label(text, wrap=True), None), 1) for text in texts), spacing=32)
    )
