"""The dialog that shows what a correction would do, and then puts it in force."""

from datetime import date
from typing import Any

from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label, Notice
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Check
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.instruments import corrections as words
from core.instruments.instrument import Instrument
from core.instruments.versions import same_results
from db.records.instrument_versions import Correction, correct_instrument, propose_correction

CHANGE_COLUMNS: list[Column[words.Difference]] = [
    Column("What", lambda change: change.what),
    Column("Before", lambda change: change.before, stretch=True, tone=lambda _: "muted"),
    Column("After", lambda change: change.after, stretch=True),
]


def review_correction(parent: QWidget, workspace: Workspace, proposed: Instrument | str) -> Dialog:
    dialog = _Review(parent, workspace, proposed)
    dialog.open()
    dialog.submit()
    return dialog


class _Review(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, proposed: Instrument | str) -> None:
        self._workspace, self._proposed = workspace, proposed
        self._correction: Correction | None = None
        self._changes, self._impact = Table("Changes", CHANGE_COLUMNS), Notice()
        self._remarks = Label("Working out what it would change…", tone="muted", wrap=True)
        self._reworded, self._same_meaning = Notice(tone="warn"), Check(words.SAME_MEANING, False)
        pieces = self._changes, self._impact, self._remarks, self._reworded, self._same_meaning
        super().__init__(parent, "Correct the instrument", *pieces, action="Put it in force", width=760)
        self._changes.hide()
        self._same_meaning.hide()
        self.job.failed.connect(self._refused)

    def work(self) -> Work[Any]:
        clinic, proposed = self._workspace.clinic, self._proposed
        if correction := self._correction:
            same = self._same_meaning.isChecked()
            return task(correct_instrument, clinic, correction, same_meaning=same)
        return lambda progress: propose_correction(clinic, proposed, date.today(), progress)

    def succeeded(self, result: Any) -> None:
        if self._correction:
            self.accept()
            self._workspace.reopen.emit(result)
        elif result is None:
            self._remarks.setText(words.NO_CHANGE)
            self.confirm.setEnabled(False)
        else:
            self._show(result)

    def _show(self, correction: Correction) -> None:
        self._correction, reference = correction, self._workspace.reference
        self._changes.show_rows(words.changes(correction.before, correction.after))
        self._changes.fit_height(8)
        self._changes.show()
        self._impact.say("\n".join(words.impact_lines(correction.after, correction.impact)))
        behind = reference and not same_results(reference.instrument, correction.after)
        self._remarks.setText(f"{words.KEPT} {words.REFERENCE_KEPT}" if behind else words.KEPT)
        if correction.rewordings:
            self._reworded.say(words.reworded(correction.rewordings))
            self._same_meaning.show()
        self.cancel.setFocus()  # so that a stray Enter changes nothing
        centre = self.geometry().center()
        self.adjustSize()
        self.move(self.pos() + centre - self.geometry().center())

    def _refused(self) -> None:
        self._remarks.hide()
        self.confirm.setEnabled(self._correction is not None)
