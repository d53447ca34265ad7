"""Putting a reference in use, always after seeing how it compares with the one in use now."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label, Notice, form, panel, small_print
from app.gui.widgets.dialogs import Dialog, tell
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Job, Work, task
from app.gui.widgets.result_table import ResultTableView
from app.gui.widgets.tables import ROW_HEIGHT
from app.gui.workspace import Workspace
from app.text.evaluation import publishing as words
from app.text.evaluation.terms import label
from app.text.table import ResultTable
from core.errors import UserError
from core.evaluation.publishing import changed_calls
from core.prediction.methods import METHODS
from core.prediction.reference import Reference
from core.prediction.votes import DEFAULT_K
from core.progress import Progress, part
from db.analysis.references import (
    ReferenceVersion,
    current_reference,
    go_back,
    load_version,
    propose,
    publish,
    publish_default,
)
from db.analysis.runs import SavedRun
from db.clinic import Clinic

_TABLE_HEIGHT = 13 * ROW_HEIGHT + 12  # fixed, so that the dialog does not jump when the comparison arrives


@dataclass(frozen=True)
class _Comparison:
    old: Reference | None
    new: Reference
    table: ResultTable
    changes: str


def _compare(
    clinic: Clinic, known: Reference | None, load: Work[Reference], progress: Progress
) -> _Comparison:
    new, old = load(part(progress, 0, 0.7)), current_reference(clinic, known)
    changes = words.changes_said(changed_calls(old, new, part(progress, 0.7, 1)) if old else None)
    return _Comparison(old, new, words.beside(old, new), changes)


class _SwitchDialog(Dialog):
    """Its action waits until the comparison is on the screen."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, title: str, action: str, *inputs: QWidget
    ) -> None:
        table = ResultTableView("References compared")
        table.setFixedHeight(_TABLE_HEIGHT)
        note = small_print(words.MEASURED)
        changes = Notice()
        warning = Notice(tone="warn")
        effect = Label(words.AT_ONCE, wrap=True)
        super().__init__(
            parent, title, effect, *inputs, table, note, changes, warning, action=action, width=600
        )
        self._workspace = workspace
        self._comparison: _Comparison | None = None
        self._table, self._changes, self._warning = table, changes, warning
        self._comparing = Job(self, self._refuse)
        self.finished.connect(self._comparing.abandon)

    def compare(self, load: Work[Reference]) -> None:
        self._comparison = None
        self.confirm.setEnabled(False)
        for notice in (self.error, self._warning):
            notice.say("")
        self._table.show_table(ResultTable("", (), ()))
        self._changes.say("Comparing…")
        self._comparing.start(
            partial(_compare, self._workspace.clinic, self._workspace.reference, load), self._show
        )

    def work(self) -> Work[Any]:
        if self._comparison is None:
            raise UserError("Wait for the comparison.")
        clinic, new, old = self._workspace.clinic, self._comparison.new, self._comparison.old
        switch = go_back if new.number else publish
        return task(switch, clinic, new, replacing=old.id if old else None)

    def succeeded(self, result: object) -> None:
        self._workspace.reload_reference()
        self.accept()

    def _show(self, comparison: _Comparison) -> None:
        self._comparison = comparison
        self._table.show_table(comparison.table)
        self._changes.say(comparison.changes)
        self._warning.say(words.warning(comparison.old, comparison.new))
        self.confirm.setEnabled(True)

    def _refuse(self, message: str) -> None:
        self._changes.say("")
        self.error.say(message)


class PublishDialog(_SwitchDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, saved: SavedRun) -> None:
        methods = {m: label(saved.run, m) for m in saved.run.settings.methods if METHODS[m].voting}
        method = Choice("Method", methods)
        line = panel(form(method))
        better = Notice()
        super().__init__(parent, workspace, "Publish a new reference", "Publish", line, better)
        line.setVisible(len(methods) > 1)
        self._saved, self._method, self._better = saved, method, better
        method.currentIndexChanged.connect(self._propose)
        self._propose()

    def _propose(self) -> None:
        self._better.say(words.better_said(self._saved.run, self._method.value()))
        self.compare(partial(propose, self._workspace.clinic, self._saved, self._method.value()))


class GoBackDialog(_SwitchDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, version: ReferenceVersion) -> None:
        super().__init__(parent, workspace, f"Go back to reference {version.number}", "Go back")
        clinic = workspace.clinic
        self.compare(lambda progress: load_version(clinic, version))


class _FirstReferenceDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        text = words.FIRST_REFERENCE.format(k=DEFAULT_K)
        super().__init__(
            parent, "Start predicting from these clients?", Label(text, wrap=True), action="Publish"
        )
        self.cancel.rename("Not now")
        self._workspace = workspace

    def work(self) -> Work[Any]:
        return partial(publish_default, self._workspace.clinic)

    def succeeded(self, result: Reference) -> None:
        self._workspace.reload_reference()
        if warning := words.warning(None, result):
            title = words.IN_USE.format(number=result.number)
            tell(self.parentWidget(), title, words.SEE_EVALUATION.format(warning=warning))
        self.accept()


def offer_first_reference(parent: QWidget, workspace: Workspace) -> None:
    """After an import, so that a new clinic is not left without predictions."""
    clinic, known, job = workspace.clinic, workspace.reference, Job(parent, workspace.failed)

    def offer(reference: Reference | None) -> None:
        job.deleteLater()
        if reference is None:
            _FirstReferenceDialog(parent, workspace).open()

    job.start(task(current_reference, clinic, known), offer)
