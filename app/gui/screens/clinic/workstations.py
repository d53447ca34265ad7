"""The Workstations tab: merging backups, choosing between versions, and the reference as a file."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.gui.screens.access.prompts import CodeDialog
from app.gui.screens.access.restoring import BACKUP_FILES
from app.gui.screens.clinic.merging import MergeDialog
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, Label, form
from app.gui.widgets.dialogs import Prompt, choose_file, choose_target
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.workspace import Workspace
from app.text.clients.conflicts import SUBJECTS, differences
from app.text.clients.records import by_whom
from app.text.clinic import workstations as words
from core.errors import UserError
from core.instruments.instrument import Instrument
from db.transfer.merge.conflicts import Conflict, choose_version, list_conflicts, view_conflict
from db.transfer.merge.merging import Merged
from db.transfer.reference_file import SUFFIX, Received, receive_reference, send_reference


def _columns(instrument: Instrument) -> list[Column[Conflict]]:
    return [
        Column("Client", lambda conflict: conflict.client_id),
        Column("Record", lambda conflict: SUBJECTS[conflict.table]),
        Column(
            "Versions differ in", lambda conflict: ", ".join(differences(instrument, conflict)), stretch=True
        ),
        Column("Made by", lambda conflict: " and ".join(v.made.by for v in conflict.versions), stretch=True),
    ]


class WorkstationsTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        title = "Records with differing versions"
        self._table = Table(title, _columns(self.clinic.instrument), empty=words.NO_CONFLICTS, copyable=False)
        self._table.opened.connect(self._view)
        self.lay_out(
            Card(title, self._table, extras=(RowButton("Compare and choose…", self._table, self._view),)),
            topic(
                "Bring work in",
                words.ABOUT_MERGING,
                Button("Merge a backup…", self._choose_backup, "primary"),
            ),
            topic(
                "Share the reference",
                words.ABOUT_SHARING,
                Button("Send the reference…", self._choose_target),
                Button("Receive one…", self._choose_reference),
            ),
        )

    def load(self) -> None:
        self.loading.start(task(list_conflicts, self.clinic), self._table.show_rows)

    def _choose_backup(self) -> None:
        choose_file(self, "Choose a workstation's backup", BACKUP_FILES, self._merge)

    def _merge(self, path: Path) -> None:
        dialog = MergeDialog(self, self.clinic, path)
        dialog.merged.connect(self._merged)
        dialog.open()

    def _merged(self, merged: Merged) -> None:
        self.workspace.records_changed.emit()
        self.workspace.reload_reference()
        self.report(words.MERGED.format(origin=words.origin(merged), changes=words.changes(merged)))

    def _view(self, conflict: Conflict) -> None:
        self.saving.start(task(view_conflict, self.clinic, conflict), lambda _: self._choose(conflict))

    def _choose(self, conflict: Conflict) -> None:
        clinic, versions = self.clinic, conflict.versions
        names = {
            number: f"Version {number}, {by_whom(version.made)}" for number, version in enumerate(versions, 1)
        }
        choice = Choice("Keep", {0: "Choose…", **names})

        def prepare() -> Work[None]:
            if not (number := choice.value()):
                raise UserError("Choose the version to keep.")
            return task(choose_version, clinic, conflict, versions[number - 1])

        text = Label(words.CHOOSING, wrap=True)
        title = f"{SUBJECTS[conflict.table]}, client {conflict.client_id}"
        pieces = text, _differences(differences(clinic.instrument, conflict), len(versions)), form(choice)
        prompt = Prompt(self, title, *pieces, action="Keep it", prepare=prepare, then=self._chosen)
        prompt.setMinimumWidth(720)
        prompt.open()

    def _chosen(self, result: None) -> None:
        self.workspace.records_changed.emit()
        self.report(words.CHOSEN)

    def _choose_target(self) -> None:
        if reference := self.workspace.reference:
            choose_target(self, f"Reference {reference.number}", {SUFFIX: "RehabLens reference"}, self._send)
        else:
            self.fail(words.NO_REFERENCE)

    def _send(self, path: Path) -> None:
        self.saving.start(task(send_reference, self.clinic, path), partial(self._show_code, path))

    def _show_code(self, path: Path, code: str) -> None:
        self.report(words.sent(path, synthetic=self.clinic.synthetic))
        advice = words.CODE_ADVICE.format(file=path.name)
        CodeDialog(self, "Transfer code", self.clinic.name, code, advice).open()

    def _choose_reference(self) -> None:
        choose_file(self, "Choose a reference file", f"RehabLens references (*.{SUFFIX})", self._receive)

    def _receive(self, path: Path) -> None:
        clinic, code = self.clinic, TextInput("Transfer code")
        text = Label(words.RECEIVING.format(file=path.name), wrap=True)
        Prompt(
            self,
            "Receive a reference",
            text,
            form(code),
            action="Use it",
            prepare=lambda: task(receive_reference, clinic, path, code.text()),
            then=self._received,
        ).open()

    def _received(self, received: Received) -> None:
        self.workspace.reload_reference()
        self.report(words.now_in_use(received))


def _differences(facts: dict[str, list[str]], versions: int) -> QWidget:
    def fact(place: int, label: str) -> str:
        return facts[label][place] or "–"

    columns = [Column[str]("", str, tone=lambda label: "muted")]
    columns += [
        Column(f"Version {place + 1}", partial(fact, place), stretch=True) for place in range(versions)
    ]
    table = Table("Differences", columns, copyable=False)
    table.show_rows(list(facts))
    table.fit_height(12)
    return table
