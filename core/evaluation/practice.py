"""What followed signed assessments: how the predictions and decisions turned out, and who began therapy."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from core.records.referrals import Course
from core.stats.confusion import Confusion
from core.stats.small_groups import SMALLEST


class Signed(NamedTuple):
    cap: bool
    call: bool | None  # of the similar clients; None where there was no estimate
    referred: bool | None  # None where the decision was deferred
    outcome: bool | None
    early: bool  # the outcome is known, but the follow-up window is still open


class Practice(Struct, frozen=True):
    """Each kind of signed assessment, and how many there are of it."""

    kinds: tuple[tuple[Signed, int], ...] = ()

    def adding(self, signed: Iterable[Signed]) -> "Practice":
        return Practice(tuple((Counter(dict(self.kinds)) + Counter(signed)).items()))

    def where(self, keep: Callable[[Signed], object]) -> "Practice":
        return Practice(tuple((kind, count) for kind, count in self.kinds if keep(kind)))

    @property
    def size(self) -> int:
        return sum(count for _, count in self.kinds)

    @property
    def known(self) -> "Practice":
        return self.where(lambda kind: kind.outcome is not None)

    def without_small_groups(self) -> "Practice":
        """Less each pairing of call and decision that too few outcomes are known of."""
        sizes: Counter[tuple[bool | None, bool | None]] = Counter()
        for kind, count in self.known.kinds:
            sizes[kind.call, kind.referred] += count
        return self.where(lambda kind: kind.outcome is None or sizes[kind.call, kind.referred] >= SMALLEST)

    def confusion(self, call: Callable[[Signed], bool | None]) -> Confusion:
        """Those without a call, or without an outcome, are in no cell."""
        cells: Counter[tuple[bool | None, bool | None]] = Counter()
        for kind, count in self.kinds:
            cells[call(kind), kind.outcome] += count
        return Confusion(cells[True, True], cells[True, False], cells[False, True], cells[False, False])


@dataclass
class Uptake:
    """Who in one group was referred, who began therapy, and how long they waited. Each counts once."""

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
