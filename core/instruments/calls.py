"""A rule applied to raw answers. It gives a result only where no missing answer could change it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from core.columns import UNKNOWN, Bools, Ints
from core.instruments.answers import Coded, Joined, lacking, unpack
from core.instruments.instrument import Instrument
from core.instruments.item import Item
from core.instruments.rule import Condition, Level, Rule


class Truth(NamedTuple):
    """Whether something surely holds, and whether it possibly does, for each assessment."""

    surely: Bools
    possibly: Bools


@dataclass(frozen=True)
class Judge:
    """Judges each condition on its own, on one column for each item."""

    instrument: Instrument
    columns: Sequence[Coded]

    def holds(self, condition: Condition) -> Truth:
        parts = [truth for _, truth in self.parts(condition)]
        counts: Ints = np.sum(parts, axis=0, dtype=np.int16)
        return Truth(counts[0] >= condition.at_least, counts[1] >= condition.at_least)

    def parts(self, condition: Condition) -> Iterator[tuple[str | Condition, Truth]]:
        """Each item's or scale's id, and each inner condition, with whether it counts."""
        for name in condition.items:
            if name in self.instrument.scale_by_id:
                yield name, self._within(name, *condition.ranges[name])
                continue
            item, column = self.instrument.item(name), self.columns[self.instrument.position[name]]
            open_ = lacking(self.instrument, self.columns, item)
            counts = column.among([code for code in column.codes if _counts(condition, item, code)])
            yield name, Truth(counts & ~open_, counts | open_)
        for inner in condition.conditions:
            yield inner, self.holds(inner)

    def possible(self, rule: Rule, value: Callable[[Level], int]) -> Ints:
        """The value of the level reached (0 for none), or UNKNOWN where more than one is possible."""
        excluded = [Truth(~truth.possibly, ~truth.surely) for truth in map(self.holds, rule.exclusions)]
        triggered = self._all([*excluded, *map(self.holds, rule.conditions)])
        chances, undecided = [(0, ~triggered.surely)], triggered.possibly
        for level in rule.levels or [Level(level=1, label=rule.name, positive=True)]:
            reached = self._all(list(map(self.holds, level.conditions)))
            chances.append((value(level), undecided & reached.possibly))
            undecided = undecided & ~reached.surely
        chances.append((0, undecided))
        least = reduce(np.minimum, (np.where(chance, np.int8(v), np.int8(127)) for v, chance in chances))
        most = reduce(np.maximum, (chance * np.int8(v) for v, chance in chances))
        return np.where(least == most, most, np.int8(UNKNOWN))

    def _all(self, truths: Sequence[Truth]) -> Truth:
        always = np.ones(len(self.columns[0].rows), bool)
        surely = reduce(np.logical_and, (truth.surely for truth in truths), always)
        return Truth(surely, reduce(np.logical_and, (truth.possibly for truth in truths), always))

    def _within(self, scale_id: str, low: float, high: float) -> Truth:
        scale = self.instrument.scale_by_id[scale_id]

        def points(item_id: str, fill: Callable[[list[int]], int]) -> Ints:
            codes, rows = self.columns[self.instrument.position[item_id]]
            missing = fill(self.instrument.points(scale, item_id))
            return np.array([scale.points.get(code, missing) for code in codes], np.int16).take(rows)

        least, most = (scale.total({i: points(i, fill) for i in scale.items}) for fill in (min, max))
        return Truth((least >= low) & (most <= high), (most >= low) & (least <= high))


def rule_calls(instrument: Instrument, answers: Joined | Sequence[Coded], rule: Rule | None = None) -> Ints:
    """1, 0 or UNKNOWN for each assessment, by `rule` or else by the instrument's own."""
    return _decide(instrument, answers, rule or instrument.protocol, lambda level: level.positive)


def rule_levels(instrument: Instrument, answers: Joined | Sequence[Coded]) -> Ints:
    """Each assessment's level, 0 if the rule is not triggered, or UNKNOWN."""
    return _decide(instrument, answers, instrument.protocol, lambda level: level.level)


def _counts(condition: Condition, item: Item, code: str) -> bool:
    """Whether an answer counts towards the condition. "" stands for a skipped item, which is absent."""
    if item.id in condition.codes:
        return code in condition.codes[item.id]
    if item.id in condition.ranges:
        low, high = condition.ranges[item.id]
        return bool(code) and low <= float(code) <= high
    return bool(code and item.is_present(code)) == (item.id in condition.of)


def _decide(
    instrument: Instrument, answers: Joined | Sequence[Coded], rule: Rule, value: Callable[[Level], int]
) -> Ints:
    """Conditions that share a missing answer can each be open, and yet settle the matter between them.

    So where the result is open, try each answer that such an item could have.
    """

    def settle(columns: Sequence[Coded], shared: Sequence[tuple[Item, list[str]]]) -> Ints:
        result = Judge(instrument, columns).possible(rule, value)
        left = result == UNKNOWN
        for done, (item, codes) in enumerate(shared, 1):
            rows = np.flatnonzero(left & lacking(instrument, columns, item))
            left[rows] = False
            for code in codes:
                if not len(rows):
                    break
                trial = [Coded(column.codes, column.rows[rows]) for column in columns]
                trial[instrument.position[item.id]] = Coded([code], np.zeros_like(rows))
                found = settle(trial, shared[done:])
                result[rows] = found if code == codes[0] else np.where(found == result[rows], found, UNKNOWN)
                rows = rows[result[rows] != UNKNOWN]
        return result

    columns = unpack(instrument, answers) if isinstance(answers, np.ndarray) else answers
    return settle(columns, _shared_items(instrument, rule))


def _shared_items(instrument: Instrument, rule: Rule) -> list[tuple[Item, list[str]]]:
    """The items whose raw codes bear on the rule in more than one way, each with its unlike answers."""
    conditions = list(rule.walk())
    raw = [name for condition in conditions for name in (*condition.codes, *condition.ranges)]
    if not (raw or rule.levels or rule.exclusions or any(c.conditions for c in conditions)):
        return []  # a plain list of conditions on present and absent is judged a condition at a time
    reads = Counter(name for condition in conditions for name in condition.items)
    scales = [scale for name, scale in instrument.scale_by_id.items() if name in reads]
    # An item that can spare others comes first, so that those are not tried where they are skipped.
    spares = [(other, codes) for i in instrument.items if i.id in reads for other, codes in i.skip_if.items()]
    shared = [*(other for other, _ in spares), *(item_id for scale in scales for item_id in scale.items)]
    shared += [name for name, times in reads.items() if times > 1 and name in instrument.position]

    def unlike(item: Item) -> list[str]:
        def effect(code: str) -> tuple[int | None, ...]:
            return (
                *(_counts(condition, item, code) for condition in conditions if item.id in condition.items),
                *(scale.points[code] for scale in scales if item.id in scale.items),
                *(code in codes for other, codes in spares if other == item.id),
            )

        return list({effect(code): code for code in item.codes or _numbers(item, conditions)}.values())

    return [(item, unlike(item)) for item in map(instrument.item, dict.fromkeys(shared))]


def _numbers(item: Item, conditions: Sequence[Condition]) -> list[str]:
    """Each cut of a numeric item, and a number between each two."""
    whole = item.range or (0, 0)
    spans = [whole, item.present_range or whole, *(c.ranges.get(item.id, whole) for c in conditions)]
    cuts = np.unique(np.clip(spans, *whole))
    return [str(number) for number in (*cuts, *(cuts[1:] + cuts[:-1]) / 2)]
