"""What followed a call: who was referred, who began therapy, and how long they waited."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from core.records.referrals import Course


@dataclass
class Uptake:
    """Of one group of clients. Each counts once."""

    clients: int = 0
    referred: int = 0
    unfollowed: int = 0  # a decision to refer with no referral on file, so that what came of it is not known
    waits: list[int] = field(default_factory=list)  # in days, of each who began
    waiting: list[int] = field(default_factory=list)  # so far, of each who still waits

    @property
    def followed(self) -> int:
        return self.referred - self.unfollowed

    @property
    def never_began(self) -> int:
        """They declined, or their episode ended first."""
        return self.followed - len(self.waits) - len(self.waiting)

    def add(
        self,
        day: date,
        referrals: Sequence[Course],
        discharges: Sequence[date],
        today: date,
        *,
        decided: bool,
    ) -> None:
        """A client who was called on `day`. Only the referrals of that episode count, from then on."""
        began = max((left for left in discharges if left < day), default=date.min)
        ended = min((left for left in discharges if left >= day), default=date.max)
        theirs = [each for each in referrals if began < each.made <= ended and each.stands_on(day)]
        started = [(each.started, each.made) for each in theirs if each.started]
        self.clients += 1
        self.referred += bool(theirs) or decided
        self.unfollowed += decided and not theirs
        if started:
            start, made = min(started)
            self.waits.append((start - made).days)
        elif ended == date.max and (waiting := [each.made for each in theirs if each.waiting]):
            self.waiting.append((today - min(waiting)).days)
