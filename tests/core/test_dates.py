from datetime import date

import pytest

from core.dates import parse_date, parse_past_date
from core.errors import UserError


def test_dates_are_year_first():
    assert parse_date("1941-5-3") == parse_date("19410503") == date(1941, 5, 3)
    for text in ("03/05/1941", "1941-02-30", "0041-05-03", "9999-01-01"):
        with pytest.raises(UserError):
            parse_past_date(text)
