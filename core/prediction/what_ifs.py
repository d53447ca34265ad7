"""How the estimate would read with one answer different."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from core.columns import UNKNOWN
from core.instruments.instrument import Answers, Item
from core.numbers import plain
from core.prediction.features import Features
from core.prediction.points.variables import Variable
from core.prediction.reference import Reference


class WhatIf(NamedTuple):
    item: Item
    answer: str | bool  # a code, or only whether it is present, where the method reads no more
    voters: int
    positive: int
    change: Fraction  # of the estimate


def what_ifs(
    answers: Answers, reference: Reference, own: int = UNKNOWN, age: int | None = None
) -> list[WhatIf]:
    """For each item, the answers that would most raise and most lower it; the largest change first."""
    instrument, voter = reference.instrument, reference.voter
    read = {variable.item: variable for variable in voter.variables if variable.kind in ("code", "number")}
    asked = [
        (bit, item, answer)
        for bit, item in enumerate(instrument.predictors)
        for answer in _alternatives(item, read.get(bit))
    ]
    forms = [
        {**answers, item.id: answer} if isinstance(answer, str) else answers for _, item, answer in asked
    ]
    clients = Features.typed(instrument, [*forms, answers], age)
    for row, (bit, _, answer) in enumerate(asked):
        if isinstance(answer, bool):
            present, answered = clients.take(slice(row, row + 1)).pattern
            clients.present[row] = present & ~(1 << bit) | answer << bit
            clients.answered[row] = answered | 1 << bit
    votes = voter.vote(clients, np.full(len(clients), own))
    *tallies, (voters_now, positive_now) = zip(votes.voters.tolist(), votes.positive.tolist(), strict=True)
    if not voters_now:
        return []
    now = Fraction(positive_now, voters_now)
    found = [
        WhatIf(item, answer, voters, positive, Fraction(positive, voters) - now)
        for (_, item, answer), (voters, positive) in zip(asked, tallies, strict=True)
        if voters
    ]
    largest: dict[tuple[str, bool], WhatIf] = {}
    for each in sorted((each for each in found if each.change), key=lambda each: -abs(each.change)):
        largest.setdefault((each.item.id, each.change > 0), each)
    return list(largest.values())


def _alternatives(item: Item, variable: Variable | None) -> list[str | bool]:
    if variable is None:
        return [side for side in (True, False) if item.can_be(side)]
    # Of a number, a low and a high value that many clients have.
    starts, step = variable.starts, len(variable.starts) // 7
    return [*variable.codes, *map(plain, starts and (starts[step], starts[-1 - step]))]
