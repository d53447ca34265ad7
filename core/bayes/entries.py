"""One thing that the user typed or chose, and reading it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Generic, TypeVar

from core.errors import UserError
from core.numbers import Real, parse_count, parse_number, parse_percent

T = TypeVar("T")
LARGEST = 10**9

_OUT_OF = re.compile(r"(.*\S)\s+(?:of|in)\s+(\S.*)", re.IGNORECASE)


@dataclass
class Entry(Generic[T]):
    """What one input holds. The form changes it in place, so a refusal can point at the very input."""

    value: T


Text = Entry[str]


class RefusedError(UserError):
    """Entries that cannot be used, each with the reason."""

    def __init__(self, refusals: Sequence[tuple[Text, str]]) -> None:
        super().__init__(" ".join(reason for _, reason in refusals))
        self._refusals = refusals

    def reason(self, entry: Text) -> str:
        return next((reason for refused, reason in self._refusals if refused is entry), "")


def parse_share(text: str) -> Fraction:
    """Read a percent field, which also takes "14 of 34"."""
    if not (parts := _OUT_OF.fullmatch(text.strip())):
        return parse_percent(text)
    total = parse_count(parts[2], low=1)
    return Fraction(parse_count(parts[1], high=total), total)


def is_count(text: str) -> bool:
    """Whether a percent field holds counts, and not a percentage."""
    return bool(_OUT_OF.fullmatch(text.strip()))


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


class EntryReader:
    """Reads entries, noting each that it must refuse. Call `check` before relying on what it gave."""

    def __init__(self) -> None:
        self._refusals: list[tuple[Text, str]] = []

    def share(self, entry: Text) -> Fraction:
        return self._read(entry, parse_share, Fraction(0))

    def optional_share(self, entry: Text) -> Fraction | None:
        return self.share(entry) if entry.value.strip() else None

    def number(self, entry: Text, low: Real = -LARGEST, high: Real = LARGEST) -> Fraction:
        return self._read(entry, partial(parse_number, low=low, high=high), Fraction(0))

    def count(self, entry: Text, low: int = 0, high: int = LARGEST) -> int:
        return self._read(entry, partial(parse_count, low=low, high=high), low)

    def refuse(self, entry: Text, reason: str) -> None:
        self._refusals.append((entry, reason))

    def check(self) -> None:
        if self._refusals:
            raise RefusedError(self._refusals)

    def _read(self, entry: Text, parse: Callable[[str], T], stand_in: T) -> T:
        try:
            return parse(entry.value)
        except UserError as error:
            self.refuse(entry, str(error))
            return stand_in
