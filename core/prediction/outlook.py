"""What became of one client's voters, and so what the client can expect."""

import numpy as np
from msgspec import Struct

from core.columns import UNKNOWN, Ints
from core.instruments.instrument import Answers
from core.prediction.published_cases import shortfall
from core.prediction.reference import Reference


class Fate(Struct, frozen=True, array_like=True):
    reason: int  # a Reason
    outcome: bool
    voters: int


class Regained(Struct, frozen=True, array_like=True):
    """An activity in which the client is limited."""

    item: str
    better: int
    limited: int  # reassessed voters who were limited in it too


class Forecast(Struct, frozen=True):
    """It is of the voters who were reassessed, and so leaves out most who died or were discharged."""

    score: int  # the client's own
    reassessed: int
    expected: float
    low: int
    high: int
    regained: tuple[Regained, ...]  # those most often better first


_FEWEST_LIMITED = 5


def fates(reference: Reference, voters: Ints) -> tuple[Fate, ...]:
    """The positive outcomes first."""
    fate = reference.fate.take(voters)
    found = (Fate(n // 2, bool(n % 2), int(np.count_nonzero(fate == n))) for n in reference.fates)
    return tuple(each for each in found if each.voters)


def forecast(reference: Reference, answers: Answers, score: int, voters: Ints) -> Forecast | None:
    instrument, cases, changes = reference.instrument, reference.cases, reference.voter.changes
    if changes is None or instrument.scale is None or score == UNKNOWN:
        return None
    voters = voters[changes.label[voters] != UNKNOWN]
    counts = np.bincount(changes.label[voters], minlength=len(changes.sizes))
    found = changes.forecast(np.array([score]), counts[None])
    if np.isnan(found.expected[0]):
        return None
    better, limited = cases.regained[voters], cases.limited[voters]
    activities = [
        Regained(item, *(int(np.count_nonzero(bits & np.uint64(1 << bit))) for bits in (better, limited)))
        for bit, item in enumerate(instrument.scale.items)
        if shortfall(instrument, item, answers[item])
    ]
    regained = [each for each in activities if each.better and each.limited >= _FEWEST_LIMITED]
    regained.sort(key=lambda each: -each.better / each.limited)
    band = int(found.low[0]), int(found.high[0])
    return Forecast(score, len(voters), float(found.expected[0]), *band, tuple(regained))
