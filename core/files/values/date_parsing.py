"""Dates as files write them. A column has one order of day, month and year, which is never guessed."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, get_args

from core.dates import EARLIEST
from core.errors import UserError
from core.files.values.code_parsing import MISSING
from core.records.matching.identity import fold

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
ORDER_LABELS: dict[DateOrder, str] = {
    "dmy": "day, month, year",
    "mdy": "month, day, year",
    "ymd": "year, month, day",
}

_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(
    r"([ t:]|, | at )[0-9]{1,2}:[0-9]{2}[0-9:.,]* ?([ap]\.?m\.?)? ?(z|utc|gmt|[+-][0-9:]{2,5})?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_ORDINAL = re.compile(r"(?<=[0-9])(st|nd|rd|th|er)\b")
_NUMBER = re.compile(r"([0-9]+)([.,][0-9]+)?")
_SERIAL = re.compile(r"[0-9]{1,5}([.,][0-9]+)?")
_NO_SERIAL = re.compile(r"-[0-9]{3,5}|[0-3][0-9]{5}")  # as SAS counts days before 1960; or 110503
_FIELDS = re.compile(r"[0-9a-z][-/., 0-9a-z]*")
_MONTHS = (
    "january february march april may june july august september october november december",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
)
_EXCEL_DAY_ZERO = date(1899, 12, 30)
# Below these a number is more likely a year, or a count of days from another program's day zero.
_FIRST_SERIAL, _FIRST_BIRTH_SERIAL = 29_221, 2_200
# What spreadsheets and databases show for a date that was never entered.
PLACEHOLDERS = {_EXCEL_DAY_ZERO, date(1899, 12, 31), date(1900, 1, 1), date(1753, 1, 1), date.min}
PLACEHOLDERS |= {date(year, 12, 31) for year in (2099, 2999, 4712)}
# As in 0000-00-00; and the last day that a database or a spreadsheet can hold, which stands for “not yet”.
_NO_DATE = re.compile(
    r"[-/. 0:]*[-/][-/. 0:]*|0{8}|none|9999\b.*|9999[0-9]{4}|\w+\W*\w+\W*(?<![0-9])9999\b.*|2958465"
)
_UTC = re.compile(
    r"[ t:]([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?[0-9.,]* ?(?:([ap])\.?m\.?)? ?"
    r"(?:z|utc|gmt|[+-]00:?(?:00)?)$"
)
_DAYS = re.compile(r"-?[0-9]{1,5}(\.[0-9]+)?")
_FIRST_YEAR_OF_1900S = 69  # as POSIX reads two digits
_ENOUGH_CONVERTED = 4  # distinct dates; fewer could all fall so early in their months by chance


def is_blank(text: str) -> bool:
    return fold(text) in MISSING or bool(_NO_DATE.fullmatch(text.lower()))


def readings(text: str, *, birth: bool = False) -> dict[DateOrder, date]:
    """The day that the text stands for in each order in which it is one."""
    found = _days(text, birth)
    if not found:
        raise UserError(f"“{text}” is not a date. Write it as year-month-day, such as 2011-05-03.")
    return found


def on_local_day(text: str, days: dict[DateOrder, date]) -> dict[DateOrder, date]:
    """A time in UTC is on this workstation's day. Midnight is how a system writes a day without a time."""
    if not (found := len(text) > 12 and _UTC.search(text.lower())):
        return days
    hours = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    clock = timedelta(hours=hours, minutes=int(found[2]), seconds=int(found[3] or 0))

    def local(day: date) -> date:
        # Windows knows no year before 1970.
        moment = datetime.combine(
            day if 1970 < day.year < 3000 else date(1972, day.month, day.day), time(), UTC
        )
        return day + timedelta((clock + ((moment + clock).astimezone().utcoffset() or timedelta())).days)

    return {order: local(day) if clock and 1 < day.year < 9999 else day for order, day in days.items()}


