"""A published reference: the frozen cases, method, K and threshold that the form predicts from."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from uuid import UUID

import numpy as np

from core.columns import UNKNOWN, Bits, Ints
from core.instruments.instrument import Instrument
from core.prediction.methods import METHODS
from core.prediction.methods.base import Training, Voter
from core.prediction.methods.learned import Learned
from core.prediction.published_cases import PublishedCases
from core.prediction.raw_answers import RawAnswers
from core.records.matching.hashing import client_key
from core.records.outcomes import Reason
from core.stats.confusion import Confusion
from core.stats.measured import JointCounts, MeasuredScores
from core.stats.small_groups import ShownRegion, shown_regions


@dataclass(frozen=True, eq=False)
class Reference:
    id: UUID
    number: int
    created: datetime
    source: str  # the name of the clinic whose cases these are
    synthetic: bool
    instrument: Instrument
    cases: PublishedCases
    keys: Bits  # for each case, `client_key` of its client, so that nobody votes on themselves
    method: str
    k: int
    threshold: Fraction
    learned: Learned | None
    # By method name, the pooled result on held-out cases. Empty if there were too few to measure it.
    accuracy: dict[str, Confusion]
    scores: MeasuredScores | None = None  # the method's held-out estimates
    joint: tuple[JointCounts, JointCounts] | None = None  # the CAP's held-out calls and its own, by outcome
    run: UUID | None = None  # the evaluation that measured them

    @cached_property
    def voter(self) -> Voter:
        voting = METHODS[self.method].voting
        assert voting is not None, "only a method that votes can be published"
        training = Training.of(self.instrument, self.cases, self.threshold, self.k)
        return voting.build(training, self.learned)

    @cached_property
    def raw(self) -> RawAnswers:
        return RawAnswers(self.voter.training.reader)

    @cached_property
    def fate(self) -> Ints:
        """Of each case: twice the Reason, and one more for a positive outcome."""
        cases = self.cases
        rescored = (cases.reason == Reason.NOT_IMPROVED) & (cases.later_score != UNKNOWN)
        worse = self.instrument.improved(cases.later_score, cases.score)
        reason = np.where(rescored, np.where(worse, Reason.WORSE, Reason.SAME), cases.reason)
        return np.asarray(2 * reason + cases.outcome, np.int8)

    @cached_property
    def fates(self) -> list[int]:
        """Those that occur: the positive first, and on each side the reassessed."""
        found = np.flatnonzero(np.bincount(self.fate)).tolist()
        return sorted(found, key=lambda fate: (not fate % 2, Reason.HOME <= fate // 2 <= Reason.OTHER))

    @cached_property
    def regions(self) -> dict[str, ShownRegion]:
        """How each region may be shown beside one case."""
        return shown_regions(self.cases.region)

    def own_row(self, client: UUID) -> int:
        """The client's own row among the cases, or UNKNOWN."""
        rows = np.flatnonzero(self.keys == client_key(client))
        return int(rows[0]) if len(rows) else UNKNOWN
