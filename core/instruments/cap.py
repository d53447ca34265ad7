"""What the rule says of one assessment, and why."""

from dataclasses import dataclass

from core.columns import UNKNOWN
from core.instruments.answers import as_columns
from core.instruments.calls import Judge, Truth
from core.instruments.instrument import Answers, Instrument
from core.instruments.rule import Condition


@dataclass(frozen=True)
class ConditionResult:
    """Its parts go by an item's or a scale's id, or by an inner condition's label."""

    label: str
    met: bool | None  # None while unanswered items could still decide it
    at_least: int
    counting: tuple[str, ...]  # the parts that hold
    unanswered: tuple[str, ...]  # the parts that are still open


@dataclass(frozen=True)
class CapResult:
    fires: bool | None  # the call, which is None while unanswered items could change it
    conditions: tuple[ConditionResult, ...]  # the rule's own, and then those of its levels
    exclusions: tuple[ConditionResult, ...] = ()
    level: int | None = None  # None if it is still open, or the rule has no levels
    levels: tuple[tuple[int, str], ...] = ()  # the number and label of each that the rule has
    # What gave it, since the instrument may be corrected later. The first release kept no name.
    rule: str = ""
    reconstruction: bool = False
    version: int = 1
    fingerprint: str = ""


def explain_cap(instrument: Instrument, answers: Answers) -> CapResult:
    rule, judge = instrument.protocol, Judge(instrument, as_columns(instrument, answers))

    def explain(condition: Condition) -> ConditionResult:
        parts = [(p if isinstance(p, str) else p.label, _state(truth)) for p, truth in judge.parts(condition)]
        return ConditionResult(
            label=condition.label,
            met=_state(judge.holds(condition)),
            at_least=condition.at_least,
            counting=tuple(name for name, state in parts if state),
            unanswered=tuple(name for name, state in parts if state is None),
        )

    fires = as_call(judge.calls()[0])
    level = int(judge.levels()[0]) if rule.levels and fires is not None else UNKNOWN
    return CapResult(
        fires=fires,
        conditions=tuple(map(explain, rule.outline[len(rule.exclusions) :])),
        exclusions=tuple(map(explain, rule.exclusions)),
        level=None if level == UNKNOWN else level,
        levels=tuple((each.level, each.label) for each in rule.levels),
        rule=rule.name,
        reconstruction=rule.reconstruction,
        version=instrument.version,
        fingerprint=instrument.fingerprint,
    )


def as_call(state: int) -> bool | None:
    return None if state == UNKNOWN else bool(state)


def _state(truth: Truth) -> bool | None:
    return bool(truth.surely[0]) if truth.surely[0] == truth.possibly[0] else None