def counted_from(zero: date, values: Sequence[str]) -> list[str]:
    """Bare numbers as days, in a format whose day zero is not Excel's usual one. Years alone are not days."""
    days = {text: int(float(text) // 1) for text in values if _DAYS.fullmatch(text)}
    if all(EARLIEST.year <= number <= date.today().year for number in days.values()):
        return list(values)
    return [str(zero + timedelta(days[text])) if text in days else text for text in values]


def misleading(
    values: Sequence[str], found: Mapping[int, dict[DateOrder, date]], open_to_order: Collection[int]
) -> dict[int, str]:
    """Values that read as dates, but that the rest of their column gives away; and why."""
    if any(_NO_SERIAL.fullmatch(text) for place, text in enumerate(values) if place not in found):
        why = "This column's numbers are not Excel's days. Export them again as year-month-day."
        return {place: why for place in found if _SERIAL.fullmatch(values[place])}
    if not open_to_order or any({"dmy", "mdy"} <= found[place].keys() for place in open_to_order):
        return {}
    converted = {place: days["ymd"] for place, days in found.items() if _ISO.match(values[place])}
    swapped = [place for place, day in converted.items() if day.day != day.month]
    if len(swapped) < _ENOUGH_CONVERTED or any(day.day > 12 for day in converted.values()):
        return {}
    why = (
        "A spreadsheet has converted only the dates up to the 12th of a month, and so has probably "
        "swapped their day and month. Use the file as it was before the spreadsheet opened it."
    )
    return dict.fromkeys(swapped, why)


def settle_order(column: Sequence[dict[DateOrder, date]]) -> list[DateOrder]:
    """The orders that read all of a column and read it differently. One is an answer; others, a question."""
    distinct: dict[tuple[date, ...], DateOrder] = {}
    for order in ORDERS:
        if all(order in days for days in column):
            distinct.setdefault(tuple(days[order] for days in column), order)
    return list(distinct.values())


def day_in(order: DateOrder, text: str, days: dict[DateOrder, date], today: date) -> date:
    if order not in days:
        raise UserError(f"“{text}” is not a date in this column's order: {ORDER_LABELS[order]}.")
    if days[order] > today:
        raise UserError(f"{days[order]} is in the future.")
    if days[order] < EARLIEST:
        raise UserError(f"{days[order]} is too long ago.")
    return days[order]


def _days(text: str, birth: bool) -> dict[DateOrder, date]:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return dict.fromkeys(ORDERS, date.fromisoformat(text))
    found = {}
    for order, (year, month, day) in _fields(text, birth).items():
        try:
            found[order] = date(_full_year(year, int(month), int(day), birth), int(month), int(day))
        except (ValueError, OverflowError):
            continue
    return found


def _fields(text: str, birth: bool) -> dict[DateOrder, Sequence[str]]:
    """Year, month and day, by order. A form that leaves no doubt gives the same in every order."""
    text = _ORDINAL.sub("", _WEEKDAY.sub("", _TIME.sub("", " ".join(fold(text).split()))))
    if number := _NUMBER.fullmatch(text):
        return _from_number(number[1], birth)
    fields = re.findall("[0-9]+|[a-z]+", text)
    if len(fields) != 3 or not _FIELDS.fullmatch(text):
        return {}
    a, b, c = (field if field.isdigit() else _month(field) for field in fields)
    if len(a) == 4:
        return dict.fromkeys(ORDERS, (a, b, c))
    if fields[0].isalpha():
        return dict.fromkeys(ORDERS, (c, a, b))
    if fields[1].isalpha():
        return dict.fromkeys(ORDERS, (c, b, a))
    return {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}


def _from_number(digits: str, birth: bool) -> dict[DateOrder, Sequence[str]]:
    if len(digits) == 8:
        return dict.fromkeys(ORDERS, (digits[:4], digits[4:6], digits[6:]))
    if len(digits) <= 5 and int(digits) >= (_FIRST_BIRTH_SERIAL if birth else _FIRST_SERIAL):
        return _fields(str(_EXCEL_DAY_ZERO + timedelta(int(digits))), birth)
    return {}


def _month(word: str) -> str:
    months = {n for names in _MONTHS for n, name in enumerate(names.split(), 1) if name.startswith(word)}
    return str(months.pop()) if len(months) == 1 and len(word) >= 3 else ""


def _full_year(year: str, month: int, day: int, birth: bool) -> int:
    if len(year) == 4:
        return int(year)
    if len(year) != 2:
        raise ValueError(year)
    if not birth:
        return int(year) + (1900 if int(year) >= _FIRST_YEAR_OF_1900S else 2000)
    if date(2000 + int(year), month, day) <= date.today():
        raise UserError(f"The year of birth could be 19{year} or 20{year}. Write it in full.")
    return 1900 + int(year)
