"""What a file's columns are called and hold, and what is amiss with one."""

from app.text import outcomes
from app.text.instruments.items import with_meaning
from core.files.overview import FileColumn
from core.files.parts import Part, Target
from core.files.questions import About
from core.instruments.instrument import DISPOSITIONS, Instrument
from core.numbers import counted

FORMATS = {"csv": "CSV", "xlsx": "Excel", "tsv": "Tab-separated text"}
EXPORT_FORMATS = FORMATS | {"json": "FHIR R4 Bundle"}
ENCODINGS = {
    "windows-1252": "Windows",
    "macintosh": "Mac",
    "cp850": "DOS",
    "windows-1250": "Central European",
}
_ASKING = {
    About.TWICE: "Named twice",
    About.LIKELY: "Say what it is",
    About.VISIT: "Has no date",
    About.FORMULAS: "Not calculated",
    About.CODES: "Choose its codes",
    About.DATES: "Choose its order",
}


def target_labels(instrument: Instrument) -> dict[Target, str]:
    parts: dict[Target, str] = {part: part.heading.replace("_", " ").capitalize() for part in Part}
    return {"": "Ignored"} | parts | {item.id: f"{item.id} {item.label}" for item in instrument.items}


def meanings(column: FileColumn) -> dict[str, str]:
    """Those that a value of this column may be given."""
    if column.target is Part.OUTCOME:
        return {"1": "Positive", "0": "Negative", "": "Not known"}
    if column.target is Part.DISPOSITION:
        return {str(code): name for code, name in outcomes.DISPOSITIONS.items()} | {"": "Not known"}
    return {code: f"{code} {label}" for code, label in (column.options or {}).items()} | {"": "Unanswered"}


def check(column: FileColumn) -> str:
    if column.asked or column.wrong:
        return f"✗ {_ASKING[column.asked] if column.asked else counted(column.wrong, 'wrong value')}"
    if any(value.local for value in column.values):
        return "✓ Local codes"
    return "✓" if column.target else ""


def hint(column: FileColumn) -> str:
    if column.fixed:
        return "RehabLens writes this column to mark the rows. It is always read."
    if column.values:
        return (
            "What each value means. A meaning given to a local code also goes to like columns that have it."
        )
    return "For example:\n" + "\n".join(column.examples) if column.examples else "This column is empty."


def contents(instrument: Instrument) -> dict[Target, tuple[str, str]]:
    """The meaning and the values of each column that a person fills in."""
    outcome, day = instrument.outcome, "Year-month-day, such as 2011-05-03"
    about: dict[Target, tuple[str, str]] = {
        Part.CLIENT_ID: ("The clinic's own id for the client", "Text; the same on each of a client's rows"),
        Part.NAME: ("Name (optional)", "Text"),
        Part.BIRTH_DATE: ("Birth date (optional)", day),
        Part.SEX: ("Sex (optional)", "F, M or X"),
        Part.REGION: ("Region", "Text"),
        Part.ASSESSMENT_DATE: ("Date of this assessment", day),
        Part.OUTCOME: (
            outcome.label,
            f"{outcome.positive[0]} yes; {outcome.negative[0]} no; empty if not known",
        ),
        Part.DISCHARGE_DATE: ("Date of discharge (optional)", day),
        Part.DISPOSITION: ("Where to (optional)", "; ".join(DISPOSITIONS)),
        Part.NOTE: ("Note (optional)", "Text"),
        Part.ASSESSOR: ("Who made this assessment (optional)", "Text"),
        Part.AGE: ("Age at this assessment (optional)", "Years; if empty, it follows from the birth date"),
    }
    for item in instrument.items:
        codes = "; ".join(with_meaning(item, code) for code in item.codes)
        about[item.id] = (
            item.label,
            "A number from {:g} to {:g}".format(*item.range) if item.range else codes,
        )
    return about
