"""The tab on which anyone changes their own password."""

from PySide6.QtWidgets import QWidget

from app.gui.screens.access.pages import FormCard
from app.gui.screens.access.prompts import NewPassword
from app.gui.widgets.basics import column, form, row
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.workspace import Workspace
from app.text.access import accounts as words
from db.access.accounts import change_password
from db.clinic import Clinic


class PasswordTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setLayout(column(row(_PasswordPage(workspace.clinic), None), None))


class _PasswordPage(FormCard):
    def __init__(self, clinic: Clinic) -> None:
        self._clinic = clinic
        self._present, self._new = TextInput("Present password", secret=True), NewPassword()
        text = words.OWN_PASSWORD.format(name=clinic.user.name)
        super().__init__("Change your password", text, form(self._present, *self._new.inputs), "Change it")

    def work(self) -> Work[None]:
        return task(change_password, self._clinic, self._present.text(), self._new.value())

    def succeeded(self, result: None) -> None:
        for field in (self._present, *self._new.inputs):
            field.clear()
        self.notice.say(words.PASSWORD_CHANGED, "good")
