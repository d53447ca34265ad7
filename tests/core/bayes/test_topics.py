"""From what was typed to the words."""

from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.bayes import prefill
from core.bayes.entries import RefusedError, parse_share, share_entry
from core.bayes.scenario import as_plain_text, starting
from core.bayes.topics import cutting, decision, pair, series, single
from core.bayes.values import chance, figure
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


def test_every_bad_entry_is_named_at_once():
    with pytest.raises(RefusedError) as refused:
        series.read(starting("series", {"base_rate": "150", "specificity.1": "high"}).entries)
    assert set(refused.value.reasons) == {"base_rate", "specificity.1"}


@pytest.mark.parametrize(
    ("topic", "entries", "key"),
    [
        (pair, {"correlation.cases": "0.9"}, "correlation.cases"),
        (decision, {"states": "0 1 2", "probability.0": "60", "probability.1": "50"}, "probability.1"),
    ],
)
def test_entries_that_do_not_fit_together_are_refused_at_a_field(topic, entries, key):
    with pytest.raises(RefusedError) as refused:
        topic.read(starting(topic.__name__.rsplit(".")[-1], entries).entries)
    assert key in refused.value.reasons


def test_a_binomial_cut_must_be_a_possible_score():
    with pytest.raises(RefusedError, match="not between 0 and 20"):
        cutting.read(starting("cutting", {"kind": "binomial", "binomial.cut": "21"}).entries, None)


def test_the_inputs_are_restated_unrounded():
    scenario = starting("single", {"base_rate": "0,0125", "sensitivity": "87.55"})
    text = as_plain_text(scenario, single.describe(single.read(scenario.entries)))
    assert "Base rate 0.0125%, sensitivity 87.55%, specificity 90%" in text


def test_copied_text_runs_no_formula():
    scenario = starting("series", {"name.0": "=1+1"})
    text = as_plain_text(scenario, series.describe(series.read(scenario.entries)))
    assert "=1+1" in text
    assert not any(cell.startswith("=") for line in text.splitlines() for cell in line.split("\t"))


@pytest.mark.parametrize(("positive", "best"), [(8, (1,)), (9, (0,))])
def test_a_clients_estimate_starts_by_agreeing_with_the_form(positive, best):
    scenario = prefill.received(ClientEstimate(positive, 34, F(4100, 15_600)), None)
    result = decision.read(scenario.entries)
    assert (result.choice.probability, result.choice.best, result.trial) == (F(positive, 34), best, None)
