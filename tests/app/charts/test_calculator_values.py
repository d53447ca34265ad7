"""What the calculator's charts are given to draw, for each topic's first example, by hand.

The base rate is 25%. Test X has a sensitivity of 87.5% and a specificity of 90%; test Z, 70% and 95%.
"""

import numpy as np
import pytest
from scipy import stats

from app.charts import calculator as plots
from app.text.calculator.examples import EXAMPLES, starting


def lines(chart):
    return {layer.label: layer for layer in chart.layers if layer.label}


def posterior(base_rate, among_cases, among_others):
    return base_rate * among_cases / (base_rate * among_cases + (1 - base_rate) * among_others)


def test_predictive_values_and_hit_rates_by_base_rate():
    test = starting("single").inputs.read()
    ppv, npv = lines(plots.of_single(test)[-1]).values()
    assert ppv.y == pytest.approx(posterior(ppv.x, 0.875, 0.1))
    assert npv.y == pytest.approx(1 - posterior(npv.x, 0.125, 0.9))
    betting = lines(plots.of_betting(test)[0])
    following, wins = betting["Following the test"], betting["The test wins"]
    assert np.interp(0.25, following.x, following.y) == pytest.approx(0.25 * 0.875 + 0.75 * 0.9)
    assert (wins.low, wins.high) == pytest.approx((0.1 / 0.975, 0.9 / 1.025))


def test_the_probability_after_each_of_two_tests():
    (chart,) = plots.of_series(starting("series").inputs.read())
    path = [0.25, posterior(0.25, 0.875, 0.1), posterior(0.25, 0.875 * 0.7, 0.1 * 0.05)]
    assert lines(chart)["As found"].y == pytest.approx(path)
    assert lines(chart)["Another result"].y == pytest.approx([0.25, posterior(0.25, 0.125, 0.9)])


def test_two_tests_with_a_correlation_of_three_tenths():
    def both(first, second, phi):
        return first * second + phi * np.sqrt(first * (1 - first) * second * (1 - second))

    patterns, sweep = map(lines, plots.of_pair(starting("pair").inputs.read()))
    for name, phi in (("As related", 0.3), ("If independent", 0)):
        expected = posterior(0.25, both(0.875, 0.7, phi), both(0.1, 0.05, phi))
        assert patterns[name].y[0] == pytest.approx(expected)
    curve = sweep["Among cases"]
    assert curve.y == pytest.approx(
        posterior(0.25, both(0.875, 0.7, np.array(curve.x)), both(0.1, 0.05, 0.3))
    )


def test_cutting_two_normal_distributions():
    inputs = starting("cutting").inputs
    cases, others = (stats.norm(float(group.mean.value), float(group.sd.value)) for group in inputs.groups)
    _, roc, by_cut = plots.of_cutting(inputs.read(None))
    sensitivity, specificity, _ = lines(by_cut).values()
    assert sensitivity.y == pytest.approx(cases.sf(sensitivity.x), abs=1e-9)
    assert specificity.y == pytest.approx(others.cdf(specificity.x), abs=1e-9)
    curve = roc.layers[1]
    assert curve.y == pytest.approx(cases.sf(others.isf(curve.x)), abs=1e-6)


def test_acting_costs_one_if_needless_and_a_miss_five():
    (chart,) = plots.of_decision(starting("decision").inputs.read())
    act, wait, now = (lines(chart)[name] for name in ("Act", "Do not act", "Now"))
    assert (act.x, act.y, wait.y) == ([0, 1], [1, 0], [0, 5])
    assert (now.x, now.y) == ([0.25], [0.75])


def test_each_stakeholders_line_runs_along_their_cheapest_action():
    inputs = EXAMPLES["More examples"]["Therapy, with three stakeholders"].inputs
    drawn = lines(plots.of_decision(inputs.read())[-1])
    for view in inputs.views:
        losses = np.array([[float(entry.value) for entry in action] for action in view.losses])
        line = drawn[view.name.value]
        assert (line.x[0], line.x[1:-1:2], line.x[-1]) == (0, line.x[2::2], 1)
        for chance, height in zip(line.x, line.y, strict=True):
            expected = losses @ [chance, 1 - chance]
            assert expected[-round(height)] == pytest.approx(expected.min())
