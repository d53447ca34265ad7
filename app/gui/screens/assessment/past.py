"""What a client's past means for this assessment: a readmission, an amendment's changes, a referral."""

from datetime import date

from PySide6.QtCore import Signal

from app.gui.widgets.basics import Notice
from app.gui.widgets.jobs import Job, task
from app.text.clients.changes import amendment_changes
from app.text.clients.referrals import referrals_after
from app.text.outcomes import status_warning
from core.records.episodes import Status
from db.clinic import Clinic
from db.records.assessments import Record
from db.records.drafts import Draft
from db.records.timeline import Background, read_background


class PastNotice(Notice):
    found = Signal(object)  # a Background, or None while it is not known

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._job = clinic, Job(self)
        self.background: Background | None = None

    def look_back(self, subject: Draft | Record, day: date) -> None:
        self._job.abandon()
        clinic, client, amends = self._clinic, subject.client, subject.content.amends
        if client:
            self._job.start(task(read_background, clinic, client.id, day, amends), self.use)

    def use(self, background: Background | None) -> None:
        self.background = background
        self.found.emit(background)

    def describe(self, subject: Draft | Record) -> None:
        background, instrument = self.background, self._clinic.instrument
        if isinstance(subject, Record):
            lines = referrals_after(subject, background.referrals if background else [])
            if subject.result and subject.amends:
                lines.insert(0, amendment_changes(instrument, subject.amends.content, subject.content))
            self.say(" ".join(lines), "accent")
        elif background is None:
            self.say("")
        elif background.amended:
            self.say(amendment_changes(instrument, background.amended.content, subject.content), "accent")
        else:
            dead = background.standing.status is Status.DECEASED
            self.say(status_warning(background.standing), "bad" if dead else "warn")
