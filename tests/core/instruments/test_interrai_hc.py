"""The ADL CAP against a plain twin, written from its description and sharing nothing with the TOML."""

import random
from itertools import product

import numpy as np
import pytest

from app.text.instruments.cap import cap_reasons, cap_verdict
from core.instruments.answers import (
    count_unanswered,
    derive,
    join,
    pattern,
    score,
    scores,
    unanswered,
    unpack,
)
from core.instruments.calls import rule_calls, rule_levels
from core.instruments.cap import explain_cap
from core.instruments.instrument import load_instrument, rai_hc

HC = load_instrument("interrai-hc")
POINTS = {0: 0, 1: 0, 2: 1, 3: 2, 4: 3, 5: 3, 6: 4, 8: 4}
SKIPPED_IN_COMA = ("iC3a", "iC3b", "iC3c", "iC4", "iC5", "iD2")
WELL = {item.id: "0" for item in HC.items} | {"iC5": "1", "iG8a": "1", "iR2": "1"}


def hierarchy(*codes):
    hygiene, locomotion, toilet, eating = four = [POINTS[code] for code in codes]
    tests = [
        (6, all(points == 4 for points in four)),
        (5, 4 in (locomotion, eating)),
        (4, 3 in (locomotion, eating)),
        (3, hygiene >= 3 or toilet >= 3),
        (2, 2 in four),
        (1, 1 in four),
    ]
    return next((value for value, holds in tests if holds), 0)


def level(a):
    if hierarchy(a["iG2b"], a["iG2f"], a["iG2h"], a["iG2j"]) in (0, 6) or a["iJ6c"] == 1:
        return 0
    if a["iC1"] == 5 or (a["iC1"] == 4 and a["iG2j"] in (6, 8)):
        return 0
    indicators = [
        a["iJ6b"] == 1,
        2 in (a["iC3a"], a["iC3b"], a["iC3c"]) or a["iC4"] == 1,
        *(a[item] in (0, 2) for item in ("iC5", "iG8a", "iR2")),
        *(a[item] >= 1 for item in ("iI1q", "iI1a", "iN3ea", "iJ1", "iA13")),
    ]
    return 2 if sum(indicators) >= 2 else 1


def possible_levels(answers):
    known = {item: int(code) for item, code in answers.items()}
    blank = [item for item in HC.items if item.id not in answers]
    ways = product(*([(item.id, int(code)) for code in item.codes] for item in blank))
    return {level(known | dict(way)) for way in ways}


def random_answers(chance):
    """Often at the edges of the exclusions, and with few indicators."""
    answers = {i.id: chance.choice(list(i.codes)) if chance.random() < 0.2 else WELL[i.id] for i in HC.items}
    usual = chance.choice(["01", "68", "68", "01234568"])
    for item in ("iG2b", "iG2f", "iG2h", "iG2j"):
        answers[item] = chance.choice(usual if chance.random() < 0.8 else "01234568")
    answers["iC1"] = chance.choice("00123445")
    edges = ["iG2b", "iG2f", "iG2h", "iG2j", "iC1"]
    for item in chance.sample(edges, chance.choice([0, 0, 1, 1, 2])) + chance.sample(list(WELL), 2):
        if chance.random() < 0.7:
            answers.pop(item, None)
    return answers


def joined(rows):
    return np.array([join(HC, answers).encode() for answers in rows])


def test_a_level_and_a_call_are_given_exactly_when_no_missing_answer_could_change_them():
    chance = random.Random(16)
    rows = [random_answers(chance) for _ in range(1200)]
    possible = list(map(possible_levels, rows))
    levels = [min(each) if len(each) == 1 else -1 for each in possible]
    calls = [1 if each == {2} else -1 if 2 in each else 0 for each in possible]
    assert min(levels.count(value) for value in (-1, 0, 1, 2)) > 80
    assert rule_levels(HC, joined(rows)).tolist() == levels
    assert rule_calls(HC, joined(rows)).tolist() == calls
    assert [explain_cap(HC, answers).level for answers in rows[:60]] == [
        None if each < 0 else each for each in levels[:60]
    ]


def test_the_call_can_be_settled_while_the_level_is_open():
    # Eating decides between levels 0 and 1, and with no indicator neither is the positive call.
    dependent = WELL | {"iG2b": "6", "iG2f": "6", "iG2h": "6"}
    del dependent["iG2j"]
    assert (explain_cap(HC, dependent).level, explain_cap(HC, dependent).fires) == (None, False)


@pytest.mark.parametrize(
    ("instrument", "items"), [(HC, "iG2b iG2f iG2h iG2j"), (rai_hc(), "h2i h2c h2h h2g")], ids=["hc", "rai"]
)
def test_the_hierarchy_for_every_answer(instrument, items):
    ways = list(product(POINTS, repeat=4))
    rows = [join(instrument, dict(zip(items.split(), map(str, way), strict=True))).encode() for way in ways]
    found = scores(instrument, unpack(instrument, np.array(rows)), instrument.scale_by_id["sADLH"])
    assert found.tolist() == [hierarchy(*way) for way in ways]


def test_the_long_form_leaves_out_bathing_and_toilet_transfer():
    given = dict(zip([f"iG2{letter}" for letter in "abcdfghij"], "623456801", strict=True))
    assert score(HC, given) == 1 + 2 + 3 + 3 + 4 + 0 + 0
    assert score(HC, {item: code for item, code in given.items() if item != "iG2c"}) is None


def test_a_client_in_a_coma_is_complete_without_the_skipped_items():
    coma = {item: code for item, code in WELL.items() if item not in SKIPPED_IN_COMA} | {"iC1": "5"}
    awake = coma | {"iC1": "4"}
    assert (len(HC.items), len(HC.predictors)) == (28, 16)
    assert [[item.id for item in unanswered(HC, each)] for each in (coma, awake)] == [[], [*SKIPPED_IN_COMA]]
    packed = derive(HC, joined([coma, awake]))
    assert (packed.answered == HC.complete).tolist() == [True, False]
    assert count_unanswered(HC, unpack(HC, packed.answers)).tolist() == [0, 6]
    assert pattern(HC, coma) == (0, HC.complete) == (packed.present[0], packed.answered[0])


def test_an_answer_that_only_the_rule_reads_is_still_an_assessment():
    assert derive(HC, joined([{"iJ1": "2"}, {}, {"iG2a": "0"}])).assessed.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("given", "verdict", "reason"),
    [
        ({}, "Level 0: Not triggered", "Excluded. Needs no ADL help."),
        ({"iG2b": "3", "iJ1": "2"}, "Level 1: Prevent decline", "Not met: 1 found, 2 needed (A fall)."),
        ({"iG2b": "3", "iJ1": "2", "iC4": "1"}, "Level 2: Facilitate improvement", "(Delirium, A fall)."),
    ],
)
def test_it_gives_its_reasons(given, verdict, reason):
    cap = explain_cap(HC, WELL | given)
    assert cap_verdict(cap) == verdict
    assert any(each.sentence.endswith(reason) for each in cap_reasons(HC, cap))
