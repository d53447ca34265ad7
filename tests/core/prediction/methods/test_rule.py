from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from msgspec import structs

from app.text.prediction.learned import instrument_file
from core.columns import Coded
from core.errors import UserError
from core.instruments.answers import pack
from core.instruments.calls import rule_calls
from core.instruments.instrument import load_instrument, rai_hc
from core.prediction.methods.learned import FoundRule
from core.prediction.methods.rule import RULE
from core.progress import quiet
from core.stats.confusion import Confusion
from tests import twins
from tests.trainings import features_of, simulated, training_of

EVERY_CLIENT = np.array(list(product([False, True], repeat=10)))


def test_a_planted_rule_is_found_through_noise():
    def planted(present):
        return (present[:, [2, 3, 4]].sum(axis=1) + ~present[:, 5] >= 2) & (present[:, 7] | ~present[:, 8])

    random = np.random.default_rng(0)
    present = random.random((4000, 10)) < 0.5
    model = RULE.fit(training_of(present, planted(present) ^ (random.random(4000) < 0.15)), quiet)

    conditions = {(c.at_least, c.of, c.of_absent) for c in model.learned.rule.conditions}
    assert conditions == {(2, ("q2", "q3", "q4"), ("q5",)), (1, ("q7",), ("q8",))}
    assert (model.predict(features_of(EVERY_CLIENT)).call == planted(EVERY_CLIENT)).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_rule_is_short_and_its_calls_are_true(seed):
    training = simulated(2400, 30, seed)
    model = RULE.fit(training, quiet)
    learned = model.learned

    items = [item for condition in learned.rule.conditions for item in condition.items]
    assert len(learned.rule.conditions) <= 3
    assert max(len(condition.items) for condition in learned.rule.conditions) <= 8
    assert len(items) == len(set(items))
    clients = [{f"q{n}": bool(case >> n & 1) for n in range(30)} for case in training.pattern.tolist()]
    assert model.predict(training.features).call.tolist() == [twins.cap(learned.rule, c) for c in clients]
    assert learned.found.total == learned.current.total == 800


def test_a_rule_that_cannot_be_bettered_is_kept():
    training = training_of(EVERY_CLIENT, EVERY_CLIENT[:, 0])
    assert RULE.fit(training, quiet).learned.rule == training.instrument.protocol


def test_a_more_informative_rule_is_preferred_to_one_that_only_trades_errors():
    # Item 0, the current rule, has FP 10% and FN 70%. Item 1 has 45% and 5%: the best sum, but a lower DLR+.
    # Item 2 has 10% and 45%, and is better on both DLRs.
    cases = np.arange(1000)[:, None]
    present = np.concatenate([cases < [300, 950, 550], cases < [100, 450, 100]])
    learned = RULE.fit(training_of(present, np.arange(2000) < 1000), quiet).learned

    assert [condition.of for condition in learned.rule.conditions] == [("q2",)]


def test_a_rule_that_wins_only_on_the_cases_that_it_was_found_on_is_not_taken():
    """Only the current rule's item tells anything, but with 40 items to try, some rule looks better."""

    def replaced(seed):
        random = np.random.default_rng(seed)
        present = random.random((600, 40)) < 0.4
        training = training_of(present, 0.5 * present[:, 0] + random.logistic(size=600) > 2)
        return RULE.fit(training, quiet).learned.rule != training.instrument.protocol

    assert not any(map(replaced, range(5)))


@pytest.mark.parametrize("name", [None, "ist.toml"])
def test_the_exported_instrument_loads_and_gives_the_same_calls(name, checks, tmp_path):
    instrument = load_instrument(name and checks / name)
    odd = structs.replace(instrument.items[0], label='Hb <7 & "é"\n\\')
    instrument = structs.replace(instrument, items=(odd, *instrument.items[1:]))
    training = replace(simulated(2000, 19), instrument=instrument)

    def sides(item):
        codes = list(item.codes) or [str(end) for end in (*item.range, *item.present_range)]
        return [next(code for code in codes if item.is_present(code) == side) for side in (False, True)]

    columns = [Coded(sides(item), training.pattern >> bit & 1) for bit, item in enumerate(instrument.items)]
    training = replace(
        training, features=replace(training.features, answers=pack(instrument, columns).answers)
    )
    model = RULE.fit(training, quiet)

    (tmp_path / "found.toml").write_bytes(instrument_file(instrument, model.learned, synthetic=False))

    loaded = load_instrument(tmp_path / "found.toml")
    assert loaded.protocol != instrument.protocol
    assert loaded.id != instrument.id
    own = {field: getattr(instrument, field) for field in ("id", "title", "protocol")}
    assert structs.replace(loaded, **own) == instrument
    calls = rule_calls(loaded, training.features.answers)
    assert (calls == model.predict(training.features).call).all()


def test_the_current_rule_is_not_exported_as_a_found_one():
    record = Confusion(1, 1, 1, 1)
    kept = FoundRule(rai_hc().protocol, record, record, held_out=True)
    with pytest.raises(UserError, match="no better rule"):
        instrument_file(rai_hc(), kept, synthetic=False)
