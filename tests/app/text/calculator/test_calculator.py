"""From what was typed to the words."""

from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.calculator import prefill, series, single
from app.text.calculator.examples import starting
from app.text.calculator.figures import chance, figure
from app.text.calculator.scenario import as_plain_text, implied_costs
from core.bayes.entries import RefusedError, parse_share, share_entry
from core.errors import UserError
from core.stats.measured import ClientEstimate


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("1", "0.01"),
        ("0.5", "0.005"),
        ("87,5", "0.875"),
        (" 90 % ", "0.9"),
        ("14 of 34", "7/17"),
        ("1 in 8", "1/8"),
    ],
)
def test_a_percent_field_never_guesses_its_unit(text, share):
    assert parse_share(text) == F(share)


@pytest.mark.parametrize("text", ["101", "-1", "1/2", "nan", "5 of 4", "0 of 0", "1.5 of 4", "1,000"])
def test_what_a_percent_field_refuses(text):
    with pytest.raises(UserError):
        parse_share(text)


@given(st.fractions(0, 1, max_denominator=10**6))
def test_a_carried_share_is_exact(share):
    assert parse_share(share_entry(share)) == share


def test_a_near_certainty_is_not_carried_as_certain():
    assert 0 < parse_share(share_entry(F(1, 3 * 10**15))) < parse_share(share_entry(1 - F(1, 3 * 10**15))) < 1


def test_formats():
    assert [chance(F(p)) for p in ("0", "0.0812", "0.00123", "1e-9", "0.9999999", "1")] == [
        *("0.0%", "8.1%", "0.12%", "<0.001%", ">99.999%", "100.0%")
    ]
    assert [figure(F(v)) for v in ("0", "100", "40.8333", "0.0146199", "-2.5", "1e400")] == [
        *("0", "100", "40.83", "0.01462", "−2.5", ">10⁹")
    ]


def reasons(read, *entries):
    with pytest.raises(RefusedError) as refused:
        read()
    return [refused.value.reason(entry) for entry in entries]


def test_every_bad_entry_is_named_at_once():
    inputs = starting("series").inputs
    first, second = (test.rates.specificity for test in inputs.tests)
    inputs.base_rate.value, second.value = "150", "high"
    assert reasons(inputs.read, inputs.base_rate, first, second) == [
        *("150 is not between 0 and 100.", "", "“high” is not a number.")
    ]


def test_entries_that_do_not_fit_together_are_refused_at_a_field():
    inputs = starting("pair").inputs
    inputs.groups[0].correlation.value = "0.9"
    assert "allow only" in reasons(inputs.read, inputs.groups[0].correlation)[0]
    inputs = starting("decision").inputs
    inputs.add_state()
    inputs.states[0].probability.value, inputs.states[1].probability.value = "60", "50"
    assert "more than 100%" in reasons(inputs.read, inputs.states[1].probability)[0]


def test_a_binomial_cut_must_be_a_possible_score():
    inputs = starting("cutting").inputs
    inputs.kind.value = "binomial"
    inputs.cut.cut.value = "21"
    with pytest.raises(RefusedError, match="not between 0 and 20"):
        inputs.read(None)


def test_the_inputs_are_restated_unrounded():
    scenario = starting("single")
    scenario.inputs.base_rate.value, scenario.inputs.rates.sensitivity.value = "0,0125", "87.55"
    text = as_plain_text(scenario, single.describe(scenario.inputs.read()))
    assert "Base rate 0.0125%, sensitivity 87.55%, specificity 90%" in text


def test_copied_text_runs_no_formula():
    scenario = starting("series")
    scenario.inputs.tests[0].name.value = "=1+1"
    text = as_plain_text(scenario, series.describe(scenario.inputs.read()))
    assert "=1+1" in text
    assert not any(cell.startswith("=") for line in text.splitlines() for cell in line.split("\t"))


@pytest.mark.parametrize(
    ("threshold", "costs", "meaning"),
    [
        (F(6567, 24_724), ["1", "2.8"], "a missed referral as 2.8 times as bad as a needless one"),
        (F(3, 4), ["3", "1"], "a needless referral as 3 times as bad as a missed one"),
        (F(1, 2), ["1", "1"], "equally bad"),
    ],
)
def test_the_forms_threshold_arrives_as_a_ratio_in_plain_words(threshold, costs, meaning):
    scenario = prefill.received(ClientEstimate(14, 34, threshold), None)
    (_, needless), (miss, _) = scenario.inputs.views[0].losses
    assert [needless.value, miss.value] == costs
    assert meaning in implied_costs(scenario)[0]


@given(st.fractions(0, 1, max_denominator=30_000), st.integers(20, 5_000), st.integers(-1, 1))
def test_rounding_that_ratio_never_turns_the_forms_call(threshold, voters, beside):
    positive = min(voters, max(0, round(threshold * voters) + beside))
    result = prefill.received(ClientEstimate(positive, voters, threshold), None).inputs.read()
    assert (result.choice.probability, result.trial) == (F(positive, voters), None)
    refer, do_not = 0, 1
    if F(positive, voters) == threshold:
        assert refer in result.choice.best
    else:
        assert result.choice.best == ((refer,) if F(positive, voters) > threshold else (do_not,))
