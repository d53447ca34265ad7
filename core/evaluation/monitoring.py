"""Whether outcomes and case mix are still what the estimates expect."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from core.columns import Bits
from core.evaluation.folding import Group
from core.evaluation.groups import NOT_RECORDED, Grouping
from core.evaluation.intake import Mix
from core.evaluation.publishing import votes_without_their_own
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.prediction.reference import Reference
from core.progress import Progress, quiet
from core.records.cases import Cases
from core.stats.intervals import Estimate, Z, proportion
from core.stats.variation import Variation, departs, differ, random_effects

_YEAR = np.timedelta64(365, "D")
_FEWEST_RECENT, _MOST_RECENT = 200, 5_000
_FEWEST_NEW = 100
_ALIKE = 1.15  # a ratio of odds well within the one that raises the alarm
_ODD_ITEM = 4  # standard errors: high, because every item of every assessor is tried
_ODD_GAP = 0.1


@dataclass(frozen=True)
class Drift:
    """The latest clients with an outcome did not fare as the reference in use expects."""

    first: date
    last: date
    observed: float
    expected: float
    start: date | None  # from when clients are like the latest; None if all of them are


@dataclass(frozen=True)
class OddItem:
    place: int  # among the instrument's predictors
    theirs: float
    others: float


def drift(reference: Reference, cases: Cases, keys: Bits, progress: Progress = quiet) -> Drift | None:
    """Tries the reference on the last year of cases, or on the last 200 if that is more."""
    days = np.sort(cases.date[~np.isnat(cases.date)])
    if not len(days):
        return None
    first = min(days[-1] - _YEAR, days[-_FEWEST_RECENT:][0]).clip(days[0])
    rows = np.flatnonzero(cases.date >= first)[:_MOST_RECENT]  # their order is shuffled, so a fair sample
    votes = votes_without_their_own(reference, cases.take(rows), keys[rows], progress)
    outcome = cases.outcome[rows][votes.voters > 0]
    if not len(outcome):
        return None
    observed, expected = float(outcome.mean()), float(np.nanmean(votes.probability))
    if not departs(int(outcome.sum()), len(outcome), expected + _measured_gap(reference)):
        return None
    start = first
    while start > days[0] and not differ(cases.outcome[cases.date >= start - _YEAR].mean(), observed, _ALIKE):
        start -= _YEAR
    since = start.item() if start > days[0] else None
    return Drift(first.item(), days[-1].item(), observed, expected, since)


def observed_over_expected(row: GroupResult, method: str) -> Estimate:
    """With Wilson's interval for the observed share."""
    expected = row.expected[method] / row.clients
    found = proportion(row.positives, row.clients if expected else 0)
    if found.value is None or found.low is None or found.high is None:
        return found
    return Estimate(found.value / expected, found.low / expected, found.high / expected)


def gap(row: GroupResult, method: str) -> float:
    """The share observed less the share expected."""
    return (row.positives - row.expected[method]) / row.clients


def common_gap(run: Run, grouping: Grouping, method: str) -> float:
    """The gap that everyone shows is the method's own bias, and marks no group out.

    In a test on later years it may be just what time has done, so there the years get no such allowance.
    """
    return 0 if grouping == "year" and run.settings.test_from else gap(run.pooled, method)


def unexpected(run: Run, grouping: Grouping, method: str) -> list[GroupResult]:
    common, rows = common_gap(run, grouping, method), run.tables.get(grouping, ())
    return [r for r in rows if departs(r.positives, r.clients, r.expected[method] / r.clients + common)]


def dated(years: Sequence[Group]) -> list[Group]:
    return [year for year in years if year.label != NOT_RECORDED]


def intake_years(run: Run) -> list[Mix]:
    """Less a year that has only just begun."""
    years = dated(run.intake["year"].groups) if "year" in run.intake else []
    return years[:-1] if len(years) > 2 and years[-1].clients < _FEWEST_NEW <= years[-2].clients else years


def unusual_mix(groups: Sequence[Mix], method: str) -> list[Mix]:
    """Those whose share called positive departs from everyone's."""
    overall = sum(group.called[method] for group in groups) / sum(group.clients for group in groups)
    return [g for g in groups if g.label != NOT_RECORDED and departs(g.called[method], g.clients, overall)]


def odd_item(group: Mix, everyone: Mix) -> OddItem | None:
    """The item that a group records most unlike the rest, if that is beyond chance."""
    if not (rest := everyone.clients - group.clients):
        return None
    theirs, overall = np.divide(group.items, group.clients), np.divide(everyone.items, everyone.clients)
    others = np.subtract(everyone.items, group.items) / rest
    # On the arcsine scale, where a rare item varies no more than a common one.
    distance = 2 * np.abs(np.arcsin(np.sqrt(theirs)) - np.arcsin(np.sqrt(overall)))
    place = int(distance.argmax())
    beyond = distance[place] * math.sqrt(group.clients) > _ODD_ITEM and abs(theirs - others)[place] > _ODD_GAP
    return OddItem(place, float(theirs[place]), float(others[place])) if beyond else None


def auc_between_regions(run: Run, method: str) -> Variation | None:
    """On the logit scale."""
    areas = (row.auc[method] for row in _judged(run) if method in row.auc)
    kept = [(a.value, a.error) for a in areas if a.value and a.error]
    values, variances = [math.log(a / (1 - a)) for a, _ in kept], [(e / (a * (1 - a))) ** 2 for a, e in kept]
    return random_effects(values, variances, lambda logit: 1 / (1 + math.exp(-logit)))


def ratio_between_regions(run: Run, ratio: Callable[[GroupResult], Estimate]) -> Variation | None:
    """On the log scale, with each region's variance taken from the width of its interval."""
    found = map(ratio, _judged(run))
    kept = [(r.value, r.high / r.low) for r in found if r.value and r.low and r.high and r.high < math.inf]
    variances = [(math.log(width) / (2 * Z)) ** 2 for _, width in kept]
    return random_effects([math.log(value) for value, _ in kept], variances, math.exp)


def _measured_gap(reference: Reference) -> float:
    """Its estimates were this far below the outcomes from the start, which no later run would mend."""
    if (scores := reference.scores) is None:
        return 0
    clients = np.add(scores.positive, scores.negative)
    return float((sum(scores.positive) - clients @ np.array(scores.estimates)) / clients.sum())


def _judged(run: Run) -> Iterator[GroupResult]:
    return (row for row in run.tables["region"] if not row.too_small)
