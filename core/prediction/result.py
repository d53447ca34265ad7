"""What the CAP and the similar clients say of one assessment. It is stored, as shown, with a signature."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any, Literal
from uuid import UUID

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.columns import UNKNOWN, Ints
from core.instruments.answers import split
from core.instruments.cap import CapResult, explain_cap
from core.instruments.instrument import Answers, Instrument, Item
from core.instruments.versions import readable, rejoin
from core.prediction.features import Features
from core.prediction.methods.learned import Resemblance
from core.prediction.outlook import Fate, Forecast, fates, forecast
from core.prediction.reference import Reference
from core.prediction.votes import Votes
from core.records.cases import TOP_AGE
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion
from core.stats.small_groups import ShownRegion

LISTED = 20
# A match is poor when even the nearest case differs on this share of the answers, and on two at least.
POOR_MATCH = Fraction(15, 100)

Caution = Literal["disagree", "close_call", "poor_match"]
NoEstimate = Literal["unpublished", "unanswered", "too_few"]


class Neighbour(Struct, frozen=True, array_like=True):
    """A past client, with neither name nor id."""

    rank: int
    answers: str  # as `core.instruments.answers.join` writes them
    differs: int  # bit i is set if item i is answered here and reads otherwise there
    outcome: bool
    reason: int  # a `core.records.outcomes.Reason`
    region: ShownRegion


class Basis(Struct, frozen=True):
    """The published reference that an estimate came from."""

    reference: UUID
    number: int
    created: datetime
    source: str
    cases: int
    positive: int
    method: str
    k: int
    exact_threshold: tuple[int, int]
    accuracy: dict[str, Confusion]
    items: tuple[str, ...] = ()  # the ids behind the bits of a neighbour's `differs`
    version: int = 1  # of the instrument that read its cases
    fingerprint: str = ""
    rule: str = ""  # the title of the one whose accuracy was measured

    @classmethod
    def of(cls, reference: Reference) -> "Basis":
        return cls(
            reference.id,
            reference.number,
            reference.created,
            reference.source,
            len(reference.cases),
            int(np.count_nonzero(reference.cases.outcome)),
            reference.method,
            reference.voter.k,
            reference.threshold.as_integer_ratio(),
            reference.accuracy,
            tuple(reference.instrument.bit),
            reference.instrument.version,
            reference.instrument.fingerprint,
            reference.instrument.protocol.title,
        )

    @property
    def threshold(self) -> Fraction:
        return Fraction(*self.exact_threshold)


class Similar(Struct, frozen=True):
    """The vote of the similar clients."""

    voters: int
    positive: int
    call: bool | None  # None while an item is unanswered
    nearest: tuple[Neighbour, ...]
    basis: Basis
    answered: int | None = None  # the bits of `basis.items` that were compared
    fates: tuple[Fate, ...] = ()
    forecast: Forecast | None = None
    resemblance: Resemblance | None = None
    age: int | None = None  # the client's, if the method read it
    remark: str = ""  # the first release kept a client's profile as a sentence

    @property
    def share(self) -> Fraction:
        return Fraction(self.positive, self.voters)

    @property
    def interval(self) -> Estimate:
        return proportion(self.positive, self.voters)

    @property
    def least_differing(self) -> int:
        """0 if an erasure has left none listed."""
        return min((neighbour.differs.bit_count() for neighbour in self.nearest), default=0)


class Result(Struct, frozen=True):
    answers: dict[str, str]
    unanswered: int
    cap: CapResult
    similar: Similar | None
    no_estimate: NoEstimate | None = None
    cases_needed: int = 0  # how many more, if there are too few
    cautions: tuple[Caution, ...] = ()

    def compared(self, instrument: Instrument) -> tuple[list[Item], int]:
        """The items behind the bits of a neighbour's `differs`, and which of those bits were compared."""
        if self.similar is None:
            return list(instrument.predictors), 0
        if self.similar.answered is None:  # the first release compared every item that it had
            return list(instrument.items[: len(self.answers)]), (1 << len(self.answers)) - 1
        return list(map(instrument.item, self.similar.basis.items)), self.similar.answered


