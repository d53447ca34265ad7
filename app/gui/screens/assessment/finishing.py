"""Signing the draft, or discarding it. Either waits until it is stored."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.access.signature import SignatureDialog
from app.gui.screens.assessment.autosave import Autosave
from app.gui.screens.assessment.result.view import ResultView
from app.gui.widgets.dialogs import ask
from app.gui.widgets.jobs import Job, task
from app.gui.workspace import Workspace
from app.text.clients import drafts as words
from app.text.slips import question
from core.errors import UserError
from core.records.slips import doubt_assessment
from db.access.signatures import own_signature
from db.records.assessments import Record, check_signable, sign
from db.records.drafts import Draft, discard_draft


class Finishing(QObject):
    began = Signal()  # the draft must now be held still, until one of the others follows
    refused = Signal(str)  # for what the user has yet to enter
    failed = Signal(str)
    done = Signal(object)  # what takes its place: the Record, or a blank Draft

    def __init__(self, screen: QWidget, workspace: Workspace, autosave: Autosave, view: ResultView) -> None:
        super().__init__(screen)
        self._screen, self._workspace, self._autosave, self._view = screen, workspace, autosave, view
        self._clinic, self._job = workspace.clinic, Job(self, self.failed)

    def sign(self) -> None:
        draft = self._autosave.draft
        try:
            _, day = check_signable(self._clinic, draft)
        except UserError as error:
            # Once it is saved, since saving clears the message.
            self._autosave.when_safe(partial(self.refused.emit, str(error)))
            return
        go_on = partial(self._once_saved, self._sign_now)
        # An amendment keeps the date of its record, however old.
        if not draft.content.amends and (doubts := doubt_assessment(day, date.today())):
            ask(self._screen, "Check the date", question(doubts[0]), "Sign", go_on)
        else:
            go_on()

    def discard(self) -> None:
        go_on = partial(self._once_saved, self._discard_now)
        ask(self._screen, "Discard this draft?", words.DISCARDING, "Discard", go_on)

    def _once_saved(self, action: Callable[[], None]) -> None:
        self.began.emit()
        self._autosave.when_safe(action)

    def _sign_now(self) -> None:
        clinic, draft, shown = self._clinic, self._autosave.draft, self._view.result
        if shown is None or not self._workspace.reference_loaded:
            self.failed.emit(words.NOT_READY)
        else:
            self._job.start(
                lambda _: sign(clinic, draft, shown) if own_signature(clinic).full_name else None,
                self._signed,
            )

    def _signed(self, record: Record | None) -> None:
        if record:
            self.done.emit(record)
            self._workspace.records_changed.emit()
        else:  # they have yet to give their name
            self.refused.emit("")
            dialog = SignatureDialog(self._screen, self._clinic, action="Sign")
            dialog.accepted.connect(partial(self._once_saved, self._sign_now))
            dialog.open()

    def _discard_now(self) -> None:
        discard = task(discard_draft, self._clinic, self._autosave.draft)
        self._job.start(discard, lambda _: self.done.emit(Draft()))
