"""How our rule and scales compare with the vendor's own results in an extract."""

from app.text.instruments.names import rule_name
from core.files.headings import name_key
from core.files.matching import Matched
from core.files.reading import Reading
from core.instruments.agreement import agreements, result_ids
from core.instruments.answers import unpack
from core.numbers import counted, percent

_LISTED = 5


def vendor_columns(matched: Matched) -> dict[str, int]:
    """By the id of a rule or a scale, the place of the column that holds the vendor's result for it."""
    ids = {name_key(name): name for name in result_ids(matched.instrument)}
    free = ((place, name) for place, name in enumerate(matched.grid.header) if place not in matched.claims)
    return {ids[name_key(name)]: place for place, name in free if name_key(name) in ids}


def agreement_notes(reading: Reading) -> list[str]:
    matched, sound = reading.matched, ~reading.problems.wrong
    instrument, grid = matched.instrument, matched.grid
    theirs = {name: grid.columns[place] for name, place in vendor_columns(matched).items()}
    if not theirs:
        return []
    notes = []
    theirs = {name: column._replace(rows=column.rows[sound]) for name, column in theirs.items()}
    for found in agreements(instrument, unpack(instrument, reading.rows.answers[sound]), theirs):
        ours = found.scale.label if found.scale else rule_name(instrument)
        if not found.compared:
            notes.append(f"No row has both a number in {found.column} and the answers for our {ours}.")
            continue
        agreeing = found.compared - len(found.differing)
        notes.append(
            f"Our {ours} agrees with the file's {found.column} on {agreeing:,} of "
            f"{counted(found.compared, 'row')} ({percent(agreeing / found.compared)})."
        )
        if rows := ", ".join(map(str, grid.numbers[sound][found.differing[:_LISTED]])):
            notes[-1] += f" The first rows that differ: {rows}."
    return notes
