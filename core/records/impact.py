"""What another version of the instrument would make of a clinic's past."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from core.columns import UNKNOWN, Bools, Ints
from core.instruments.answers import derive, unpack
from core.instruments.calls import rule_calls, rule_levels
from core.instruments.instrument import Instrument
from core.instruments.versions import joined_alike, rejoin
from core.records.cases import Census, select_cases
from core.records.cohort import Cohort
from core.records.outcomes import derive_outcomes


@dataclass(frozen=True)
class Shift:
    """Of the assessments whose yes, no or unknown would change, how many would become each."""

    positive: int
    negative: int
    unknown: int

    @classmethod
    def between(cls, before: Ints, after: Ints) -> "Shift":
        return cls(*(_count((after != before) & (after == value)) for value in (1, 0, UNKNOWN)))

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.unknown


@dataclass(frozen=True)
class Impact:
    calls: Shift
    levels: int  # assessments at another level, where both rules have levels
    outcomes: Shift
    patterns: int  # assessments that would read otherwise in the search for similar clients
    before: Census
    after: Census


def read_by(instrument: Instrument, cohort: Cohort) -> Cohort:
    """The cohort as another version of its instrument reads it."""
    own, answers = cohort.instrument, cohort.assessments.answers
    if instrument == own:
        return cohort
    if not joined_alike(own, instrument) or len(instrument.items) < len(own.items):
        answers = np.array([rejoin(own, instrument, each).encode() for each in answers], np.bytes_)
    table = replace(cohort.assessments, **vars(derive(instrument, answers)))
    return replace(cohort, instrument=instrument, assessments=table)


def impact(cohort: Cohort, instrument: Instrument, today: date) -> Impact:
    """`instrument` is the next version of the cohort's."""
    old, table, revised = cohort.instrument, cohort.assessments, read_by(instrument, cohort)
    assessed = table.assessed
    columns = unpack(instrument, table.answers[assessed])  # the old items come first, in their order
    levels = 0
    if old.protocol.levels and instrument.protocol.levels:
        levels = _count(rule_levels(old, columns) != rule_levels(instrument, columns))
    outcomes = (derive_outcomes(each, today) for each in (cohort, revised))
    alike = [item.id for item in old.predictors] == [item.id for item in instrument.predictors]
    new = revised.assessments
    reread = (new.present != table.present) | (new.answered != table.answered) if alike else assessed
    return Impact(
        calls=Shift.between(rule_calls(old, columns), rule_calls(instrument, columns)),
        levels=levels,
        outcomes=Shift.between(
            *(np.where(each.settled, each.outcome, UNKNOWN)[assessed] for each in outcomes)
        ),
        patterns=_count(reread),
        before=select_cases(cohort, today).census,
        after=select_cases(revised, today).census,
    )


def _count(rows: Bools) -> int:
    return int(np.count_nonzero(rows))
