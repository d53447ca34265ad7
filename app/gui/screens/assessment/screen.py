"""A draft to fill in and sign, or a record to read."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.screens.assessment.autosave import Autosave
from app.gui.screens.assessment.finishing import Finishing
from app.gui.screens.assessment.form import Form
from app.gui.screens.assessment.heading import FormHeading
from app.gui.screens.assessment.past import PastNotice
from app.gui.screens.assessment.result.view import ResultView
from app.gui.screens.clients.dialogs.picker import ClientPicker
from app.gui.widgets.basics import Notice, Viewport, column, row
from app.gui.widgets.jobs import Job, task
from app.gui.workspace import Workspace
from app.text.clients import drafts as words
from app.text.clients.records import record_provenance, record_warning
from core.errors import UserError
from core.prediction.result import Neighbour
from core.records.cohort import age_at
from db.actions import Action
from db.records.assessments import Record, amendment_of, reread
from db.records.clients import Client, find_client
from db.records.drafts import Draft
from db.records.timeline import Background, read_background

if TYPE_CHECKING:
    from app.gui.screens.assessment.handouts import Handouts

_NARROW = 900  # pixels. Without its margins the form still fits 1366 at 150%.


class AssessmentScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._clinic = workspace, workspace.clinic
        self.record: Record | None = None
        self.autosave = Autosave(self._clinic, self)
        # While the draft is being signed, discarded or put away, it is held still and takes no answers.
        self._held = False
        self._wanted: Draft | Record | None = None  # to be shown after that

        self._heading = heading = FormHeading(synthetic=workspace.clinic.synthetic)
        self.form, self.view = Form(self._clinic.instrument), ResultView(workspace)
        self._problem, self._warning = Notice(tone="bad"), Notice(tone="warn")
        self._past = PastNotice(self._clinic)
        self._results = Viewport()
        self._results.setMinimumWidth(286)
        self._results.installEventFilter(self)
        share = 71 if self.form.sheet.long else 54
        halves = row((self.form, share), (self._results, 100 - share), spacing=6)
        body = Viewport()  # in a small window it scrolls, and the heading stays in view
        self._layout = column(heading, self._problem, self._warning, self._past, (body, 1))
        self.setLayout(self._layout)
        # From the outside in, since Qt styles a widget again each time that it gets a new ancestor.
        body.hold(content := QWidget())
        content.setLayout(halves)
        self._results.hold(self.view)
        heading.follow(self.form.reason)

        self._reading = Job(self, self._problem.say)
        finishing = Finishing(self, workspace, self.autosave, self.view)
        finishing.began.connect(self._hold)
        finishing.refused.connect(self._refuse_to_sign)
        finishing.failed.connect(self._stop)
        finishing.done.connect(self._show)
        self._held_up = QTimer(self, interval=300)
        self._held_up.timeout.connect(self._say_busy)
        self._past.found.connect(self._use_background)
        for button, action in {
            heading.choose: self._choose_client,
            heading.change: self._choose_client,
            heading.page: self._show_client,
            heading.discard: finishing.discard,
            heading.sign: finishing.sign,
            heading.amend: self._amend,
            heading.print: lambda: self._hand_out(lambda pages: pages.print_summary()),
            heading.pdf: lambda: self._hand_out(lambda pages: pages.save_summary()),
            heading.family: lambda: self._hand_out(lambda pages: pages.print_for_family()),
            heading.new: self._begin_blank,
        }.items():
            button.clicked.connect(action)
        heading.date.edited.connect(self._redated)
        heading.date.edit.returnPressed.connect(self.take_focus)
        self.form.changed.connect(self._edited)
        self.view.neighbours.selected.connect(self._compare)
        self.autosave.saved.connect(self._saved)
        self.autosave.slow.connect(self._still_saving)
        self.autosave.failed.connect(self._not_saved)
        workspace.reference_changed.connect(self._show_result)
        self._show(Draft())

    def open(self, subject: Draft | Record) -> None:
        """Show it, once the draft on the screen is safely stored."""
        draft = self.autosave.draft
        if isinstance(subject, Draft) and subject.id == draft.id and subject.revision <= draft.revision:
            self.take_focus()  # the form's own content is the newer
        elif self._held:
            self._wanted = subject
        else:
            self._hold()
            self.autosave.when_safe(partial(self._show, subject))

    def take_focus(self) -> None:
        self.form.focus_first_gap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        edge = 12 if self.width() >= _NARROW else 4
        self._layout.setContentsMargins(edge, min(edge, 10), edge, edge)
        self.form.body.setContentsMargins(edge - 2, 4, edge - 2, edge - 2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):  # of the results' viewport
            self.view.fit(event.size().width())
        return False

    def showEvent(self, event: QShowEvent) -> None:
        """The record or the client may have changed on another screen."""
        clinic, client = self._clinic, self._subject.client
        if self.record:
            self._with_fresh_record("client_viewed", lambda *_: None)
        elif client:
            self._reading.start(task(find_client, clinic, client.id), self._renamed)
        self._look_back()

    @property
    def _subject(self) -> Draft | Record:
        return self.record or self.autosave.draft

    def _show(self, subject: Draft | Record) -> None:
        self._reading.abandon()
        subject, self._wanted = self._wanted or subject, None
        self.record = record = subject if isinstance(subject, Record) else None
        self.autosave.draft = subject if isinstance(subject, Draft) else Draft()
        self.form.show_content(subject.content, record_provenance(record) if record else "")
        self._heading.date.set_text(subject.content.date)
        self._heading.show_subject(subject)
        self._hold(False)
        self._problem.say(record_warning(record) if record else "")
        self._warning.say("")
        self._show_result()
        self._past.use(None)
        self._look_back()
        if self.isVisible():
            self.take_focus()

    def _show_result(self) -> None:
        client = self._subject.client
        if self._held:
            return  # what is being signed stays on the screen
        self.view.set_client(client.id if client else None)
        if self.record and self.record.result:
            self.view.show_result(self.record.result, stored=True)
        else:
            self._predict()

    def _predict(self) -> None:
        answers = self._subject.content.answers
        self._heading.progress.setText(self.form.progress)
        self.view.predict(answers, self._age)

    @property
    def _day(self) -> date:
        try:
            return self._heading.date.value()
        except UserError:
            return date.today()

    @property
    def _age(self) -> int | None:
        client = self._subject.client
        return self.record.age if self.record else age_at(self._day, client.birth_date if client else None)

    def _compare(self, neighbour: Neighbour | None) -> None:
        differing = self.view.neighbours.differing(neighbour) if neighbour else []
        self.form.compare_with(neighbour, [item.id for item in differing])

    def _look_back(self) -> None:
        self._past.look_back(self._subject, self._day)

    def _use_background(self, background: Background | None) -> None:
        self._heading.show_standing(background.standing if background else None)
        previous = background.previous if background else None
        self.form.show_previous(previous.answers if previous else {})
        self.view.set_previous(previous.score if previous else None)
        if background and background.amended:
            self.form.set_referred(background.amended.decision == "refer")
        self._past.describe(self._subject)

    def _edited(self) -> None:
        before = self.autosave.draft.content
        content = msgspec.structs.replace(self.form.read_into(before), date=self._heading.date.text())
        self.autosave.change(replace(self.autosave.draft, content=content))
        self._past.describe(self._subject)
        if content.answers != before.answers:
            self._predict()

    def _redated(self) -> None:
        self._edited()
        self._show_result()  # the client may be of another age
        self._look_back()

    def _renamed(self, client: Client) -> None:
        if client != self.autosave.draft.client:
            self.autosave.draft = replace(self.autosave.draft, client=client)
            self._heading.show_subject(self._subject)
            self._show_result()

    def _saved(self, forked: bool) -> None:
        if self.autosave.safe:
            self._heading.show_subject(self._subject)
            self._problem.say("")
        if forked:
            self._warning.say(words.FORKED)

    def _still_saving(self) -> None:
        self._heading.status.say("Saving…", "warn")

    def _say_busy(self) -> None:
        self._problem.say(words.BUSY)

    def _not_saved(self, why: str) -> None:
        self._heading.status.say("Not saved", "bad")
        self._stop(words.STILL_TRYING.format(why=why))

    def _hold(self, held: bool = True) -> None:
        self._held = held
        self._held_up.start() if held else self._held_up.stop()
        self.form.set_read_only(held or self.record is not None)
        self._heading.date.set_read_only(held or self.record is not None)
        self._heading.setEnabled(not held)

    def _stop(self, why: str) -> None:
        self._wanted = None
        self._hold(False)
        self._show_result()
        self._problem.say(why)

    def _choose_client(self) -> None:
        picker = ClientPicker(self, self._workspace, "Whose assessment is this?")
        picker.chosen.connect(self._attach)
        picker.open()

    def _attach(self, client: Client) -> None:
        self.autosave.change(replace(self.autosave.draft, client=client))
        self._show(self.autosave.draft)

    def _show_client(self) -> None:
        if client := self._subject.client:
            self._workspace.show_client.emit(client.id)

    def _refuse_to_sign(self, why: str) -> None:
        self._stop(why)
        # The next keys must land on what is wrong, and never on an answer already given.
        if self._heading.date.error.isVisible() or not self._heading.date.text().strip():
            self._heading.date.setFocus()
            self._heading.date.edit.selectAll()
        elif self.form.plan.review.error.isVisible():
            self.form.plan.review.setFocus()
        else:
            self.take_focus()

    def _begin_blank(self) -> None:
        self._show(Draft())

    def _amend(self) -> None:
        if record := self.record:
            self._reading.start(task(amendment_of, self._clinic, record), self._show)

    def _with_fresh_record(self, action: Action, then: Callable[[Record, Background], None]) -> None:
        """Read the record again, since someone may have amended it or struck it out."""

        def done(found: tuple[Record, Background]) -> None:
            fresh, background = found
            if fresh != self.record:
                self._show(fresh)
            self._past.use(background)
            then(fresh, background)

        if record := self.record:
            clinic, past = self._clinic, (record.client.id, record.date or date.min, None)
            self._reading.start(
                lambda _: (reread(clinic, record, action), read_background(clinic, *past)), done
            )

    def _hand_out(self, make: Callable[["Handouts"], None]) -> None:
        from app.gui.screens.assessment.handouts import Handouts  # it brings in the reports

        def offer(record: Record, past: Background) -> None:
            assert self.view.result is not None
            try:
                make(Handouts(self, self._clinic, record, self.view.result, past))
            except UserError as error:
                self._problem.say(str(error))

        self._with_fresh_record("summary_made", offer)
