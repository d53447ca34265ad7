"""The line above the form: whose assessment this is, how it stands, and what can be done with it."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QWidget

from app.gui.screens.assessment.items.rows import FRAMELESS
from app.gui.widgets.basics import Button, ElidedLabel, Label, row, shortcut
from app.gui.widgets.dates import WIDTH, DateField
from app.gui.widgets.synthetic import synthetic_labels
from app.text.clients.records import about_client, born, draft_state, record_state
from app.text.clients.worklists import STATUS_TONES
from app.text.outcomes import status_label, status_line
from core.records.episodes import Standing
from db.records.assessments import Record
from db.records.drafts import Draft

_STATUS_WIDTH = 120  # is allowed for, whatever it says, so that saving never moves the form


class FormHeading(QWidget):
    def __init__(self, *, synthetic: bool) -> None:
        super().__init__()
        self._name, self._standing = ElidedLabel("", "title"), Label("", "strong")
        # When space is short the id and region give way, then the name, and never the birth date.
        self._born, self._about = Label(tone="muted"), ElidedLabel(tone="muted")
        self._about.setContentsMargins(6, 0, 6, 0)
        self._about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.choose, self.change = Button("Choose client"), Button("Change", kind="link")
        self.change.setAccessibleName("Change client")
        self.page = Button("Client's page", kind="link")
        self.date = DateField("Date of assessment", width=WIDTH)
        self.status, self.progress = ElidedLabel(tone="muted"), Label("", "strong")
        self.progress.ensurePolished()
        self.progress.setMinimumWidth(self.progress.fontMetrics().horizontalAdvance("00 of 00"))
        self.discard, self.sign = Button("Discard"), Button("Sign", kind="primary")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # the main key, and the number pad's
            shortcut(self.sign, keys)
        self.amend = shortcut(Button("Amend"), "F2")
        self.print = shortcut(Button("Print"), "Ctrl+P", "Print a one-page summary")
        self.pdf = shortcut(Button("Save PDF"), "Ctrl+S", "Save a one-page summary")
        self.family = shortcut(
            Button("For the family"), "Ctrl+Shift+P", "A page in plain words, to print or save"
        )
        self.new = Button("New")
        self._of_draft = (self.progress, self.discard, self.sign)
        self._of_record = (self.amend, self.print, self.pdf, self.family, self.new)
        client = self._name, self._born, (self._about, 100), self._standing
        links = self.choose, self.page, self.change
        self._who = row(*client, *links, None, *synthetic_labels(synthetic), spacing=6)
        when = Label("Assessed", tone="muted"), self.date, self.status
        self._what = row(*when, None, *self._of_draft, *self._of_record, spacing=6)
        self._lines = row((self._who, 1), self._what)
        self._lines.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._lines)

    def minimumSizeHint(self) -> QSize:
        """That of two lines, so that it never pushes Sign out of the window."""
        return QSize(self._what.minimumSize().width(), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def follow(self, last: QWidget) -> None:
        """Tab goes from the date to the answers, and reaches these buttons only after the form's `last`."""
        for button in (self.sign, self.discard, *self._of_record):
            QWidget.setTabOrder(last, button)
            last = button

    def show_standing(self, standing: Standing | None) -> None:
        self._standing.setVisible(standing is not None)
        if standing:
            self._standing.say(status_label(standing), STATUS_TONES[standing.status])
            self._standing.setToolTip(status_line(standing))
        self._fit()

    def show_subject(self, subject: Draft | Record) -> None:
        client, signed = subject.client, isinstance(subject, Record)
        self._name.setText(client.title if client else "No client yet")
        self._born.setText(born(client) if client else "")
        self._about.setText(about_client(replace(client, birth_date=None)) if client else "")
        self._about.setMaximumWidth(self._about.sizeHint().width() + 1)
        self.date.edit.setStyleSheet(FRAMELESS if signed else "")
        self.choose.setVisible(client is None)
        self.page.setVisible(client is not None)
        self.change.setVisible(client is not None and not signed and not subject.content.amends)
        for widget in (*self._of_draft, *self._of_record):
            widget.setVisible(signed == (widget in self._of_record))
        if isinstance(subject, Record):
            self.amend.setEnabled(subject.ending is None)
            self.status.say(
                record_state(subject), "good" if subject.result and not subject.ending else "muted"
            )
        else:
            self.status.say(draft_state(subject), "muted")
        self._fit()

    def _fit(self) -> None:
        """The client has a line to themselves, unless all that identifies them fits beside the buttons."""
        who = self._who.sizeHint().width() + self._about.maximumWidth()
        what = self._what.sizeHint().width() + max(0, _STATUS_WIDTH - self.status.sizeHint().width())
        way = QBoxLayout.Direction
        self._lines.setDirection(way.LeftToRight if who + what < self.width() else way.TopToBottom)
