"""Restoring a backup from the entrance, where the clinic is closed."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.access.prompts import BackupPrompt
from app.gui.widgets.basics import Button, ElidedLabel, Label, Notice, form, panel, row
from app.gui.widgets.dialogs import choose_file
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work
from app.text.access import entrance as words
from app.text.clinic.backups import restored
from core.dates import local_time
from core.errors import UserError
from db.backup.restore import KeyFileRebuilt, Restored, restore
from db.engine.folders import holds_clinic
from db.engine.keys import Login
from db.snapshots.catalogue import SUFFIX, backups_of

BACKUP_FILES = f"RehabLens backups (*.{SUFFIX})"


@dataclass(frozen=True)
class RestoreWanted:
    """What `Workspace.leave` carries to the entrance."""

    folder: Path  # the entrance might otherwise show another clinic, and replace that
    backup: Path | None = None  # by default the latest
    user: str = ""
    why: str = ""


class RestoreDialog(BackupPrompt):
    restored = Signal(str)  # what was done

    def __init__(self, parent: QWidget, wanted: RestoreWanted, password: str = "") -> None:
        folder = wanted.folder
        known = backups_of(folder)
        self._location, self._times = str(folder), {backup.path: backup.made for backup in known}
        self._file = ElidedLabel()
        self._use(wanted.backup or (known[0].path if known else None))
        file = panel(row((self._file, 1), Button("Choose a file…", self._choose, "link")))
        file.setAccessibleName("Backup")
        self._user = TextInput("Supervisor", wanted.user, hint="Empty, to use the recovery key")
        self._password = TextInput("Password, or the key", password, secret=True)
        text = words.RESTORE_OVER if holds_clinic(folder) else words.RESTORE_AFRESH
        pieces = Notice(wanted.why, "warn"), Label(text, wrap=True), form(file, self._user, self._password)
        super().__init__(parent, "Restore a backup", *pieces, action="Restore")
        (self._password if wanted.user else self._user).setFocus()

    def work_with(self, backup_login: Login | None) -> Work[Restored | KeyFileRebuilt]:
        if self._path is None:
            raise UserError("Choose the backup's file.")
        login = Login(self._user.text().strip(), self._password.text())
        return partial(restore, self._path, self._location, login, backup_login)

    def finish(self, result: Restored | KeyFileRebuilt) -> None:
        self.accept()
        self.restored.emit(restored(result))

    def _choose(self) -> None:
        choose_file(self, "Choose a backup", BACKUP_FILES, self._use)

    def _use(self, path: Path | None) -> None:
        self._path = path
        if path in self._times:
            self._file.say(f"Made {local_time(self._times[path])}", "text")
        else:
            self._file.say(path.name if path else "None chosen", "text" if path else "muted")
