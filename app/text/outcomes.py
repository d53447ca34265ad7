"""What became of a client, and where they stand."""

from datetime import date
from typing import TYPE_CHECKING

from app.text.instruments.names import outcome_name
from core.dates import local_time
from core.instruments.instrument import Disposition, Instrument
from core.records.cases import LeftOut
from core.records.episodes import Standing, Status
from core.records.outcomes import Line, Outcome, Reason
from core.records.validity import Contradiction

if TYPE_CHECKING:  # the commands on files start without SQLAlchemy
    from db.records.course.given_outcomes import GivenOutcome

DISPOSITIONS: dict[Disposition, str] = {
    "home": "Discharged home",
    "hospital": "Went to hospital",
    "long_term_care": "Long-term care",
    "died": "Died",
    "other": "Other discharge",
}
_ENDS = "This ends the episode. A later assessment readmits the client."
EFFECTS: dict[Disposition, str] = {
    "home": _ENDS,
    "hospital": "The episode goes on, and the follow-up stays due.",
    "long_term_care": _ENDS,
    "died": "Nothing can then be dated after this day.",
    "other": _ENDS,
}
STATUSES = {
    Status.ACTIVE: "Active",
    Status.IN_HOSPITAL: "In hospital",
    Status.DISCHARGED: "Discharged",
    Status.DECEASED: "Deceased",
}
LEFT_OUT = {
    LeftOut.OPTED_OUT: "opted out",
    LeftOut.IMPOSSIBLE: "history needs correction",
    LeftOut.INCOMPLETE: "no complete assessment",
    LeftOut.UNDATED: "no assessment date",
    LeftOut.OUTSIDE_DATES: "assessed outside the chosen dates",
    LeftOut.TOO_RECENT: "follow-up window still open",
    LeftOut.UNKNOWN: "outcome not known",
}
_LEAVING: dict[Disposition, str] = {
    "home": "discharged home",
    "long_term_care": "entered long-term care",
    "died": "died",
    "other": "otherwise discharged",
}
_REASONS = {
    Reason.NONE: "Not yet known",
    Reason.IMPROVED: "Improved",
    Reason.NOT_IMPROVED: "Did not improve",
    Reason.SAME: "Stayed the same",
    Reason.WORSE: "Got worse",
    Reason.HOME: DISPOSITIONS["home"],
    Reason.LONG_TERM_CARE: DISPOSITIONS["long_term_care"],
    Reason.DIED: DISPOSITIONS["died"],
    Reason.OTHER: DISPOSITIONS["other"],
}
THE_OUTCOME_IS = "The outcome is: {label}."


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


def correction_warning(contradictions: list[Contradiction]) -> str:
    """Empty for a history that is possible."""
    if not contradictions:
        return ""
    advice = (
        "Amend or strike out what is wrong, or edit the birth date. Until then this client does not vote."
    )
    return " ".join([*map(str, contradictions[:3]), advice])


def rule_lines(instrument: Instrument) -> dict[Line, str]:
    """The lines that can decide an outcome under this instrument, in its own terms."""
    window, scale = instrument.outcome.follow_up, instrument.scale
    if window is None or scale is None:
        return {}
    lost, home = (
        " or ".join(_LEAVING[way] for way in ways if way in _LEAVING).capitalize()
        for ways in (window.negative_dispositions, window.positive_dispositions)
    )
    lines = {
        Line.LOST_EARLY: lost and f"{lost} by day {window.target}, or before the follow-up",
        Line.IMPROVED: f"The {scale.label} was better at the follow-up, by {window.least_change} or more",
        Line.LOST_LATE: lost and f"{lost} by day {window.latest}",
        Line.STAYED_HOME: home and f"{home}, and not assessed again by day {window.latest}",
        Line.NOT_IMPROVED: "Followed up, and had not improved",
    }
    return {line: text for line, text in lines.items() if text}


def nothing_to_regain(instrument: Instrument, score: int | None) -> str:
    """For the form and the summary. Empty unless this score is already the best."""
    window, scale = instrument.outcome.follow_up, instrument.scale
    if window is None or scale is None or score is None or not instrument.at_best(score):
        return ""
    said = f"Nothing to regain: the {scale.label} is already at its best ({score}), so it cannot improve."
    if "home" in window.positive_dispositions:
        return f"{said} The estimate is in effect the chance of going home and staying there."
    return f"{said} A low estimate does not mean decline."


def outcome_label(instrument: Instrument, positive: bool | None, reason: int) -> str:
    """A few words for a list."""
    return outcome_name(instrument, bool(positive)) if reason == Reason.GIVEN else _REASONS[Reason(reason)]


def explain_outcome(instrument: Instrument, outcome: Outcome, given: "GivenOutcome | None" = None) -> str:
    """Why one assessment's outcome is positive, negative or not yet known."""
    today = date.today()
    verdict = "Positive outcome" if outcome.positive else "Negative outcome"
    if outcome.line is Line.GIVEN and given and given.positive == outcome.positive:
        return f"{verdict}: entered by {given.made.by}, {local_time(given.made.at)}. Reason: {given.reason}"
    if outcome.line is Line.GIVEN:
        return f"{verdict}: given outright, in an imported file."
    if given and outcome.line is Line.UNKNOWN:
        return "Outcome not known: two workstations entered opposite ones. Enter it again to settle it."
    if instrument.outcome.follow_up is None:
        return "Outcome not known yet. When it is, enter it with Outcome."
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
