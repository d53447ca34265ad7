"""The CAP, in three states: it fires, it cannot fire, or the answers so far leave it open."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from core.columns import UNKNOWN, Bits, Ints
from core.instruments.answers import Pattern
from core.instruments.instrument import Condition, Instrument, Rule


@dataclass(frozen=True)
class ConditionResult:
    label: str
    met: bool | None  # None while unanswered items could still decide it
    at_least: int
    counting: tuple[str, ...]  # ids of the answered items that count towards it
    unanswered: tuple[str, ...]

    @property
    def state(self) -> str:
        return {True: "Met", False: "Not met", None: "Open"}[self.met]

    @property
    def reason(self) -> str:
        if self.met is None:
            return f"{len(self.counting)} of {self.at_least}, {len(self.unanswered)} unanswered"
        return f"{len(self.counting)} found, {self.at_least} needed"


@dataclass(frozen=True)
class CapResult:
    fires: bool | None
    conditions: tuple[ConditionResult, ...]

    @property
    def verdict(self) -> str:
        return {True: "Triggered", False: "Not triggered", None: "Not yet decided"}[self.fires]


def cap_calls(instrument: Instrument, present: Bits, answered: Bits, rule: Rule | None = None) -> Ints:
    """1, 0 or UNKNOWN for each assessment, by `rule` or else by the instrument's own."""
    states = [_states(instrument, c, present, answered) for c in (rule or instrument.protocol).conditions]
    return reduce(lambda a, b: np.where((a == 0) | (b == 0), 0, np.minimum(a, b)), states)


def explain_cap(instrument: Instrument, pattern: Pattern) -> CapResult:
    """The CAP for one assessment, with the reason for each condition."""
    present, answered = (np.array([bits], np.uint64) for bits in pattern)

    def among(condition: Condition, bits: int) -> tuple[str, ...]:
        return tuple(item for item in condition.items if bits >> instrument.position[item] & 1)

    conditions = tuple(
        ConditionResult(
            label=condition.label,
            met=as_call(_states(instrument, condition, present, answered)[0]),
            at_least=condition.at_least,
            counting=among(condition, int(_counting(instrument, condition, present, answered)[0])),
            unanswered=among(condition, ~pattern.answered),
        )
        for condition in instrument.protocol.conditions
    )
    return CapResult(as_call(cap_calls(instrument, present, answered)[0]), conditions)


def as_call(state: int) -> bool | None:
    return None if state == UNKNOWN else bool(state)


def _counting(instrument: Instrument, condition: Condition, present: Bits, answered: Bits) -> Bits:
    absent = answered & ~present
    counting: Bits = present & np.uint64(instrument.bits(condition.of))
    return counting | absent & np.uint64(instrument.bits(condition.of_absent))


def _states(instrument: Instrument, condition: Condition, present: Bits, answered: Bits) -> Ints:
    found = np.bitwise_count(_counting(instrument, condition, present, answered))
    possible = found + np.bitwise_count(~answered & instrument.bits(condition.items))
    unmet_or_open = np.where(possible < condition.at_least, np.int8(0), np.int8(UNKNOWN))
    return np.where(found >= condition.at_least, np.int8(1), unmet_or_open)
