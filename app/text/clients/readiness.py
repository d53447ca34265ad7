"""What a clinic without a reference is told on the form."""

from datetime import date

from core.instruments.instrument import Instrument
from core.numbers import counted
from core.prediction.votes import USUALLY_ENOUGH
from db.analysis.readiness import Readiness

TITLE = "How to get estimates"


def what_it_needs(readiness: Readiness) -> str:
    return (
        f"Estimates must first prove better than chance. That takes about {USUALLY_ENOUGH} past clients with"
        f" a known outcome, at times fewer. This clinic has {readiness.cases:,}. The standard rule works"
        " meanwhile."
    )


def ways(instrument: Instrument, readiness: Readiness, today: date) -> dict[str, str]:
    """By a word for each."""
    if not readiness.needed:
        return {"Publish": "There should be enough. A supervisor runs Evaluation, and publishes it."}
    return {
        "Import": "A supervisor imports the clinic's past assessments and discharges. It takes minutes.",
        "Receive": "A clinic with the same instrument sends its reference. "
        "A supervisor receives it under Clinic, Workstations.",
        "Wait": _waiting(instrument, readiness, today),
    }


def _waiting(instrument: Instrument, readiness: Readiness, today: date) -> str:
    window, needed = instrument.outcome.follow_up, counted(readiness.needed, "more client")
    if window is None or readiness.soonest is None:
        return f"Record the outcome of {needed}, on each one's page."
    months = counted(max(1, round((readiness.soonest - today).days / 30.4)), "month")
    lacking = readiness.needed - readiness.maturing
    first = f"Assess {counted(lacking, 'more client')}, and keep" if lacking > 0 else "Keep"
    return (
        f"A client counts {window.latest} days after their first assessment. {first} up with Follow-up due. "
        f"There can be enough on {readiness.soonest} at the soonest, in about {months}."
    )
