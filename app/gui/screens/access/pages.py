"""The forms for getting in: setting a clinic up, and signing in."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit

from app.gui.screens.access.prompts import NewPassword, recovery_key_dialog
from app.gui.widgets.basics import Button, Card, Label, Notice, Piece, form, panel, row
from app.gui.widgets.dialogs import choose_file
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Job, Work, catching, task
from app.text.access import entrance as words
from core.errors import UserError
from core.instruments.instrument import instrument_text, parse_instrument
from db.access.opening import NoClinicError, create_clinic, open_clinic
from db.clinic import Clinic
from db.engine.errors import DamagedError
from db.engine.keys import Login
from db.engine.server import is_server


class FormCard(Card):
    """Inputs, a place for a message, and one button, which Enter presses."""

    def __init__(self, title: str, text: str, inputs: QFormLayout, action: str, *links: Piece) -> None:
        self.notice, self._button = Notice(), Button(action, self.submit, "primary")
        about = Label(text, tone="muted", wrap=True)
        super().__init__(title, about, inputs, self.notice, row(*links, None, self._button))
        self.body.setContentsMargins(20, 18, 20, 18)
        self.body.setSpacing(12)
        self.setFixedWidth(460)
        self._job = Job(self, self.refuse)
        self._job.busy.connect(self._button.setDisabled)
        for field in self.findChildren(QLineEdit):
            field.returnPressed.connect(self.submit)
        self.setFocusProxy(self.findChildren(QLineEdit)[0])

    def work(self) -> Work[Any]:
        """Read the inputs, raising UserError if they will not do, and return what the worker is to run."""
        raise NotImplementedError

    def succeeded(self, result: Any) -> None:
        raise NotImplementedError

    def submit(self) -> None:
        if not self._job.running:
            self.notice.say("")
            try:
                self._job.start(self.work(), self.succeeded)
            except UserError as error:
                self.refuse(str(error))

    def refuse(self, message: str) -> None:
        self.notice.say(message, "bad")


class SetUpPage(FormCard):
    opened = Signal(object)  # a Clinic

    def __init__(self, location: str, server_password: str = "") -> None:
        self._location, self._server_password = location, server_password
        self._name, self._user = TextInput("Clinic's name"), TextInput("Your user name")
        self._password = NewPassword("Password")
        self._titles = {instrument_text(name): title for name, title in words.BUILT_IN_NAMES.items()}
        self._instrument = Choice("Instrument", self._titles)
        self._instrument.setMinimumWidth(1)
        instrument = panel(
            row((self._instrument, 1), Button("From a file…", self._choose, "link"), spacing=2)
        )
        instrument.setFocusProxy(self._instrument)
        instrument.setAccessibleName("Instrument")
        text = words.SET_UP_ON_SERVER if is_server(location) else words.SET_UP_HERE
        inputs = form(self._name, self._user, *self._password.inputs, instrument)
        super().__init__("Set up your clinic", text, inputs, "Create the clinic")

    def work(self) -> Work[tuple[Clinic, str]]:
        login = Login(self._user.text(), self._password.value(), self._server_password)
        return task(create_clinic, self._location, self._name.text(), self._instrument.value(), login)

    def succeeded(self, result: tuple[Clinic, str]) -> None:
        self._clinic, code = result
        dialog = recovery_key_dialog(self, self._clinic.name, code)
        dialog.accepted.connect(self._enter)
        dialog.open()

    def _enter(self) -> None:
        self.opened.emit(self._clinic)

    def _choose(self) -> None:
        choose_file(self, "Choose an instrument", "Instruments (*.toml)", self._use_instrument)

    def _use_instrument(self, path: Path) -> None:
        try:
            toml = instrument_text(path)
            self._titles[toml] = parse_instrument(toml).title
        except UserError as error:
            self.refuse(str(error))
        else:
            self._instrument.set_options(self._titles)
            self._instrument.set_value(toml)
            self.notice.say("")


class SignInPage(FormCard):
    opened = Signal(object)  # a Clinic
    damaged = Signal(str)
    empty = Signal()  # the location holds no clinic yet

    def __init__(self, location: str) -> None:
        self._location = location
        self._user, self._password = TextInput("User name"), TextInput("Password", secret=True)
        self._server = TextInput("Server's password", hint="If the server asks for one", secret=True)
        inputs = form(self._user, self._password, *([self._server] if is_server(location) else []))
        self.forgotten = Button("Forgot your password?", kind="link")
        super().__init__("Sign in", words.SIGN_IN, inputs, "Sign in", self.forgotten)
        if not is_server(location):
            self._server.setParent(self)
            self._server.hide()

    def login(self) -> Login:
        return Login(self._user.text().strip(), self._password.text(), self._server.text())

    def work(self) -> Work[Clinic | UserError]:
        return catching(task(open_clinic, self._location, self.login()), DamagedError, NoClinicError)

    def succeeded(self, result: Clinic | UserError) -> None:
        if isinstance(result, Clinic):
            self.opened.emit(result)
        elif isinstance(result, DamagedError):
            self.damaged.emit(str(result))
        else:
            self.empty.emit()

    def refuse(self, message: str) -> None:
        super().refuse(message)
        self._password.selectAll()
