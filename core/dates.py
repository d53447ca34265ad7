"""Dates as they are typed and shown: year first, which cannot be misread."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from core.errors import UserError

_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2})")
EARLIEST = date(1880, 1, 1)


def parse_date(text: str) -> date:
    match = _YEAR_FIRST.fullmatch(text.strip())
    if not match:
        raise UserError("Write the date as year-month-day, such as 1941-05-03.")
    try:
        day = date(*(int(number) for number in match.groups() if number))
    except ValueError:
        raise UserError(f"There is no such day as {text.strip()}.") from None
    if day < EARLIEST:
        raise UserError(f"{day} is too long ago.")
    return day


def parse_past_date(text: str) -> date:
    day = parse_date(text)
    if day > date.today():
        raise UserError(f"{day} is in the future.")
    return day


def possible_dates(text: str) -> list[date]:
    """Each day that a search could mean: year first, or else day and month in either order."""
    parts, found = re.split("[-/.]", text), []
    for reading in (text, "-".join(reversed(parts)), "-".join([parts[-1], *parts[:-1]])):
        with suppress(UserError):
            found.append(parse_date(reading))
    return found


def parse_coming_date(text: str) -> date:
    day = parse_date(text)
    if day > date.today() + timedelta(366):
        raise UserError(f"{day} is more than a year away.")
    return day


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
