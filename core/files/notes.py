"""What a user should hear about a file that could be read."""

from datetime import date

import numpy as np

from core.columns import UNKNOWN
from core.files.headings import Headings, name_key
from core.files.matching import Matched
from core.files.reading import Reading
from core.numbers import counted
from core.records.cohort import Cohort
from core.records.outcomes import derive_outcomes

_LISTED = 8


def column_notes(matched: Matched, *, ignored: bool) -> list[str]:
    """The columns that were taken under another name, and perhaps those that were not taken."""
    header, names = matched.grid.header, Headings(matched.instrument).names
    renamed = [
        f"{header[place]} as {names[target]}"
        for place, target in sorted(matched.claims.items())
        if name_key(header[place]) != name_key(names[target])
    ]
    left = [name for place, name in enumerate(header) if ignored and place not in matched.claims]
    codes = [
        f"{value} in {header[matched.columns[target]]} as {code or 'missing'}"
        for target, cells in matched.cells.items()
        for value, code in cells.local.items()
    ]
    lists = {"Read": renamed, "Read the local codes": codes, "Ignored the columns": left}
    return [f"{verb} {_listed(texts)}." for verb, texts in lists.items() if texts]


def row_notes(reading: Reading) -> list[str]:
    """Counts of the sound rows that lack something."""
    cohort = reading.cohort
    table = cohort.assessments
    assessed = table.answered != 0
    unknown = derive_outcomes(cohort, date.today()).outcome == UNKNOWN
    undated = table.client[assessed & np.isnat(table.date)]
    counts = {
        "Assessments whose outcome is not known": assessed & unknown,
        "Assessments without a region": assessed & (table.region == ""),
        "Rows without any answer, which are not assessments": ~assessed,
        "Clients with several assessments that no date puts in order": np.bincount(undated) > 1,
    }
    found = (
        {"Incomplete assessments": incomplete(cohort)}
        | {what: int(np.count_nonzero(rows)) for what, rows in counts.items()}
        | {
            "Rows that repeat another, counted once": reading.repeats,
            "Discharges left out for want of a date or a disposition": reading.half_discharges,
        }
    )
    notes = [f"{what}: {count:,}." for what, count in found.items() if count]
    if np.count_nonzero(table.outcome == 1) > 1 and not np.any(table.outcome == 0):
        notes.append("Every outcome given is positive: check that 1 means so, and that empty means unknown.")
    return notes if cohort.has_ids else [*notes, "There is no client_id column, so each row is a client."]


def incomplete(cohort: Cohort) -> int:
    answered = cohort.assessments.answered
    return int(np.count_nonzero((answered != 0) & (answered != cohort.instrument.complete)))


def summary(matched: Matched) -> str:
    grid = matched.grid
    sheet = f", sheet {grid.sheet}" if len(grid.sheets) > 1 else ""
    # Text in another old code page passes for this one, with the wrong accents.
    encoding = ", read as Windows-1252" if grid.encoding == "cp1252" else ""
    return (
        f"{grid.name}{sheet}{encoding}: {counted(len(grid), 'row')}{' of synthetic data' * matched.synthetic}"
    )


def _listed(texts: list[str]) -> str:
    more = f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else ""
    return ", ".join(texts[:_LISTED]) + more