@dataclass(frozen=True, eq=False)
class Voters(Sequence[Neighbour]):
    """Those who vote on a client, nearest first. There may be a million, so each is made when asked for."""

    instrument: Instrument  # the form's, which may be a later version than the reference's
    reference: Reference
    client: Features
    rows: Ints

    @classmethod
    def of(
        cls, instrument: Instrument, answers: Answers, reference: Reference, own: int, age: int | None = None
    ) -> "Voters":
        client = Features.typed(reference.instrument, [answers], age)
        rows = reference.raw.listing(answers, reference.voter.neighbours(client, own))
        return cls(instrument, reference, client, rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        reference, row, client = self.reference, self.rows[place], self.client.pattern
        cases = reference.cases
        return Neighbour(
            rank=place + 1,
            answers=rejoin(reference.instrument, self.instrument, cases.answers[row]),
            differs=(int(cases.pattern[row]) ^ client.present) & client.answered,
            outcome=bool(cases.outcome[row]),
            reason=int(reference.fate[row]) // 2,
            region=reference.regions[cases.region[row]],
        )


def assess(
    instrument: Instrument,
    answers: Answers,
    reference: Reference | None,
    own: int = UNKNOWN,
    age: int | None = None,
) -> Result:
    """`own` is the client's own row among the reference's cases, which does not vote."""
    # A reference reads the answers as it read its own cases, even if the instrument was corrected since.
    reader = reference.instrument if reference else instrument
    client = Features.typed(reader, [answers], age)
    answered, score = client.pattern.answered, int(client.score[0])
    unanswered, cap = len(reader.predictors) - answered.bit_count(), explain_cap(instrument, answers)
    result = Result(dict(answers), unanswered, cap, None)
    if reference is None:
        return replace(result, no_estimate="unpublished")
    voter = reference.voter
    neighbours = voter.neighbours(client, own)
    if not (voters := len(neighbours.rows)):
        needed = max(0, voter.k - len(reference.cases) + (own != UNKNOWN))
        return replace(result, no_estimate="too_few" if needed else "unanswered", cases_needed=needed)

    ends = fates(reference, neighbours.rows)
    positive = sum(fate.voters for fate in ends if fate.outcome)
    reached = Votes(np.array([voters]), np.array([positive])).reach(reference.threshold)
    listed = Voters(instrument, reference, client, reference.raw.listing(answers, neighbours, LISTED))
    similar = Similar(
        voters=voters,
        positive=positive,
        call=None if unanswered else bool(reached[0]),
        nearest=tuple(listed),
        basis=Basis.of(reference),
        answered=answered,
        fates=ends,
        forecast=None
        if unanswered
        else forecast(reference, readable(reader, answers), score, neighbours.rows),
        resemblance=voter.resemblance(client),
        age=age if voter.reads_age else None,
    )
    return replace(result, similar=similar, cautions=_cautions(cap, similar, answered & voter.matched))


def warm_up(reference: Reference) -> None:
    """Have it build its tables now, and not at the first key press."""
    answers = split(reference.instrument, reference.cases.answers[0])
    for age in (None, TOP_AGE):
        assess(reference.instrument, answers, reference, age=age)


def _cautions(cap: CapResult, similar: Similar, matched: int) -> tuple[Caution, ...]:
    differing = min((neighbour.differs & matched).bit_count() for neighbour in similar.nearest)
    called, interval = similar.call is not None, similar.interval
    holds: dict[Caution, bool] = {
        "disagree": called and cap.fires is not None and cap.fires != similar.call,
        "close_call": called and (interval.low or 0) < similar.basis.threshold <= (interval.high or 0),
        "poor_match": differing >= max(Fraction(2), POOR_MATCH * matched.bit_count()),
    }
    return tuple(caution for caution, raised in holds.items() if raised)
