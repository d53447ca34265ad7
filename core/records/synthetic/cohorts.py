"""Seeded synthetic cohorts. They have the paper's size and base rate, and are not tuned to its results."""

from dataclasses import replace
from datetime import date

import numpy as np

from core.columns import UNKNOWN, Bools, Coded, Floats, Ints
from core.errors import UserError
from core.instruments.answers import pack
from core.instruments.instrument import Instrument, rai_hc
from core.records.cases import select_cases
from core.records.cohort import AssessmentFacts, Assessments, Cohort, Discharges
from core.records.episodes import opens_episode
from core.records.outcomes import derive_outcomes
from core.records.synthetic.simulation import REGION_NAMES, REGIONS, SEED, simulate, unnamed_clients

DEMO_ROWS = 24_724
DEMO_POSITIVE = 6_567
MAX_ROWS = 5_000_000
_FIRST_DAY, _DAYS = np.datetime64("2021-01-01"), 3 * 365


def demo_histories(instrument: Instrument, today: date) -> Cohort:
    """Eight years up to today. It keeps the paper's numbers of cases, and a third of the other clients."""
    cohort = simulate(34_500, instrument=instrument, until=today, years=8)
    cohort = replace(cohort, assessments=cohort.assessments.take(_worth_keeping(cohort, today)))
    cases, kept = select_cases(cohort, today).cases, np.arange(len(cohort.clients)) % 3 == 0
    kept[cases.client] = True
    for outcome, wanted in ((True, DEMO_POSITIVE), (False, DEMO_ROWS - DEMO_POSITIVE)):
        kept[np.sort(cases.client[cases.outcome == outcome])[wanted:]] = False
    return cohort.of(kept)


def _worth_keeping(cohort: Cohort, today: date) -> Bools:
    """Visits of long ago that decide nothing would only make the demo slower to build."""
    table, kept = cohort.assessments, opens_episode(cohort)
    follow_up = derive_outcomes(cohort, today).follow_up[kept]
    kept[follow_up[follow_up != UNKNOWN]] = True
    return np.asarray(kept | (table.date > np.datetime64(today) - 2 * 365))


def synthetic_cohort(rows: int = DEMO_ROWS, seed: int = SEED) -> Cohort:
    """One assessment for each client, with the outcome given outright."""
    if not 1 <= rows <= MAX_ROWS:
        raise UserError(f"A synthetic cohort has from 1 to {MAX_ROWS:,} rows.")
    instrument, random = rai_hc(), np.random.default_rng(seed)
    region = random.choice(len(REGIONS), rows, p=list(REGIONS.values()))

    # Hidden traits drive both the answers and the outcome, which is what correlates them.
    frailty = random.normal(size=rows) + np.linspace(-0.2, 0.2, len(REGIONS))[region]
    confusion = 0.5 * frailty + 0.85 * random.normal(size=rows)
    recent_change = random.normal(size=rows)
    outlook = 0.25 * recent_change - 0.3 * confusion + 0.9 * random.normal(size=rows)
    promise = (
        0.9 * outlook + 0.6 * recent_change - 0.4 * confusion + 0.2 * frailty + random.logistic(size=rows)
    )
    outcome = np.zeros(rows, np.int8)
    outcome[np.argsort(-promise)[: round(rows * DEMO_POSITIVE / DEMO_ROWS)]] = 1

    packed = pack(instrument, _answers(instrument, random, frailty, confusion, recent_change, outlook))
    day = _FIRST_DAY + random.integers(_DAYS, size=rows)
    age = np.clip(79 + 2 * frailty + 9 * random.normal(size=rows), 40, 104)
    clients = unnamed_clients(random, day, age)
    facts = replace(AssessmentFacts.blank(rows), region=REGION_NAMES[region], date=day, outcome=outcome)
    assessments = Assessments(**vars(packed), **vars(facts), client=np.arange(rows))
    discharges = Discharges(np.zeros(0, int), np.zeros(0, "M8[D]"), np.zeros(0, object))
    return Cohort(instrument, clients, assessments, discharges, synthetic=True)


def _answers(
    instrument: Instrument,
    random: np.random.Generator,
    frailty: Floats,
    confusion: Floats,
    recent_change: Floats,
    outlook: Floats,
) -> list[Coded]:
    def noisy(trait: Floats, noise: float) -> Floats:
        return trait + noise * random.normal(size=len(trait))

    def daily_activity(lost_at: float) -> Ints:
        level = np.digitize(noisy(frailty, 0.55) - lost_at, [-0.4, 0, 0.3, 0.7, 1.1, 1.5])
        did_not_occur = (level >= 2) & (random.random(len(level)) < 0.04)
        return np.where(did_not_occur, 7, level)

    def yes(trait: Floats, above: float) -> Ints:
        return (noisy(trait, 0.9) > above).astype(int)

    # In the order in which they are lost: bathing first, eating last.
    onsets = (-0.6, 0.0, 0.3, 0.6, 0.8, 1.1, 1.2, 1.4, 1.8, 2.0)
    activities = ("h2j", "h2d", "h2f", "h2e", "h2i", "h2h", "h2b", "h2c", "h2a", "h2g")
    levels = {item: daily_activity(onset) for item, onset in zip(activities, onsets, strict=True)}
    levels |= {
        "c3": np.digitize(noisy(confusion, 0.4), [0.3, 0.9, 1.4, 2.1]),
        "p6": np.where(yes(recent_change + 0.2 * frailty, 0.7), 2, yes(outlook, 1.6)),
        "h3": yes(recent_change + 0.3 * frailty, 0.5),
        "k8b": yes(0.5 * recent_change + 0.4 * confusion, 0.6),
        "k8c": yes(0.5 * recent_change, 1.3),
        "k8d": yes(0.6 * recent_change, 0.9),
        "h7a": yes(1.3 * outlook, 1.2),
        "h7b": yes(1.3 * outlook, 1.8),
        "h7c": yes(1.3 * outlook, 1.9),
    }
    return [Coded(list(item.codes), levels[item.id].astype(np.int8)) for item in instrument.items]
