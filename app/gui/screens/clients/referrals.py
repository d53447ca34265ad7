"""Making a referral, and following it to its end."""

from dataclasses import replace
from datetime import date
from typing import Any

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs.recording import RecordingDialog, StrikeOutDialog
from app.gui.screens.clients.events import Events
from app.gui.widgets.basics import Card, Label, form
from app.gui.widgets.dates import DateField
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.widgets.theme import Tone
from app.gui.workspace import Workspace
from app.text.clients.referrals import (
    DISCIPLINES,
    STEPS,
    TYPING_DATES,
    URGENCY_LABELS,
    referral_dates,
    referral_state,
)
from core.records.referrals import Course, Step
from db.records.clients import Client
from db.records.referrals import Referral, make_referral, update_referral
from db.records.timeline import Timeline

_NEXT: dict[Step, Step] = {"made": "sent", "sent": "started", "started": "ended"}


class ReferralDialog(RecordingDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, client: Client, subject: Referral | Course
    ) -> None:
        """`subject` is the referral to update, or how a new one starts out."""
        self._client, self._referral = client.id, subject if isinstance(subject, Referral) else None
        self._course = course = subject.course if isinstance(subject, Referral) else subject
        self._discipline, self._urgency = Choice("Discipline", DISCIPLINES), Choice("Urgency", URGENCY_LABELS)
        self._discipline.set_value(course.discipline)
        self._urgency.set_value(course.urgency)
        self._days = {step: DateField(label, course.steps.get(step)) for step, label in STEPS.items()}
        pieces = (
            form(self._discipline, self._urgency, *self._days.values()),
            Label(TYPING_DATES, "small", "muted"),
        )
        title, action = (
            (f"Referral of {client.title}", "Save") if self._referral else (f"Refer {client.title}", "Refer")
        )
        super().__init__(parent, workspace, title, *pieces, action=action)
        onward = course.discipline != "undecided" and course.step in _NEXT
        (self._days[_NEXT[course.step]] if onward else self._discipline).setFocus()

    def work(self) -> Work[None]:
        days: dict[str, Any] = {
            step: field.value() if step == "made" else field.optional() for step, field in self._days.items()
        }
        course = replace(
            self._course, discipline=self._discipline.value(), urgency=self._urgency.value(), **days
        )
        clinic, client, referral = self.clinic, self._client, self._referral
        if referral:
            return task(update_referral, clinic, referral, course)
        return task(make_referral, clinic, client, course)


class ReferralsCard(Card):
    """The open ones first. It is hidden for a client who has none."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._client: Client | None = None
        columns: list[Column[Referral]] = [
            Column("Discipline", lambda each: DISCIPLINES[each.course.discipline], tone=_tone),
            Column("Urgency", lambda each: URGENCY_LABELS[each.course.urgency], tone=_tone),
            Column("State", referral_state, tone=_tone, strong=lambda each: each.open),
            Column("Dates", referral_dates, stretch=True, tone=lambda each: "muted"),
        ]
        self.table = Table("Referrals", columns, copyable=False, one_row=True)
        self.table.horizontalHeader().hide()
        update = RowButton("Update", self.table, self._update, "link", _stands)
        strike_out = RowButton("Strike out", self.table, self._strike_out, "link", _stands)
        strike_out.setAccessibleName("Strike out the referral")
        super().__init__("Referrals", self.table, extras=(update, strike_out))
        self.body.setSpacing(2)
        self.body.setContentsMargins(12, 8, 12, 6)
        self.table.opened.connect(update.click)

    def show_client(self, timeline: Timeline) -> None:
        self._client = timeline.client
        self.setVisible(bool(timeline.referrals))
        self.table.show_rows(
            sorted(timeline.referrals, key=lambda each: (each.open, each.course.made), reverse=True)
        )
        self.table.setFixedHeight(min(3, len(timeline.referrals)) * self.table.row_height + 2)
        self.table.selectRow(0)

    def _update(self, referral: Referral) -> None:
        assert self._client
        ReferralDialog(self, self._workspace, self._client, referral).open()

    def _strike_out(self, referral: Referral) -> None:
        StrikeOutDialog(self, self._workspace, referral).open()


def refer(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    """It takes the estimate that the page shows, by which a waiting list can be ordered."""
    votes = Events(workspace.clinic.instrument, timeline, workspace.reference).votes
    course = Course(made=date.today(), estimate=float(votes[-1][1].share) if votes else None)
    ReferralDialog(page, workspace, timeline.client, course).open()


def _stands(referral: Referral) -> bool:
    return not referral.ending


def _tone(referral: Referral) -> Tone:
    return "text" if referral.open else "muted"
