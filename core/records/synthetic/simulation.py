"""Seeded synthetic histories: irregular visits, hospital stays, discharges, deaths and readmissions.

Hidden traits drive both the answers and what follows, which is what correlates them. No outcome is given:
the rule derives each one.
"""

from dataclasses import dataclass, replace
from datetime import date

import msgspec
import numpy as np

import resources
from core.columns import Bools, Coded, Columns, Dates, Floats, Ints
from core.errors import UserError
from core.instruments.answers import pack
from core.instruments.instrument import Instrument, Item, rai_hc
from core.numbers import plain
from core.records.cohort import AssessmentFacts, Assessments, Clients, Cohort, Discharges

SEED = 2007
MAX_CLIENTS = 1_000_000
# Shares of the clients.
REGIONS = {
    "Central": 0.22,
    "East": 0.17,
    "North": 0.14,
    "West": 0.13,
    "South": 0.11,
    "Lakes": 0.10,
    "Coast": 0.08,
    "Hills": 0.05,
}
REGION_NAMES = np.array([f"Synthetic {name}" for name in REGIONS], object)
_ASSESSORS = 3  # in each region
_VISITS = 6
_NEVER = 10**6  # days


@dataclass(frozen=True, eq=False)
class _Traits(Columns):
    dependence: Floats
    confusion: Floats
    upheaval: Floats  # an illness or a fall of late, from which people recover
    outlook: Floats


class _Leaning(msgspec.Struct, forbid_unknown_fields=True):
    """A line of `resources/simulation.toml`."""

    dependence: float = 0
    confusion: float = 0
    upheaval: float = 0
    outlook: float = 0
    onset: float = 0
    cuts: tuple[float, ...] = (-0.4, 0, 0.3, 0.7, 1.1, 1.5)


def simulate(
    clients: int,
    seed: int = SEED,
    *,
    instrument: Instrument | None = None,
    until: date = date(2025, 12, 31),
    years: float = 5,
) -> Cohort:
    """An extract that ends on `until`, of clients admitted evenly over the years before it.

    Three to six assessments are planned for each. A discharge, a death or the extract's end can come first.
    """
    if not 1 <= clients <= MAX_CLIENTS:
        raise UserError(f"Synthetic histories are of 1 to {MAX_CLIENTS:,} clients.")
    instrument, random = instrument or rai_hc(), np.random.default_rng(seed)
    region = random.choice(len(REGIONS), clients, p=list(REGIONS.values()))
    frailty = random.normal(size=clients) + np.linspace(-0.2, 0.2, len(REGIONS))[region]
    age = np.clip(79 + 2 * frailty + 9 * random.normal(size=clients), 40, 104)
    confusion = 0.5 * frailty + 0.85 * random.normal(size=clients)
    upheaval = random.normal(size=clients)
    outlook = 0.25 * upheaval - 0.3 * confusion + 0.9 * random.normal(size=clients)
    promise = 0.55 * outlook + 0.35 * upheaval - 0.2 * confusion - 0.025 * (age - 79)
    promise += 0.6 * random.normal(size=clients)
    followed = random.integers(round(years * 365), size=clients)
    first_day = np.datetime64(until) - followed

    visits, leavings = _course(random, frailty, promise)
    client, visit = np.nonzero(visits <= followed[:, None])
    day = visits[client, visit]
    # Most gains come early, and the slow decline goes on beneath them.
    gain, recovered = 0.9 * np.maximum(promise - 0.1, 0) - 0.12, 1 - np.exp(-day / 80)
    traits = _Traits(
        dependence=0.65 + 0.9 * frailty[client] - gain[client] * recovered + 0.12 * day / 365,
        confusion=confusion[client] + 0.1 * day / 365,
        upheaval=np.where(visit == 0, upheaval[client], random.normal(-0.5, 0.9, len(day))),
        outlook=outlook[client] - 0.5 * recovered,
    )
    assessors = np.array([f"Assessor {n + 1:02}" for n in range(len(REGIONS) * _ASSESSORS)], object)
    assessor = region * _ASSESSORS + random.integers(_ASSESSORS, size=clients)
    facts = replace(
        AssessmentFacts.blank(len(day)),
        region=REGION_NAMES[region[client]],
        date=first_day[client] + day,
        assessor=assessors[assessor[client]],
    )
    packed = pack(instrument, _answers(instrument, random, traits, client))
    assessments = Assessments(**vars(packed), **vars(facts), client=client)
    days = np.column_stack([days for _, days in leavings])
    leaver, how = np.nonzero(days <= followed[:, None])
    discharges = Discharges(
        leaver, first_day[leaver] + days[leaver, how], np.array([name for name, _ in leavings], object)[how]
    )
    people = unnamed_clients(random, first_day, age)
    return Cohort(instrument, people, assessments, discharges, synthetic=True).ending(until)


