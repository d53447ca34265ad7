"""A blank cohort file."""

from pathlib import Path

from core.files.headings import SAME_DAY, SYNTHETIC
from core.files.writing import in_file_order, kind_of
from core.instruments.instrument import DISPOSITIONS, Instrument
from core.sheets import Sheet, as_excel, save_bytes, save_sheet


def save_template(instrument: Instrument, path: Path) -> None:
    """A header to fill in under. A workbook also says what goes in each column."""
    names = {t: n for t, n in in_file_order(instrument).items() if t not in (f":{SAME_DAY}", f":{SYNTHETIC}")}
    blank = Sheet("Cohort", list(names.values()), [], text_columns=[0])
    if kind_of(path) != "xlsx":
        save_sheet(blank, path)
        return
    outcome, day = instrument.outcome, "Year-month-day, such as 2011-05-03"
    about = {
        ":client_id": ("The clinic's own id for the client", "Text; the same on each of a client's rows"),
        ":name": ("Name (optional)", "Text"),
        ":birth_date": ("Birth date (optional)", day),
        ":sex": ("Sex (optional)", "F, M or X"),
        ":region": ("Region", "Text"),
        ":assessment_date": ("Date of this assessment", day),
        ":outcome": (
            outcome.label,
            f"{outcome.positive[0]} yes; {outcome.negative[0]} no; empty if not known",
        ),
        ":discharge_date": ("Date of discharge (optional)", day),
        ":disposition": ("Where to (optional)", "; ".join(DISPOSITIONS)),
        ":note": ("Note (optional)", "Text"),
    }
    for item in instrument.items:
        codes = "; ".join(f"{code} {label}" for code, label in item.codes.items())
        about[item.id] = (
            item.label,
            "A number from {:g} to {:g}".format(*item.range) if item.range else codes,
        )
    guide = Sheet("Guide", ["Column", "Meaning", "Values"], [[n, *about[t]] for t, n in names.items()])
    save_bytes(as_excel([blank, guide]), path)
