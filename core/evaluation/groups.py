"""Other ways to group the held-out predictions than by region."""

from typing import Literal

import numpy as np

from core.columns import Dates, Floats, Ints, Texts
from core.evaluation.study import Groups, Study
from core.instruments.instrument import Instrument
from core.records.cohort import SEXES

Grouping = Literal["region", "sex", "age", "year", "assessor", "room"]
ORDERED: tuple[Grouping, ...] = ("age", "year")
NOT_RECORDED = "Not recorded"

_AGES = {"Under 65": 65, "65 to 74": 75, "75 to 84": 85}


def subgroups(study: Study) -> dict[Grouping, Groups]:
    cases = study.tested
    found: dict[Grouping, Groups] = {
        "sex": _sexes(study.cohort.clients.sex[cases.client]),
        "age": _age_bands(cases.age),
        "year": years(cases.date),
        "assessor": assessors(cases.assessor),
    }
    return recorded(found) | _room(study.cohort.instrument, cases.score)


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
    return Groups([SEXES.get(label, label) for label in groups.labels], groups.member)


def _room(instrument: Instrument, score: Ints) -> dict[Grouping, Groups]:
    """Any method can tell that those at their best will not improve, which flatters it."""
    best = instrument.at_best(score)
    if instrument.outcome.follow_up is None or not best.any():
        return {}
    return {"room": Groups(["Room to improve", "Nothing to regain"], best.astype(np.intp))}


def _age_bands(age: Floats) -> Groups:
    labels = [*_AGES, "85 and over", NOT_RECORDED]
    return Groups(labels, np.where(age >= 0, np.digitize(age, list(_AGES.values())), len(labels) - 1))
