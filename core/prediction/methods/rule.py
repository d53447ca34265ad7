"""A search for a short rule of the CAP's own form: a few "at least n of these" conditions that must all hold.

It is a tabu search. Each step adds one item to a condition or takes one out, and resets that condition's n.
The best step is taken even if it makes the rule worse, and its item must then stay as it is for a while.
The search sees two thirds of the cases, and its rule replaces the current one only by winning on the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.columns import Bools, Floats, Ints
from core.instruments.instrument import Condition, Instrument, Rule
from core.prediction.methods.base import Method, Training
from core.prediction.methods.learned import FoundRule
from core.prediction.methods.paper import RuleModel
from core.prediction.points.learning import learn_points
from core.prediction.points.variables import Variable
from core.progress import Progress, part, steps
from core.records.matching.hashing import digest, scramble
from core.stats.confusion import Confusion

MAX_CONDITIONS = 3
MAX_ITEMS = 8  # in one condition; no item is in two
_START_SIZES = (0, 4, 6, 8)
_STEPS = 20
_TABU_STEPS = 3
_ITEM_COST = 0.25  # over √cases: what an item must add to the merit to be worth reading
_SHORTFALL_COST = 4
_CLEAR_WIN = 1.645  # standard errors: one time in twenty, luck does as well
_SIGNS = np.array([0, 1, -1])  # an item is left out, counts when present, or counts when absent


@dataclass(frozen=True, eq=False)
class _Draft:
    signs: Ints  # a row for each condition and a column for each item
    at_least: Ints  # 0 for a condition with no items, which always holds

    def changed(self, condition: int, item: int, sign: int, at_least: int) -> "_Draft":
        draft = _Draft(self.signs.copy(), self.at_least.copy())
        draft.signs[condition, item], draft.at_least[condition] = sign, at_least
        return draft

    def as_rule(self, instrument: Instrument) -> Rule:
        conditions: list[Condition] = []
        for signs, at_least in zip(self.signs, self.at_least.tolist(), strict=True):
            of, of_absent = (
                tuple(instrument.predictors[n].id for n in np.flatnonzero(signs == s)) for s in (1, -1)
            )
            if at_least:
                label = str(len(conditions) + 1)  # `app.text.prediction.learned` words it
                conditions.append(Condition(label=label, at_least=at_least, of=of, of_absent=of_absent))
        return Rule(name=RULE.name, conditions=tuple(conditions))


class _Search:
    def __init__(self, training: Training, current: Confusion) -> None:
        pattern, first, same = np.unique(training.pattern, return_index=True, return_inverse=True)
        # Floats for speed. All counts are whole and under 2**24, so they are exact.
        self.present = training.take(first).reader.levels(_items(training)).T.astype(np.float32, order="C")
        sides = (training.outcome, ~training.outcome)
        self.cases = np.array([np.bincount(same[side], minlength=len(pattern)) for side in sides], np.float32)
        self.current = current
        self.item_cost = _ITEM_COST / current.total**0.5

    def best(self, starts: list[_Draft], progress: Progress) -> _Draft | None:
        """None if no rule was found that has more merit than the current one."""
        best, most = None, float(self._merit(np.array([self.current.tp, self.current.fp], float)))
        for start, step in zip(starts, steps(progress, len(starts)), strict=True):
            for draft, merit in self._walk(start, step):
                if merit > most + 1e-9 and draft.signs.any():
                    best, most = draft, merit
        return best

    def _walk(self, draft: _Draft, progress: Progress) -> Iterator[tuple[_Draft, float]]:
        free_from = np.zeros(self.present.shape[1], int)
        for step in range(_STEPS):
            progress(step / _STEPS)
            counts = (draft.signs.astype(np.float32) @ self.present.T).astype(np.int8)
            counts += (draft.signs < 0).sum(axis=1, keepdims=True, dtype=np.int8)
            merits = np.array([self._moves(draft, counts, n) for n in range(MAX_CONDITIONS)])
            merits[..., free_from > step] = -np.inf
            if merits.max() == -np.inf:
                continue
            condition, sign, at_least, item = map(int, np.unravel_index(merits.argmax(), merits.shape))
            draft = draft.changed(condition, item, _SIGNS[sign], at_least)
            free_from[item] = step + 1 + _TABU_STEPS
            yield draft, merits.max()

    def _moves(self, draft: _Draft, counts: NDArray[np.int8], condition: int) -> Floats:
        """The merit of each change to one condition, by new sign, new n and item; −∞ if it is not allowed."""
        signs, levels = draft.signs[condition], np.arange(MAX_ITEMS + 1)[:, None]
        others_hold = np.delete(counts >= draft.at_least[:, None], condition, axis=0).all(axis=0)
        # By outcome, count and item: the cases that are left to this condition, and those with the item.
        at_count = self.cases[:, None] * ((counts[condition] == levels.astype(np.int8)) & others_hold)
        having = (at_count.reshape(-1, len(self.present)) @ self.present).reshape(2, len(levels), -1)
        everyone = at_count.sum(axis=2, keepdims=True)
        lacking, firing = everyone - having, everyone[:, ::-1].cumsum(axis=1)[:, ::-1]

        # Taking an item out drops some who just reached n; adding one lifts some who were one short.
        dropped = firing - np.where(signs > 0, having, lacking)
        lifted = (firing + np.roll(side, 1, axis=1) for side in (having, lacking))
        merit = self._merit(np.stack([dropped, *lifted], axis=1).astype(float))

        change = np.where(_SIGNS, 1, -1)[:, None, None]
        size = np.count_nonzero(signs) + change
        allowed = np.where(change > 0, ~draft.signs.any(axis=0), signs != 0)
        allowed = allowed & (size <= MAX_ITEMS) & (levels <= size) & (levels >= np.minimum(size, 1))
        return np.where(allowed, merit - self.item_cost * (np.count_nonzero(draft.signs) + change), -np.inf)

    def _merit(self, fired: Floats) -> Floats:
        """From tp and fp: sensitivity + specificity − 1, less for each DLR that trails the current rule's."""
        current = self.current
        hits, alarms = fired[0] / current.positives, fired[1] / current.negatives
        old_hits, old_alarms = current.tp / current.positives, current.fp / current.negatives
        # The DLRs are compared by cross-multiplying, which stays defined where a cell is zero.
        positive_lead = hits * old_alarms - old_hits * alarms
        negative_lead = (1 - old_hits) * (1 - alarms) - (1 - hits) * (1 - old_alarms)
        shortfall = np.minimum(positive_lead, 0) + np.minimum(negative_lead, 0)
        return np.asarray(hits - alarms + _SHORTFALL_COST * shortfall)


