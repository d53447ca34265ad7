"""Dialogs and inputs that ask for secrets or show them."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Button, Label, Notice, Piece, form, panel, row
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Check, TextInput
from app.gui.widgets.jobs import Work, catching
from app.text.access import entrance as words
from core.errors import UserError
from db.backup.read import BackupLoginError
from db.engine.keys import MIN_PASSWORD, Login


class NewPassword:
    """A password typed twice."""

    def __init__(self, name: str = "New password") -> None:
        hint = f"At least {MIN_PASSWORD} characters"
        self.inputs = TextInput(name, hint=hint, secret=True), TextInput("The same again", secret=True)

    def value(self) -> str:
        first, second = (field.text() for field in self.inputs)
        if first != second:
            raise UserError("The two passwords differ.")
        return first


class BackupPrompt(Dialog):
    """Work on a backup, which asks for a second login only if the backup turns the first one down."""

    def __init__(self, parent: QWidget, title: str, *pieces: Piece, action: str) -> None:
        self._name = TextInput("The backup's supervisor", hint="Empty, to use its recovery key")
        self._secret = TextInput("Their password, or the key", secret=True)
        self.second_login = panel(row(form(self._name, self._secret)))
        super().__init__(parent, title, *pieces, self.second_login, action=action, width=520)
        self.second_login.hide()

    def work_with(self, backup_login: Login | None) -> Work[Any]:
        raise NotImplementedError

    def finish(self, result: Any) -> None:
        raise NotImplementedError

    def work(self) -> Work[Any]:
        login = Login(self._name.text().strip(), self._secret.text()) if self._secret.text() else None
        return catching(self.work_with(login), BackupLoginError)

    def succeeded(self, result: Any) -> None:
        if isinstance(result, BackupLoginError):
            self.error.say(str(result))
            self.second_login.show()
            self._name.setFocus()
        else:
            self.finish(result)


class CodeDialog(Dialog):
    """Shows a code that is kept nowhere. It does not close until the user says that they have it."""

    def __init__(self, parent: QWidget, title: str, clinic_name: str, code: str, advice: str) -> None:
        self._sheet = title, clinic_name, code, advice
        shown = Notice(code)
        shown.setAccessibleName(title)
        shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        shown.setStyleSheet(f"font: 600 18px '{family}'; padding: 14px 8px")
        self._kept = Check("I have printed it or written it down")
        super().__init__(
            parent, title, Label(advice, wrap=True), shown, self._kept, action="Continue", width=540
        )
        self.cancel.hide()
        self.buttons.insertWidget(0, Button("Print…", self._print))

    def work(self) -> None:
        if not self._kept.isChecked():
            raise UserError("It cannot be shown again. Print it or write it down, then tick the box.")

    def reject(self) -> None:
        self.submit()

    def _print(self) -> None:
        # Kept off the way to the first window.
        from app.gui.widgets.printing import print_document
        from app.reports.document import Document

        title, clinic_name, code, advice = self._sheet
        document = Document(title, clinic_name, synthetic=False)
        document.heading(code)
        document.paragraph(advice)
        print_document(self, document)


def recovery_key_dialog(parent: QWidget, clinic_name: str, code: str) -> CodeDialog:
    return CodeDialog(parent, "Recovery key", clinic_name, code, words.RECOVERY_KEY)
