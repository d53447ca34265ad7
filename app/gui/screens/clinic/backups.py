"""The Backups tab."""

from datetime import date
from functools import partial
from pathlib import Path

from app.gui.screens.access.restoring import BACKUP_FILES, RestoreWanted
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, ElidedLabel, Label, row
from app.gui.widgets.dialogs import Prompt, ask, choose_file, choose_folder, choose_target
from app.gui.widgets.tables import Column, Table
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
        self._restore = Button("Restore…", self._restore_chosen, "danger")
        from_file = Button("Restore from a file…", self._choose_file)
        cards = row(
            topic(
                "Daily backups",
                words.DAILY,
                Button("Back up now", self._back_up_now, "primary"),
                Button("Choose their folder…", self._choose_folder),
            ),
            topic(
                "A backup to carry",
                words.TO_CARRY,
                Button("Save a backup as…", self._choose_target),
            ),
            spacing=10,
        )
        listed = Card("Backups", self._table, self._folder, extras=(from_file, self._restore))
        self.lay_out(cards, listed)
        for button in (from_file, self._restore):
            button.setHidden(self.clinic.folder is None)  # a backup is restored to a folder
        self._table.selected.connect(self._select)
        self._select(None)

    def load(self) -> None:
        clinic = self.clinic
        self.loading.start(lambda progress: list_backups(clinic), self._show)

    def _show(self, loaded: tuple[Path, list[Backup]]) -> None:
        self._folder.setText(words.new_ones_go_to(loaded[0]))
        self._table.show_rows(loaded[1])

    def _select(self, backup: Backup | None) -> None:
        self._restore.setEnabled(backup is not None)

    def _back_up_now(self) -> None:
        self._back_up(None)

    def _choose_target(self) -> None:
        choose_target(self, f"Backup {date.today()}", {SUFFIX: "RehabLens backup"}, self._back_up)

    def _back_up(self, path: Path | None) -> None:
        work, text = partial(back_up, self.clinic, path), Label(words.WRITING)
        prompt = Prompt(self, "Back up", text, action="Back up", prepare=lambda: work, then=self._backed_up)
        prompt.open()
        prompt.submit()

    def _backed_up(self, path: Path) -> None:
        self.report(words.written(path, synthetic=self.clinic.synthetic))

    def _choose_folder(self) -> None:
        choose_folder(self, "Choose the backup folder", self._use_folder)

    def _use_folder(self, folder: Path) -> None:
        clinic = self.clinic
        self.saving.start(
            lambda progress: choose_backup_folder(clinic, folder), lambda _: self._back_up(None)
        )

    def _choose_file(self) -> None:
        choose_file(self, "Choose a backup", BACKUP_FILES, self._leave_to_restore)

    def _restore_chosen(self) -> None:
        backup = self._table.current()
        assert backup
        self._leave_to_restore(backup.path)

    def _leave_to_restore(self, path: Path) -> None:
        assert self.clinic.folder
        leave = partial(
            self.workspace.leave.emit, RestoreWanted(self.clinic.folder, path, self.clinic.user.name)
        )
        ask(self, "Restore this backup?", words.CLOSES_FIRST, "Close the clinic", leave)
