"""Several tests: step-by-step revision, every pattern of results, and what each test adds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from app.text.calculator.figures import chance, figure, points, told_apart
from app.text.calculator.findings import (
    Figure,
    Findings,
    LazyRows,
    Line,
    as_typed,
    marked,
    numbered,
    rates,
    signs,
    table,
    why_undefined,
)
from app.text.phrases import listed
from app.text.table import ResultTable
from core.bayes.series import Gain, Series
from core.bayes.values import odds_of
from core.numbers import decimal
from core.stats.costs import Costs
from core.stats.undefined import Undefined, Value

_WORDS = {True: "positive", False: "negative", None: "not done"}


def named(series: Series) -> Series:
    names = numbered("Test", [test.name for test in series.tests])
    return replace(
        series, tests=[replace(test, name=name) for test, name in zip(series.tests, names, strict=True)]
    )


def describe(series: Series) -> Findings:
    gains, evidence = series.gains(), series.so_far[-1]
    return Findings(
        [
            f"Base rate {as_typed(series.base_rate)}",
            *(f"{test.name}: {rates(test.accuracy)}; {_WORDS[test.result]}" for test in series.tests),
        ],
        [
            Figure("Posterior probability", chance(series.probability), f"from {chance(series.base_rate)}"),
            Figure("Posterior odds", figure(series.odds), f"from {figure(odds_of(series.base_rate))}"),
            Figure("Likelihood ratio", figure(evidence.likelihood_ratio), "of the results together"),
            Figure("Best hit rate", chance(gains[-1].hit_rate), f"betting gets {chance(gains[0].hit_rate)}"),
        ],
        [*revision(series), *_additions(series, gains)],
        [_steps(series), _gains(series, gains), _patterns(series)],
    )


def revision(series: Series) -> list[str]:
    """What the results do to the probability."""
    done = [test for test in series.tests if test.result is not None]
    groups = {word: [test.name for test in done if test.result is result] for result, word in _WORDS.items()}
    results = ", and ".join(f"{listed(names)} {word}" for word, names in groups.items() if names)
    if not done:
        return [
            f"With no test result, the probability of a case is the base rate, {chance(series.base_rate)}."
        ]
    sentences = why_undefined("The posterior probability", series.probability) or [
        f"With {results}, the probability of a case goes from {chance(series.base_rate)}"
        f" to {chance(series.probability)}."
    ]
    if len(done) > 1:
        sentences.append("That takes the tests to be independent, among cases and among non-cases.")
    return [" ".join(sentences)]


def verdict(probability: Value, costs: Costs) -> list[str]:
    """Whether to act, at these costs."""
    threshold = costs.threshold
    if isinstance(threshold, Undefined):
        return why_undefined("The threshold", threshold)
    if isinstance(probability, Undefined):
        return [f"Acting pays above {chance(threshold)}."]
    limit, now = told_apart(threshold, probability)
    rule = f"Acting pays above {limit}"
    if probability == threshold:
        return [f"{rule}. The probability is exactly that, so acting gains nothing."]
    return [f"{rule}, so at {now} act." if costs.pays(probability) else f"{rule}, so at {now} do not act."]


def _additions(series: Series, gains: Sequence[Gain]) -> list[str]:
    steps = zip(series.tests, pairwise(gains), strict=True)
    idle = [test.name for test, (before, after) in steps if after.hit_rate == before.hit_rate]
    sentence = (
        f"Calling whichever is likelier after every test is right for {chance(gains[-1].hit_rate)} of people,"
        f" against {chance(gains[0].hit_rate)} with no test."
    )
    if idle:
        sentence += f" In this order, the hit rate gains nothing from {listed(idle)}."
    impossible = "Some patterns are not defined, because with these figures nobody can get them."
    return [sentence, impossible] if series.has_impossible_pattern else [sentence]


def _steps(series: Series) -> ResultTable:
    names = [("Base rate", "", "")] + [
        (
            test.name,
            _WORDS[test.result],
            "" if test.result is None else figure(test.evidence.likelihood_ratio),
        )
        for test in series.tests
    ]
    lines = [
        [*name, figure(evidence.odds(series.base_rate)), chance(evidence.probability(series.base_rate))]
        for name, evidence in zip(names, series.so_far, strict=True)
    ]
    return table("Step by step", ["Step", "Result", "LR", "Odds", "Probability"], lines)


def _gains(series: Series, gains: Sequence[Gain]) -> ResultTable:
    lines = [["No test", chance(gains[0].hit_rate), "", decimal(gains[0].auc, 3), ""]]
    for test, (before, after) in zip(series.tests, pairwise(gains), strict=True):
        added = points(after.hit_rate - before.hit_rate, signed=True)
        lines.append([test.name, chance(after.hit_rate), added, decimal(after.auc, 3), chance(after.changed)])
    return table("What each test adds", ["Adding", "Hit rate", "Points", "AUC", "Calls changed"], lines)


def _patterns(series: Series) -> ResultTable:
    observed = tuple(test.result for test in series.tests)

    def line(number: int) -> Line:
        results, frequency, odds, probability = series.pattern(number)
        return [
            marked(signs(results), results == observed),
            chance(frequency),
            figure(odds),
            chance(probability),
        ]

    columns = ["Results", "How often", "Odds", "Probability"]
    return table("Every pattern of results, in test order", columns, LazyRows(2 ** len(series.tests), line))
