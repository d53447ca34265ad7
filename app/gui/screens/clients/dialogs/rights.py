"""A client's rights, from their page: a copy of their record, opting out, and erasure."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.gui.widgets.basics import Label, Notice, form, restyle
from app.gui.widgets.dialogs import Dialog, Prompt, choose_target, tell
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Job, Work, task
from app.gui.workspace import Workspace
from app.text.access import rights as words
from core.errors import UserError
from db.records.timeline import Timeline
from db.rights.copies import Copies, copies_of
from db.rights.erasure import erase_client
from db.rights.opt_outs import opt_in, opt_out


def copy_record(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    from app.reports.whole_record import KINDS, save_whole_record  # it brings in the file writers

    clinic, client = workspace.clinic, timeline.client

    def save(path: Path) -> None:
        job = Job(page, partial(tell, page, "The copy was not saved"))
        done = partial(tell, page, "The copy is saved", words.copied(path))
        job.start(task(save_whole_record, clinic, client.id, path), lambda _: done())

    choose_target(page, "Client record", KINDS, save)


def change_opt_out(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    clinic, client = workspace.clinic, timeline.client
    act, text, action = (
        (opt_in, words.OPTING_IN, "Opt in") if timeline.opted_out else (opt_out, words.OPTING_OUT, "Opt out")
    )
    Prompt(
        page,
        f"{action}: {client.title}",
        Label(text, wrap=True),
        action=action,
        prepare=lambda: task(act, clinic, client.id),
        then=lambda _: workspace.records_changed.emit(),
    ).open()


class EraseDialog(Dialog):
    """It asks, erases, and then stays to say which copies are left."""

    def __init__(self, page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
        self._workspace, self._timeline = workspace, timeline
        client = timeline.client
        self._effect, self._others = Notice(tone="warn"), Label(wrap=True)
        self._copies = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._copies.setAccessibleName("Copies that still hold them")
        self._copies.setMinimumHeight(170)
        self._reason = TextInput("Reason", hint=words.REASON_HINT)
        self._id = TextInput("Client's id", hint=words.TYPE_THE_ID.format(client_id=client.client_id))
        self._inputs = form(self._reason, self._id)
        pieces = self._effect, self._others, (self._copies, 1), self._inputs
        super().__init__(page, "Erase this client?", *pieces, action="Erase for good", width=660)
        restyle(self.confirm, "kind", "danger")
        self._reason.setFocus()
        clinic = workspace.clinic
        self.job.start(task(copies_of, clinic, client.id), self._show)

    def work(self) -> Work[bool]:
        clinic, client, reason = self._workspace.clinic, self._timeline.client, self._reason.text()
        if self._id.text().strip() != client.client_id:
            raise UserError(words.TYPE_THE_ID.format(client_id=client.client_id))
        return partial(erase_client, clinic, client.id, reason)

    def succeeded(self, scrubbed: bool) -> None:
        self._effect.say(words.erased(scrubbed=scrubbed), "good")
        self.heading.setText("Erased")
        for row in range(self._inputs.rowCount()):
            self._inputs.setRowVisible(row, False)
        self.confirm.setEnabled(False)
        self.confirm.hide()
        self.cancel.rename("Close")
        self.cancel.setFocus()
        self.adjustSize()
        self._workspace.records_changed.emit()
        self.finished.connect(self._leave_nothing)

    def _show(self, copies: Copies) -> None:
        lines = words.still_held(copies, on_server=self._workspace.clinic.folder is None)
        self._effect.say(words.erasing(copies))
        self._others.setText(f"{words.WORKSTATIONS} {words.COPIES if lines else words.NO_COPIES}")
        self._copies.setPlainText("\n".join(f"• {line}" for line in lines))
        self._copies.setVisible(bool(lines))
        self.adjustSize()

    def _leave_nothing(self) -> None:
        timeline = self._timeline
        self._workspace.erased.emit({timeline.client.id, *(each.client.id for each in timeline.merged)})
