"""The Backups tab."""

from datetime import date
from functools import partial
from pathlib import Path

from app.gui.screens.access.restoring import BACKUP_FILES, RestoreWanted
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, ElidedLabel
from app.gui.widgets.dialogs import ask, choose_file, choose_folder, choose_target, perform
from app.gui.widgets.jobs import task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.workspace import Workspace
from app.text.clinic import backups as words
from core.dates import local_time
from db.backup.write import back_up, choose_backup_folder, list_backups
from db.snapshots.catalogue import SUFFIX, Backup

_COLUMNS: list[Column[Backup]] = [
    Column("Made", lambda backup: local_time(backup.made)),
    Column("Kind", lambda backup: words.KINDS[backup.kind]),
    Column("Size", lambda backup: f"{backup.size / 1e6:,.1f} MB", number=True),
    Column("File", lambda backup: str(backup.path), stretch=True),
]


class BackupsTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._folder = ElidedLabel("", "small", "muted")
        self._table = Table("Backups", _COLUMNS, empty=words.NONE_YET)
        restore = RowButton("Restore…", self._table, self._restore, "danger")
        from_file = Button("Restore from a file…", self._choose_file)
        now = Button("Back up now", self._back_up_now, "primary")
        self.lay_out(
            Card("Backups", self._table, self._folder, extras=(from_file, restore)),
            topic("Daily backups", words.DAILY, now, Button("Choose their folder…", self._choose_folder)),
            topic("A backup to carry", words.TO_CARRY, Button("Save a backup as…", self._choose_target)),
        )
        for button in (from_file, restore):
            button.setHidden(self.clinic.folder is None)  # a backup is restored to a folder

    def load(self) -> None:
        self.loading.start(task(list_backups, self.clinic), self._show)

    def _show(self, loaded: tuple[Path, list[Backup]]) -> None:
        self._folder.setText(words.new_ones_go_to(loaded[0]))
        self._table.show_rows(loaded[1])

    def _back_up_now(self) -> None:
        self._back_up(None)

    def _choose_target(self) -> None:
        choose_target(self, f"Backup {date.today()}", {SUFFIX: "RehabLens backup"}, self._back_up)

    def _back_up(self, path: Path | None) -> None:
        perform(self, "Back up", words.WRITING, partial(back_up, self.clinic, path), self._backed_up)

    def _backed_up(self, path: Path) -> None:
        self.report(words.written(path, synthetic=self.clinic.synthetic))

    def _choose_folder(self) -> None:
        choose_folder(self, "Choose the backup folder", self._use_folder)

    def _use_folder(self, folder: Path) -> None:
        self.saving.start(task(choose_backup_folder, self.clinic, folder), lambda _: self._back_up_now())

    def _choose_file(self) -> None:
        choose_file(self, "Choose a backup", BACKUP_FILES, self._leave_to_restore)

    def _restore(self, backup: Backup) -> None:
        self._leave_to_restore(backup.path)

    def _leave_to_restore(self, path: Path) -> None:
        assert self.clinic.folder
        leave = partial(
            self.workspace.leave.emit, RestoreWanted(self.clinic.folder, path, self.clinic.user.name)
        )
        ask(self, "Restore this backup?", words.CLOSES_FIRST, "Close the clinic", leave)
