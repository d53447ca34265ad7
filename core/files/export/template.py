"""A blank cohort file."""

from pathlib import Path

from core.files.export.writing import in_file_order, kind_of
from core.files.parts import Part, Target
from core.instruments.instrument import DISPOSITIONS, Instrument
from core.sheets import Sheet, as_excel, save_bytes, save_sheet


def save_template(instrument: Instrument, path: Path) -> None:
    """A header to fill in under. A workbook also says what goes in each column."""
    names = {
        t: n
        for t, n in in_file_order(instrument).items()
        if t not in (Part.UNTIL, Part.SAME_DAY, Part.SYNTHETIC)
    }
    blank = Sheet("Cohort", list(names.values()), [], text_columns=[0])
    if kind_of(path) != "xlsx":
        save_sheet(blank, path)
        return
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
        codes = "; ".join(f"{code} {label}" for code, label in item.codes.items())
        about[item.id] = (
            item.label,
            "A number from {:g} to {:g}".format(*item.range) if item.range else codes,
        )
    guide = Sheet("Guide", ["Column", "Meaning", "Values"], [[n, *about[t]] for t, n in names.items()])
    save_bytes(as_excel([blank, guide]), path)
