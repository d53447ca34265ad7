import random
from itertools import product

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.instruments.cap import cap_reasons
from core.instruments.calls import rule_levels
from core.instruments.cap import explain_cap
from core.instruments.instrument import Condition, Instrument, Rule, rai_hc
from tests import twins
from tests.cohorts import answers

ITEMS = rai_hc().items


def explain(given, instrument=None):
    instrument = instrument or rai_hc()
    return explain_cap(instrument, given)


@pytest.mark.parametrize(
    ("given", "fires"),
    [
        (answers(h2a=2, h2j=8, h3=1), True),
        (answers(h2a=1, h2j=8, h3=1), False),
        (answers(h2a=2, h2j=8, h3=1, c3=3), False),
        (answers(h2a=2, h2j=8, p6=1), False),
        (answers(h2a=2, h2j=8, p6=2), True),
        (answers(h2a=2, h2j=8, h7c=None), None),
        ({"h2a": "2", "h2b": "6", "c3": "2", "h7a": "1"}, True),
        ({"c3": "4"}, False),
        ({}, None),
    ],
)
def test_three_states(given, fires):
    assert explain(given).fires is fires


def test_each_condition_gives_its_reason():
    cap = explain({"h2a": "3", "h2b": "0", "c3": "4", "h3": "1"})
    assert [c.counting for c in cap.conditions] == [("h2a",), (), ("h3",)]
    assert [(reason.favours, reason.detail) for reason in cap_reasons(rai_hc(), cap)] == [
        (None, "Open: 1 of 2, 8 unanswered"),
        (False, "Not met: 0 found, 1 needed"),
        (True, "Met: 1 found, 1 needed"),
    ]


OTHER_RULE = Rule(
    name="Other",
    conditions=(
        Condition(label="A", at_least=2, of=("h2a", "h3"), of_absent=("c3", "k8b")),
        Condition(label="B", at_least=1, of_absent=("h7a", "h7b")),
    ),
)


@pytest.mark.parametrize("rule", [rai_hc().protocol, OTHER_RULE], ids=["built in", "with absent items"])
@given(
    codes=st.fixed_dictionaries({item.id: st.sampled_from(list(item.codes)) for item in ITEMS}),
    blank=st.sets(st.sampled_from([item.id for item in ITEMS]), max_size=7),
)
def test_it_is_open_exactly_when_the_missing_answers_could_decide_it(rule, codes, blank):
    present = {i.id: None if i.id in blank else codes[i.id] in i.present for i in ITEMS}
    given = {item: code for item, code in codes.items() if item not in blank}
    instrument = msgspec.structs.replace(rai_hc(), protocol=rule)
    assert explain(given, instrument).fires is twins.cap(rule, present)


def random_condition(chance, depth=0):
    parts = {"of": [], "of_absent": [], "codes": {}, "ranges": {}}
    for name in chance.sample(["a", "b", "c", "n", "sum"], chance.randint(1, 2)):
        low = chance.randint(0, 3)
        kind = "ranges" if name == "sum" else chance.choice(["of", "of_absent", "own"])
        if kind in ("of", "of_absent"):
            parts[kind].append(name)
        elif name in ("n", "sum"):
            parts["ranges"][name] = [low, low + chance.randint(0, 1)]
        else:
            parts["codes"][name] = chance.sample("012", chance.randint(1, 2))
    inner = [random_condition(chance, 1)] if not depth and chance.random() < 0.4 else []
    size = sum(map(len, parts.values())) + len(inner)
    return parts | {"label": "x", "conditions": inner, "at_least": chance.randint(1, size)}


def holds(condition, a):
    present = {"a": a["a"] == "2", "b": a["b"] != "0", "c": a["c"] == "1", "n": 1 <= float(a["n"]) <= 2}
    numbers = {"n": float(a["n"]), "sum": int(a["a"]) + int(a["b"])}
    parts = [
        *(present[i] for i in condition["of"]),
        *(not present[i] for i in condition["of_absent"]),
        *(a[i] in codes for i, codes in condition["codes"].items()),
        *(low <= numbers[i] <= high for i, (low, high) in condition["ranges"].items()),
        *(holds(inner, a) for inner in condition["conditions"]),
    ]
    return sum(parts) >= condition["at_least"]


@pytest.mark.parametrize("seed", range(25))
def test_any_rule_gives_a_level_exactly_when_every_way_of_answering_does(seed):
    """Over numbers, a sum, nested conditions, and an item c that is skipped after a is 0."""
    chance, codes = random.Random(seed), {"0": "x", "1": "y", "2": "z"}
    exclusion, high, low = (random_condition(chance) for _ in range(3))
    levels = [
        {"level": n, "label": "x", "positive": n == 2, "conditions": [c]} for n, c in ((2, high), (1, low))
    ]
    definition = {
        **{"id": "x", "title": "x", "outcome": {"label": "x"}},
        "protocol": {"name": "x", "exclusions": [exclusion], "levels": levels},
        "scales": [{"id": "sum", "label": "x", "points": {"0": 0, "1": 1, "2": 2}, "terms": [["a"], ["b"]]}],
        "items": [
            {"id": "a", "label": "x", "codes": codes, "present": ["2"]},
            {"id": "b", "label": "x", "codes": codes, "present": ["1", "2"]},
            {"id": "c", "label": "x", "codes": codes, "present": ["1"], "skip_if": {"a": ["0"]}},
            {"id": "n", "label": "x", "range": [0, 5], "present_range": [1, 2]},
        ],
    }
    instrument = msgspec.convert(definition, Instrument)
    instrument.check_all()

    def possible(given):
        halves = [str(n / 2) for n in range(11)]
        ways = product(
            *([code] if code else each for code, each in zip(given, [*["012"] * 3, halves], strict=True))
        )
        for a, b, c, n in ways:
            filled = {"a": a, "b": b, "c": "" if a == "0" and not given[2] else c, "n": n}
            yield 0 if holds(exclusion, filled) else 2 if holds(high, filled) else int(holds(low, filled))

    rows = list(product(*[["", *"012"]] * 3, ["", "0", "2", "3.5"]))
    expected = [min(found) if len(found) == 1 else -1 for found in map(set, map(possible, rows))]
    assert rule_levels(instrument, np.array(["|".join(row).encode() for row in rows])).tolist() == expected
