"""What the CAP and the similar clients say of one assessment. It is stored, as shown, with a signature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from msgspec import Struct

from core.columns import UNKNOWN, Ints
from core.instruments.answers import Pattern, pattern
from core.instruments.cap import CapResult, explain_cap
from core.instruments.instrument import Answers, Instrument, Item
from core.instruments.versions import readable, rejoin
from core.numbers import counted, percent
from core.prediction.features import Features
from core.prediction.methods import METHODS
from core.prediction.methods.paper import KNN
from core.prediction.methods.prototypes import PROTOTYPES
from core.prediction.reference import Reference
from core.prediction.votes import DEFAULT_K, Votes
from core.records.cases import Cases
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion

LISTED = 20
# A match is poor when even the nearest case differs on this share of the answers, and on two at least.
POOR_MATCH = Fraction(15, 100)


class Neighbour(Struct, frozen=True, array_like=True):
    """A past client, with neither name nor id."""

    rank: int
    answers: str  # as `core.instruments.answers.join` writes them
    differs: int  # bit i is set if item i is answered here and reads otherwise there
    outcome: bool
    reason: int  # a `core.records.outcomes.Reason`
    region: str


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
        )

    @property
    def threshold(self) -> Fraction:
        return Fraction(*self.exact_threshold)

    @property
    def method_label(self) -> str:
        return METHODS[self.method].label + f", K = {self.k}" * (self.method != PROTOTYPES.name)

    @property
    def sentence(self) -> str:
        return (
            f"Reference {self.number} of {self.source}, published {self.created.astimezone():%Y-%m-%d}: "
            f"{counted(self.cases, 'past client')}, of whom {percent(self.positive / self.cases)} did well."
        )


class Similar(Struct, frozen=True):
    """The vote of the similar clients."""

    voters: int
    positive: int
    call: bool | None  # None while an item is unanswered
    nearest: tuple[Neighbour, ...]
    remark: str
    basis: Basis
    answered: int | None = None  # the bits of `basis.items` that were compared

    @property
    def share(self) -> Fraction:
        return Fraction(self.positive, self.voters)

    @property
    def interval(self) -> Estimate:
        return proportion(self.positive, self.voters)

    @property
    def sentence(self) -> str:
        return f"{self.positive:,} of {counted(self.voters, 'similar client')} did well"

    @property
    def range(self) -> str:
        return f"95% interval {percent(self.interval.low, 0)} to {percent(self.interval.high, 0)}"

    @property
    def listing(self) -> str:
        """Who is listed, and who else votes."""
        listed, rest = len(self.nearest), self.voters - len(self.nearest)
        if not rest:
            return f"All {listed} who vote"
        tied = " tied" * (self.basis.method == KNN.name and self.basis.k <= listed)
        return f"The {listed} nearest and {rest:,} more{tied}: all {self.voters:,} vote"

    @property
    def verdict(self) -> str:
        return {True: "More likely to do well", False: "Less likely to do well", None: "Provisional"}[
            self.call
        ]

    @property
    def places(self) -> int:
        """Enough decimals that the estimate and the threshold read alike only if they are equal."""
        share, threshold = self.share, self.basis.threshold
        return next(
            (n for n in (0, 1, 2) if percent(share, n) != percent(threshold, n) or share == threshold), 3
        )


class Result(Struct, frozen=True):
    answers: dict[str, str]
    unanswered: int
    cap: CapResult
    similar: Similar | None
    why_no_estimate: str
    cautions: tuple[str, ...]

    def compared(self, instrument: Instrument) -> tuple[list[Item], int]:
        """The items behind the bits of a neighbour's `differs`, and which of those bits were compared."""
        if self.similar is None:
            return list(instrument.predictors), 0
        if self.similar.answered is None:  # the first release compared every item that it had
            return list(instrument.items[: len(self.answers)]), (1 << len(self.answers)) - 1
        return list(map(instrument.item, self.similar.basis.items)), self.similar.answered


@dataclass(frozen=True, eq=False)
class Voters(Sequence[Neighbour]):
    """All who vote on a client, nearest first. There may be a million, so each is made when asked for."""

    cases: Cases
    rows: Ints
    client: Pattern
    versions: tuple[Instrument, Instrument]  # the reference's, and the form's

    @classmethod
    def of(cls, instrument: Instrument, reference: Reference, client: Features, own: int) -> "Voters":
        rows = reference.voter.neighbours(client, own)
        return cls(reference.cases, rows, client.pattern, (reference.instrument, instrument))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        cases, row = self.cases, self.rows[place]
        return Neighbour(
            rank=place + 1,
            answers=rejoin(*self.versions, cases.answers[row]),
            differs=(int(cases.pattern[row]) ^ self.client.present) & self.client.answered,
            outcome=bool(cases.outcome[row]),
            reason=int(cases.reason[row]),
            region=cases.region[row],
        )


