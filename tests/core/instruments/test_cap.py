import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.cap import cap_reasons
from core.instruments.cap import explain_cap
from core.instruments.instrument import Condition, Rule, rai_hc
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
