"""The cases as a reference keeps them: what the form needs, and nothing more to identify anyone by."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.columns import UNKNOWN, Bits, Ints
from core.instruments.answers import Joined, unpack
from core.instruments.instrument import Instrument
from core.records.cases import TOP_AGE, Cases


@dataclass(frozen=True, eq=False)
class PublishedCases(Cases):
    """They have no date, assessor or later answers. Bit i stands for item i of the scale."""

    limited: Bits  # of a reassessed case: the activities that were not at their best
    regained: Bits  # those that were better at the follow-up

    @classmethod
    def of(cls, instrument: Instrument, cases: Cases, *, with_age: bool) -> "PublishedCases":
        limited, regained = np.zeros((2, len(cases)), np.uint64)
        rows = np.flatnonzero(cases.later_score != UNKNOWN)
        before, after = (shortfalls(instrument, each[rows]) for each in (cases.answers, cases.later_answers))
        for bit, (first, later) in enumerate(zip(before, after, strict=True)):
            limited[rows] |= (first > 0).astype(np.uint64) << np.uint64(bit)
            regained[rows] |= (later < first).astype(np.uint64) << np.uint64(bit)
        kept: dict[str, Any] = vars(cases) | withheld(len(cases)) | {"limited": limited, "regained": regained}
        kept["age"] = np.minimum(cases.age, TOP_AGE) if with_age else np.full(len(cases), np.nan)
        return cls(**kept)


def withheld(size: int) -> dict[str, Any]:
    """The columns of Cases that a reference leaves blank."""
    return {
        "client": np.arange(size),
        "date": np.broadcast_to(np.datetime64("NaT", "D"), size),
        "assessor": np.broadcast_to(np.array("", object), size),
        "later_answers": np.broadcast_to(np.bytes_(), size),
    }


def shortfalls(instrument: Instrument, answers: Joined) -> list[Ints]:
    """For each item of the scale, by how many points each answer falls short of the best."""
    if (scale := instrument.scale) is None or not len(answers):
        return []
    columns, found = unpack(instrument, answers), list[Ints]()
    for item_id in scale.items:
        codes, rows = columns[instrument.position[item_id]]
        found.append(np.array([shortfall(instrument, item_id, code) for code in codes], np.int8).take(rows))
    return found


def shortfall(instrument: Instrument, item_id: str, code: str) -> int:
    scale = instrument.scale
    assert scale
    best = (max if scale.better == "higher" else min)(instrument.points(scale, item_id))
    return abs(scale.points.get(code, best) - best)
