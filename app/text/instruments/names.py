"""What an instrument's rule and outcome are called. Every label that names either takes it from here."""

from app.text.table import Tone
from core.instruments.cap import CapResult
from core.instruments.instrument import Instrument
from core.prediction.result import Basis

# The most letters of an outcome's own label that a column heading or a list has room for.
_SHORT = 30


def rule_name(instrument: Instrument, *, starred: bool = False) -> str:
    """For a heading, a legend or a row: "CAP", or "ADL CAP (reconstruction)". Never change its case.

    If `starred`, the second is "ADL CAP*", for a crowded table with `reconstruction_note` beneath it.
    """
    rule = instrument.protocol
    return f"{rule.name}*" if starred and rule.reconstruction else rule.title


def version_of(made: Instrument | CapResult | Basis) -> str:
    """Such as "version 2 (3f9a1c)". The first release kept no fingerprint."""
    return f"version {made.version} ({made.fingerprint})" if made.fingerprint else f"version {made.version}"


def rule_as_measured(instrument: Instrument, basis: Basis) -> str:
    """For figures that were measured under some version, whose rule may not be today's."""
    same = basis.fingerprint == instrument.fingerprint if basis.fingerprint else instrument.version == 1
    return rule_name(instrument) if same else f"{basis.rule or 'The rule'} of {version_of(basis)}"


def reconstruction_note(instrument: Instrument) -> str:
    """For a report's method or a tooltip. Empty unless the rule is a reconstruction."""
    if not instrument.protocol.reconstruction:
        return ""
    return (
        f"The {instrument.protocol.name} here is a reconstruction from published descriptions, not its "
        "owner's own code. It may differ from the result in your assessment software."
    )


def is_recovery(instrument: Instrument) -> bool:
    """Whether the outcome is good news that "did well" describes."""
    return instrument.outcome.follow_up is not None and not instrument.outcome.positive_label


def positive_tone(instrument: Instrument) -> Tone:
    """Of a positive outcome or call. A death must not be green."""
    return "good" if is_recovery(instrument) else "accent"


def did_well(instrument: Instrument) -> str:
    return "did well" if is_recovery(instrument) else "met the outcome"


def do_well(instrument: Instrument) -> str:
    return "do well" if is_recovery(instrument) else "meet the outcome"


def refers(instrument: Instrument) -> str:
    """What a positive call does."""
    return "refers" if is_recovery(instrument) else "picks out"


def outcome_name(instrument: Instrument, positive: bool = True) -> str:
    """A few words for a client who met the outcome, or who did not: "Did well", "Died", "Outcome met".

    It may be a verb or a noun, and good news or bad. So use it as a label, as in "Did well: 7%", and in a
    sentence say "met the outcome".
    """
    outcome = instrument.outcome
    if own := outcome.positive_label if positive else outcome.negative_label:
        return own
    if outcome.follow_up:
        return "Did well" if positive else "Did not do well"
    if positive:
        return outcome.label if len(outcome.label) <= _SHORT else "Outcome met"
    return "Outcome not met"