def unnamed_clients(random: np.random.Generator, day: Dates, age: Floats) -> Clients:
    """Each is of this age on this day."""
    return Clients(
        client_id=np.array([f"SYN{number:06}" for number in range(1, len(age) + 1)], object),
        name=np.full(len(age), "", object),
        birth_date=day - (age * 365.25).astype(int),
        sex=np.array(["F", "M"], object)[(random.random(len(age)) > 0.66).astype(int)],
    )


def _course(
    random: np.random.Generator, frailty: Floats, promise: Floats
) -> tuple[Ints, list[tuple[str, Ints]]]:
    """Days from the first assessment: of each client's visits, and by disposition of their discharges."""
    size = len(frailty)

    def sometime(typical: float, risk: Floats, spread: float = 1.0) -> Ints:
        return 1 + (typical * np.exp(spread * random.normal(size=size) - risk)).astype(np.int64)

    def unless(barred: Bools, days: Ints) -> Ints:
        return np.where(barred, _NEVER, days)

    gaps = random.integers(45, 215, (size, _VISITS))
    gaps[:, 0] = 0
    visits = unless(np.arange(_VISITS) >= random.integers(3, _VISITS + 1, (size, 1)), gaps.cumsum(axis=1))
    last = np.where(visits < _NEVER, visits, 0).max(axis=1)

    died = sometime(2_200, 0.35 * frailty - 0.3 * promise, 1.25)
    placed = sometime(1_900, 0.45 * frailty - 0.3 * promise, 1.15)
    # Nobody stays for ever: some months after their last visit, those who remain leave too.
    lingering = random.integers(120, 420, size)
    leaving = np.minimum(sometime(1_300, 0.9 * promise - 0.3 * frailty), last + lingering)
    went_home = random.logistic(size=size) < 1.5 * promise + np.where(leaving < last, 1.5, -0.2)
    stop = np.minimum(died, placed)
    leaving = unless(leaving >= stop, leaving)
    back = unless(random.random(size) > 0.4, leaving + random.integers(20, 240, size))
    away = (visits > leaving[:, None]) & (visits <= back[:, None])
    visits = unless(away | (visits >= stop[:, None]), visits)
    # The first visit to be missed becomes the readmission.
    returning = np.flatnonzero(away.any(axis=1) & (back < stop))
    visits[returning, away[returning].argmax(axis=1)] = back[returning]
    readmitted = np.count_nonzero((visits > leaving[:, None]) & (visits < _NEVER), axis=1) > 0
    leaving_again = unless(~readmitted, np.maximum(last, back) + lingering)
    leaving_again = unless(leaving_again >= stop, leaving_again)
    # Long after a discharge, a clinic no longer hears.
    unheard = np.where(readmitted, leaving_again, leaving) + 200
    hospital = sometime(900, 0.3 * frailty)
    return visits, [
        ("hospital", unless(hospital >= np.minimum(leaving, stop), hospital)),
        ("home", unless(~went_home, leaving)),
        ("other", unless(went_home, leaving)),
        ("other", leaving_again),
        ("long_term_care", unless(placed >= np.minimum(died, unheard), placed)),
        ("died", unless(died >= np.minimum(placed + 200, unheard), died)),
    ]


def _answers(
    instrument: Instrument, random: np.random.Generator, traits: _Traits, client: Ints
) -> list[Coded]:
    known = msgspec.toml.decode((resources.FOLDER / "simulation.toml").read_bytes(), type=dict[str, _Leaning])
    columns = []
    for item in instrument.items:
        low, high = item.range or (0, 0)
        codes = list(item.codes) or [plain(round(value, 1)) for value in np.linspace(low, high, 7)]
        leaning = known.get(item.id) or _guess(instrument, item, random)
        # A client's own way with an item lasts from visit to visit.
        level = 0.55 * random.standard_normal(client[-1] + 1, np.float32)[client] - leaning.onset
        level += 0.08 * random.standard_normal(len(client), np.float32)
        for name, trait in vars(traits).items():
            if weight := getattr(leaning, name):
                level += weight * trait
        columns.append(Coded(codes, np.digitize(level, leaning.cuts[: len(codes) - 1]).astype(np.int8)))
    return columns


def _guess(instrument: Instrument, item: Item, random: np.random.Generator) -> _Leaning:
    """An item of the scale follows dependence, and any other a little of every trait."""
    scale = instrument.scale
    if scale and item.id in scale.items:
        points = instrument.points(scale, item.id)
        cuts = tuple(np.linspace(-1, 1.5, len(points) - 1))
        return _Leaning(dependence=1 if scale.gain(points[0], points[-1]) < 0 else -1, cuts=cuts)
    confusion, upheaval, outlook = random.normal(0, 0.3, 3)
    return _Leaning(0.2, confusion, upheaval, outlook, onset=random.uniform(0.3, 1))
