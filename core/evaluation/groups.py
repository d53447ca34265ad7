"""Other ways to group the held-out predictions than by region.

A group's label is the clinic's own name for it, or else a code in brackets. Runs store these.
"""

from typing import Literal

import numpy as np

from core.columns import Dates, Floats, Ints, Texts
from core.evaluation.study import Groups, Study
from core.instruments.instrument import Instrument
from core.records.cohort import SEXES

Grouping = Literal["region", "sex", "age", "year", "assessor", "room"]
ORDERED: tuple[Grouping, ...] = ("age", "year")
NOT_RECORDED = ""
AGE_BANDS = ("(0-64)", "(65-74)", "(75-84)", "(85+)")
ROOM, AT_BEST = "(room)", "(best)"

_AGE_CUTS = (65, 75, 85)


def subgroups(study: Study) -> dict[Grouping, Groups]:
    cases = study.tested
    found: dict[Grouping, Groups] = {
        "sex": _sexes(study.clients.sex[cases.client]),
        "age": _age_bands(cases.age),
        "year": years(cases.date),
        "assessor": assessors(cases.assessor),
    }
    return recorded(found) | _room(study.instrument, cases.score)


def recorded(groupings: dict[Grouping, Groups]) -> dict[Grouping, Groups]:
    """Only the groupings for which something is recorded."""
    return {by: each for by, each in groupings.items() if each.labels[each.member.min()] != NOT_RECORDED}


def years(days: Dates) -> Groups:
    found, member = np.unique(days.astype("M8[Y]"), return_inverse=True)
    return Groups([NOT_RECORDED if np.isnat(year) else str(year) for year in found], member)


def assessors(names: Texts) -> Groups:
    return Groups.of(names, NOT_RECORDED)


def _sexes(sex: Texts) -> Groups:
    groups = Groups.of(sex, NOT_RECORDED)
    return Groups([f"({s})" if s and s in SEXES else s for s in groups.labels], groups.member)


def _room(instrument: Instrument, score: Ints) -> dict[Grouping, Groups]:
    """Any method can tell that those at their best will not improve, which flatters it."""
    best = instrument.at_best(score)
    if not best.any():
        return {}
    return {"room": Groups([ROOM, AT_BEST], best.astype(np.intp))}


def _age_bands(age: Floats) -> Groups:
    labels = [*AGE_BANDS, NOT_RECORDED]
    return Groups(labels, np.where(age >= 0, np.digitize(age, _AGE_CUTS), len(labels) - 1))
