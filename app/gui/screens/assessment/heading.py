"""The line above the form: whose assessment this is, how it stands, and what can be done with it."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from app.gui.widgets.basics import Button, ElidedLabel, Label, row, shortcut
from app.gui.widgets.inputs import Field
from app.text.clients.records import (
    about_client,
    record_state,
)
from core.dates import parse_past_date
from db.records.assessments import Record
from db.records.drafts import Draft


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._name, self._about = ElidedLabel("", "title"), ElidedLabel(tone="muted")
        # When space is short, the name is the last to give way.
        self._about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.choose, self.change = Button("Choose client"), Button("Change", kind="link")
        self.change.setAccessibleName("Change client")
        self.page = Button("Client's page", kind="link")
        self.date = Field("Date of assessment", parse_past_date, width=100)
        self.date.setToolTip("Date of assessment")
        self.status, self.progress = Label(tone="muted"), Label("", "strong")
        self.discard, self.sign = Button("Discard"), Button("Sign", kind="primary")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # the main key, and the number pad's
            shortcut(self.sign, keys)
        self.amend = shortcut(Button("Amend"), "F2")
        self.print = shortcut(Button("Print"), "Ctrl+P", "Print a one-page summary")
        self.pdf = shortcut(Button("Save PDF"), "Ctrl+S", "Save a one-page summary")
        self.new = Button("New")
        self._of_draft = (self.progress, self.discard, self.sign)
        self._of_record = (self.amend, self.print, self.pdf, self.new)
        who = row(self._name, (self._about, 100), self.choose, self.page, self.change, None, spacing=6)
        self.setLayout(row((who, 1), self.date, self.status, *self._of_draft, *self._of_record))

    def show_subject(self, subject: Draft | Record) -> None:
        client, signed = subject.client, isinstance(subject, Record)
        self._name.setText(client.title if client else "No client yet")
        self._about.setText(about_client(client) if client else "")
        self._about.setMaximumWidth(self._about.sizeHint().width() + 1)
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
            saved = f" saved {subject.saved_at.astimezone():%H:%M}" if subject.saved_at else ""
            self.status.say(f"{'Amendment' if subject.content.amends else 'Draft'}{saved}", "muted")
