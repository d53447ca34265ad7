"""A rule applied to raw answers. It gives a result only where no missing answer could change it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from core.columns import UNKNOWN, Bools, Coded, Ints
from core.instruments.answers import Joined, lacking, unpack
from core.instruments.instrument import Instrument
from core.instruments.item import Item
from core.instruments.rule import Condition, Level, Rule


class Truth(NamedTuple):
    """Whether something surely holds, and whether it possibly does, for each assessment."""

    surely: Bools
    possibly: Bools


class _Shared(NamedTuple):
    """An item whose raw code bears on the rule in more than one way."""

    item: Item
    codes: list[str]  # one for each way in which it can be answered
    readers: set[Condition]  # the outermost conditions that depend on it


class Judge:
    """Applies a rule, by default the instrument's own, to one column for each item."""

    def __init__(
        self, instrument: Instrument, answers: Joined | Sequence[Coded], rule: Rule | None = None
    ) -> None:
        self.instrument, self.rule = instrument, rule or instrument.protocol
        self.columns = unpack(instrument, answers) if isinstance(answers, np.ndarray) else answers
        self._judged: dict[Condition, Truth] = {}
        self._bounds: dict[str, tuple[Ints, Ints]] = {}

    def calls(self) -> Ints:
        """1, 0 or UNKNOWN for each assessment."""
        return self._settle(lambda level: level.positive)

    def levels(self) -> Ints:
        """Each assessment's level, 0 if the rule is not triggered, or UNKNOWN."""
        return self._settle(lambda level: level.level)

    def holds(self, condition: Condition) -> Truth:
        """Judged on its own."""
        if condition not in self._judged:
            counts: Ints = np.sum([truth for _, truth in self.parts(condition)], axis=0, dtype=np.int16)
            self._judged[condition] = Truth(counts[0] >= condition.at_least, counts[1] >= condition.at_least)
        return self._judged[condition]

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

    def _settle(self, value: Callable[[Level], int], shared: Sequence[_Shared] | None = None) -> Ints:
        """Conditions that share a missing answer can each be open, and yet settle the matter between them.

        So where the result is open, try each answer that such an item could have.
        """
        result = self._possible(value)
        left = result == UNKNOWN
        if shared is None:
            shared = _shared_items(self.instrument, self.rule) if left.any() else []
        for done, (item, codes, readers) in enumerate(shared, 1):
            rows = np.flatnonzero(left & lacking(self.instrument, self.columns, item))
            left[rows] = False
            for code in codes:
                if not len(rows):
                    break
                found = self._supposing(item, code, rows, readers)._settle(value, shared[done:])
                result[rows] = found if code == codes[0] else np.where(found == result[rows], found, UNKNOWN)
                rows = rows[result[rows] != UNKNOWN]
        return result

    def _supposing(self, item: Item, code: str, rows: Ints, readers: set[Condition]) -> "Judge":
        """Of these rows, had they given this answer. Only its readers need judging again."""
        columns = [Coded(column.codes, column.rows[rows]) for column in self.columns]
        columns[self.instrument.position[item.id]] = Coded([code], np.zeros_like(rows))
        judge = Judge(self.instrument, columns, self.rule)
        for condition in set(self.rule.outline) - readers:
            surely, possibly = self.holds(condition)
            judge._judged[condition] = Truth(surely[rows], possibly[rows])
        return judge

    def _possible(self, value: Callable[[Level], int]) -> Ints:
        """The value of the level reached (0 for none), or UNKNOWN where more than one is possible."""
        rule = self.rule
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

        if scale_id not in self._bounds:
            least, most = (scale.total({i: points(i, fill) for i in scale.items}) for fill in (min, max))
            self._bounds[scale_id] = least, most
        least, most = self._bounds[scale_id]
        return Truth((least >= low) & (most <= high), (most >= low) & (least <= high))


def rule_calls(instrument: Instrument, answers: Joined | Sequence[Coded], rule: Rule | None = None) -> Ints:
    """1, 0 or UNKNOWN for each assessment, by `rule` or else by the instrument's own."""
    return Judge(instrument, answers, rule).calls()


def rule_levels(instrument: Instrument, answers: Joined | Sequence[Coded]) -> Ints:
    """Each assessment's level, 0 if the rule is not triggered, or UNKNOWN."""
    return Judge(instrument, answers).levels()


def _counts(condition: Condition, item: Item, code: str) -> bool:
    """Whether an answer counts towards the condition. "" stands for a skipped item, which is absent."""
    if item.id in condition.codes:
        return code in condition.codes[item.id]
    if item.id in condition.ranges:
        low, high = condition.ranges[item.id]
        return bool(code) and low <= float(code) <= high
    return bool(code and item.is_present(code)) == (item.id in condition.of)


@lru_cache(maxsize=8)  # it is wanted at every key press
def _shared_items(instrument: Instrument, rule: Rule) -> list[_Shared]:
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

    def depends_on(condition: Condition) -> set[str]:
        names = {name for inner in condition.walk() for name in inner.items}
        names |= {item_id for scale in scales if scale.id in names for item_id in scale.items}
        return names | {other for item in instrument.items if item.id in names for other in item.skip_if}

    inputs = {condition: depends_on(condition) for condition in rule.outline}
    return [
        _Shared(item, unlike(item), {condition for condition, names in inputs.items() if item.id in names})
        for item in map(instrument.item, dict.fromkeys(shared))
    ]


def _numbers(item: Item, conditions: Sequence[Condition]) -> list[str]:
    """Each cut of a numeric item, and a number between each two."""
    whole = item.range or (0, 0)
    spans = [whole, item.present_range or whole, *(c.ranges.get(item.id, whole) for c in conditions)]
    cuts = np.unique(np.clip(spans, *whole))
    return [str(number) for number in (*cuts, *(cuts[1:] + cuts[:-1]) / 2)]
