"""Two related tests: what their results say together, and how far assuming independence would mislead."""

from dataclasses import astuple, fields
from fractions import Fraction

from core.bayes.entries import Entries, Reader
from core.bayes.findings import Figure, Findings, as_typed, rates, signs, why_undefined
from core.bayes.pair import RESULTS, Joint, Pair, bounds_text
from core.bayes.values import Undefined, Value, chance, figure, points
from core.errors import UserError
from core.numbers import UNDEFINED, decimal
from core.sheets import Sheet
from core.stats.measured import JointCounts

GROUPS = {"cases": "cases", "non_cases": "non-cases"}
CELLS = tuple(field.name for field in fields(JointCounts))  # in the order of RESULTS


def read(entries: Entries) -> Pair:
    reader = Reader(entries)
    names = reader.text("name.0", "Test 1"), reader.text("name.1", "Test 2")
    return (_from_rates if entries["from"] == "rates" else _from_counts)(reader, names)


def _from_rates(reader: Reader, names: tuple[str, str]) -> Pair:
    base_rate, first, second = reader.share("base_rate"), reader.accuracy("0"), reader.accuracy("1")
    correlations = [reader.number(f"correlation.{group}", -1, 1) for group in GROUPS]
    reader.check()
    margins = (first.sensitivity, second.sensitivity), (1 - first.specificity, 1 - second.specificity)
    joints = []
    for group, (one, other), correlation in zip(GROUPS, margins, correlations, strict=True):
        try:
            joints.append(Joint.correlated(one, other, correlation))
        except UserError as error:
            reader.refuse(f"correlation.{group}", str(error))
    reader.check()
    return Pair(base_rate, names, joints[0], joints[1])


def _from_counts(reader: Reader, names: tuple[str, str]) -> Pair:
    cases, others = (JointCounts(*(reader.count(f"{cell}.{group}") for cell in CELLS)) for group in GROUPS)
    base_rate = reader.optional_share("other_base_rate")
    reader.check()
    sizes = sum(astuple(cases)), sum(astuple(others))
    if not all(sizes):
        lacking = "non-cases" if sizes[0] else "cases"
        raise UserError(f"What the results say is not defined, because the counts hold no {lacking}.")
    base_rate = Fraction(sizes[0], sum(sizes)) if base_rate is None else base_rate
    return Pair(base_rate, names, Joint.counted(cases), Joint.counted(others), (cases, others))


def describe(pair: Pair) -> Findings:
    assumed = pair.if_independent
    given = [f"Base rate {as_typed(pair.base_rate)}"]
    given += [f"{name}: {rates(each)}" for name, each in zip(pair.names, pair.accuracies, strict=True)]
    for group, counts in zip(GROUPS.values(), pair.counts or (), strict=False):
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
    name = pattern_name(pair.names, results)
    return name[0].lower() + name[1:]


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
        misleads = (
            f"Assuming independence would mislead most with {_in_words(pair, worst)}: it would give"
            f" {chance(pair.if_independent.probability(worst))}, which is {points(errors[worst])} points"
            f" too {'high' if errors[worst] > 0 else 'low'}."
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


def _patterns(pair: Pair) -> Sheet:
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
    return Sheet("Every pattern of results", columns, lines)


def _correlations(pair: Pair) -> Sheet:
    lines = []
    for group, joint in zip(GROUPS.values(), (pair.cases, pair.non_cases), strict=True):
        bounds = joint.bounds()
        lines.append([group.capitalize(), _phi(joint.correlation), bounds_text(bounds) if bounds else ""])
    return Sheet("Correlation of the results", ["Among", "Phi", "Feasible"], lines)


def _phi(correlation: Value) -> str:
    return UNDEFINED if isinstance(correlation, Undefined) else decimal(round(float(correlation), 3), 3)
