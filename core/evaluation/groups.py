"""Other ways to group the held-out predictions than by region."""

from typing import Literal

import numpy as np

from core.columns import Dates, Ints, Texts
from core.evaluation.study import Groups, Study
from core.records.cohort import SEXES

Grouping = Literal["region", "sex", "age", "year"]
NOT_RECORDED = "Not recorded"

_AGES = {"Under 65": 65, "65 to 74": 75, "75 to 84": 85}


def subgroups(study: Study) -> dict[Grouping, Groups]:
    """Only the groupings for which something is recorded."""
    clients, cases = study.cohort.clients, study.cases
    found: dict[Grouping, Groups] = {
        "sex": _sexes(clients.sex[cases.client]),
        "age": _age_bands(clients.birth_date[cases.client], cases.date),
        "year": _years(cases.date),
    }
    return {
        grouping: groups
        for grouping, groups in found.items()
        if groups.labels[groups.member.min()] != NOT_RECORDED
    }


def _sexes(sex: Texts) -> Groups:
    groups = Groups.of(sex, NOT_RECORDED)
    return Groups([SEXES.get(label, label) for label in groups.labels], groups.member)


def _age_bands(born: Dates, assessed: Dates) -> Groups:
    """By age on the day of the assessment."""
    band = np.digitize((_as_number(assessed) - _as_number(born)) // (12 * 31), list(_AGES.values()))
    labels = [*_AGES, "85 and over", NOT_RECORDED]
    return Groups(labels, np.where(born <= assessed, band, len(labels) - 1))


def _as_number(days: Dates) -> Ints:
    """Counted as if every month had 31 days, so that a birthday comes round in equal steps."""
    months = days.astype("M8[M]")
    number: Ints = months.astype(np.int64) * 31 + (days - months).astype(np.int64)
    return number


def _years(days: Dates) -> Groups:
    years, member = np.unique(days.astype("M8[Y]"), return_inverse=True)
    return Groups([NOT_RECORDED if np.isnat(year) else str(year) for year in years], member)
