"""How signed assessments turned out: the predictions as they were shown, and the clinicians' decisions."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct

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
