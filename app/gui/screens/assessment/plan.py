"""What follows from the decision: the referral to make, or the day of the review."""

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label, column, panel, row
from app.gui.widgets.dates import WIDTH, DateField
from app.gui.widgets.inputs import Choice
from app.text.clients.referrals import DISCIPLINES, REVIEW_BY_DEFAULT, URGENCY_LABELS
from core.dates import parse_coming_date
from db.records.drafts import Content, Decision


class PlanFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._discipline, self._urgency = Choice("Discipline", DISCIPLINES), Choice("Urgency", URGENCY_LABELS)
        self.review = DateField("Review on", parse=parse_coming_date, width=WIDTH)
        self._default = Label(REVIEW_BY_DEFAULT, "small", "muted")
        self._referral = panel(row(Label("Refer to"), (self._discipline, 1), Label("Urgency"), self._urgency))
        self._deferral = panel(row(Label("Review on"), self.review, self._default, None))
        self.setLayout(column(self._referral, self._deferral))
        self.setContentsMargins(8, 0, 0, 0)
        self.review.edited.connect(self.changed)
        for choice in (self._discipline, self._urgency):
            choice.activated.connect(self.changed)

    def show_content(self, content: Content) -> None:
        self._discipline.set_value(content.discipline)
        self._urgency.set_value(content.urgency)
        self.review.set_text(content.review)

    def show_for(self, decision: Decision | None, *, referred: bool) -> None:
        """Once `referred`, the referral is changed on the client's page."""
        refers, defers = decision == "refer" and not referred, decision == "defer"
        self._referral.setVisible(refers)
        self._deferral.setVisible(defers)
        self.setVisible(refers or defers)

    def read_into(self, content: Content) -> Content:
        return replace(
            content,
            discipline=self._discipline.value(),
            urgency=self._urgency.value(),
            review=self.review.text(),
        )

    def set_read_only(self, read_only: bool) -> None:
        self._referral.setEnabled(not read_only)
        self.review.set_read_only(read_only)
        self._default.setHidden(read_only)
