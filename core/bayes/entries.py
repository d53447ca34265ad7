"""What the user typed, and reading it.

Entries are text by key. A list of rows is an entry too, such as "tests": "0 1 3", and each row's own keys
end in its number, as "sensitivity.3". Removing a row therefore renames nothing.
"""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TypeVar

from core.bayes.single import Accuracy
from core.bayes.values import chance
from core.errors import UserError
from core.numbers import Real, parse_count, parse_number, parse_percent

T = TypeVar("T")
Entries = Mapping[str, str]
YES = "yes"  # a ticked box
LARGEST = 10**9

_OUT_OF = re.compile(r"(.*\S)\s+(?:of|in)\s+(\S.*)", re.IGNORECASE)


class RefusedError(UserError):
    """Entries that cannot be used, each with the reason."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        super().__init__(" ".join(reasons.values()))
        self.reasons = reasons


def parse_share(text: str) -> Fraction:
    """Read a percent field, which also takes "14 of 34"."""
    if not (parts := _OUT_OF.fullmatch(text.strip())):
        return parse_percent(text)
    total = parse_count(parts[2], low=1)
    return Fraction(parse_count(parts[1], high=total), total)


def share_unit(text: str) -> str:
    """What to show after a percent field: its sign, or what the counts in it come to."""
    try:
        return f"= {chance(parse_share(text))}" if _OUT_OF.fullmatch(text.strip()) else "%"
    except UserError:
        return "%"


def number_entry(value: Real, digits: int = 12) -> str:
    return f"{Decimal(f'{float(value):.{digits}g}'):f}"


def share_entry(share: Real) -> str:
    """As one would type it in a percent field: exactly, unless that would be unwieldy."""
    exact = Fraction(share)
    if 10**8 % exact.denominator and exact.denominator < 10**7:
        return f"{exact.numerator} of {exact.denominator}"
    return percent_entry(exact, 8)


def percent_entry(share: Real, digits: int) -> str:
    """The digits are those of the distance from 0 or 100%, so that a near certainty is not rounded to one."""
    near = Decimal(number_entry(min(share, 1 - share) * 100, digits))
    return f"{near if share * 2 < 1 else 100 - near:f}"


def rows(entries: Entries, key: str) -> list[str]:
    return entries.get(key, "").split()


def new_row(entries: Entries) -> str:
    """A number that no row has had."""
    return str(1 + max(int(part) for key in entries for part in key.split(".") if part.isdigit()))


class Reader:
    """Reads entries, noting each that it must refuse. Call `check` before relying on what it gave."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        self._reasons: dict[str, str] = {}

    def text(self, key: str, default: str = "") -> str:
        return self.entries.get(key, "").strip() or default

    def share(self, key: str) -> Fraction:
        return self.read(key, parse_share, Fraction(0))

    def optional_share(self, key: str) -> Fraction | None:
        return self.share(key) if self.text(key) else None

    def number(self, key: str, low: Real = -LARGEST, high: Real = LARGEST) -> Fraction:
        return self.read(key, partial(parse_number, low=low, high=high), Fraction(0))

    def count(self, key: str, low: int = 0, high: int = LARGEST) -> int:
        return self.read(key, partial(parse_count, low=low, high=high), low)

    def accuracy(self, row: str = "") -> Accuracy:
        suffix = f".{row}" if row else ""
        return Accuracy(self.share(f"sensitivity{suffix}"), self.share(f"specificity{suffix}"))

    def read(self, key: str, parse: Callable[[str], T], stand_in: T) -> T:
        try:
            return parse(self.text(key))
        except UserError as error:
            self.refuse(key, str(error))
            return stand_in

    def refuse(self, key: str, reason: str) -> None:
        self._reasons.setdefault(key, reason)

    def check(self) -> None:
        if self._reasons:
            raise RefusedError(self._reasons)
