"""The live classes can change without making what is stored unreadable, or dropping part of it."""

from dataclasses import dataclass
from fractions import Fraction

import msgspec
import pytest

from core.errors import UserError
from core.instruments.instrument import Instrument, instrument_text, parse_instrument
from db.formats.stored import Format, NewerFormatError, Ratio, Stored


class Shape(Stored):
    triggered: bool
    threshold: Ratio
    level: int | None = None


@dataclass
class Live:
    triggered: bool
    threshold: Fraction
    level: int | None


def renamed(old):
    return {"triggered": old.pop("fires"), **old}


FORMAT = Format(Shape, renamed)


def test_each_version_is_read_and_the_latest_written():
    live = FORMAT.from_json('{"fires": true, "threshold": "1/3"}', Live)
    assert live == Live(True, Fraction(1, 3), None)
    assert FORMAT.to_json(live) == '{"triggered":true,"threshold":"1/3","level":null,"format":2}'
    assert FORMAT.from_msgpack(FORMAT.to_msgpack(live), Live) == live


@pytest.mark.parametrize("later", [{"format": 3}, {"format": 2, "added": 1}])
def test_what_a_later_release_wrote_is_refused(later):
    with pytest.raises(NewerFormatError):
        FORMAT.load({"triggered": True, "threshold": "1/3", **later}, Live)


def test_a_live_field_that_is_not_stored_fails_the_first_write():
    with pytest.raises(msgspec.ValidationError, match="unknown field `fires`"):
        FORMAT.dump({"fires": True, "threshold": "1/3"})


def test_a_stricter_instrument_check_locks_no_clinic_out(make_clinic, clinic, monkeypatch):
    def stricter(instrument):
        raise ValueError("a new rule")

    monkeypatch.setattr(Instrument, "check", stricter)
    with pytest.raises(UserError, match="a new rule"):
        parse_instrument(instrument_text())
    assert make_clinic.open(clinic).instrument.id == "rai-hc"
