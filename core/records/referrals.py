"""A referral for therapy, from the decision to its end."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, get_args

from core.errors import UserError

Discipline = Literal["undecided", "physiotherapy", "occupational_therapy", "speech_language", "other"]
Urgency = Literal["urgent", "soon", "routine"]
URGENCIES: tuple[Urgency, ...] = get_args(Urgency)  # the most pressing first
Step = Literal["made", "sent", "started", "ended", "declined"]

REVIEW_AFTER = timedelta(30)  # for a deferral that names no day


@dataclass(frozen=True, kw_only=True)
class Course:
    """What is asked for, and the day on which each step was taken."""

    discipline: Discipline = "undecided"
    urgency: Urgency = "routine"
    estimate: float | None = None  # the client's, when it was made
    made: date
    sent: date | None = None
    started: date | None = None
    ended: date | None = None
    declined: date | None = None

    @property
    def steps(self) -> dict[Step, date]:
        return {step: day for step in get_args(Step) if (day := getattr(self, step))}

    @property
    def step(self) -> Step:
        """The furthest that it has come."""
        return list(self.steps)[-1]

    @property
    def waiting(self) -> bool:
        return self.step in ("made", "sent")

    @property
    def closed(self) -> date | None:
        return self.ended or self.declined

    def stands_on(self, day: date) -> bool:
        """Whether it was open on this day, or has been made since."""
        return self.closed is None or self.closed >= day

    def confirmed_by(self, again: "Course") -> "Course":
        """A second decision to refer can name the discipline, or make the wait more urgent."""
        if not self.waiting:
            return self
        discipline = again.discipline if self.discipline == "undecided" else self.discipline
        return replace(
            self, discipline=discipline, urgency=min(self.urgency, again.urgency, key=URGENCIES.index)
        )

    def check(self) -> None:
        if self.declined and self.started:
            raise UserError("Therapy that has started cannot be declined. Give the day on which it ended.")
        if self.ended and not self.started:
            raise UserError("Give the day on which therapy started, or else mark the referral as declined.")
        if self.discipline == "undecided" and (self.sent or self.started):
            raise UserError("Choose the discipline that the referral went to.")
        if (days := list(self.steps.values())) != sorted(days):
            raise UserError("The dates are out of order. A referral is made, then sent, started and ended.")