def assess(
    instrument: Instrument, answers: Answers, reference: Reference | None, own: int = UNKNOWN
) -> Result:
    """`own` is the client's own row among the reference's cases, which does not vote."""
    # A reference reads the answers as it read its own cases, even if the instrument was corrected since.
    reader = reference.instrument if reference else instrument
    client = Features.typed(reader, [answers])
    cap, answered = explain_cap(instrument, answers), client.pattern.answered.bit_count()
    unanswered = len(reader.predictors) - answered
    if reference is None:
        return Result(dict(answers), unanswered, cap, None, "No reference is published yet.", ())
    voters = Voters.of(instrument, reference, client, own)
    if not len(voters):
        short = reference.voter.k - len(reference.cases) + (own != UNKNOWN)
        why = more_needed(short) if short > 0 else "Answer an item to see the most similar past clients."
        return Result(dict(answers), unanswered, cap, None, why, ())

    positive = int(np.count_nonzero(reference.cases.outcome.take(voters.rows)))
    reached = Votes(np.array([len(voters)]), np.array([positive])).reach(reference.threshold)
    similar = Similar(
        voters=len(voters),
        positive=positive,
        call=None if unanswered else bool(reached[0]),
        nearest=tuple(voters[place] for place in range(min(LISTED, len(voters)))),
        remark=reference.voter.remark(client),
        basis=Basis.of(reference),
        answered=client.pattern.answered,
    )
    return Result(dict(answers), unanswered, cap, similar, "", _cautions(instrument, cap, similar, answered))


def more_needed(count: int) -> str:
    return f"An estimate needs {counted(count, 'more past client')} with a known outcome."


def before_publishing(cases: int) -> str:
    """What a clinic with this many cases, and no reference, still needs for an estimate."""
    if cases < DEFAULT_K:
        return f"{more_needed(DEFAULT_K - cases)} A supervisor can import the clinic's history."
    return f"{cases:,} past clients have a known outcome. A supervisor must publish them under Evaluation."


def _cautions(instrument: Instrument, cap: CapResult, similar: Similar, answered: int) -> tuple[str, ...]:
    cautions, rule = [], instrument.protocol.name
    if similar.call is not None and cap.fires is not None and cap.fires != similar.call:
        cautions.append(
            f"The two disagree: the {rule} is triggered, but too few similar clients did well."
            if cap.fires
            else f"The two disagree: the {rule} is not triggered, but enough similar clients did well."
        )
    low, high = similar.interval.low or 0, similar.interval.high or 0
    if similar.call is not None and low < similar.basis.threshold <= high:
        cautions.append("A close call: the interval lies on both sides of the threshold.")
    differing = min(neighbour.differs.bit_count() for neighbour in similar.nearest)
    if differing >= 2 and differing >= POOR_MATCH * answered:
        cautions.append(
            f"A poor match: even the nearest past client differs on {differing} of {answered} items."
        )
    return tuple(cautions)


class WhatIf(NamedTuple):
    """The vote had one item read otherwise."""

    item: str
    present: bool
    voters: int
    positive: int
    change: Fraction  # of the estimate


def what_ifs(result: Result, reference: Reference, own: int = UNKNOWN) -> list[WhatIf]:
    """Every single answer that would change the estimate, the largest change first."""
    if result.similar is None:
        return []
    client, asked = pattern(reference.instrument, readable(reference.instrument, result.answers)), []
    for bit, item in enumerate(reference.instrument.predictors):
        for present in (True, False):
            other = Pattern(client.present & ~(1 << bit) | present << bit, client.answered | 1 << bit)
            if other != client and item.describe(present):
                asked.append((item.id, present, other))
    patterns = np.array([other for _, _, other in asked], np.uint64).reshape(-1, 2)
    clients = Features.typed(reference.instrument, [result.answers] * len(asked))
    votes = reference.voter.vote(
        replace(clients, present=patterns[:, 0], answered=patterns[:, 1]), np.full(len(asked), own)
    )
    found = [
        WhatIf(item, present, voters, positive, Fraction(positive, voters) - result.similar.share)
        for (item, present, _), voters, positive in zip(
            asked, votes.voters.tolist(), votes.positive.tolist(), strict=True
        )
        if voters
    ]
    return sorted((each for each in found if each.change), key=lambda each: -abs(each.change))
