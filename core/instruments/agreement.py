"""How often our scales and rule agree with the results that a vendor's extract brings with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.columns import UNKNOWN, Coded, Ints
from core.errors import UserError
from core.instruments.answers import scores
from core.instruments.calls import rule_calls, rule_levels
from core.instruments.instrument import Instrument
from core.instruments.scale import Scale
from core.numbers import parse_number


@dataclass(frozen=True)
class Agreement:
    column: str
    scale: Scale | None  # None for the rule
    compared: int  # the rows for which both have a result
    differing: Ints  # those among them where the two differ


def result_ids(instrument: Instrument) -> list[str]:
    """The headings under which an extract may hold the vendor's own results."""
    return [*filter(None, [instrument.protocol.id]), *instrument.scale_by_id]


def agreements(
    instrument: Instrument, answers: Sequence[Coded], theirs: Mapping[str, Coded]
) -> list[Agreement]:
    """`theirs` has the vendor's columns, by their `result_ids`, as text."""
    judge = rule_levels if instrument.protocol.levels else rule_calls
    found = []
    for name, (texts, rows) in theirs.items():
        scale = instrument.scale_by_id.get(name)
        ours = scores(instrument, answers, scale) if scale else judge(instrument, answers)
        given = np.array([_number(text) for text in texts]).take(rows)
        both = (ours != UNKNOWN) & ~np.isnan(given)
        found.append(Agreement(name, scale, int(both.sum()), np.flatnonzero(both & (ours != given))))
    return found


def _number(text: str) -> float:
    try:
        return float(parse_number(text))
    except UserError:
        return np.nan
