"""Reading one column: each of its distinct values becomes a code, a date or a refusal."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from typing import TypeVar

import numpy as np

from core.columns import Coded
from core.errors import UserError
from core.files.values.code_parsing import MISSING, MISSING_TEXT, NO_TEXT, Vocabulary, value_key
from core.files.values.date_parsing import (
    ORDER_LABELS,
    PLACEHOLDERS,
    DateOrder,
    counted_from,
    day_in,
    is_blank,
    misleading,
    on_local_day,
    readings,
    settle_order,
)
from core.records.cohort import OLDEST
from core.records.matching.identity import fold
from core.records.matching.spelling import region_spellings

T = TypeVar("T")
_LONGEST = 200  # characters, in an id, a name or a region
_ROUNDED_ID = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+")
_FORMULA_ID = re.compile(r'^="(.*)"$')  # how some systems keep Excel from dropping leading zeros
_SPACES = str.maketrans("\xa0\u2007\u202f", "   ", "\xad\u200b\u200e\u200f\u2060\ufeff")
TOTALS = ("total", "totals", "total:", "grand total", "subtotal", "average", "sum", "mean", "median", "count")
_WHOLE_ID = re.compile(r"([0-9]+)(\.0+|,0)")

_AGE = re.compile(r"(?:>=? ?|≥ ?)?([0-9]{1,3})(?:[.,][0-9]*)? ?(?:\+|y|yrs|years|ans)?")  # 90+ is 90
_AGE_BAND = re.compile(r"[0-9]+ ?(-|–|to) ?[0-9]")
_WHOLE_REGION = re.compile(r"^([0-9]+)[.,]0+$")


@dataclass(frozen=True)
class ParsedColumn:
    """What each of a column's distinct values was read as; "" where it was missing or refused."""

    read: Sequence[str]
    refused: Mapping[int, str] = field(default_factory=dict)  # by a value's place, why
    question: str = ""  # what must be settled before any of the column can be trusted
    vocabulary: Vocabulary | None = None
    local: Mapping[str, str] = field(default_factory=dict)  # the local codes that were applied
    order: DateOrder | None = None  # of dates, where it matters and is known
    recoded: bool = False  # whether its numbers are not ours, even those that look it
    from_utc: bool = False  # whether times were put on the local day


def as_seen(values: Sequence[str]) -> list[str]:
    """Ids or regions as a spreadsheet shows them: no-break spaces are spaces, and hidden marks nothing."""
    joined = "".join(values)
    if joined.isascii() and "=" not in joined:
        return list(values)
    return [_FORMULA_ID.sub(r"\1", value.translate(_SPACES).strip()) for value in values]


def as_ids(values: Sequence[str]) -> list[str]:
    """Without the .0 that a whole number gains in some programs."""
    values = as_seen(values)
    if ".0" not in (joined := "".join(values)) and ",0" not in joined:
        return values
    return [whole[1] if (whole := _WHOLE_ID.fullmatch(value)) else value for value in values]


def read_ids(column: Coded) -> ParsedColumn:
    values = column.codes
    # Rows without an id would pass for one client. NA on a single row may be someone's real id.
    empty = _places_of(MISSING_TEXT, values) + [
        place for place in _places_of(MISSING, values) if np.count_nonzero(column.rows == place) > 1
    ]
    refused = _too_long(values) | _totals(values) | dict.fromkeys(empty, "The client id is missing.")
    if "+" in "".join(values):
        rounded = "This id has been rounded to a number. Export the column again, as text."
        refused |= {place: rounded for place, value in enumerate(values) if _ROUNDED_ID.fullmatch(value)}
    return ParsedColumn(values, refused)


def read_names(values: Sequence[str]) -> ParsedColumn:
    return ParsedColumn([name.replace("\xa0", " ") for name in read_texts(values).read], _too_long(values))


def read_texts(values: Sequence[str]) -> ParsedColumn:
    return ParsedColumn(["" if value in NO_TEXT else value for value in values])


def read_ages(values: Sequence[str], *, lenient: bool) -> ParsedColumn:
    """In whole years. A column that has none, such as one of age bands, says nothing.

    It is `lenient` where it is also an item, whose own codes decide what is wrong.
    """
    found = [_AGE.fullmatch(value) for value in values]
    ages = [str(int(age[1])) if age and int(age[1]) <= OLDEST else "" for age in found]
    if lenient or sum(map(bool, ages)) <= sum(map(bool, map(_AGE_BAND.match, values))):
        return ParsedColumn(ages if lenient else [""] * len(values))
    wrong = (place for place, value in enumerate(values) if not ages[place] and fold(value) not in MISSING)
    return ParsedColumn(
        ages, {place: f"“{values[place]}” is not an age, from 0 to {OLDEST}." for place in wrong}
    )


def read_regions(column: Coded) -> ParsedColumn:
    names = [" ".join(_WHOLE_REGION.sub(r"\1", value).split()) for value in as_seen(column.codes)]
    names = ["" if fold(name) in MISSING_TEXT or name in NO_TEXT - {"NA"} else name for name in names]
    counts = Counter[str]()
    for name, rows in zip(names, np.bincount(column.rows, minlength=len(names)).tolist(), strict=True):
        counts[name] += rows
    spelling = region_spellings(counts)
    return ParsedColumn([spelling[name] for name in names], _too_long(names) | _totals(names))


