import numpy as np
import pytest
from msgspec.structs import replace

from core.columns import Coded
from core.errors import UserError
from core.instruments.answers import join, pack
from core.instruments.editing import revised_text, with_conditions
from core.instruments.instrument import instrument_text, load_instrument, parse_instrument, rai_hc
from core.instruments.versions import joined_alike, next_version, readable, rejoin, same_results, widened

PAIN = '[[items]]\nid = "pain"\nlabel = "Pain"\ncodes = { 0 = "No", 1 = "Yes" }\npresent = [1]\n\n'
H3 = '[[items]]\nid = "h3"'


def edited(old, new, source=None):
    text = instrument_text(source)
    assert old in text
    return parse_instrument(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('0 = "No", 1 = "Yes"', '0 = "Yes", 1 = "No"', "Code 0 of h3 would mean what 1 does"),
        ('0 = "No", 1 = "Yes"', '1 = "No", 2 = "Yes"', "h3 would lose a code: 0"),
        ('3 = "Sometimes", 4 = "Rarely or never"', '3 = "Sometimes"', "c3 would lose a code: 4"),
        (
            ', 4 = "Rarely or never"',
            ', 4 = "Seldom", 5 = "Rarely or never"',
            "5 of c3 would mean what 4 does",
        ),
        (
            'codes = { 0 = "No", 1 = "Yes" }\npresent = ["1"]',
            "range = [0, 1]\npresent_range = [1, 1]",
            "number",
        ),
        ("[outcome]", "[outcome]\npositive = [0]\nnegative = [1]", "between positive and negative"),
        ("[outcome]", '[outcome]\ncolumn = "died"', "came from outcome, not died"),
    ],
)
def test_a_change_of_meaning_is_refused(old, new, cause):
    with pytest.raises(UserError, match=f"alter the meaning of stored answers.*{cause}"):
        next_version(rai_hc(), edited(old, new))


def test_nor_may_items_go_trade_labels_or_narrow(checks):
    with pytest.raises(UserError, match=r"h2a would be gone.*And 14 more"):
        next_version(rai_hc(), load_instrument("interrai-hc"))
    traded = (
        instrument_text()
        .replace('"Eating"', '"?"')
        .replace('"Bathing"', '"Eating"')
        .replace('"?"', '"Bathing"')
    )
    with pytest.raises(UserError, match="h2g would take the label of h2j"):
        next_version(rai_hc(), parse_instrument(traded))
    ist = checks / "ist.toml"
    with pytest.raises(UserError, match="range of AGE would narrow"):
        next_version(edited("", "", ist), edited("[16, 110]", "[16, 100]", ist))


@pytest.mark.parametrize(
    ("old", "new", "alike"),
    [
        ('"Bed mobility"', '"Moving in bed"', True),
        ('"Set-up help"', '"Set-up only"', True),
        ("Last 3 days", "Last 7 days", True),
        (H3, PAIN.replace("present = [1]", "similarity = false") + H3, True),
        (H3, PAIN + H3, False),
        ('present = ["2"]', "present = [1, 2]", False),
        ("at_least = 2", "at_least = 3", False),
        ("latest = 460", "latest = 500", False),
        ("8 = 4 }", "8 = 0 }", False),
    ],
)
def test_a_correction_is_the_next_version(old, new, alike):
    revised = next_version(rai_hc(), edited(old, new))
    assert revised.version == 2
    assert same_results(revised, rai_hc()) is alike


def test_an_added_item_goes_last_and_leaves_earlier_answers_the_same_text():
    revised = next_version(rai_hc(), edited(H3, PAIN + H3))
    assert [item.id for item in revised.items] == [*rai_hc().position, "pain"]
    rows = [{"h2a": "3"}, {"h2a": "3", "pain": "1"}]
    texts = ["3" + "|" * 18, "3" + "|" * 19 + "1"]
    assert [join(rai_hc(), rows[0]), join(revised, rows[1])] == texts == [join(revised, row) for row in rows]
    columns = [Coded([row.get(item.id, "") for row in rows], np.arange(2)) for item in revised.items]
    assert pack(revised, columns).answers.astype(str).tolist() == texts
    assert joined_alike(revised, rai_hc())
    assert readable(rai_hc(), rows[1] | {"h3": "2"}) == rows[0]


def test_two_that_added_different_things_can_hold_each_others_answers():
    ours = next_version(rai_hc(), edited(H3, PAIN + H3))
    more = (
        instrument_text()
        .replace('8 = "Did', '7 = "Two helpers", 8 = "Did', 1)
        .replace("8 = 4", "7 = 4, 8 = 4")
    )
    theirs = next_version(rai_hc(), parse_instrument(more + "\n" + PAIN.replace("ain", "ulse")))
    assert not joined_alike(ours, theirs)
    wide = next_version(ours, widened(ours, theirs))
    wide.check_all()
    assert (wide.scale.points["7"], wide.predictors[-1].id) == (4, "pain")
    assert rejoin(theirs, wide, join(theirs, {"h2a": "7", "pulse": "1"})) == "7" + "|" * 20 + "1"
    assert widened(ours, rai_hc()) == ours


def test_the_fingerprint_follows_the_content_and_not_the_number_or_the_order():
    file = edited(H3, PAIN + H3)
    updated = next_version(next_version(rai_hc(), edited("latest = 460", "latest = 500")), file)
    assert updated.fingerprint == file.fingerprint != rai_hc().fingerprint


@pytest.mark.parametrize("name", ["rai-hc", "interrai-hc"])
def test_a_correction_rewrites_only_its_own_lines(name):
    text, old = instrument_text(name), parse_instrument(instrument_text(name))
    first = replace(old.items[0], present=("3", "4"))
    outcome = replace(old.outcome, follow_up=replace(old.outcome.follow_up, latest=500, least_change=2))
    last = list(old.protocol.walk())[-1]
    rule = with_conditions(old.protocol, {last: replace(last, label="Renamed")})
    new = replace(old, version=2, items=(first, *old.items[1:]), outcome=outcome, protocol=rule)
    revised = revised_text(text, new)
    assert parse_instrument(revised) == new
    assert len(set(text.splitlines()) - set(revised.splitlines())) == 2  # the first item's line has twins
    assert len(set(revised.splitlines()) - set(text.splitlines())) == 5


def test_added_items_and_another_rule_are_written_in_with_the_comments_kept():
    text = instrument_text("interrai-hc")
    new = widened(load_instrument("interrai-hc"), edited(H3, PAIN + H3))
    new = next_version(load_instrument("interrai-hc"), replace(new, protocol=rai_hc().protocol))
    revised = revised_text(text, new)
    assert parse_instrument(revised) == new
    assert "interRAI holds the copyright" in revised
