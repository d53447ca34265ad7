"""A cohort that names nobody and dates nothing truly, yet gives the same cases."""

import secrets
from dataclasses import replace
from datetime import date

import numpy as np

from core.columns import UNKNOWN, Dates, Ints, Texts, factorize
from core.records.cases import TOP_AGE, baselines
from core.records.cohort import Cohort
from core.records.episodes import earliest, latest


def deidentified(cohort: Cohort, today: date) -> Cohort:
    """Every table keeps its rows. Pseudonyms and shifts are drawn afresh each time, and kept nowhere."""
    chance, size = np.random.default_rng(), len(cohort.clients)
    table, ended = cohort.assessments, cohort.discharges
    client, day = np.concatenate([table.client, ended.client]), np.concatenate([table.date, ended.date])
    last = latest(size, client, day)
    baseline, until = _baseline_and_end(cohort, today, earliest(size, client, day), last)
    shift = _shifts(baseline, np.fmax(last, until), np.datetime64(today), chance)
    names, assessor = factorize(table.assessor)
    numbers = chance.permutation(len(names)) + 1
    assessors = np.array([name and f"A{n}" for name, n in zip(names, numbers, strict=True)], object)
    ages = np.minimum(cohort.ages(), TOP_AGE)
    return replace(
        cohort,
        clients=replace(
            cohort.clients,
            client_id=_pseudonyms(size, chance),
            name=np.full(size, "", object),
            birth_date=np.full(size, "NaT", "M8[D]"),
        ),
        assessments=replace(
            table,
            date=table.date + shift[table.client],
            note=np.full(len(table), "", object),
            assessor=assessors[assessor],
            age=np.where(ages >= 0, ages, UNKNOWN).astype(np.int16),
        ),
        discharges=replace(ended, date=ended.date + shift[ended.client]),
        until=until + shift,
    )


def _pseudonyms(size: int, chance: np.random.Generator) -> Texts:
    """Under a prefix of this export's own, so that they match nobody's id elsewhere."""
    prefix, width = secrets.token_hex(4).upper(), len(str(size))
    return np.array([f"X{prefix}-{n:0{width}}" for n in (chance.permutation(size) + 1).tolist()], object)


def _baseline_and_end(cohort: Cohort, today: date, first: Dates, last: Dates) -> tuple[Dates, Dates]:
    """Each client's baseline, or else their first date; and an end for their records.

    The true end is a day that others know, so it would give the shift away. This one follows from the
    client's own dates, and says only whether the baseline's window had closed.
    """
    table, window = cohort.assessments, cohort.instrument.outcome.follow_up
    rows = baselines(cohort, today).row
    rows = rows[~np.isnat(table.date[rows])]
    baseline = first.copy()
    baseline[table.client[rows]] = table.date[rows]
    if window is None:
        return baseline, last
    closes = baseline + window.latest
    closed = closes <= cohort.complete_to(today)
    return baseline, np.where(closed, np.fmax(last, closes), np.fmin(last, closes - 1))


def _shifts(baseline: Dates, last: Dates, today: np.datetime64, chance: np.random.Generator) -> Ints:
    """Any number of days but 0, all as likely, that keeps the baseline's year and stays in the past."""
    year = baseline.astype("M8[Y]")
    back = year.astype("M8[D]") - baseline
    ahead = np.minimum((year + 1).astype("M8[D]") - 1 - baseline, today - last)
    low, high = (np.where(np.isnat(days), 0, days.view(np.int64)) for days in (back, ahead))
    high = np.maximum(high, 0)  # a date that a wrong clock has put in the future goes no further
    drawn = chance.integers(low, np.maximum(high, low + 1))
    return np.asarray(drawn + ((drawn >= 0) & (high > 0)))