def read_codes(
    values: Sequence[str],
    vocabulary: Vocabulary,
    chosen: Mapping[str, str],
    earlier: Mapping[str, str],
    *,
    suspect: bool = False,
) -> ParsedColumn:
    """`chosen` and `earlier` are local codes. A `suspect` column has no number taken at face value."""
    usual, refused = _each(values, vocabulary.read)
    keys = [value_key(value) for value in values]
    said = {keys[place] for place in range(len(values)) if usual.get(place) != ""}
    wrong = {keys[place] for place in refused}
    suspect = suspect and all(map(str.isdigit, said))
    local = {**earlier, **chosen} if suspect or wrong & earlier.keys() else chosen

    def overridden(codes: Mapping[str, str]) -> int:
        return len({keys[p] for p, code in usual.items() if code and codes.get(keys[p], code) != code})

    # One code of many may be moved by itself, such as 8 to unanswered. More than that is another coding.
    moved = overridden(local) > (0 if len(vocabulary.options) == 2 else 1)
    recoded = moved or _counts_from_one(said, wrong, vocabulary)
    # All that it has could be ours, or could be the earlier file's codes.
    as_before = not chosen and local is chosen and said <= earlier.keys() and overridden(earlier) > 0
    doubtful = recoded or as_before or suspect
    if doubtful:
        refused = {place: "Say what this code means." for place, key in enumerate(keys) if key in said}
    refused = {place: why for place, why in refused.items() if keys[place] not in local}
    read = [
        "" if place in refused else local.get(key, usual.get(place, "")) for place, key in enumerate(keys)
    ]
    question = ""
    if doubtful and refused:
        question = f"is coded in its own way ({', '.join(sorted(said)[:9])}). Say what each code means."
    applied = {key: local[key] for key in keys if key in local}
    return ParsedColumn(read, refused, question, vocabulary, applied, recoded=recoded)


def _counts_from_one(said: set[str], wrong: set[str], vocabulary: Vocabulary) -> bool:
    """Coded 1 and 2 for our 0 and 1, say, or 1 to 7 for 0 to 6. Its 1 looks like ours, and is not."""
    options = vocabulary.options
    last = 2 if len(options) == 2 else next(n for n in count() if str(n) not in options)
    return str(last) in wrong and "0" not in said and said >= {str(n) for n in range(1, last)}


def read_dates(
    texts: Sequence[str], chosen: DateOrder | None, zero: date | None, *, birth: bool, optional: bool
) -> ParsedColumn:
    """A day such as 1900-01-01 is no date, which is wrong unless the date is `optional`."""
    values = counted_from(zero, texts) if zero else texts
    found, refused = _each(values, lambda text: {} if is_blank(text) else readings(text, birth=birth))
    absent = {place for place, days in found.items() if PLACEHOLDERS.intersection(days.values()) or not days}
    for place in () if optional else filter(found.get, absent):
        refused[place] = f"“{values[place]}” is how some systems write that there is no date. Leave it empty."
    written = {place: days for place, days in found.items() if place not in absent}
    found = {place: on_local_day(values[place], days) for place, days in written.items()}
    open_to_order = {p: days for p, days in found.items() if len(days) < 3 or len(set(days.values())) > 1}
    orders = [chosen] if chosen else settle_order(list(open_to_order.values()))
    if len(orders) != 1:
        return ParsedColumn([""] * len(values), refused, _order_question(values, open_to_order, orders))
    read, today = [""] * len(values), date.today()
    for place, days in found.items():
        try:
            read[place] = day_in(orders[0], values[place], days, today).isoformat()
        except UserError as error:
            refused[place] = str(error)
    refused |= misleading(values, found, open_to_order)
    read = ["" if place in refused else day for place, day in enumerate(read)]
    return ParsedColumn(read, refused, order=orders[0] if open_to_order else None, from_utc=found != written)


def _order_question(
    values: Sequence[str], found: Mapping[int, dict[DateOrder, date]], orders: list[DateOrder]
) -> str:
    if orders:
        place = next(p for p, days in found.items() if len({days[order] for order in orders}) > 1)
        either = " or ".join(str(day) for day in dict.fromkeys(found[place][order] for order in orders))
        return f"has dates that could be read in more than one order: “{values[place]}” is {either}."
    examples = {
        values[min((p for p in found if order in found[p]), key=lambda p: len(found[p]))]
        for order in ORDER_LABELS
        if any(order in days for days in found.values())
    }
    return f"mixes orders of day and month, as in “{'” and “'.join(sorted(examples))}”."


def _too_long(values: Sequence[str]) -> dict[int, str]:
    if max(map(len, values), default=0) <= _LONGEST:
        return {}
    why = f"It is longer than {_LONGEST} characters."
    return {place: why for place, value in enumerate(values) if len(value) > _LONGEST}


def _totals(values: Sequence[str]) -> dict[int, str]:
    return dict.fromkeys(_places_of(TOTALS, values), "This is a row of totals, not a client.")


def _places_of(words: Iterable[str], values: Sequence[str]) -> list[int]:
    """In their usual cases. Folding each of a million ids would take longer."""
    cases = (str.lower, str.upper, str.title, str.capitalize)
    return [values.index(word) for word in {c(w) for w in words for c in cases}.intersection(values)]


def _each(values: Sequence[str], read: Callable[[str], T]) -> tuple[dict[int, T], dict[int, str]]:
    results, refused = {}, {}
    for place, value in enumerate(values):
        try:
            results[place] = read(value)
        except UserError as error:
            refused[place] = str(error)
    return results, refused
