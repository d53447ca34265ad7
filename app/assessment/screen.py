"""A draft to fill in and sign, or a record to read."""

from dataclasses import replace
from datetime import date
from functools import partial

import msgspec
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from app.assessment.autosave import Autosave
from app.assessment.form import Form
from app.assessment.result_view import ResultView
from app.clients.picker import ClientPicker
from app.reports.document import Document
from app.reports.summary import summary
from app.ui.dialogs import ask
from app.ui.inputs import Field
from app.ui.jobs import Job
from app.ui.printing import print_document, save_document
from app.ui.widgets import Button, ElidedLabel, Label, Notice, column, row, shortcut
from app.workspace import Workspace
from core.dates import parse_past_date
from core.errors import UserError
from db.assessments import Record, check_signable, previous_answers, sign
from db.clients import Client
from db.drafts import Content, Draft, discard_draft


class AssessmentScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._clinic = workspace, workspace.clinic
        self.record: Record | None = None
        self.autosave = Autosave(self._clinic, self)
        self.form, self.view = Form(self._clinic.instrument), ResultView(workspace)

        self._name, self._about = ElidedLabel("", "title"), ElidedLabel(tone="muted")
        self._date = Field("Date of assessment", parse_past_date, width=100)
        self._status, self._progress = Label(tone="muted"), Label("", "strong")
        self._problem = Notice(tone="bad")
        self._choose = Button("Choose client", self._choose_client)
        self._page = Button("Client's page", self._show_client, "link")
        self._sign = shortcut(Button("Sign", self._begin_signing, "primary"), "Ctrl+Return")
        self._draft_buttons = [Button("Discard", self._ask_to_discard), self._sign]
        self._amend = shortcut(Button("Amend", self._begin_amendment), "Ctrl+E")
        self._record_buttons = [
            shortcut(Button("Print", self._print), "Ctrl+P", "Print a one-page summary"),
            shortcut(Button("Save PDF", self._save_pdf), "Ctrl+S", "Save a one-page summary"),
            Button("New", self._begin_blank),
        ]
        who = row(self._name, self._about, self._choose, self._page, None)
        state = (Label("Assessed", tone="muted"), self._date, self._status, self._progress)
        head = row((who, 1), *state, *self._draft_buttons, self._amend, *self._record_buttons, spacing=10)
        layout = column(head, self._problem, (row(self.form, (self.view, 1)), 1))
        layout.setContentsMargins(12, 10, 12, 12)
        self.setLayout(layout)

        self._finishing, self._looking_back = Job(self), Job(self)
        self._finishing.busy.connect(self._hold_still)
        self._finishing.failed.connect(self._problem.say)
        self.form.changed.connect(self._edited)
        self._date.edit.textEdited.connect(self._redated)
        self.view.neighbours.selected.connect(self.form.compare_with)
        self.autosave.saved.connect(self._saved)
        self.autosave.failed.connect(self._not_saved)
        workspace.reference_changed.connect(self._show_result)
        workspace.records_changed.connect(self._forget_record)
        QShortcut(QKeySequence("Ctrl+Enter"), self, self._sign.click)  # the number pad's
        self._show(Draft())

    def open(self, subject: Draft | Record) -> None:
        """Show it, once the draft on the screen is safely stored."""
        if isinstance(subject, Draft) and subject.id == self.autosave.draft.id and self.record is None:
            # The form's own content is the newer.
            self.autosave.draft = replace(self.autosave.draft, client=subject.client)
            self._show_heading()
            self.form.focus_first_gap()
        elif not self._finishing.running:
            self.autosave.when_safe(partial(self._show, subject))

    def take_focus(self) -> None:
        self.form.focus_first_gap()

    @property
    def _client(self) -> Client | None:
        return self.record.client if self.record else self.autosave.draft.client

    def _show(self, subject: Draft | Record) -> None:
        self.record = subject if isinstance(subject, Record) else None
        self.autosave.draft = subject if isinstance(subject, Draft) else Draft()
        content = subject.content
        self.form.show_content(content, self.record.provenance if self.record else "")
        self._date.set_text(content.date)
        self._hold_still(False)
        ending = self.record.ending if self.record else None
        self._problem.say(f"This record no longer stands. {ending}" if ending else "", "bad")
        self._show_heading()
        self._show_result()
        self._look_back()
        if self.isVisible():
            self.form.focus_first_gap()

    def _show_heading(self) -> None:
        client, record, draft = self._client, self.record, self.autosave.draft
        self._name.setText(client.title if client else "No client yet")
        self._about.setText(client.about if client else "")
        self._choose.setVisible(client is None)
        self._page.setVisible(client is not None)
        self._amend.setVisible(record is not None and record.ending is None)
        for button in self._draft_buttons:
            button.setVisible(record is None)
        for button in self._record_buttons:
            button.setVisible(record is not None)
        self._progress.setVisible(record is None)
        if record:
            self._status.say(record.state, "good" if record.result and not record.ending else "muted")
        else:
            kind = "Amendment" if draft.content.amends else "Draft"
            self._status.say(
                f"{kind} saved {draft.saved_at.astimezone():%H:%M}" if draft.saved_at else kind, "muted"
            )

    def _show_result(self) -> None:
        if self._finishing.running:
            return  # what is being signed stays on the screen
        self.view.set_client(self._client.id if self._client else None)
        if self.record and self.record.result:
            self.view.show_result(self.record.result, stored=True)
        else:
            self._predict(self.record.content if self.record else self.autosave.draft.content)

    def _predict(self, content: Content) -> None:
        self._progress.setText(f"{len(content.answers)} of {len(self.form.rows)}")
        self.view.predict(content.answers)

    def _look_back(self) -> None:
        self._looking_back.abandon()
        try:
            day = self._date.value()
        except UserError:
            day = date.today()
        clinic, client, amends = self._clinic, self._client, self.autosave.draft.content.amends
        if client:
            self._looking_back.start(
                lambda _: previous_answers(clinic, client.id, day, amends), self.form.show_previous
            )

    def _edited(self) -> None:
        before = self.autosave.draft.content
        content = msgspec.structs.replace(self.form.read_into(before), date=self._date.text())
        self.autosave.change(replace(self.autosave.draft, content=content))
        if content.answers != before.answers:
            self._predict(content)

    def _redated(self) -> None:
        self._edited()
        self._look_back()

    def _saved(self, forked: bool) -> None:
        self._show_heading()
        message = "Another window changed this draft. Both versions are kept, under My drafts."
        self._problem.say(message * forked, "warn")

    def _not_saved(self, why: str) -> None:
        self._status.say("Not saved", "bad")
        self._problem.say(
            f"{why} Your answers are still here, and RehabLens keeps trying to save them.", "bad"
        )

    def _hold_still(self, busy: bool) -> None:
        self.form.set_read_only(busy or self.record is not None)
        self._date.edit.setReadOnly(busy or self.record is not None)
        for button in self._draft_buttons:
            button.setEnabled(not busy)

    def _choose_client(self) -> None:
        picker = ClientPicker(self, self._workspace)
        picker.chosen.connect(self._attach)
        picker.open()

    def _attach(self, client: Client) -> None:
        self.autosave.change(replace(self.autosave.draft, client=client))
        self._show(self.autosave.draft)

    def _show_client(self) -> None:
        if self._client:
            self._workspace.show_client.emit(self._client.id)

    def _begin_signing(self) -> None:
        if self.record is None:
            self.autosave.when_safe(self._sign_now)

    def _sign_now(self) -> None:
        clinic, draft, shown = self._clinic, self.autosave.draft, self.view.result
        try:
            check_signable(clinic, draft)
            if shown is None or not self._workspace.reference_loaded:
                raise UserError("The result is not ready yet, so nothing was signed.")
        except UserError as error:
            self._problem.say(str(error), "bad")
            self.form.focus_first_gap()
            return
        self._problem.say("", "bad")
        self._finishing.start(lambda _: sign(clinic, draft, shown), self._signed)

    def _signed(self, record: Record) -> None:
        self._show(record)
        self._workspace.records_changed.emit()

    def _forget_record(self) -> None:
        """It may just have been struck out or withdrawn, on another screen."""
        if self.record and not self.isVisible():
            self._show(Draft())

    def _begin_amendment(self) -> None:
        if self.record:
            self._show(self.record.amendment())

    def _begin_blank(self) -> None:
        self._show(Draft())

    def _ask_to_discard(self) -> None:
        then = partial(self.autosave.when_safe, self._discard)
        ask(self, "Discard this draft?", "Its answers and note will be gone for good.", "Discard", then)

    def _discard(self) -> None:
        clinic, draft = self._clinic, self.autosave.draft
        self._finishing.start(lambda _: discard_draft(clinic, draft), lambda _: self._begin_blank())

    def _summary(self) -> Document:
        assert self.record is not None
        assert self.view.result is not None
        return summary(self._clinic, self.record, self.view.result)

    def _print(self) -> None:
        print_document(self, self._summary())

    def _save_pdf(self) -> None:
        save_document(self, self._summary(), f"Assessment summary {self._date.text()}".strip())
