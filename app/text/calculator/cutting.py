"""Cutting scores: what a cut does, what an exact score says, and where the best cuts lie."""

import math

from app.text.calculator.figures import chance, figure
from app.text.calculator.findings import Figure, Findings, as_typed, table, why_undefined
from app.text.table import ResultTable
from core.bayes.cutting import Cutting
from core.bayes.entries import number_entry
from core.bayes.scores import Estimates, NormalScores, Scores
from core.bayes.single import betting_hit_rate
from core.numbers import Real, counted, decimal
from core.stats.undefined import Undefined


def score_text(cutting: Cutting, score: Real) -> str:
    return (
        as_typed(score) if isinstance(cutting.scores, Estimates) else cutting.entry(score).replace("-", "−")
    )


def rule(cutting: Cutting, cut: Real) -> str:
    """Who is called positive."""
    if math.isinf(cut):
        return "nobody" if (cut > 0) == cutting.scores.upward else "everyone"
    return f"{'≥' if cutting.scores.upward else '≤'} {score_text(cutting, cut)}"


def _distributions(scores: Scores) -> str:
    if isinstance(scores, Estimates):
        return "The clinic's held-out estimates"
    if isinstance(scores, NormalScores):
        cases, others = (
            f"mean {number_entry(each.mean)}, SD {number_entry(each.stdev)}"
            for each in (scores.cases, scores.non_cases)
        )
        return f"Normal scores. Cases: {cases}. Non-cases: {others}"
    cases, others = map(as_typed, scores.item_chances)
    return (
        f"Binomial scores over {counted(len(scores.values) - 1, 'item')}, each counting for {cases} of cases"
        f" and {others} of non-cases"
    )


def describe(cutting: Cutting) -> Findings:
    accuracy, base_rate, costs = cutting.accuracy, cutting.base_rate, cutting.costs
    cells, seen = accuracy.cells(base_rate), cutting.scores.evidence(cutting.score)
    hundred = cells.among(100)
    return Findings(
        [
            _distributions(cutting.scores),
            f"Base rate {as_typed(base_rate)}; positive when {rule(cutting, cutting.cut)}",
            f"A false positive costs {number_entry(costs.false_positive)},"
            f" a false negative {number_entry(costs.false_negative)}",
        ],
        [
            Figure("Sensitivity", chance(accuracy.sensitivity), "of cases are called"),
            Figure("Specificity", chance(accuracy.specificity), "of non-cases are not"),
            Figure("Hit rate", chance(cells.hit_rate), f"betting gets {chance(betting_hit_rate(base_rate))}"),
            Figure("PPV", chance(cells.ppv), f"NPV {chance(cells.npv)}"),
            Figure("Likelihood ratio", figure(seen.likelihood_ratio), _where(cutting)),
            Figure("AUC", decimal(cutting.scores.auc, 3), "over all cuts"),
        ],
        [
            f"Calling {rule(cutting, cutting.cut)} positive finds {chance(accuracy.sensitivity)} of cases,"
            f" clears {chance(accuracy.specificity)} of non-cases,"
            f" and is right for {chance(cells.hit_rate)} of people.",
            f"Of 100 people it calls {hundred.called} positive. Of the {hundred.positives} who are cases,"
            f" it finds {hundred.tp} and misses {hundred.fn}.",
            *why_undefined("The PPV", cells.ppv),
            *why_undefined("The NPV", cells.npv),
            _exact_score(cutting),
            _best_cuts(cutting),
            *_cautions(cutting),
        ],
        [_cuts(cutting)],
    )


def _where(cutting: Cutting) -> str:
    if isinstance(cutting.scores, Estimates):
        low, high = cutting.scores.band(cutting.score)
        return f"from {score_text(cutting, low)} to {score_text(cutting, high)}"
    return f"at exactly {score_text(cutting, cutting.score)}"


def _exact_score(cutting: Cutting) -> str:
    seen, where = cutting.scores.evidence(cutting.score), _where(cutting)
    if reasons := why_undefined(f"The likelihood ratio {where}", seen.likelihood_ratio):
        return reasons[0]
    after = seen.probability(cutting.base_rate)
    sentence = f"{where.capitalize()}, the likelihood ratio is {figure(seen.likelihood_ratio)}"
    if isinstance(after, Undefined):
        return f"{sentence}. {why_undefined('The probability', after)[0]}"
    return f"{sentence}: it takes the base rate of {chance(cutting.base_rate)} to {chance(after)}."


def _best_cuts(cutting: Cutting) -> str:
    hits, cost = cutting.best_for_hits, cutting.best_for_cost
    best = chance(cutting.scores.accuracy(hits).hit_rate(cutting.base_rate))
    sentence = f"The best hit rate, {best}, comes from calling {rule(cutting, hits)} positive"
    if isinstance(cost, Undefined):
        return f"{sentence}. {why_undefined('The best cut for cost', cost)[0]}"
    return f"{sentence}; the least cost, from calling {rule(cutting, cost)} positive."


def _cautions(cutting: Cutting) -> list[str]:
    scores = cutting.scores
    if isinstance(scores, Estimates):
        return []
    if scores.auc < 0.5 - 1e-9:
        side, other = ("lower", "below") if scores.upward else ("higher", "above")
        return [f"Cases tend to score {side}: consider calling scores at or {other} the cut positive."]
    turn = scores.turning_point if isinstance(scores, NormalScores) else None
    if turn is not None and scores.span[0] < turn < scores.span[1]:
        return [
            f"With unequal spreads the likelihood ratio turns back at {score_text(cutting, turn)},"
            " so a single cut misjudges the far tail beyond it."
        ]
    return []


def _cuts(cutting: Cutting) -> ResultTable:
    lines = []
    cuts = {
        "This cut": cutting.cut,
        "Best hit rate": cutting.best_for_hits,
        "Least cost": cutting.best_for_cost,
    }
    for name, cut in cuts.items():
        if not isinstance(cut, Undefined):
            found = cutting.scores.accuracy(cut)
            shares = (found.sensitivity, found.specificity, found.hit_rate(cutting.base_rate))
            cells = found.cells(cutting.base_rate)
            cost = cutting.costs.of(cells.fp, cells.fn)
            lines.append([name, rule(cutting, cut), *map(chance, shares), figure(cost)])
    return table(
        "Cuts compared", ["Cut", "Positive", "Sensitivity", "Specificity", "Hit rate", "Cost each"], lines
    )
