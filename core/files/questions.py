"""What only the user can settle about a file. Leaving out rows does not settle it."""

import re
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from core.files.headings import Headings, is_a_time
from core.files.parts import Part, Target
from core.files.tables.grid import Grid
from core.files.tables.visits import further_visits

# Old code pages, by a name that every reader knows.
ENCODINGS = ("windows-1252", "macintosh", "cp850", "windows-1250")
_ACCENTED = re.compile(r"[^ \n]{0,20}[^\x00-\x7f][^ \n]{0,20}")


class About(Enum):
    SHEET = auto()
    ENCODING = auto()
    FORMULAS = auto()
    MISSING = auto()
    TWICE = auto()
    LIKELY = auto()
    VISIT = auto()
    CODES = auto()
    DATES = auto()


class Question(NamedTuple):
    about: About
    text: str
    column: int | None = None


def about_the_file(grid: Grid, read: Collection[int]) -> Iterator[Question]:
    """`read` are the columns that matter."""
    if grid.rivals:
        yield Question(About.SHEET, f"Several sheets could hold the cohort: {', '.join(grid.rivals)}.")
    if readings := accent_readings(grid, read):
        either = "; ".join(f"as {encoding}, “{words}”" for encoding, words in readings.items())
        yield Question(About.ENCODING, f"The text is not UTF-8, so its accents are in doubt: {either}.")
    for place in sorted(set(read).intersection(grid.traits.uncalculated)):
        text = (
            f"Column {grid.header[place]} has formulas that were never calculated. "
            "Open the file in a spreadsheet, have it recalculate, and save it."
        )
        yield Question(About.FORMULAS, text, place)


def accent_readings(grid: Grid, read: Collection[int]) -> dict[str, str]:
    """If the encoding is not known and matters, a few words as each one would have them."""
    if not grid.traits.encoding_unknown:
        return {}
    texts = chain(*(grid.columns[place].codes for place in sorted(read)))
    found = (word[0] for text in texts if not text.isascii() and (word := _ACCENTED.search(text)))
    # In this order rows of UTF-8 among those of Windows are shown too.
    some = sorted(dict.fromkeys(islice(found, 10_000)), key=lambda word: min(c for c in word if c > "~"))
    words = ", ".join(some[:3]).encode("latin-1", "replace")
    return {encoding: words.decode(encoding, "replace") for encoding in ENCODINGS} if words else {}


def about_the_columns(
    grid: Grid, headings: Headings, claims: Mapping[Target, list[int]], parts: Collection[Part]
) -> Iterator[Question]:
    """`parts` are those that are wanted."""
    claimed = set(chain(*claims.values()))
    unread = {
        p: name for p, name in enumerate(grid.header) if p not in claimed and not headings.settled(name)
    }
    instrument = headings.instrument
    needed = {item.id for item in (*instrument.predictors, *instrument.rule_items)}
    needed.update(*(scale.items for scale in instrument.all_scales))
    # A file may be older than an item that the clinic has added.
    items = [item.id for item in instrument.items if item.since == 1 and item.id in needed]
    missing = [item for item in items if item not in claims]
    only_later = len(missing) == len(items) and _only_discharges_or_outcomes(
        claims, len(unread) >= len(items)
    )
    if missing and not only_later and (unread or not grid.traits.sparse or len(missing) == len(items)):
        near = [name for name in unread.values() if (split := headings.split(name)) and split[0] in missing]
        doubt = f" “{near[0]}” could mean something else, so it is not taken unasked." if near else ""
        if len(missing) == len(items) and Part.DISPOSITION in claims:
            doubt += " A file of discharges needs only client_id, discharge_date and disposition."
        if not instrument.bits(missing):
            doubt += (
                " If no extract can have such an item, take it out of the instrument's rule and scales."
                " If only this one lacks it, add an empty column."
            )
        yield Question(About.MISSING, f"No column was found for {', '.join(missing)}.{doubt}")
    for target, places in claims.items():
        if len(places) > 1:
            which = " and ".join(f"column {place + 1} (“{grid.header[place]}”)" for place in places)
            text = f"{headings.names[target]} is named more than once: by {which}."
            yield Question(About.TWICE, text, places[-1])
    for place, name in unread.items():
        part = headings.likely(name) or (Part.CLIENT_ID if place == 0 and _could_be_ids(grid) else None)
        if (
            part
            and part in parts
            and part not in claims
            and not only_later
            and any(grid.columns[place].codes)
        ):
            text = f"Is column {name} the {headings.names[part]}? No other column is."
            yield Question(About.LIKELY, text, place)
    if Part.OUTCOME in parts and not missing:
        for affix, visit in further_visits(grid.header, headings).items():
            if (
                is_a_time(affix)
                and unread.keys() >= set(visit.values())
                and not _declined(grid, headings, affix)
            ):
                place = min(visit.values())
                text = (
                    f"{grid.header[place]} and the columns like it are a follow-up without a date. "
                    f"Give it a column assessment_date_{affix}, or ignore this one."
                )
                yield Question(About.VISIT, text, place)


def _could_be_ids(grid: Grid) -> bool:
    """Whether the first column, whatever its name, has many values and each on a few rows."""
    return max(2, len(grid) / 10) < len(grid.columns[0].codes) < len(grid)


def _only_discharges_or_outcomes(claims: Collection[Target], room_for_items: bool) -> bool:
    """Whether a file without any item is meant to be so, rather than having them under names of its own."""
    discharges = Part.DISCHARGE_DATE in claims and Part.DISPOSITION in claims
    if room_for_items:
        return Part.CLIENT_ID in claims and discharges and Part.ASSESSMENT_DATE not in claims
    return Part.CLIENT_ID in claims and (discharges or Part.OUTCOME in claims)


def _declined(grid: Grid, headings: Headings, affix: str) -> bool:
    """Whether the user has said that one of a visit's columns is to be ignored."""
    unaided = further_visits(grid.header, Headings(headings.instrument)).get(affix, {})
    return any(headings.settled(grid.header[place]) for place in unaided.values())
