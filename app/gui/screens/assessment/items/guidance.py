"""Help with the item in focus: what it covers, over which days, and what its codes mean."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import column
from app.gui.widgets.live_label import LiveLabel
from app.gui.widgets.theme import font
from app.text.instruments import items as words
from core.instruments.item import Item


class Guidance(QWidget):
    """Its height is the same for every item, so that the rows stay still as the focus moves."""

    def __init__(self, items: Sequence[Item]) -> None:
        super().__init__()
        self._items, self._footnote = items, ""
        self._about, self._codes = LiveLabel("small"), LiveLabel("small", "muted")
        self.setLayout(column(self._about, self._codes, None, spacing=0))
        self.setContentsMargins(8, 2, 0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics, room = QFontMetrics(font(12)), QRect(0, 0, self.contentsRect().width(), 0)

        def height(text: str) -> int:
            return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()

        if self._footnote:
            needed = height(self._footnote)
        else:
            needed = max(height(words.guidance(item)) + height(words.legend(item)) for item in self._items)
            needed = max(needed, 3 * metrics.height())
        self.setFixedHeight(2 + min(needed, 5 * metrics.height()))

    def set_footnote(self, footnote: str) -> None:
        """It takes the place of the hints on typing, and leaves the rest of their room to the answers."""
        if footnote != self._footnote:
            self._footnote = footnote
            self._fit()
        self.show_item(None)

    def show_item(self, item: Item | None, hint: str = "", *, refused: bool = False) -> None:
        self._about.setText(words.guidance(item) if item and not self._footnote else "")
        self._codes.say(self._footnote or hint or words.KEYS, "bad" if refused else "muted")
