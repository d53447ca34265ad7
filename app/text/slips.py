"""Questions about what may be a slip."""

from core.numbers import counted
from core.records.slips import Doubt, Slip


def question(doubt: Doubt) -> str:
    """About what someone has just typed."""
    value, beside = doubt.value, doubt.beside
    return {
        Slip.LONG_AGO: f"This assessment is dated {value}, which is long ago. Is the year right?",
        Slip.AGE: f"Born on {beside}, this client is aged {value}. Is the year right?",
        Slip.REGION: f"“{value}” would be a new region. Did you mean “{beside}”?",
        Slip.NOT_ON_SERVICE: f"This client was discharged on {beside}, and has not been assessed since.",
        Slip.BEFORE_EPISODE: f"{value} is before this client's first assessment, on {beside}.",
    }[doubt.slip]


def questions(doubts: list[Doubt], button: str) -> str:
    return "\n".join([*map(question, doubts), f"If it is right as it is, press {button} again."])


def file_question(doubt: Doubt) -> str:
    value, beside, first = doubt.value, doubt.beside, f"client {doubt.client_id}"
    dates, assessments = counted(doubt.count, "date"), counted(doubt.count, "assessment")
    return {
        Slip.EARLY_DATE: f"Check {dates} long before the others: {first} has {value}, "
        f"and they begin on {beside}.",
        Slip.LATE_DATE: f"Check {dates} well after the others: {first} has {value}, "
        f"and they end on {beside}.",
        Slip.AGE: f"Check the birth date or age at {assessments}: {first} is aged {value}.",
        Slip.REGION: f"Check the region “{value}” ({assessments}): it is one letter from “{beside}”.",
    }[doubt.slip]
