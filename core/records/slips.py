"""What is possible, but more often a slip of the hand. It is asked about, and never refused."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto
from itertools import takewhile
from operator import eq

import numpy as np

from core.columns import Bools, Dates, Floats
from core.instruments.instrument import Disposition
from core.records.cohort import Cohort, age_on
from core.records.episodes import Standing, Status
from core.records.extracts import first_day, last_day
from core.records.matching.identity import plain_words

USUAL_AGES = (16, 110)
_LONG_AGO = timedelta(days=300)  # short of a year, since January's slip is last year's date
_SHORTEST_WORD = 4  # in “Zone A” or “NW”, another letter is another place
_RARE = 0.02  # of a file's assessments, beyond which unusual ages are its own


class Slip(Enum):
    LONG_AGO = auto()
    AGE = auto()
    REGION = auto()
    NOT_ON_SERVICE = auto()
    BEFORE_EPISODE = auto()
    EARLY_DATE = auto()
    LATE_DATE = auto()


@dataclass(frozen=True)
class Doubt:
    slip: Slip
    value: date | int | str  # what was entered
    beside: date | str | None = None  # what makes it doubtful
    count: int = 1  # of a file's records
    client_id: str = ""  # whose the first of them is


def doubt_assessment(day: date, today: date) -> list[Doubt]:
    return [Doubt(Slip.LONG_AGO, day)] if today - day > _LONG_AGO else []


def doubt_birth(born: date, today: date) -> list[Doubt]:
    age = age_on(np.array([today], "M8[D]"), np.array([born], "M8[D]"))
    return [Doubt(Slip.AGE, int(age[0]), born)] if _unusual(age)[0] else []


def doubt_region(name: str, known: Iterable[str]) -> list[Doubt]:
    spellings, typed = {plain_words(region): region for region in sorted(known)}, plain_words(name)
    near = (region for plain, region in spellings.items() if _one_letter_apart(typed, plain))
    meant = None if typed in spellings else next(near, None)
    return [Doubt(Slip.REGION, name, meant)] if meant else []


def doubt_discharge(
    day: date, disposition: Disposition, standing: Standing, began: date | None
) -> list[Doubt]:
    """`began` is the client's first assessment. A death or long-term care can follow a discharge."""
    if began and day < began:
        return [Doubt(Slip.BEFORE_EPISODE, day, began)]
    gone = standing.status is Status.DISCHARGED and standing.since is not None and standing.since < day
    if gone and disposition not in ("died", "long_term_care"):
        return [Doubt(Slip.NOT_ON_SERVICE, day, standing.since)]
    return []


def doubt_extract(cohort: Cohort, known_regions: Iterable[str] = ()) -> list[Doubt]:
    """A file is judged by its own dates, ages and regions, and by the clinic's regions if it has one."""
    table, ids = cohort.assessments, cohort.clients.client_id
    client = np.concatenate([table.client, cohort.discharges.client])
    days = np.concatenate([table.date, cohort.discharges.date])

    def strays(slip: Slip, rows: Bools, values: Dates | Floats, beside: date | None = None) -> list[Doubt]:
        first = int(rows.argmax())
        value = values[first].item()
        value = int(value) if isinstance(value, float) else value
        return [Doubt(slip, value, beside, int(rows.sum()), ids[client[first]])]

    doubts = []
    if (start := first_day(days)) and (early := days < np.datetime64(start - _LONG_AGO)).any():
        doubts += strays(Slip.EARLY_DATE, early, days, start)
    if (end := last_day(days)) and (late := days > np.datetime64(end)).any():
        doubts += strays(Slip.LATE_DATE, late, days, end)
    ages = cohort.ages()
    if 0 < (odd := _unusual(ages)).sum() <= max(1, _RARE * len(ages)):
        doubts += strays(Slip.AGE, odd, ages)
    # The commoner of two near names is taken for the right one. Hundreds of regions are codes, not names.
    known, regions = list(known_regions), Counter(table.region.tolist())
    for name, count in regions.most_common(200):
        doubts += [Doubt(Slip.REGION, name, near.beside, count) for near in doubt_region(name, known)]
        known.append(name)
    return doubts


def _unusual(ages: Floats) -> Bools:
    return (ages < USUAL_AGES[0]) | (ages > USUAL_AGES[1])


def _one_letter_apart(one: str, other: str) -> bool:
    """A letter is changed, added, dropped or swapped with the next, in a word of some length."""
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    ours, theirs = one[start : len(one) - end], other[start : len(other) - end]
    slipped = max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1])
    if not slipped or any(map(str.isdigit, ours + theirs)):
        return False
    longer = max(one, other, key=len)
    return (
        len(longer[:start].rpartition(" ")[2] + longer[start + 1 :].partition(" ")[0]) + 1 >= _SHORTEST_WORD
    )


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
