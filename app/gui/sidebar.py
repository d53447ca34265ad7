"""The way from screen to screen."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QButtonGroup, QFrame, QWidget

from app.gui.navigation import Screen
from app.gui.widgets.basics import (
    Button,
    ElidedLabel,
    Label,
    Notice,
    column,
    panel,
    restyle,
    shortcut,
    small_print,
    tooltip,
)
from app.gui.widgets.theme import font, icon
from app.text.synthetic import BADGE
from db.clinic import Clinic

_WIDE = 148


class SideBar(QFrame):
    chosen = Signal(object)  # a Screen

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._icons: dict[Button, str] = {}
        self._screens = QButtonGroup(self)
        for place, screen in enumerate(Screen):
            button = shortcut(self._button(screen.caption, screen.icon), f"Ctrl+{place + 1}")
            button.setCheckable(True)
            self._screens.addButton(button, place)
        self._screens.idClicked.connect(self._choose)
        self.help = shortcut(self._button("Help", "help"), "F1")
        self.theme = self._button("Light or dark", "theme")
        self.text_size = self._button("Text size", "text")
        self.lock = shortcut(self._button("Lock", "lock"), "Ctrl+L")
        self.leave = self._button("Leave demo" if clinic.key is None else "Sign out", "leave")

        self._badge = Notice(BADGE, "warn")
        self._badge.setProperty("kind", "small")
        self._small_badge = Label("Synthetic", "small", "warn")
        self._small_badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._synthetic = clinic.synthetic
        name = small_print(clinic.name)
        name.setToolTip(tooltip(clinic.name))
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
        name.setMaximumSize(_WIDE - 28, 5 * QFontMetrics(font(12)).lineSpacing())  # the buttons come first
        self._head = _pair(Label("RehabLens", "title", "accent"), name)
        self._user = _pair(
            ElidedLabel(clinic.user.name, "strong"), Label(clinic.user.role.title(), "small", "muted")
        )
        tools = self.help, self.theme, self.text_size, self.lock, self.leave
        foot = self._badge, self._small_badge, self._user, *tools
        self.setLayout(column(self._head, *self._screens.buttons(), None, *foot, spacing=2, margin=6))
        if clinic.key is None:
            self.lock.hide()
        self.set_narrow(False)
        self._tint()

    def set_narrow(self, narrow: bool) -> None:
        """With icons only, to leave a small screen to the work."""
        self.setFixedWidth(72 if narrow else _WIDE)
        self._head.setHidden(narrow)
        self._user.setHidden(narrow)
        self._badge.setHidden(narrow or not self._synthetic)
        self._small_badge.setHidden(not narrow or not self._synthetic)
        for button in self._icons:
            button.setText("" if narrow else f" {button.accessibleName()}")
            restyle(button, "narrow", narrow)

    def mark(self, screen: Screen) -> None:
        self._screens.button(list(Screen).index(screen)).setChecked(True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._tint()

    def _choose(self, place: int) -> None:
        self.chosen.emit(list(Screen)[place])

    def _button(self, name: str, picture: str) -> Button:
        button = Button(name)
        button.setToolTip(name)
        button.setIconSize(QSize(18, 18))
        self._icons[button] = picture
        return button

    def _tint(self) -> None:
        for button, picture in self._icons.items():
            button.setIcon(icon(picture))


def _pair(above: Label, below: Label) -> QWidget:
    return panel(column(above, below, spacing=0, margin=8))
