"""What became of a client, and where they stand."""

from datetime import date

from app.text.instrument import outcome_name
from core.instruments.instrument import Disposition, Instrument
from core.records.episodes import Standing, Status
from core.records.outcomes import Line, Outcome, Reason

DISPOSITIONS: dict[Disposition, str] = {
    "home": "Discharged home",
    "hospital": "Went to hospital",
    "long_term_care": "Long-term care",
    "died": "Died",
    "other": "Other discharge",
}
STATUSES = {
    Status.ACTIVE: "Active",
    Status.IN_HOSPITAL: "In hospital",
    Status.DISCHARGED: "Discharged",
    Status.DECEASED: "Deceased",
}
_REASONS = {
    Reason.NONE: "Not known",
    Reason.IMPROVED: "Improved",
    Reason.NOT_IMPROVED: "Did not improve",
    Reason.HOME: DISPOSITIONS["home"],
    Reason.LONG_TERM_CARE: DISPOSITIONS["long_term_care"],
    Reason.DIED: DISPOSITIONS["died"],
    Reason.OTHER: DISPOSITIONS["other"],
}


def status_label(standing: Standing) -> str:
    """A word or two, for a list."""
    return "Readmitted" if standing.readmitted else STATUSES[standing.status]


def status_line(standing: Standing) -> str:
    """For the client's page and the form's heading."""
    if standing.since is None:
        return status_label(standing)
    match standing.status:
        case Status.ACTIVE:
            return f"Readmitted {standing.since}" if standing.readmitted else f"Active since {standing.since}"
        case Status.IN_HOSPITAL:
            return f"In hospital since {standing.since}"
        case Status.DISCHARGED:
            return f"Discharged {standing.since}"
        case Status.DECEASED:
            return f"Deceased {standing.since}"


def status_warning(standing: Standing) -> str:
    """What a new assessment would mean, to be said before any answer is typed. Empty for an active client."""
    return {
        Status.ACTIVE: "",
        Status.IN_HOSPITAL: f"In hospital since {standing.since}. A later assessment marks their return.",
        Status.DISCHARGED: f"Discharged on {standing.since}. A later assessment readmits this client.",
        Status.DECEASED: f"This client died on {standing.since}. No later assessment can be signed.",
    }[standing.status]


def outcome_label(instrument: Instrument, positive: bool | None, reason: int) -> str:
    """A few words for a list."""
    return outcome_name(instrument, bool(positive)) if reason == Reason.GIVEN else _REASONS[Reason(reason)]


def explain_outcome(instrument: Instrument, outcome: Outcome) -> str:
    """Why one assessment's outcome is positive, negative or not yet known."""
    today = date.today()
    verdict = "Positive outcome" if outcome.positive else "Negative outcome"
    if outcome.line is Line.GIVEN:
        return f"{verdict}: given outright, in an imported file."
    if outcome.window is None or instrument.scale is None:
        return "Outcome not known: none was given, and none can be derived for this assessment."
    (first, last), scale = outcome.window, instrument.scale.label
    if outcome.line is Line.UNKNOWN:
        if outcome.follow_up:
            return f"Outcome not known: this assessment lacks answers that the {scale} needs."
        if today <= last:
            return f"Outcome not yet known: it needs a reassessment from {first} to {last}, or a discharge."
        if outcome.until < last:
            return f"Outcome not known: the records end on {outcome.until}, and the window ran to {last}."
        return f"Outcome not known: no reassessment from {first} to {last}, and no deciding discharge."
    if outcome.line in (Line.IMPROVED, Line.NOT_IMPROVED):
        why = f"the {scale} was {outcome.score}, and {outcome.later_score} on {outcome.follow_up}"
    else:
        why = f"{_REASONS[outcome.reason].lower()} on {outcome.discharge}"
    if outcome.until >= last:
        return f"{verdict}: {why}."
    if outcome.until < today:
        return f"{verdict} so far: {why}. It does not count, as the records end on {outcome.until}."
    return f"{verdict} so far: {why}. It is final on {last}."
