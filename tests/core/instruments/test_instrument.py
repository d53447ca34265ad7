import re
from pathlib import Path

import numpy as np
import pytest

from core.errors import UserError
from core.instruments.instrument import instrument_text, load_instrument, parse_instrument, rai_hc
from tests.visits import without_window


def test_the_stroke_trials_instrument_loads_as_it_is(checks):
    instrument = load_instrument(checks / "ist.toml")
    age = instrument.item("AGE")
    assert (len(instrument.items), instrument.columns) == (19, {"region": "COUNTRY"})
    assert [age.is_present(code) for code in ("16", "74", "74.5")] == [True, True, False]
    assert (age.read(" 74,0"), instrument.item("STYPE").read("lacs")) == ("74", "LACS")
    with pytest.raises(UserError, match="not between 16 and 110"):
        age.read("150")


def test_eight_is_an_answer_nine_is_none_and_seven_is_refused():
    item = rai_hc().item("h2a")
    assert [item.read(text) for text in ("8", "9", "")] == ["8", None, None]
    with pytest.raises(UserError, match="h2a has no code “7”"):
        item.read("7")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('id = "rai-hc"', "id = ", "line"),
        ("at_least = 2", "at_lest = 2", "at_lest"),
        ("at_least = 2", "at_least = 11", "more items than it lists"),
        ('of = ["c3"]', 'of = ["c4"]', "unknown item: c4"),
        ('id = "h2b"', 'id = "H2A"', "used twice"),
        ('present = ["2"]', 'present = ["3"]', "p6 counts as present a code that it lacks: 3"),
        ('missing = ["9"]', 'missing = ["8"]', "also `missing`"),
        ("latest = 460", "latest = 300", "earliest ≤ target ≤ latest"),
        (", 8 = 4 }", " }", "no points for a code of h2a: 8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(old, new, cause):
    with pytest.raises(UserError, match=cause):
        parse_instrument(instrument_text().replace(old, new, 1))


def test_at_most_64_items():
    extra = '[[items]]\nid = "x{}"\nlabel = "X"\nrange = [0, 1]\npresent_range = [1, 1]\n'
    full = instrument_text() + "".join(extra.format(n) for n in range(45))
    assert parse_instrument(full).complete == 2**64 - 1
    with pytest.raises(UserError, match="<= 64"):
        parse_instrument(full + extra.format("last"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*none\.toml"):
        load_instrument(tmp_path / "none.toml")


def test_better_may_be_higher_and_by_a_least_change():
    text = instrument_text().replace("latest = 460", "latest = 460\nleast_change = 3")
    lower = parse_instrument(text)
    higher = parse_instrument(text.replace("[scale]", '[scale]\nbetter = "higher"'))
    before, after = np.array([10, 10, 10, 10, -1, 10]), np.array([7, 8, 12, 13, 20, -1])
    assert lower.improved(before, after).tolist() == [True, False, False, False, False, False]
    assert higher.improved(before, after).tolist() == [False, False, False, True, False, False]
    assert lower.at_best(np.array([0, 28, -1])).tolist() == [True, False, False]
    assert higher.at_best(np.array([0, 28, -1])).tolist() == [False, True, False]


def test_nobody_is_at_their_best_where_the_score_decides_no_outcome(tmp_path):
    assert load_instrument(without_window(tmp_path)).at_best(np.array([0, 28])).tolist() == [False, False]


def test_codes_may_be_written_as_numbers():
    bare = re.sub(r'"([0-9])"', r"\1", instrument_text())
    assert "present = [2, 3, 4, 5, 6, 8]" in bare
    assert parse_instrument(bare) == rai_hc()


def test_a_built_in_instrument_goes_by_its_name():
    assert load_instrument(Path("interRAI-HC")).id == "interrai-hc"
    with pytest.raises(UserError, match="built-in instruments are rai-hc and interrai-hc"):
        load_instrument(Path("interrai"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("iJ6c = [1]", "iJ6c = [2]", "a code that iJ6c lacks: 2"),
        ("{ iJ6b = [1] }", "{ iJ6x = [1] }", "unknown item: iJ6x"),
        ("sADLH = [0, 0]", "sADL = [0, 0]", "unknown item: sADL"),
        ("sADLH = [0, 0]", "iJ1 = [0, 0]", "range for an item that has codes"),
        ("codes = { iJ6c = [1] }", 'of = ["iJ6c"]', "does not say when"),
        ("positive = true", "", "no level is `positive`"),
        ("level = 1", "level = 2", "listed twice"),
        ("skip_if = { iC1 = [5] }", "skip_if = { iC4 = [1] }", "can itself be skipped"),
        ("similarity = false", "", "needs `present`"),
        ('id = "sADLH"', 'id = "iJ1"', "used twice"),
    ],
)
def test_a_bad_rule_is_refused_with_the_cause(old, new, cause):
    with pytest.raises(UserError, match=cause):
        parse_instrument(instrument_text("interrai-hc").replace(old, new, 1))
