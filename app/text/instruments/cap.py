"""The rule's result in words, from the result alone, so that a signed record reads as it did."""

from typing import NamedTuple

from app.text.instruments.names import rule_name, version_of
from core.instruments.cap import CapResult, ConditionResult
from core.instruments.instrument import Instrument
from core.instruments.rule import titled


class RuleLine(NamedTuple):
    favours: bool | None  # whether it speaks for the rule's being triggered; None while it is open
    label: str
    detail: str
    parts: str  # what counts towards it
    listed: bool = False  # whether the parts are reasons in themselves, and not merely items

    @property
    def full_detail(self) -> str:
        return f"{self.detail} ({self.parts})" if self.listed else self.detail

    @property
    def sentence(self) -> str:
        return f"{self.label}. {self.full_detail}."


def cap_name(instrument: Instrument, cap: CapResult) -> str:
    """The rule that gave this result. A record of the first release is known only by its conditions."""
    if cap.rule:
        return titled(cap.rule, reconstruction=cap.reconstruction)
    alike = [c.label for c in cap.conditions] == [c.label for c in instrument.protocol.outline]
    return rule_name(instrument) if alike else f"The rule of {version_of(cap)}"


def cap_verdict(cap: CapResult) -> str:
    if not cap.levels:
        return {True: "Triggered", False: "Not triggered", None: "Not yet decided"}[cap.fires]
    if cap.level is None:
        return "Not yet decided"
    return f"Level {cap.level}: {dict(cap.levels).get(cap.level, 'Not triggered')}"


def cap_reasons(instrument: Instrument, cap: CapResult) -> list[RuleLine]:
    """One for all the exclusions together, and one for each condition."""
    names = {item.id: item.label for item in instrument.items}
    names |= {scale.id: scale.label for scale in instrument.all_scales}
    reasons = [
        RuleLine(
            c.met,
            c.label,
            _count(c),
            ", ".join(names.get(part, part) for part in c.counting),
            listed=any(part not in names for part in c.counting),
        )
        for c in cap.conditions
    ]
    return [_exclusions(cap), *reasons] if cap.exclusions else reasons


def _count(condition: ConditionResult) -> str:
    found, needed = len(condition.counting), condition.at_least
    if condition.met is None:
        return f"Open: {found} of {needed}, {len(condition.unanswered)} unanswered"
    return (
        f"Met: {found} found, {needed} needed"
        if condition.met
        else f"Not met: {found} found, {needed} needed"
    )


def _exclusions(cap: CapResult) -> RuleLine:
    holding, open_ = ([c.label for c in cap.exclusions if c.met is state] for state in (True, None))
    if holding:
        return RuleLine(False, "Excluded", ", ".join(holding), "")
    if len(open_) == 1:
        return RuleLine(None, "No exclusion", f"Open: “{open_[0]}” is still to rule out", "")
    if open_:
        return RuleLine(None, "No exclusion", f"Open: {len(open_)} still to rule out", ", ".join(open_))
    return RuleLine(True, "No exclusion", f"Met: all {len(cap.exclusions)} ruled out", "")
