"""Numbers as people type and read them. Typed numbers are exact fractions, so 0.3 is 3/10."""

import math
import re
from fractions import Fraction

from core.errors import UserError

Real = float | Fraction
UNDEFINED = "not defined"

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def parse_number(text: str, *, low: Real | None = None, high: Real | None = None) -> Fraction:
    """Read a number with a decimal point or comma, between `low` and `high` inclusive."""
    text = text.strip().replace("−", "-")
    if len(text) > 100:
        raise UserError("That is too long for a number.")
    if not _NUMBER.fullmatch(text):
        raise UserError(f"“{text}” is not a number." if text else "Enter a number.")
    if _MAYBE_THOUSANDS.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise UserError(f"“{text}” could mean {whole} or {decimal}: write one of those.")
    value = Fraction(text.replace(",", "."))
    if low is not None and high is not None and not low <= value <= high:
        raise UserError(f"{text} is not between {plain(low)} and {plain(high)}.")
    if low is not None and value < low:
        raise UserError(f"{text} is less than {plain(low)}.")
    if high is not None and value > high:
        raise UserError(f"{text} is more than {plain(high)}.")
    return value


def parse_count(text: str, *, low: int = 0, high: int | None = None) -> int:
    if _MAYBE_THOUSANDS.fullmatch(text.strip().replace(".", ",")):
        raise UserError(f"Write “{text.strip()}” as a whole number, without a point or comma.")
    value = parse_number(text, low=low, high=high)
    if value.denominator != 1:
        raise UserError(f"{text.strip()} is not a whole number.")
    return int(value)


def parse_probability(text: str) -> Fraction:
    """Read 0.25 or 25%. The unit comes from the sign, never from the number's size."""
    return parse_percent(text) if text.strip().endswith("%") else parse_number(text, low=0, high=1)


def parse_percent(text: str) -> Fraction:
    """Read a percent field as a probability: 1 is 1%."""
    return parse_number(text.strip().removesuffix("%"), low=0, high=100) / 100


def split_as(text: str, form: str) -> list[str]:
    """The parts of an option that has a `form` such as FP,FN."""
    parts = [part.strip() for part in text.split(";" if ";" in text else ",")]
    if len(parts) != len(form.split(",")):
        raise UserError(f"“{text}” is not {form}. With decimal commas, put semicolons between the parts.")
    return parts


def plain(value: Real) -> str:
    """The number as one would type it: 3, not 3.0."""
    return f"{float(value):.15g}"


def decimal(value: Real | None, places: int = 2) -> str:
    if value is None:
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    size = _rounded(abs(float(value)), places)
    return f"{'−' if value < 0 < size else ''}{size:,.{places}f}"


def percent(value: Real | None, places: int = 1) -> str:
    """A share as a percentage. Only 0 reads as 0%, and only 1 as 100%."""
    if value is None:
        return UNDEFINED
    shown, step = _rounded(value * 100, places), 10.0**-places
    if shown == 0 and value > 0:
        return f"<{step:.{places}f}%"
    if shown == 100 and value < 1:
        return f">{100 - step:.{places}f}%"
    return f"{decimal(shown, places)}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    """“1 client”, “2,500 clients”."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _rounded(value: Real, places: int) -> float:
    # The nudge sends an exact half away from zero, as people round: 87.65 is 87.7.
    return round(float(value) * (1 + 1e-14), places)
