"""What another screen hands to the calculator."""

from dataclasses import dataclass
from fractions import Fraction

from core.stats.confusion import Confusion


@dataclass(frozen=True)
class ClientEstimate:
    """A client's chance of doing well. It is already a probability, so it goes straight to the decision."""

    positive: int  # the similar clients who did well
    voters: int
    threshold: Fraction  # that the estimate was called by
    synthetic: bool = False


@dataclass(frozen=True)
class JointCounts:
    """Clients by the calls of two methods: both positive, the first only, the second only, neither."""

    both: int
    first_only: int
    second_only: int
    neither: int

    @property
    def total(self) -> int:
        return self.both + self.first_only + self.second_only + self.neither


@dataclass(frozen=True)
class MeasuredTest:
    """One method's record in one region."""

    source: str  # such as "KNN in North"
    counts: Confusion
    synthetic: bool = False


@dataclass(frozen=True)
class MeasuredPair:
    """The observed joint table of two methods that read the same items, and so are not independent."""

    source: str
    names: tuple[str, str]
    among_positive: JointCounts
    among_negative: JointCounts
    synthetic: bool = False


@dataclass(frozen=True)
class MeasuredScores:
    """Held-out estimates: each distinct value, rising, and how many clients of each outcome got it."""

    source: str  # this and `synthetic` are filled in on the way to the calculator
    estimates: tuple[float, ...]
    positive: tuple[int, ...]
    negative: tuple[int, ...]
    synthetic: bool = False


Prefill = ClientEstimate | MeasuredTest | MeasuredPair | MeasuredScores
