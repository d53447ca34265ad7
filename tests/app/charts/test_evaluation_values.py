"""What each plot of an evaluation is given to draw, worked out afresh from each client's prediction."""

import numpy as np
import pytest
from scipy import stats

from app.charts.evaluation import forests, plots
from app.charts.spec import Bars, Guide, Line, Points
from app.text.evaluation import pages
from core.evaluation.evaluating import evaluate, held_out
from core.progress import quiet
from tests.evaluations import falling_cohort, study_of


@pytest.fixture(scope="module")
def study():
    return study_of(falling_cohort(250))


@pytest.fixture(scope="module")
def run(study):
    return evaluate(study, "Example source")


@pytest.fixture(scope="module")
def knn(study):
    return held_out(study, "Example source")[1]["knn"]


def layers(chart, kind):
    return [layer for layer in chart.layers if isinstance(layer, kind)]


def test_the_forest_has_each_regions_ratios(run, study, knn):
    [((positive, negative), _)] = forests(run, "region", ["knn"], 30)
    region, outcome = study.tested.region, study.tested.outcome
    for chart, call in ((positive, knn.call), (negative, ~knn.call)):
        (points,) = layers(chart, Points)
        assert len(points.x) == len(set(region)) + 1
        for x, y, *ends in zip(points.x, points.y, *points.x_range, strict=True):
            name = chart.y.ticks[y].removesuffix(" †")
            rows = region == name if y else np.ones(len(region), bool)
            counts = [int(n.sum()) for side in (rows & outcome, rows & ~outcome) for n in (call[side], side)]
            ratio = stats.contingency.relative_risk(*counts)
            assert (x, *ends) == pytest.approx((ratio.relative_risk, *ratio.confidence_interval()))


def test_calibration_net_benefit_and_the_histogram(run, study, knn):
    _, calibration, benefit, histogram = plots(run, pages.ESTIMATES)
    estimate, outcome = knn.probability, study.tested.outcome

    (bands,), order = layers(calibration, Points), np.argsort(estimate)
    assert len(bands.x) > 5
    for mean, observed in zip(bands.x, bands.y, strict=True):  # each takes the next clients in that order
        sizes = np.arange(1, len(order) + 1)
        size = sizes[np.isclose(estimate[order].cumsum() / sizes, mean, rtol=1e-10)][-1]
        assert observed == pytest.approx(outcome[order[:size]].mean())
        order = order[size:]
    assert not len(order)

    (line,) = (each for each in layers(benefit, Line) if each.label == "KNN")
    gains = [np.mean((estimate >= cut) * np.where(outcome, 1, -cut / (1 - cut))) for cut in line.x]
    assert list(line.y) == pytest.approx(gains)
    assert [guide.x for guide in layers(benefit, Guide)] == pytest.approx([outcome.mean()])

    for bars, side in zip(layers(histogram, Bars), (~outcome, outcome), strict=True):
        counts, _ = np.histogram(estimate[side], np.arange(len(bars.y) + 1) / len(bars.y))
        assert list(bars.y) == pytest.approx(counts / side.sum())


def test_capacity_is_those_found_against_those_called(run, study, knn):
    (chart,), outcome = plots(run, pages.CAPACITY), study.tested.outcome

    def in_100(call):
        return round(100 * call.mean(), 6), round(100 * (call & outcome).mean(), 6)

    point, curve = layers(chart, Points)[-1], layers(chart, Line)[-1]
    assert (*point.x, *point.y) == pytest.approx(in_100(knn.call))
    possible = {in_100(knn.probability >= cut) for cut in (*knn.probability, 2)}
    assert (
        {(0, 0), in_100(knn.probability >= 0)}
        < set(map(tuple, np.round([curve.x, curve.y], 6).T))
        <= possible
    )


def test_the_years_have_their_outcomes_and_estimates(run, study, knn):
    (chart,), outcome = plots(run, pages.YEARS), study.tested.outcome
    years = [study.tested.date == np.datetime64(f"{name}-06-01") for _, name in sorted(chart.x.ticks.items())]
    observed, expected = layers(chart, Points)[0], layers(chart, Line)[0]
    assert list(observed.y) == pytest.approx([outcome[year].mean() for year in years])
    wilson = [stats.binomtest(outcome[y].sum(), 250).proportion_ci(method="wilson") for y in years]
    assert np.transpose(observed.y_range) == pytest.approx(np.array(wilson))
    bias = outcome.mean() - knn.probability.mean()
    assert list(expected.y[::2]) == pytest.approx([knn.probability[year].mean() + bias for year in years])


def test_the_funnel_has_each_regions_outcomes_at_everyones_case_mix(run, study, knn):
    chart, region = plots(run, pages.EXPECTED)[0], study.tested.region
    surprise = study.tested.outcome - knn.probability
    expected = [
        ((region == r).sum(), knn.probability.mean() + surprise[region == r].mean()) for r in set(region)
    ]
    drawn = [place for points in layers(chart, Points) for place in zip(points.x, points.y, strict=True)]
    assert np.array(sorted(drawn)) == pytest.approx(np.array(sorted(expected)))


def test_the_choice_of_k_is_the_mean_brier_score_of_the_training_sets(run, study):
    cases, errors = study.cases, []
    for region in set(cases.region):
        pattern, outcome = (each[cases.region != region] for each in (cases.pattern, cases.outcome))
        distance = np.bitwise_count(pattern[:, None] ^ pattern) + 99 * np.eye(len(pattern), dtype=np.uint8)
        votes = distance <= np.partition(distance, 19)[:, 19:20]
        errors.append(np.mean(((votes & outcome).sum(1) / votes.sum(1) - outcome) ** 2))
    mean = layers(plots(run, pages.CHOICE_OF_K)[0], Line)[-1]
    assert dict(zip(mean.x, mean.y, strict=True))[20] == pytest.approx(np.mean(errors))


def test_the_case_mix_is_each_years_estimates_and_calls(run, study):
    cases, (mix, called) = study.cases, plots(run, pages.CASE_MIX)[:2]
    distance = np.bitwise_count(cases.pattern[:, None] ^ cases.pattern)
    np.fill_diagonal(distance, 99)
    votes = distance <= np.partition(distance, 19)[:, 19:20]
    positive, voters = (votes & cases.outcome).sum(1), votes.sum(1)
    call = positive * len(cases) >= voters * cases.outcome.sum()
    years = [cases.date == day for day in np.unique(cases.date)]
    assert list(layers(mix, Points)[0].y) == pytest.approx([(positive / voters)[y].mean() for y in years])
    assert list(layers(called, Points)[-1].y) == pytest.approx([call[year].mean() for year in years])


def test_each_sample_is_a_point_at_its_error_rates():
    study = study_of(falling_cohort(100), sample=100, repeats=3)
    (chart,), outcome = plots(evaluate(study, "Example source"), pages.SAMPLES), study.tested.outcome
    calls, points = [study.predict("knn", quiet, repeat).call for repeat in range(3)], chart.layers[-1]
    assert list(points.x) == pytest.approx([call[~outcome].mean() for call in calls])
    assert list(points.y) == pytest.approx([1 - call[outcome].mean() for call in calls])
