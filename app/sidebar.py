"""The way from screen to screen."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame

from app.ui.theme import icon
from app.ui.widgets import Button, ElidedLabel, Label, Notice, column, shortcut
from db.clinic import Clinic


class SideBar(QFrame):
    chosen = Signal(int)  # a screen's place

    def __init__(self, clinic: Clinic, screens: Sequence[str]) -> None:
        super().__init__()
        self._icons: dict[Button, str] = {}
        self._screens = QButtonGroup(self)
        for place, name in enumerate(screens):
            button = shortcut(self._button(name, name.lower()), f"Ctrl+{place + 1}")
            button.setCheckable(True)
            self._screens.addButton(button, place)
        self._screens.idClicked.connect(self.chosen)
        self.help = shortcut(self._button("Help", "help"), "F1")
        self.theme = self._button("Light or dark", "theme")
        self.lock = shortcut(self._button("Lock", "lock"), "Ctrl+L")
        self.leave = self._button("Leave demo" if clinic.key is None else "Sign out", "leave")

        badge = Notice("Synthetic data: nobody here is real." * clinic.synthetic, "warn")
        badge.setProperty("kind", "small")
        head = column(
            Label("RehabLens", "title", "accent"),
            ElidedLabel(clinic.name, "small", "muted"),
            spacing=0,
            margin=8,
        )
        user = column(
            ElidedLabel(clinic.user.name, "strong"),
            Label(clinic.user.role.title(), "small", "muted"),
            spacing=0,
            margin=8,
        )
        self.setLayout(
            column(
                head,
                *self._screens.buttons(),
                None,
                badge,
                user,
                self.help,
                self.theme,
                self.lock,
                self.leave,
                spacing=2,
                margin=6,
            )
        )
        if clinic.key is None:
            self.lock.hide()
        self.setFixedWidth(148)
        self._tint()

    def mark(self, place: int) -> None:
        self._screens.button(place).setChecked(True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._tint()

    def _button(self, name: str, picture: str) -> Button:
        button = Button(f" {name}")
        button.setAccessibleName(name)
        button.setIconSize(QSize(18, 18))
        self._icons[button] = picture
        return button

    def _tint(self) -> None:
        for button, picture in self._icons.items():
            button.setIcon(icon(picture))
