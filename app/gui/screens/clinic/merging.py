"""The dialog that previews a merge and then makes it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.access.prompts import BackupPrompt
from app.gui.widgets.basics import Label, Notice, form, panel, row
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work
from app.text.clinic import workstations as words
from db.clinic import Clinic
from db.engine.keys import Login
from db.transfer.merge.merging import Merged, merge


class MergeDialog(BackupPrompt):
    merged = Signal(object)  # a Merged

    def __init__(self, parent: QWidget, clinic: Clinic, path: Path) -> None:
        self._clinic, self._path, self._previewed = clinic, path, False
        self._password = TextInput("Your password", secret=True)
        self._first = panel(row(form(self._password)))
        self._about = Label(words.BEFORE_MERGE.format(file=path.name), wrap=True)
        self._changes, self._remarks = Notice(), Label(tone="muted", wrap=True)
        pieces = self._about, self._first, self._changes, self._remarks
        super().__init__(parent, "Merge a workstation's backup", *pieces, action="Preview")
        self._remarks.hide()

    def work_with(self, backup_login: Login | None) -> Work[Merged]:
        clinic, path, preview = self._clinic, self._path, not self._previewed
        login = backup_login or Login(clinic.user.name, self._password.text())
        return lambda progress: merge(clinic, path, login, preview=preview, progress=progress)

    def finish(self, result: Merged) -> None:
        if self._previewed:
            self.accept()
            self.merged.emit(result)
            return
        self._previewed = True
        self._first.hide()
        self.second_login.hide()
        self._about.setText(words.PREVIEW.format(origin=words.origin(result)))
        self._changes.say(words.changes(result) if result.rows else words.NOTHING_NEW)
        self._remarks.setText("\n".join(words.remarks(result)))
        self._remarks.setVisible(bool(words.remarks(result)))
        self.confirm.rename("Merge")
        self.confirm.setEnabled(bool(result.rows))
        (self.confirm if result.rows else self.cancel).setFocus()
        self.adjustSize()
