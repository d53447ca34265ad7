"""The first window: set up a clinic, sign in to it, or get it back."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, Signal
from PySide6.QtWidgets import QLayout, QWidget

from app.gui.screens.access.pages import FormCard, SetUpPage, SignInPage
from app.gui.screens.access.prompts import NewPassword
from app.gui.screens.access.restoring import RestoreDialog, RestoreWanted
from app.gui.widgets.basics import Button, ElidedLabel, Label, column, form, row
from app.gui.widgets.dialogs import Dialog, Prompt, choose_folder
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.theme import icon
from app.text.access import entrance as words
from core.errors import UserError
from db.access.opening import recover_clinic
from db.clinic import Clinic
from db.engine.folders import default_location, folder_at, holds_clinic, set_default_location
from db.engine.keys import Login
from db.engine.server import connection_options, is_server


class Entrance(QWidget):
    opened = Signal(object)  # a Clinic
    demo_wanted = Signal(str)  # the name of a built-in instrument

    def __init__(self, location: str | None) -> None:
        super().__init__()
        self.setWindowTitle("RehabLens")
        logo = Label()
        logo.setPixmap(icon("rehablens").pixmap(44, 44))
        about = Label(words.TAGLINE, tone="muted")
        self._where, self._slot = ElidedLabel("", "small", "muted"), column()
        self._where.setFixedWidth(460)
        self._restore = Button("Restore a backup…", self._offer_restore, "link")
        demos = row(
            Button("Explore the demo", self._want_demo),
            Button("Explore the interRAI HC demo", self._want_second_demo),
            None,
        )
        others = row(self._restore, Button("Another clinic…", self._choose_location, "link"), None)
        brand = row(logo, column(Label("RehabLens", "title"), about, spacing=0), None, spacing=12)
        layout = column(brand, self._slot, demos, others, self._where, spacing=14, margin=28)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._page: FormCard | None = None
        self._go_to(location or default_location())
        self.move(self.screen().availableGeometry().center() - QRect(QPoint(), self.sizeHint()).center())

    def restore(self, wanted: RestoreWanted) -> None:
        self._go_to(str(wanted.folder))
        self._open_restore(wanted)

    def _go_to(self, location: str) -> None:
        self.location, server = location, is_server(location)
        self._restore.setHidden(server)
        try:
            _check(location)
            page = (
                SignInPage(location) if server or holds_clinic(folder_at(location)) else SetUpPage(location)
            )
            self._where.setText(f"Server: {location}" if server else f"Folder: {folder_at(location)}")
        except UserError as error:
            page = SignInPage(location)
            page.refuse(str(error))
        self._show(page)

    def _show(self, page: SignInPage | SetUpPage) -> None:
        if self._page:
            self._page.hide()
            self._page.deleteLater()
        self._page = page
        page.opened.connect(self.opened)
        if isinstance(page, SignInPage):
            page.forgotten.clicked.connect(self._recover)
            page.damaged.connect(self._report_damage)
            page.empty.connect(self._set_up)
        self._slot.addWidget(page)
        page.show()
        page.setFocus()

    def _typed(self) -> Login:
        return self._page.login() if isinstance(self._page, SignInPage) else Login("", "")

    def _want_demo(self) -> None:
        self.demo_wanted.emit("rai-hc")

    def _want_second_demo(self) -> None:
        self.demo_wanted.emit("interrai-hc")

    def _set_up(self) -> None:
        self._show(SetUpPage(self.location, self._typed().server_password))

    def _offer_restore(self) -> None:
        self._open_restore(RestoreWanted(folder_at(self.location), user=self._typed().name))

    def _report_damage(self, message: str) -> None:
        assert self._page
        self._page.refuse(message)
        self._open_restore(RestoreWanted(folder_at(self.location), user=self._typed().name, why=message))

    def _open_restore(self, wanted: RestoreWanted) -> None:
        dialog = RestoreDialog(self, wanted, self._typed().password)
        dialog.restored.connect(self._show_restored)
        dialog.open()

    def _show_restored(self, message: str) -> None:
        self._go_to(self.location)
        assert self._page
        self._page.notice.say(message, "good")

    def _recover(self) -> None:
        location, typed = self.location, self._typed()
        code, user, password = TextInput("Recovery key"), TextInput("User name", typed.name), NewPassword()

        def prepare() -> Work[Clinic]:
            recovery = replace(typed, name="", password=code.text())
            new = replace(typed, name=user.text().strip(), password=password.value())
            return task(recover_clinic, location, recovery, new)

        title, action = "Forgotten password", "Set the password"
        pieces = Label(words.FORGOTTEN, wrap=True), form(code, user, *password.inputs)
        Prompt(self, title, *pieces, action=action, prepare=prepare, then=self.opened.emit).open()

    def _choose_location(self) -> None:
        dialog = _LocationDialog(self)
        dialog.chosen.connect(self._go_to)
        dialog.open()


class _LocationDialog(Dialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        self._location = TextInput("Folder or server", hint="postgresql://role@server/database")
        about = Label(words.ANOTHER_CLINIC, wrap=True)
        line = row((self._location, 1), Button("Choose a folder…", self._browse))
        super().__init__(parent, "Another clinic", about, line, action="Use it", width=520)

    def work(self) -> None:
        location = self._location.text().strip().strip('"')  # as Windows copies a path
        if not location:
            raise UserError("Give a folder or a server's address.")
        _check(location)
        location = location if is_server(location) else str(folder_at(location))
        set_default_location(location)
        self.chosen.emit(location)

    def _browse(self) -> None:
        choose_folder(self, "Choose the clinic's folder", self._use_folder)

    def _use_folder(self, folder: Path) -> None:
        self._location.setText(str(folder))


def _check(location: str) -> None:
    """Refuse a URL with a password in it before it is shown or remembered."""
    if is_server(location):
        connection_options(location)
