"""Reading one column: each of its distinct values becomes a code, a date or a refusal."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

import numpy as np

from core.answers import Coded
from core.errors import UserError
from core.files.days import ORDER_LABELS, Order, day_in, readings, settle_order
from core.files.values import MISSING, Vocabulary, plain_words, value_key
from core.identity import fold

T = TypeVar("T")
_LONGEST = 200  # characters, in an id, a name or a region
_ROUNDED_ID = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+")
_WHOLE_REGION = re.compile(r"^([0-9]+)[.,]0+$")


@dataclass(frozen=True)
class Cells:
    """What each of a column's distinct values was read as; "" where it was missing or refused."""

    read: Sequence[str]
    refused: Mapping[int, str] = field(default_factory=dict)  # by a value's place, why
    question: str = ""  # what must be settled before any of the column can be trusted
    vocabulary: Vocabulary | None = None
    local: Mapping[str, str] = field(default_factory=dict)  # the local codes that were applied
    order: Order | None = None  # of dates, where it matters and is known


def read_ids(values: Sequence[str]) -> Cells:
    refused = _too_long(values) | ({values.index(""): "The client id is empty."} if "" in values else {})
    if "E+" in "".join(values):
        rounded = "A spreadsheet has rounded this id. Export the column again, as text."
        refused |= {place: rounded for place, value in enumerate(values) if _ROUNDED_ID.fullmatch(value)}
    return Cells(values, refused)


def read_names(values: Sequence[str]) -> Cells:
    return Cells(values, _too_long(values))


def read_regions(column: Coded) -> Cells:
    """Spellings that differ only in case, accents or spacing are one region, named by the commonest."""
    names = [" ".join(_WHOLE_REGION.sub(r"\1", value).split()) for value in column.codes]
    counts = np.bincount(column.rows, minlength=len(names)).tolist()
    ranked = sorted(zip(counts, names, strict=True), key=lambda n: (-n[0], n[1].isupper(), n[1]))
    spelling = {plain_words(name): name for _, name in reversed(ranked)}
    return Cells([spelling[plain_words(name)] for name in names], _too_long(names))


def read_codes(
    values: Sequence[str], vocabulary: Vocabulary, chosen: Mapping[str, str], earlier: Mapping[str, str]
) -> Cells:
    usual, refused = _each(values, vocabulary.read)
    keys = [value_key(value) for value in values]
    said = {keys[place] for place in range(len(values)) if usual.get(place) != ""}
    local = {**earlier, **chosen} if any(keys[place] in earlier for place in refused) else chosen

    def overrides(codes: Mapping[str, str]) -> bool:
        return any(codes.get(keys[place], code) != code for place, code in usual.items() if code)

    # In a column coded 1 and 2, the 1 looks like ours and may mean the opposite.
    ones_and_twos = "2" in (keys[place] for place in refused) and "1" in said and "0" not in said
    recoded = len(vocabulary.options) == 2 and (ones_and_twos or overrides(local))
    doubtful = recoded or (not chosen and local is chosen and said <= earlier.keys() and overrides(earlier))
    if doubtful:
        refused = {place: "Say what this code means." for place, key in enumerate(keys) if key in said}
    refused = {place: why for place, why in refused.items() if keys[place] not in local}
    read = [
        "" if place in refused else local.get(key, usual.get(place, "")) for place, key in enumerate(keys)
    ]
    question = ""
    if doubtful and refused:
        question = f"is coded in its own way ({', '.join(sorted(said)[:6])}). Say what each code means."
    return Cells(read, refused, question, vocabulary, {key: local[key] for key in keys if key in local})


def read_dates(values: Sequence[str], chosen: Order | None, *, birth: bool) -> Cells:
    found, refused = _each(values, lambda text: {} if fold(text) in MISSING else readings(text, birth=birth))
    found = {place: days for place, days in found.items() if days}
    open_to_order = {p: days for p, days in found.items() if len(days) < 3 or len(set(days.values())) > 1}
    orders = [chosen] if chosen else settle_order(list(open_to_order.values()))
    if len(orders) != 1:
        return Cells([""] * len(values), refused, _order_question(values, open_to_order, orders))
    read, today = [""] * len(values), date.today()
    for place, days in found.items():
        try:
            read[place] = day_in(orders[0], values[place], days, today).isoformat()
        except UserError as error:
            refused[place] = str(error)
    return Cells(read, refused, order=orders[0] if open_to_order else None)


def _order_question(
    values: Sequence[str], found: Mapping[int, dict[Order, date]], orders: list[Order]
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
    why = f"It is longer than {_LONGEST} characters. A stray quotation mark may have run rows together."
    return {place: why for place, value in enumerate(values) if len(value) > _LONGEST}


def _each(values: Sequence[str], read: Callable[[str], T]) -> tuple[dict[int, T], dict[int, str]]:
    results, refused = {}, {}
    for place, value in enumerate(values):
        try:
            results[place] = read(value)
        except UserError as error:
            refused[place] = str(error)
    return results, refused
