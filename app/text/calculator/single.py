"""One test: its predictive values, and whether it beats betting the base rate."""

from collections.abc import Callable
from dataclasses import astuple
from fractions import Fraction

from app.text.calculator.figures import chance, figure, points, told_apart
from app.text.calculator.findings import (
    Figure,
    Findings,
    Line,
    as_typed,
    marked,
    rates,
    stretch,
    table,
    why_undefined,
)
from app.text.table import ResultTable
from app.text.undefined import REASONS
from core.bayes.single import Accuracy, Measure, OneTest, beats_betting, betting_hit_rate
from core.bayes.values import odds_of
from core.numbers import Real, counted
from core.stats.undefined import Undefined, Value


def describe(test: OneTest) -> Findings:
    cells = test.cells

    def shown(label: str, key: Measure, value: Value, text: Callable[[Value], str], meaning: str) -> Figure:
        limits = _limits(test, key, text)
        return Figure(label, text(value), f"95% CI {limits}" if limits else meaning)

    return Findings(
        _given(test),
        [
            shown("PPV", "ppv", cells.ppv, chance, "of positives are cases"),
            shown("NPV", "npv", cells.npv, chance, "of negatives are not"),
            shown("Hit rate", "hit_rate", cells.hit_rate, chance, "of results are right"),
            shown("LR+", "lr+", test.likelihood_ratio(True), figure, "× odds, if positive"),
            shown("LR−", "lr-", test.likelihood_ratio(False), figure, "× odds, if negative"),
        ],
        [*_revisions(test), _frequencies(test), *_ratio_notes(test), _against_betting(test)],
        [_odds(test), _measures(test)],
    )


def _given(test: OneTest) -> list[str]:
    base_rate = f"Base rate {as_typed(test.cells.base_rate)}"
    if test.counts is None:
        assert isinstance(test.accuracy, Accuracy)
        return [f"{base_rate}, {rates(test.accuracy)}"]
    kinds = ("true positive", "false positive", "false negative", "true negative")
    whose = "the sample's" if "base_rate" in test.intervals else "in place of the sample's"
    return [", ".join(map(counted, astuple(test.counts), kinds)), f"{base_rate}, {whose}"]


def _limits(test: OneTest, key: Measure, text: Callable[[Value], str]) -> str:
    return "–".join(map(text, test.intervals.get(key, ())))


def _revisions(test: OneTest) -> list[str]:
    cells, before = test.cells, chance(test.cells.base_rate)
    if not isinstance(cells.ppv, Undefined) and not isinstance(cells.npv, Undefined):
        return [
            f"A positive result takes the probability of a case from {before} to {chance(cells.ppv)};"
            f" a negative one takes it to {chance(test.probability(False))}."
        ]
    reasons = why_undefined("The PPV", cells.ppv) + why_undefined("The NPV", cells.npv)
    return [f"{reasons[0]} The probability of a case stays at {before}."]


def _frequencies(test: OneTest) -> str:
    crowd = test.cells.among(test.cells.crowd())
    return (
        f"Among {crowd.total:,} people, expect {counted(crowd.positives, 'case')}, with {crowd.tp:,} testing"
        f" positive, and {counted(crowd.negatives, 'non-case')}, with {crowd.fp:,} testing positive."
    )


def _ratio_notes(test: OneTest) -> list[str]:
    if isinstance(test.accuracy, Undefined):
        lacking = "Specificity" if test.cells.base_rate else "Sensitivity"
        return [f"{lacking} and the likelihood ratios are not defined, because {REASONS[test.accuracy]}."]
    notes = why_undefined("LR+", test.likelihood_ratio(True)) + why_undefined(
        "LR−", test.likelihood_ratio(False)
    )
    if test.accuracy.sensitivity + test.accuracy.specificity < 1:
        notes.append("This test points the wrong way: non-cases are positive more often than cases.")
    return notes


