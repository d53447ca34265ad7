"""Two related tests: what their results say together, and how far assuming independence would mislead."""

from dataclasses import astuple, replace
from fractions import Fraction

from app.text.calculator.figures import chance, figure, points
from app.text.calculator.findings import (
    Figure,
    Findings,
    as_typed,
    numbered,
    rates,
    signs,
    table,
    why_undefined,
)
from app.text.phrases import uncapital
from app.text.table import ResultTable
from core.bayes.pair import RESULTS, Pair, bounds_text
from core.numbers import UNDEFINED, decimal
from core.stats.undefined import Undefined, Value

GROUPS = ("cases", "non-cases")


def named(pair: Pair) -> Pair:
    first, second = numbered("Test", pair.names)
    return replace(pair, names=(first, second))


def describe(pair: Pair) -> Findings:
    assumed = pair.if_independent
    given = [f"Base rate {as_typed(pair.base_rate)}"]
    given += [f"{name}: {rates(each)}" for name, each in zip(pair.names, pair.accuracies, strict=True)]
    for group, counts in zip(GROUPS, pair.counts or (), strict=False):
        cells = (
            f"{count:,} {signs(results)}" for count, results in zip(astuple(counts), RESULTS, strict=True)
        )
        given.append(f"Observed among {group}: {'; '.join(cells)}")
    figures = [
        Figure(
            pattern_name(pair.names, results),
            chance(pair.probability(results)),
            f"{chance(assumed.probability(results))} if independent",
        )
        for results in RESULTS
    ]
    return Findings(given, figures, _sentences(pair), [_patterns(pair), _correlations(pair)])


def pattern_name(names: tuple[str, str], results: tuple[bool, bool]) -> str:
    if results[0] == results[1]:
        return "Both positive" if results[0] else "Both negative"
    return f"Only {names[results[1]]} positive"


def _in_words(pair: Pair, results: tuple[bool, bool]) -> str:
    return uncapital(pattern_name(pair.names, results))


def _sentences(pair: Pair) -> list[str]:
    sentences, errors, possible = [], {}, []
    for results in RESULTS:
        probability, error = pair.probability(results), pair.error(results)
        sentences += why_undefined(f"With {_in_words(pair, results)}, the probability", probability)
        if not isinstance(error, Undefined):
            errors[results] = error
            possible.append(f"{chance(probability)} with {_in_words(pair, results)}")
    worst = max(errors, key=lambda results: abs(Fraction(errors[results])))
    misleads = "Assuming independence would change nothing here."
    if errors[worst]:
        gap = points(errors[worst])
        off = f"which is {gap} points too high" if errors[worst] > 0 else f"which is {gap} points too low"
        misleads = (
            f"Assuming independence would mislead most with {_in_words(pair, worst)}: it would give"
            f" {chance(pair.if_independent.probability(worst))}, {off}."
        )
    return [
        f"From {chance(pair.base_rate)}, the probability of a case goes to {', '.join(possible)}.",
        *sentences,
        misleads,
        f"Calling whichever is likelier after both tests is right for {chance(pair.hit_rate)} of people;"
        f" following {pair.names[0]} alone, for {chance(pair.accuracies[0].hit_rate(pair.base_rate))};"
        f" {pair.names[1]} alone, {chance(pair.accuracies[1].hit_rate(pair.base_rate))}.",
        *why_undefined("The correlation among cases", pair.cases.correlation),
        *why_undefined("The correlation among non-cases", pair.non_cases.correlation),
    ]


def _patterns(pair: Pair) -> ResultTable:
    lines = []
    for results in RESULTS:
        seen, error = pair.evidence(results), pair.error(results)
        lines.append(
            [
                pattern_name(pair.names, results),
                chance(seen.in_case),
                chance(seen.in_non_case),
                figure(seen.likelihood_ratio),
                figure(seen.odds(pair.base_rate)),
                chance(pair.probability(results)),
                chance(pair.if_independent.probability(results)),
                UNDEFINED if isinstance(error, Undefined) else points(error, signed=True),
            ]
        )
    columns = ["Results", "Of cases", "Of non-cases", "LR", "Odds", "Probability", "If independent", "Off by"]
    return table("Every pattern of results", columns, lines)


def _correlations(pair: Pair) -> ResultTable:
    lines = []
    for group, joint in zip(GROUPS, (pair.cases, pair.non_cases), strict=True):
        bounds = joint.bounds()
        lines.append([group.capitalize(), _phi(joint.correlation), bounds_text(bounds) if bounds else ""])
    return table("Correlation of the results", ["Among", "Phi", "Feasible"], lines)


def _phi(correlation: Value) -> str:
    return UNDEFINED if isinstance(correlation, Undefined) else decimal(round(float(correlation), 3), 3)
