"""A date to type or to pick."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from PySide6.QtCore import QDate, QEvent, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QFrame, QLineEdit

from app.gui.widgets.basics import column
from app.gui.widgets.inputs import Field
from app.gui.widgets.theme import icon
from app.text.window import DATE_KEYS
from core.dates import parse_past_date
from core.errors import UserError

WIDTH = 128
_HINT = "YYYY-MM-DD"


class DateField(Field[date]):
    """T types today's date, and Alt+Down opens a calendar."""

    edited = Signal()  # by the user, in any of these ways

    def __init__(
        self,
        name: str,
        day: date | None = None,
        *,
        parse: Callable[[str], date] = parse_past_date,
        width: int = 0,
    ) -> None:
        super().__init__(name, parse, str(day or ""), hint=_HINT, width=width)
        self.setToolTip(DATE_KEYS)
        self._picker = self.edit.addAction(icon("calendar"), QLineEdit.ActionPosition.TrailingPosition)
        self._picker.setText("Calendar")
        self._picker.triggered.connect(self._pick)
        QShortcut(QKeySequence("Alt+Down"), self.edit, self._pick, context=Qt.ShortcutContext.WidgetShortcut)
        self.edit.textEdited.connect(self._typed)

    def set_read_only(self, read_only: bool) -> None:
        self.edit.setReadOnly(read_only)
        self.edit.setPlaceholderText("Not given" if read_only else _HINT)
        self._picker.setVisible(not read_only)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._picker.setIcon(icon("calendar"))

    def _typed(self, text: str) -> None:
        if text.lower().endswith("t"):
            self.set_text(str(date.today()))
        self.edited.emit()

    def _pick(self) -> None:
        if self.edit.isReadOnly():
            return
        popup, calendar = QFrame(self, Qt.WindowType.Popup), QCalendarWidget()
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popup.setFrameShape(QFrame.Shape.StyledPanel)
        popup.setLayout(column(calendar, margin=1))
        calendar.setAccessibleName(self.accessibleName())
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
        if self._parse is parse_past_date:
            calendar.setMaximumDate(QDate.currentDate())
        with suppress(UserError):
            calendar.setSelectedDate(QDate.fromString(str(self.value()), Qt.DateFormat.ISODate))
        for chosen in (calendar.clicked, calendar.activated):
            chosen.connect(self._picked)
            chosen.connect(popup.close)
        popup.adjustSize()
        room, corner = self.screen().availableGeometry(), self.edit.mapToGlobal(self.edit.rect().bottomLeft())
        below = corner.y() + popup.height() <= room.bottom()
        popup.move(
            min(corner.x(), room.right() - popup.width()),
            corner.y() if below else corner.y() - self.edit.height() - popup.height(),
        )
        popup.show()
        calendar.setFocus()

    def _picked(self, day: QDate) -> None:
        self.set_text(day.toString(Qt.DateFormat.ISODate))
        self.edited.emit()