def _against_betting(test: OneTest) -> str:
    base_rate, hits = test.cells.base_rate, test.cells.hit_rate
    betting = betting_hit_rate(base_rate)
    test_text, betting_text = told_apart(hits, betting)
    if hits > betting:
        verdict = "The test beats betting the base rate"
    elif hits == betting:
        verdict = "The test only ties with betting the base rate"
    else:
        verdict = "The test loses to betting the base rate"
    bet = "calling everyone a case" if base_rate * 2 > 1 else "calling everyone a non-case"
    return f"{verdict}: it is right for {test_text} of people, and {bet} is right for {betting_text}."


def _odds(test: OneTest) -> ResultTable:
    moments = {
        "Prior": test.cells.base_rate,
        "After positive": test.probability(True),
        "After negative": test.probability(False),
    }
    lines = [
        [name, figure(value if isinstance(value, Undefined) else odds_of(value)), chance(value)]
        for name, value in moments.items()
    ]
    return table("Prior and posterior", ["When", "Odds", "Probability"], lines)


def _measures(test: OneTest) -> ResultTable:
    """The 2×2 table where the rates were typed; the rates where the table was."""
    if test.counts is None:
        tp, fp, fn, tn = map(chance, astuple(test.cells))
        lines = [["Positive", tp, fp], ["Negative", fn, tn]]
        return table("Shares of everyone", ["Result", "Cases", "Non-cases"], lines)
    counts = test.counts
    measured: dict[Measure, tuple[str, Value]] = {"base_rate": ("Base rate", test.cells.base_rate)}
    key: Measure
    for key, right, among in (
        ("sensitivity", counts.tp, counts.positives),
        ("specificity", counts.tn, counts.negatives),
    ):
        measured[key] = key.capitalize(), Fraction(right, among) if among else test.likelihood_ratio(True)
    lines = [[name, chance(value), _limits(test, key, chance)] for key, (name, value) in measured.items()]
    return table("From the counts", ["Rate", "Value", "95% CI"], lines)


def describe_betting(test: OneTest) -> Findings:
    base_rate, hits, accuracy = test.cells.base_rate, test.cells.hit_rate, test.accuracy
    betting = betting_hit_rate(base_rate)
    test_text, betting_text = told_apart(hits, betting)
    sentences, lines = [_against_betting(test)], []
    if isinstance(accuracy, Undefined):
        where = chance(accuracy)
        sentences += why_undefined("The hit rate at other base rates", accuracy)
    else:
        wins = beats_betting(accuracy)
        where = "–".join(told_apart(end, base_rate)[0] for end in wins) if wins else "none"
        sentences.append(
            f"The test wins at {_base_rates(*wins, base_rate)}."
            if wins
            else "The test wins at no base rate, since sensitivity and specificity add up to 100% or less."
        )
        sentences += why_undefined("The PPV", test.cells.ppv) + why_undefined("The NPV", test.cells.npv)
        others = (Fraction(n, 100) for n in (1, 5, 10, 20, 30, 50, 70, 80, 90, 95, 99))
        lines = [_bet(accuracy, each, each == base_rate) for each in sorted({base_rate, *others})]
    sentences.append(
        "A hit rate counts both mistakes alike. Where one costs more, a test that loses here can still pay."
    )
    return Findings(
        _given(test),
        [
            Figure("The test's hit rate", test_text, f"at a base rate of {chance(base_rate)}"),
            Figure("Betting's hit rate", betting_text, "with no test at all"),
            Figure("The test gains", points(hits - betting, signed=True), "percentage points"),
            Figure("Base rates where it wins", where, "ends excluded"),
        ],
        sentences,
        [table("At other base rates", ["Base rate", "PPV", "NPV", "Test", "Betting", "Better"], lines)],
    )


def _base_rates(low: Real, high: Real, now: Real) -> str:
    return (
        "every base rate between 0% and 100%"
        if (low, high) == (0, 1)
        else f"base rates {stretch(low, high, now)}"
    )


def _bet(accuracy: Accuracy, base_rate: Real, current: bool) -> Line:
    cells, betting = accuracy.cells(base_rate), betting_hit_rate(base_rate)
    better = "Test" if cells.hit_rate > betting else "Tie" if cells.hit_rate == betting else "Betting"
    shares = (cells.ppv, cells.npv, cells.hit_rate, betting)
    return [marked(chance(base_rate), current), *map(chance, shares), better]
