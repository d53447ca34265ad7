"""Several tests: step-by-step revision, every pattern of results, and what each test adds."""

from collections.abc import Sequence
from itertools import pairwise

from core.bayes.decision import Costs
from core.bayes.entries import Entries, Reader, rows
from core.bayes.findings import (
    MARK,
    Figure,
    Findings,
    LazyRows,
    as_typed,
    listed,
    rates,
    signs,
    why_undefined,
)
from core.bayes.series import Gain, Series, Taken
from core.bayes.values import Undefined, Value, chance, figure, odds_of, points, told_apart
from core.numbers import decimal
from core.sheets import Sheet

RESULTS = {"positive": True, "negative": False, "not done": None}
_WORDS = {result: word for word, result in RESULTS.items()}


def read(entries: Entries) -> Series:
    reader = Reader(entries)
    base_rate = reader.share("base_rate")
    tests = [
        Taken(
            reader.text(f"name.{row}", f"Test {n}"), reader.accuracy(row), RESULTS[entries[f"result.{row}"]]
        )
        for n, row in enumerate(rows(entries, "tests"), start=1)
    ]
    reader.check()
    return Series(base_rate, tests)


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
    groups = {word: [test.name for test in done if test.result is result] for word, result in RESULTS.items()}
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
    return [f"{rule}, so at {now} {'act' if costs.pays(probability) else 'do not act'}."]


def _additions(series: Series, gains: Sequence[Gain]) -> list[str]:
    steps = zip(series.tests, pairwise(gains), strict=True)
    idle = [test.name for test, (before, after) in steps if after.hit_rate == before.hit_rate]
    sentence = (
        f"Calling whichever is likelier after every test is right for {chance(gains[-1].hit_rate)} of people,"
        f" against {chance(gains[0].hit_rate)} with no test."
    )
    if idle:
        sentence += f" In this order, {listed(idle)} add{'s' * (len(idle) == 1)} nothing to the hit rate."
    impossible = "Some patterns are not defined, because with these figures nobody can get them."
    return [sentence, impossible] if series.has_impossible_pattern else [sentence]


def _steps(series: Series) -> Sheet:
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
    return Sheet("Step by step", ["Step", "Result", "LR", "Odds", "Probability"], lines)


def _gains(series: Series, gains: Sequence[Gain]) -> Sheet:
    lines = [["No test", chance(gains[0].hit_rate), "", decimal(gains[0].auc, 3), ""]]
    for test, (before, after) in zip(series.tests, pairwise(gains), strict=True):
        added = points(after.hit_rate - before.hit_rate, signed=True)
        lines.append([test.name, chance(after.hit_rate), added, decimal(after.auc, 3), chance(after.changed)])
    return Sheet("What each test adds", ["Adding", "Hit rate", "Points", "AUC", "Calls changed"], lines)


def _patterns(series: Series) -> Sheet:
    observed, prior = tuple(test.result for test in series.tests), series.base_rate

    def line(number: int) -> list[str]:
        results, evidence = series.pattern(number)
        return [
            signs(results) + MARK * (results == observed),
            chance(evidence.frequency(prior)),
            figure(evidence.odds(prior)),
            chance(evidence.probability(prior)),
        ]

    columns = ["Results", "How often", "Odds", "Probability"]
    return Sheet("Every pattern of results, in test order", columns, LazyRows(2 ** len(series.tests), line))