def _starts(training: Training, progress: Progress) -> list[_Draft]:
    """Counts of the most telling items. One step at a time, the search would seldom reach a long count."""
    items = _items(training)
    points, _, _ = learn_points(
        items, training.reader.levels(items), training.outcome, combine=False, progress=progress
    )
    slopes = np.array([term.points[1] - term.points[0] for term in points.terms])
    starts = []
    for size in _START_SIZES:
        signs, at_least = np.zeros((MAX_CONDITIONS, len(slopes)), int), np.zeros(MAX_CONDITIONS, int)
        heaviest = np.argsort(-abs(slopes), kind="stable")[:size]
        signs[0, heaviest] = np.sign(slopes[heaviest])
        at_least[0] = (np.count_nonzero(signs) + 1) // 2
        starts.append(_Draft(signs, at_least))
    return starts


def _items(training: Training) -> list[Variable]:
    return [Variable("present", bit) for bit in range(len(training.instrument.predictors))]


def _wins(found: Bools, current: Bools, outcome: Bools) -> bool:
    """Whether the found rule's sensitivity + specificity is clearly the higher, on the same cases."""
    lead = found.astype(int) - current
    hits, alarms = lead[outcome], lead[~outcome]
    if not (len(hits) and len(alarms)):
        return False
    error = np.sqrt((hits**2).sum() / len(hits) ** 2 + (alarms**2).sum() / len(alarms) ** 2)
    return bool(hits.mean() - alarms.mean() > _CLEAR_WIN * error)


def _fit(training: Training, progress: Progress) -> RuleModel:
    instrument = training.instrument

    def calls(rule: Rule, cases: Training) -> Bools:
        return RuleModel(instrument, rule).predict(cases.features).call

    # Shuffled from an order that the cases themselves give, so that the order of the rows does not matter.
    order = np.lexsort((training.outcome, digest(training.features.answers)))
    order = order[np.argsort(scramble(np.arange(len(order), dtype=np.uint64) + np.uint64(training.seed + 1)))]
    unseen, seen = (training.take(rows) for rows in np.split(order, [len(order) // 3]))
    record, rule = Confusion.of(calls(instrument.protocol, seen), seen.outcome), instrument.protocol
    if record.positives and record.negatives:
        starts = _starts(seen, part(progress, 0, 0.1))
        if draft := _Search(seen, record).best(starts, part(progress, 0.1, 1)):
            rule = draft.as_rule(instrument)
    found, current = calls(rule, unseen), calls(instrument.protocol, unseen)
    if not _wins(found, current, unseen.outcome):
        rule, found = instrument.protocol, current
    tables = Confusion.of(found, unseen.outcome), Confusion.of(current, unseen.outcome)
    return RuleModel(instrument, rule, FoundRule(rule, *tables, held_out=True))


RULE = Method("rule", _fit)
