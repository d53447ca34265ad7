from fractions import Fraction

import pytest

from core.errors import UserError
from core.numbers import decimal, parse_count, parse_number, parse_percent, parse_probability, percent


def test_units_come_from_the_field_and_never_from_the_size():
    assert parse_percent("1") == parse_probability("1%") == Fraction(1, 100)
    assert parse_probability("1") == 1
    assert parse_number("1,5") == parse_number("1.5") == Fraction(3, 2)


@pytest.mark.parametrize("text", ["", "abc", "nan", "inf", "1,000", "1.2.3", "150", "-1", "0" * 5_000])
def test_a_bad_percentage_is_refused(text):
    with pytest.raises(UserError):
        parse_percent(text)


@pytest.mark.parametrize("text", ["1.000", "1,000", "1.5"])
def test_a_count_that_could_be_misread_is_refused(text):
    with pytest.raises(UserError):
        parse_count(text)


def test_only_zero_reads_as_zero_and_undefined_never_does():
    assert [percent(v, 0) for v in (0, 0.001, 0.999, 1, None)] == ["0%", "<1%", ">99%", "100%", "not defined"]


def test_zero_has_no_sign():
    shown = [decimal(value) for value in (-0.004, -0.005, -0.0, -float("inf"))]
    assert shown == ["0.00", "−0.01", "0.00", "−∞"]


def test_an_exact_half_rounds_up():
    assert (percent(Fraction(8765, 10_000)), percent(1 / 16), decimal(-0.125)) == ("87.7%", "6.3%", "−0.13")
