"""What a user should hear about a file that could be read."""

from collections.abc import Iterable, Mapping
from datetime import date

import numpy as np

from app.text.files.agreement import agreement_notes, vendor_columns
from app.text.phrases import tallied
from app.text.slips import file_question
from core.columns import UNKNOWN
from core.files.headings import Headings, name_key
from core.files.matching import Matched
from core.files.parts import Part
from core.files.questions import About
from core.files.reading import Reading
from core.files.rows.ids import namesakes
from core.numbers import counted
from core.records.cases import LeftOut, baselines
from core.records.extracts import end_matters
from core.records.outcomes import derive_outcomes
from core.records.slips import doubt_extract

_LISTED = 8
_SLIPS = 5

# How a command's user answers each question.
REMEDIES = {
    About.SHEET: "Choose one with --sheet NAME.",
    About.ENCODING: "Name the right one with --encoding, or save the file as UTF-8.",
    About.FORMULAS: "",
    About.MISSING: "Rename the column, or use --column HEADING=PART.",
    About.TWICE: "Use --column HEADING= to ignore one.",
    About.LIKELY: "Say so with --column HEADING=PART, or ignore it with --column HEADING=.",
    About.VISIT: "Use --column HEADING= to ignore it.",
    About.CODES: "Give each as {code} PARTS:VALUE=CODE.",
    About.DATES: "Use --date-order dmy, mdy or ymd, or write the dates as year-month-day.",
}


def column_notes(matched: Matched, *, ignored: bool) -> list[str]:
    """The columns that were taken under another name, and perhaps those that were not taken."""
    header, names = matched.grid.header, Headings(matched.instrument).names
    renamed = [
        f"{header[place]} as {names[target]}"
        for place, target in sorted(matched.claims.items())
        if name_key(header[place]) != name_key(names[target])
    ]
    used = {*matched.claims, *vendor_columns(matched).values()}
    left = [name for place, name in enumerate(header) if ignored and place not in used]
    codes = [
        f"{value} in {header[matched.columns[target]]} as {code or 'missing'}"
        for target, cells in matched.cells.items()
        for value, code in cells.local.items()
    ]
    lists = {"Read {}.": renamed, "Read the local codes {}.": codes, "Ignored the columns {}.": left}
    return _said(lists)


def file_notes(matched: Matched) -> list[str]:
    """What was made of the file's format and layout."""
    grid = matched.grid
    in_utc = [
        grid.header[matched.columns[target]] for target, cells in matched.cells.items() if cells.from_utc
    ]
    date_column = matched.columns.get(Part.ASSESSMENT_DATE, UNKNOWN)
    lists = {
        "Read the text as {}.": [grid.traits.code_page.name] if grid.traits.code_page else [],
        "The times in {} are in UTC, and were put on this workstation's own day.": in_utc,
        "Read the columns that go with {} as further assessments.": [
            visit[date_column] for visit in grid.visit_headings[1:]
        ],
        "Only one sheet is read at a time, so not {}.": [
            sheet for sheet in grid.sheets if sheet != grid.sheet
        ],
    }
    unfinished = {"Responses left out as unfinished or entered in error": grid.traits.unfinished}
    return _said(lists) + tallied(unfinished)


def row_notes(reading: Reading) -> list[str]:
    """Counts of the sound rows that lack something."""
    cohort = reading.cohort
    table = cohort.assessments
    assessed = table.assessed
    unknown = derive_outcomes(cohort, date.today()).outcome == UNKNOWN
    undated = table.client[assessed & np.isnat(table.date)]
    counts = {
        "Assessments whose outcome is not known": assessed & unknown,
        "Assessments without a region": assessed & (table.region == ""),
        "Rows without any answer, which are not assessments": ~assessed,
        "Clients with the name and birth date of another, who may be one person": namesakes(cohort.clients),
        "Clients with several assessments that no date puts in order": np.bincount(undated) > 1,
    }
    found = (
        {"Incomplete assessments": reading.incomplete}
        | {what: int(np.count_nonzero(rows)) for what, rows in counts.items()}
        | {
            "Rows without any answer that add to another row's assessment": reading.gathered,
            "Rows that repeat another, counted once": reading.repeats,
            "Discharges left out for want of a date or a disposition": reading.half_discharges,
        }
    )
    notes = tallied(found) + agreement_notes(reading)
    if not reading.matched.columns.keys() & cohort.instrument.position.keys():
        notes = ["No column is an item, so only discharges and outcomes are read.", *notes]
    if np.count_nonzero(table.outcome == 1) > 1 and not np.any(table.outcome == 0):
        notes.append("Every outcome given is positive: check that 1 means so, and that empty means unknown.")
    return notes if cohort.has_ids else [*notes, "There is no client_id column, so each row is a client."]


def end_note(reading: Reading, how_to_set: str) -> list[str]:
    """Nothing where the end of the records decides nothing, as when every outcome is given."""
    cohort, today = reading.cohort, date.today()
    if not end_matters(cohort):
        return []
    chosen = baselines(cohort, today)
    waiting = int(np.count_nonzero(chosen.left_out == list(LeftOut).index(LeftOut.TOO_RECENT)))
    first, last = (end(cohort.complete_to(today)) for end in (np.min, np.max))
    if reading.until:
        said = f"The extract ends on {last}, as set."
    elif Part.UNTIL in reading.matched.columns:
        said = f"Each client's records end as the file says, from {first} to {last}."
    else:
        said = f"The extract ends on {last}, by its dates. {how_to_set}"
    return [said, *tallied({"Clients whose follow-up window was still open then": waiting})]


def slip_notes(reading: Reading, known_regions: Iterable[str] = ()) -> list[str]:
    doubts = doubt_extract(reading.cohort, known_regions)
    more = {"Other likely slips": max(0, len(doubts) - _SLIPS)}
    return [*map(file_question, doubts[:_SLIPS]), *tallied(more)]


def summary(matched: Matched) -> str:
    grid = matched.source
    name = f"{grid.name}, sheet {grid.sheet}" if len(grid.sheets) > 1 else grid.name
    rows = counted(len(grid), "row")
    return f"{name}: {rows} of synthetic data" if matched.synthetic else f"{name}: {rows}"


def _said(lists: Mapping[str, list[str]]) -> list[str]:
    return [sentence.format(_listed(texts)) for sentence, texts in lists.items() if texts]


def _listed(texts: list[str]) -> str:
    more = f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else ""
    return ", ".join(texts[:_LISTED]) + more
